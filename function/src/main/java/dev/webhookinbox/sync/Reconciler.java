package dev.webhookinbox.sync;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Fact;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.event.Outcome;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.event.Unusable;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.ledger.Journal;
import dev.webhookinbox.ledger.LedgerSnapshot;
import dev.webhookinbox.ledger.Line;
import dev.webhookinbox.ledger.Posting;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.text.Sha256;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares what a provider lists with the ledger, and applies what is missing. */
final class Reconciler {
  /**
   * The times that decide what becomes of a listed item.
   *
   * @param floor money from before is not wanted
   * @param start money from before is history
   * @param from where the pass begins. An unreadable item is dated so, since it has no time of its
   *     own, and a later pass from there lists it again.
   */
  record Cutoffs(Instant floor, Instant start, Instant from) {}

  final Map<String, Difference> differences = new LinkedHashMap<>();
  long recovered;
  long imported;
  long held;

  private final Inbox inbox;
  private final Source source;
  private final boolean dryRun;

  /** A hash of each key that the provider has listed: a million take 8 MB. */
  private final LongStream.Builder listed = LongStream.builder();

  /** Payments that are no money, which a dry run cannot note in the database. */
  private final Set<String> notMoney = new HashSet<>();

  Reconciler(Inbox inbox, Source source, boolean dryRun) {
    this.inbox = inbox;
    this.source = source;
    this.dryRun = dryRun;
  }

  /**
   * Takes in one page.
   *
   * @param objects whether its events were made around objects, and so are worth keeping only for
   *     their money
   */
  void take(List<byte[]> bodies, boolean objects, Cutoffs cutoffs, Instant now) {
    List<Reading> readings = new ArrayList<>();
    for (byte[] body : bodies) {
      Delivery delivery = new Delivery(Map.of(), body, now);
      Reading reading = source.read(delivery, Origin.SYNC);
      if (objects && reading instanceof Event event) {
        Instant latest =
            told(event).map(Entry::at).max(Comparator.naturalOrder()).orElse(Instant.MIN);
        boolean isNotMoney =
            event.context().facts().stream().anyMatch(fact -> fact.kind() == Fact.Kind.NO_MONEY);
        if (isNotMoney && dryRun) {
          notMoney.add(event.context().payment());
        }
        if (!latest.isBefore(cutoffs.floor()) || isNotMoney) {
          readings.add(
              latest.isBefore(cutoffs.start()) || isNotMoney ? event.from(Origin.HISTORY) : event);
        }
      } else {
        readings.add(reading);
      }
      reading.events().forEach(event -> told(event).forEach(entry -> listed.add(hash(entry))));
    }
    List<Reading> wanted =
        inbox.database().read(session -> compare(session, readings, objects, cutoffs));
    if (!dryRun) {
      apply(wanted);
    }
  }

  /** Returns those that are to be applied. An id that the inbox has is not looked at again. */
  private List<Reading> compare(
      Session session, List<Reading> readings, boolean objects, Cutoffs cutoffs)
      throws SQLException {
    Set<String> known = new HashSet<>();
    session.queue(
        "SELECT id, source FROM @inbox WHERE id {IN}",
        Rows.texts(objects ? List.of() : readings.stream().map(Reading::id).toList()),
        row -> known.add(row.getString(2) + " " + row.getString(1)));
    Journal journal =
        new Journal(
            LedgerSnapshot.read(
                session,
                readings.stream().flatMap(reading -> reading.events().stream()).toList(),
                List.of()));
    List<Reading> wanted = new ArrayList<>();
    for (Reading reading : readings) {
      if (known.contains(source.name() + " " + reading.id())) {
        continue;
      } else if (reading instanceof Unusable unusable) {
        note(
            source.name() + ":event:" + reading.id(),
            "unreadable",
            unusable.problem().message(),
            cutoffs.from());
        continue;
      }
      Event event = (Event) reading;
      try {
        Posting posting = journal.post(0, event);
        journal.settle(true);
        posting.booked().stream()
            .filter(entry -> dryRun && !notMoney.contains(entry.payment()))
            .forEach(
                entry ->
                    note(
                        entry.key(),
                        "missing",
                        "the provider has " + entry.money() + ", and the ledger has nothing",
                        entry.at()));
        if (!objects || posting.isNews()) {
          wanted.add(event);
        }
      } catch (Refusal conflict) {
        journal.settle(false);
        Stream.concat(event.entries().stream().filter(journal::contradicts), told(event))
            .findFirst()
            .ifPresent(
                entry ->
                    note(
                        entry.key(),
                        "other_amount",
                        conflict.problem().message().replace("this event", "the provider"),
                        entry.at()));
      }
    }
    return wanted;
  }

  private void apply(List<Reading> events) {
    List<Outcome> outcomes = inbox.applyAll(events);
    Problem refused = null;
    for (int i = 0; i < events.size(); i++) {
      boolean history = ((Event) events.get(i)).context().origin() == Origin.HISTORY;
      Outcome outcome = outcomes.get(i);
      imported += outcome instanceof Outcome.Accepted && history ? 1 : 0;
      recovered += outcome instanceof Outcome.Accepted && !history ? 1 : 0;
      held += outcome instanceof Outcome.Held ? 1 : 0;
      refused = outcome instanceof Outcome.Refused ? outcome.problem() : refused;
    }
    if (refused != null) {
      throw new Interruption(refused.inFull());
    }
  }

  /**
   * After all of a time has been listed for these accounts: notes each entry that was not among it.
   */
  void findUnlisted(Instant from, Instant until, Set<@Nullable String> accounts, boolean live) {
    long[] keys = listed.build().toArray();
    Arrays.sort(keys);
    inbox
        .database()
        .read(
            session -> {
              // Left out: a reversal, whose refund may be too old to be listed; and a reference
              // with a slash, which the ledger derived and no provider lists.
              session.scan(
                  Line.SELECT
                      + " WHERE at >= ? AND at < ? AND source = ? AND live = ? AND standing ="
                      + " 'counted' AND kind <> 'refund_reversal'",
                  row -> {
                    Entry entry = Line.read(row).entry();
                    if (accounts.contains(entry.account())
                        && !entry.reference().contains("/")
                        && Arrays.binarySearch(keys, hash(entry)) < 0) {
                      note(
                          entry.key(),
                          "not_at_provider",
                          "the ledger has " + entry.money() + ", and the provider has nothing",
                          entry.at());
                    }
                  },
                  from.toEpochMilli(),
                  until.toEpochMilli(),
                  source.name(),
                  live ? 1L : 0L);
              return true;
            });
  }

  private void note(String key, String problem, String message, Instant at) {
    if (differences.size() < Difference.MAX_LISTED) {
      differences.putIfAbsent(key, new Difference(source.name(), key, problem, message, at));
    }
  }

  private static Stream<Entry> told(Event event) {
    return Stream.concat(
        event.entries().stream(), event.context().facts().stream().map(Fact::refund));
  }

  private static long hash(Entry entry) {
    return HexFormat.fromHexDigitsToLong(Sha256.of(entry.key()), 0, 16);
  }
}
