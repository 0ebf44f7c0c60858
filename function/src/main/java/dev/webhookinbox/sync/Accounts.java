package dev.webhookinbox.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.ledger.Balance;
import dev.webhookinbox.ledger.TotalKey;
import dev.webhookinbox.provider.Api;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.provider.SyncSettings.Scope;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.text.Printable;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The accounts of one source: which are synced, how quiet each is, and what that leaves unchecked.
 */
final class Accounts {
  private final Source source;
  private final SourceState state;
  private final Map<String, Account> byName;

  /** The accounts that have money in the ledger, in the key's mode. */
  private final Set<String> inLedger = new TreeSet<>();

  private final Map<String, Long> lastMoney = new HashMap<>();
  private Scope scope = Scope.OWN;

  /**
   * Refuses a test key if the ledger has live money, since sync would compare the wrong payments.
   */
  Accounts(Session session, Source source, SourceState state, long now) throws SQLException {
    this.source = source;
    this.state = state;
    // A state with no end of history is new or from format 2, so any stored bookmarks belong to
    // another key.
    byName = state.historyEnd == null ? new TreeMap<>() : Account.load(session, source.name());
    Api api = requireNonNull(source.api()).api();
    for (TotalKey total :
        session.list(
            Balance.SELECT + " WHERE source = ? AND (gross <> 0 OR amount <> 0)",
            TotalKey::read,
            source.name())) {
      if (api.marksItsMode() && total.live() && !state.live) {
        throw new Interruption(
            Interruption.Reason.STOPPED,
            "its key is for test mode, and it has live payments: use a live key");
      } else if (total.live() == state.live) {
        inLedger.add(requireNonNullElse(total.account(), Account.OWN));
      }
    }
    if (api.hasSellers() && inLedger.stream().anyMatch(account -> !account.equals(Account.OWN))) {
      session.scan(
          "SELECT account, max(start) FROM @quarter_hour q JOIN @total t ON t.id = q.total_id WHERE"
              + " start >= ? AND source = ? AND account IS NOT NULL GROUP BY account",
          row -> lastMoney.put(row.getString(1), row.getLong(2)),
          now - Schedule.QUIETEST.toMillis(),
          source.name());
    }
  }

  /** Returns every account that has a bookmark. */
  Collection<Account> all() {
    return byName.values();
  }

  void updateBookmarks(UnaryOperator<Bookmark> change) {
    all().forEach(account -> account.bookmark = change.apply(account.bookmark));
  }

  /** Returns the accounts that are synced. */
  List<Account> active() {
    return all().stream().filter(account -> !account.gone && isInScope(account.name)).toList();
  }

  /**
   * Gives a bookmark to the key's own account, and to each seller whose money has been delivered.
   */
  void limitTo(Scope scope) {
    this.scope = scope;
    Stream.concat(Stream.of(Account.OWN), inLedger.stream())
        .filter(this::isInScope)
        .forEach(this::get);
  }

  /** Rewinds an account to this time, unless its next listing goes back that far anyway. */
  void relistFrom(String name, long time) {
    Account account = byName.get(name);
    if (account != null && time < account.bookmark.mark() - Schedule.OVERLAP) {
      account.bookmark = account.bookmark.rewound(time);
    }
  }

  boolean hasSellers() {
    return scope != Scope.OWN;
  }

  /**
   * Records who is connected. Other sellers are marked as gone, since Stripe refuses all requests
   * about them.
   */
  void connected(Map<String, Instant> sellers) {
    sellers.forEach((name, since) -> get(name).connectedAt = since.toEpochMilli());
    for (Account account : all()) {
      account.gone = !account.name.equals(Account.OWN) && !sellers.containsKey(account.name);
    }
  }

  Duration quiet(Account seller, long now) {
    return Duration.ofMillis(now - lastMoney.getOrDefault(seller.name, 0L));
  }

  /**
   * Returns the times that were checked for every account. They end when the sellers were last
   * listed, since another may have joined after that.
   */
  List<Coverage.Span> checked() {
    List<Coverage.Span> common = Coverage.common(active());
    return hasSellers() ? Coverage.within(common, Long.MIN_VALUE, state.sellersAskedAt) : common;
  }

  /**
   * Returns a note for each group of accounts that is not checked.
   *
   * @param listed the accounts whose entries the key's own lists cover
   */
  List<String> notes(Set<String> listed) {
    List<String> notes = new ArrayList<>();
    List<String> gone =
        all().stream()
            .filter(account -> account.gone && isInScope(account.name))
            .map(account -> account.name)
            .toList();
    if (!gone.isEmpty()) {
      notes.add(
          "sellers who have disconnected or revoked access are no longer checked: "
              + firstAndCount(gone));
    }
    List<String> others =
        inLedger.stream()
            .filter(account -> !isInScope(account) && !listed.contains(account))
            .toList();
    if (!others.isEmpty()) {
      boolean canWiden = requireNonNull(source.api()).api().hasSellers();
      notes.add(
          "its money of "
              + (hasSellers() ? "the platform itself" : firstAndCount(others))
              + " is not checked"
              + (canWiden
                  ? ", since it is outside " + source.variable("SCOPE")
                  : ", since the key is another account's"));
    }
    return notes;
  }

  private static String firstAndCount(List<String> names) {
    return Printable.of(names.get(0))
        + (names.size() > 1 ? " and " + (names.size() - 1) + " more" : "");
  }

  private boolean isInScope(String name) {
    return scope == Scope.BOTH || name.equals(Account.OWN) == (scope == Scope.OWN);
  }

  private Account get(String name) {
    return byName.computeIfAbsent(
        name,
        any -> {
          Bookmark first = Bookmark.at(requireNonNullElse(state.mark, 0L));
          Long since = state.unfinished == null ? null : state.unfinished.since();
          return new Account(source.name(), name, since == null ? first : first.importing(since));
        });
  }
}
