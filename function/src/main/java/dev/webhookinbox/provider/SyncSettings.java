package dev.webhookinbox.provider;

import dev.webhookinbox.text.Times;
import dev.webhookinbox.text.TypeList;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one source's sync. Where one is null, sync works out the value itself.
 *
 * @param historyBefore what sync finds from before this is history
 * @param url the URL of our endpoint, as the provider has it
 * @param types the event types that sync recovers
 * @param readsStatement whether sync reads the statement, which it does unless it is told not to
 */
public record SyncSettings(
    @Nullable Instant historyBefore,
    @Nullable Scope scope,
    @Nullable String url,
    @Nullable TypeList types,
    boolean readsStatement) {

  /** Whose money a platform's source takes. */
  public enum Scope {
    OWN,
    SELLERS,
    BOTH
  }

  static SyncSettings of(Provider provider, Api api, Options options, ZoneId zone) {
    String time = options.get("HISTORY_BEFORE");
    Instant historyBefore = time == null ? null : Times.parse(time, zone).orElse(null);
    if (time != null && historyBefore == null) {
      options.reject("HISTORY_BEFORE", "set it to " + Times.EXPECTED);
    }
    Scope scope =
        api.hasSellers() && options.get("SCOPE") != null
            ? options.choose("SCOPE", List.of(Scope.values()))
            : null;
    boolean listsEvents = !api.keepsEventsFor().isZero();
    String types = listsEvents ? options.get("SYNC_TYPES") : null;
    return new SyncSettings(
        historyBefore,
        scope,
        listsEvents ? options.get("URL") : null,
        types == null ? null : withMoney(TypeList.parse(types), provider),
        api.statement() != null && options.choose("STATEMENT", List.of(true, false)));
  }

  private static TypeList withMoney(TypeList types, Provider provider) {
    return new TypeList(
        types.names().stream()
            .flatMap(
                name ->
                    List.of("money", "payment").contains(name)
                        ? provider.moneyTypes().stream()
                        : Stream.of(name))
            .toList());
  }
}
