package dev.webhookinbox.sync;

import static dev.webhookinbox.sync.Difference.COUNTED_TWICE;
import static dev.webhookinbox.sync.Difference.NOT_AT_PROVIDER;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Finds surplus entries: those that the provider did not list, and those that two sources have. */
final class Comparison {
  /** Lists are eventually consistent, so an entry this young need not be listed yet. */
  private static final long SETTLING = Duration.ofMinutes(1).toMillis();

  /**
   * A reversal is left out, since what it reverses may be too old to be listed. So is a reference
   * with a slash, which the ledger derived and no provider lists.
   */
  private static final String ENTRIES =
      """
      SELECT kind, reference, at, account, seq, amount, currency FROM @ledger
      WHERE at >= ? AND at < ? AND source = ? AND live = ? AND standing = 'counted'
        AND kind IN ('payment', 'refund', 'chargeback') AND reference NOT LIKE '%/%'
      """;

  private static final String DUPLICATES =
      """
      SELECT l.kind, l.reference, l.amount, l.currency, l.at, o.source,
        (SELECT origin FROM @inbox i WHERE i.seq = l.seq), (SELECT origin FROM @inbox i WHERE i.seq = o.seq), l.seq > o.seq, l.source
      FROM @ledger l CROSS JOIN @ledger o
      WHERE l.seq > ? AND l.standing = 'counted' AND l.currency IS NOT NULL AND ? IN (l.source, o.source)
        AND o.reference = l.reference AND o.currency IS NOT NULL AND o.kind = l.kind AND o.source <> l.source
        AND o.standing = 'counted' AND o.live = l.live
      """;

  private Comparison() {}

  /** Returns the accounts whose entries a run's feeds cover. Empty text stands for no account. */
  static Set<String> accountsOf(AccountRun run) {
    Set<String> accounts = new HashSet<>(Set.of(run.account.name));
    run.feeds.stream()
        .map(feed -> feed.listing().account())
        .filter(Objects::nonNull)
        .forEach(accounts::add);
    return accounts;
  }

  /** The hashes of the keys that these accounts have listed, sorted. A dry run has saved none. */
  static long[] listedKeys(Session session, Collection<AccountRun> runs, boolean saved)
      throws SQLException {
    List<long[]> keys = new ArrayList<>();
    for (AccountRun run : runs) {
      keys.add(run.account.takeUnsavedKeys());
      if (saved) {
        keys.add(run.account.savedKeys(session));
      }
    }
    return keys.stream().flatMapToLong(Arrays::stream).sorted().toArray();
  }

  /**
   * Finds the entries that the provider did not list, in one pass over the ledger for all accounts.
   *
   * @param covered the times that have been listed completely, by account
   * @param listed the hashes of the keys that were listed, sorted
   */
  static void findUnlisted(
      Session session,
      Source source,
      Map<String, List<Coverage.Span>> covered,
      long[] listed,
      Consumer<Difference> found)
      throws SQLException {
    List<Coverage.Span> all = covered.values().stream().flatMap(List::stream).toList();
    session.scan(
        ENTRIES,
        row -> {
          String key = source.name() + ':' + row.getString(1) + ':' + row.getString(2);
          if (Arrays.binarySearch(listed, Account.hash(key)) >= 0) {
            return;
          }
          long at = row.getLong(3);
          String account = row.getString(4);
          long until =
              covered.getOrDefault(requireNonNullElse(account, ""), List.of()).stream()
                  .filter(span -> span.from() <= at)
                  .mapToLong(Coverage.Span::until)
                  .max()
                  .orElse(0);
          // An event that came after the listing may also have occurred after it.
          if (at < until - SETTLING
              && session.number("SELECT received_at FROM @inbox WHERE seq = ?", row.getLong(5))
                  <= until) {
            String message =
                "the ledger has "
                    + new Money(row.getLong(6), row.getString(7))
                    + ", and the provider has nothing";
            found.accept(
                Difference.of(
                    source.name(),
                    account,
                    key,
                    NOT_AT_PROVIDER,
                    message,
                    Instant.ofEpochMilli(at)));
          }
        },
        all.stream().mapToLong(Coverage.Span::from).min().orElse(0),
        all.stream().mapToLong(Coverage.Span::until).max().orElse(0),
        source.name(),
        requireNonNull(source.api()).live() ? 1L : 0L);
  }

  /**
   * Finds the entries booked after {@code seq} that another source has too. Of the two, it blames
   * the one that did not come by webhook, or else the later one.
   */
  static void findDuplicates(
      Session session,
      String source,
      Predicate<String> isPeer,
      long seq,
      Consumer<Difference> found)
      throws SQLException {
    String sources = "SELECT DISTINCT source FROM @total WHERE currency IS NOT NULL";
    if (session.texts(sources).stream().noneMatch(isPeer)) {
      return;
    }
    session.scan(
        DUPLICATES,
        row -> {
          String one = row.getString(10);
          String other = row.getString(6);
          boolean oneDelivered = row.getString(7).equals(Origin.WEBHOOK.label());
          boolean otherDelivered = row.getString(8).equals(Origin.WEBHOOK.label());
          boolean blameOne = oneDelivered == otherDelivered ? row.getBoolean(9) : otherDelivered;
          if (isPeer.test(one) || isPeer.test(other)) {
            String wrong = blameOne ? one : other;
            String suffix = ":" + row.getString(1) + ":" + row.getString(2);
            String message =
                new Money(row.getLong(3), row.getString(4))
                    + " also counts as "
                    + (blameOne ? other : one)
                    + suffix
                    + ": void one of the two";
            Instant at = Instant.ofEpochMilli(row.getLong(5));
            found.accept(Difference.of(wrong, null, wrong + suffix, COUNTED_TWICE, message, at));
          }
        },
        seq,
        source);
  }
}
