package dev.webhookinbox.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.provider.ApiAccess;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.provider.SyncSettings.Scope;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a source takes a platform's own money or its sellers', as one key serves both.
 */
final class Scopes {
  /** The name that the docs give the sellers' source. */
  private static final String SELLERS = "sellers";

  private Scopes() {}

  /** The ledger is not consulted, since it may hold a sample or an earlier mistake. */
  static Scope of(Source source, SourceState state, Collection<Source> sources) {
    ApiAccess access = requireNonNull(source.api());
    List<Source> sameKey =
        sources.stream()
            .filter(
                other ->
                    !other.name().equals(source.name())
                        && other.api() != null
                        && other.api().key().is(access.key().reveal()))
            .toList();
    Scope configured = configured(source);
    if (configured != null || !access.api().hasSellers()) {
      return requireNonNullElse(configured, Scope.OWN);
    } else if (sameKey.stream().anyMatch(other -> configured(other) == Scope.SELLERS)) {
      return Scope.OWN;
    } else if (state.endpoint != null) {
      return state.endpoint.forSellers() ? Scope.SELLERS : Scope.OWN;
    } else if (state.account != null) {
      return state.account.equals(Account.OWN) ? Scope.OWN : Scope.SELLERS;
    } else if (sameKey.isEmpty()) {
      return Scope.OWN;
    }
    throw new Interruption(
        Interruption.Reason.STOPPED,
        "it shares its key with "
            + sameKey.get(0).name()
            + ", and nothing shows whose money it takes: set "
            + source.variable("SCOPE")
            + " to own or sellers");
  }

  private static @Nullable Scope configured(Source source) {
    ApiAccess access = requireNonNull(source.api());
    Scope set = access.settings().scope();
    return set == null && access.api().hasSellers() && source.name().equals(SELLERS)
        ? Scope.SELLERS
        : set;
  }
}
