package dev.webhookinbox.sync;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.event.Outcome;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.event.Unusable;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.ledger.Journal;
import dev.webhookinbox.ledger.LedgerSnapshot;
import dev.webhookinbox.ledger.Line;
import dev.webhookinbox.ledger.Payments;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Compares a page of what a provider lists with the inbox, and applies what is missing. */
final class Reconciler {
  /** A listed item, and when it occurred. */
  record Item(Reading reading, Instant at) {}

  /** A page's items, oldest first, and the hashes of the ledger keys that it has. */
  record Listed(List<Item> items, List<Long> keys) {}

  long recovered;
  long imported;
  long held;

  private final Inbox inbox;
  private final Source source;
  private final Predicate<String> isPeer;
  private final Clock clock;
  private final Trial.Rules rules;

  /** {@code isPeer} tells whether another source may have the same provider's payments. */
  Reconciler(
      Inbox inbox,
      Source source,
      Predicate<String> isPeer,
      long historyEnd,
      Clock clock,
      boolean dryRun) {
    this.inbox = inbox;
    this.source = source;
    this.isPeer = isPeer;
    this.clock = clock;
    rules =
        new Trial.Rules(
            source.name(), Instant.ofEpochMilli(historyEnd), dryRun, ConcurrentHashMap.newKeySet());
  }

  /**
   * Parses a page's bodies, and may be called from any thread.
   *
   * @param floor money from before this is not wanted
   * @param connectedAt a seller's money from before this is history
   */
  Listed read(List<byte[]> bodies, Feed.Policy policy, long floor, long connectedAt) {
    Instant end = Collections.max(List.of(rules.historyEnd(), Instant.ofEpochMilli(connectedAt)));
    List<Item> items = new ArrayList<>();
    List<Long> keys = new ArrayList<>();
    for (byte[] body : bodies) {
      Reading reading = source.read(new Delivery(Map.of(), body, clock.instant()), Origin.SYNC);
      for (Event event : reading.events()) {
        Trial.money(event)
            .forEach(stated -> keys.add(Account.hash(Trial.key(source.name(), stated))));
      }
      Item item =
          policy.synthetic() && reading instanceof Event event
              ? object(event, floor, end)
              : event(reading, floor, end);
      if (item != null && (reading.type().isEmpty() || policy.types().test(reading.type()))) {
        items.add(item);
      }
    }
    // Times are in whole seconds, so within one second the list's order decides.
    Collections.reverse(items);
    items.sort(Comparator.comparing(Item::at));
    return new Listed(items, keys);
  }

  /**
   * Returns the events that are to be applied; in a dry run, none. What differs is noted in {@code
   * account}.
   */
  List<Event> wanted(Listed listed, Feed.Policy policy, Account account) {
    listed.keys.forEach(account::noteListed);
    List<Event> wanted =
        listed.items.isEmpty()
            ? List.of()
            : inbox
                .database()
                .read(session -> compare(session, new ArrayList<>(listed.items), policy, account));
    return rules.dryRun() ? List.of() : wanted;
  }

  void apply(List<Event> events) {
    List<Outcome> outcomes = events.isEmpty() ? List.of() : inbox.applyAll(events);
    Problem refused = null;
    for (int i = 0; i < events.size(); i++) {
      boolean history = events.get(i).origin() == Origin.HISTORY;
      Outcome outcome = outcomes.get(i);
      imported += outcome instanceof Outcome.Accepted && history ? 1 : 0;
      recovered += outcome instanceof Outcome.Accepted && !history ? 1 : 0;
      held += outcome instanceof Outcome.Held ? 1 : 0;
      refused = outcome instanceof Outcome.Refused ? outcome.problem() : refused;
    }
    if (refused != null) {
      throw new Interruption(Interruption.Reason.STOPPED, refused.inFull());
    }
  }

  /** Dates an event that was made from an object by the latest movement of its money. */
  private @Nullable Item object(Event event, long floor, Instant historyEnd) {
    Instant latest =
        Trial.money(event)
            .map(stated -> stated.figure().at())
            .max(Comparator.naturalOrder())
            .orElse(Instant.EPOCH);
    if (Trial.money(event).anyMatch(Observation.NoMoney.class::isInstance)) {
      if (rules.dryRun()) {
        rules.notMoney().add(event.context().payment());
      }
      return new Item(event.from(Origin.HISTORY), Instant.EPOCH);
    }
    return latest.toEpochMilli() < floor
        ? null
        : new Item(latest.isBefore(historyEnd) ? event.from(Origin.HISTORY) : event, latest);
  }

  private @Nullable Item event(Reading reading, long floor, Instant historyEnd) {
    Instant at = source.occurredAt(reading.delivery().body()).orElse(clock.instant());
    if (at.getEpochSecond() < floor / 1000) {
      return null;
    }
    return new Item(
        reading instanceof Event event && at.isBefore(historyEnd)
            ? event.from(Origin.HISTORY)
            : reading,
        at);
  }

  /** A provider's event that the inbox has is not looked at again. */
  private List<Event> compare(
      Session session, List<Item> items, Feed.Policy policy, Account account) throws SQLException {
    Set<String> known = new HashSet<>();
    session.queue(
        "SELECT id, source FROM @inbox WHERE id {IN}",
        Rows.texts(
            policy.synthetic()
                ? List.of()
                : items.stream().map(item -> item.reading.id()).toList()),
        row -> known.add(row.getString(2) + " " + row.getString(1)));
    session.flush();
    items.removeIf(item -> known.contains(source.name() + " " + item.reading.id()));
    List<Event> events = items.stream().flatMap(item -> item.reading.events().stream()).toList();
    LedgerSnapshot snapshot = new LedgerSnapshot(session, events, new Payments(session));
    Trial trial = new Trial(rules, new Journal(snapshot, 0), policy, account, elsewhere(snapshot));
    List<Event> wanted = new ArrayList<>();
    for (Item item : items) {
      if (item.reading instanceof Unusable unusable) {
        String id = unusable.id().isEmpty() ? unusable.fingerprint() : unusable.id();
        trial.note(
            source.name() + ":event:" + id,
            Difference.UNREADABLE,
            unusable.problem().message(),
            item.at);
      } else {
        trial.wanted((Event) item.reading, item.at).ifPresent(wanted::add);
      }
    }
    return wanted;
  }

  /** Returns the entries of these payments that other sources count. */
  private List<Entry> elsewhere(LedgerSnapshot snapshot) {
    return snapshot.payments.values().stream()
        .filter(payment -> isPeer.test(payment.source()))
        .flatMap(payment -> payment.lines().stream())
        .filter(Line::counts)
        .map(Line::entry)
        .toList();
  }
}
