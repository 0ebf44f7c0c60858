package dev.webhookinbox.sync;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Observation;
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
import dev.webhookinbox.ledger.Payment;
import dev.webhookinbox.ledger.Payments;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.text.Printable;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares a page of what a provider lists with the inbox, and applies what is missing. */
final class Reconciler {
  /** A listed item, and when it occurred. */
  record Item(Reading reading, Instant at) {}

  /** A page's items, oldest first, and the hashes of the ledger keys that it has. */
  record Listed(List<Item> items, List<Long> keys) {}

  /**
   * History leaves an event's own id free, so that its webhook is not taken for a duplicate, and is
   * announced.
   */
  private static final String AS_HISTORY = "~history";

  /** History has used the id of the event that we make around an object. */
  private static final String AS_NEWS = "~announced";

  private static final List<Class<?>> DECIDE_LATER =
      List.of(
          Observation.NoMoney.class,
          Observation.LeftUncaptured.class,
          Observation.RefundedIfCaptured.class);

  long recovered;
  long imported;
  long held;

  private final Inbox inbox;
  private final Source source;
  private final Predicate<String> isPeer;
  private final Instant historyEnd;
  private final Clock clock;
  private final boolean dryRun;

  /** Payments that are no money, which a dry run cannot note in the database. */
  private final Set<String> notMoney = ConcurrentHashMap.newKeySet();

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
    this.historyEnd = Instant.ofEpochMilli(historyEnd);
    this.clock = clock;
    this.dryRun = dryRun;
  }

  /**
   * Any thread may call it.
   *
   * @param floor money from before this is not wanted
   * @param connectedAt a seller's money from before this is history
   */
  Listed read(List<byte[]> bodies, Feed.Wanted feed, long floor, long connectedAt) {
    Instant end = Collections.max(List.of(historyEnd, Instant.ofEpochMilli(connectedAt)));
    List<Item> items = new ArrayList<>();
    List<Long> keys = new ArrayList<>();
    for (byte[] body : bodies) {
      Reading reading = source.read(new Delivery(Map.of(), body, clock.instant()), Origin.SYNC);
      reading
          .events()
          .forEach(event -> money(event).forEach(said -> keys.add(Account.hash(key(said)))));
      Item item =
          feed.ownMaking() && reading instanceof Event event
              ? object(event, floor, end)
              : event(reading, floor, end);
      if (item != null && (reading.type().isEmpty() || feed.types().test(reading.type()))) {
        items.add(item);
      }
    }
    Collections.reverse(
        items); // Times are in whole seconds, and within one the list's order holds.
    items.sort(Comparator.comparing(Item::at));
    return new Listed(items, keys);
  }

  /**
   * Returns the events that are to be applied; in a dry run, none. What differs is noted in {@code
   * account}.
   */
  List<Event> wanted(Listed listed, Feed.Wanted feed, Account account) {
    listed.keys.forEach(account::noteListed);
    List<Event> wanted =
        listed.items.isEmpty()
            ? List.of()
            : inbox
                .database()
                .read(session -> compare(session, new ArrayList<>(listed.items), feed, account));
    return dryRun ? List.of() : wanted;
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

  /** An event that was made around an object occurred when its latest money moved. */
  private @Nullable Item object(Event event, long floor, Instant historyEnd) {
    Instant latest =
        money(event)
            .map(said -> said.figure().at())
            .max(Comparator.naturalOrder())
            .orElse(Instant.EPOCH);
    if (money(event).anyMatch(Observation.NoMoney.class::isInstance)) {
      if (dryRun) {
        notMoney.add(event.context().payment());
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
  private List<Event> compare(Session session, List<Item> items, Feed.Wanted feed, Account account)
      throws SQLException {
    Set<String> known = new HashSet<>();
    session.queue(
        "SELECT id, source FROM @inbox WHERE id {IN}",
        Rows.texts(
            feed.ownMaking() ? List.of() : items.stream().map(item -> item.reading.id()).toList()),
        row -> known.add(row.getString(2) + " " + row.getString(1)));
    session.flush();
    items.removeIf(item -> known.contains(source.name() + " " + item.reading.id()));
    List<Event> events = items.stream().flatMap(item -> item.reading.events().stream()).toList();
    LedgerSnapshot snapshot = new LedgerSnapshot(session, events, new Payments(session));
    Trial trial = new Trial(new Journal(snapshot, 0), feed, account, elsewhere(snapshot));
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

  /** The entries that count under other sources, of those payments. */
  private List<Entry> elsewhere(LedgerSnapshot snapshot) {
    return snapshot.payments.values().stream()
        .filter(payment -> isPeer.test(payment.source()))
        .flatMap(payment -> payment.lines().stream())
        .filter(Line::counts)
        .map(Line::entry)
        .toList();
  }

  /** Tries one page's events in a journal that is never written, to see what each would book. */
  private final class Trial {
    private final Journal journal;
    private final Feed.Wanted feed;
    private final Account account;
    private final List<Entry> elsewhere;

    Trial(Journal journal, Feed.Wanted feed, Account account, List<Entry> elsewhere) {
      this.journal = journal;
      this.feed = feed;
      this.account = account;
      this.elsewhere = elsewhere;
    }

    /** The event as it is to be applied, if at all. */
    Optional<Event> wanted(Event event, Instant at) {
      Payment before = journal.paymentOf(event);
      if (feed.ownMaking() && isBookedAsItIs(event, before)) {
        return Optional.empty();
      }
      List<Entry> announced;
      try {
        announced = journal.receive(0, event).announced();
      } catch (Refusal conflict) {
        journal.finish(false);
        noteConflict(event, conflict);
        return Optional.empty();
      }
      Payment after = journal.paymentOf(event);
      List<Entry> fresh =
          after.lines().stream()
              .filter(
                  line ->
                      line.counts()
                          && before.line(line.entry().key()).filter(Line::isDue).isEmpty())
              .map(Line::entry)
              .toList();
      boolean ours = fresh.stream().noneMatch(this::isBookedElsewhere);
      journal.finish(ours);
      if (!ours) {
        return Optional.empty();
      }
      boolean history = event.origin() == Origin.HISTORY;
      boolean news = !fresh.isEmpty() || decidesLater(event, before);
      if (dryRun
          && !noteMissing(fresh, before, after)
          && !history
          && feed.keep() == Feed.Keep.OWED) {
        note(
            source.name() + ":event:" + event.id(),
            Difference.MISSING,
            "the provider has an event "
                + Printable.quoted(event.type())
                + ", and the inbox has not",
            at);
      }
      boolean endsHistory =
          !news
              && announced.stream()
                  .anyMatch(
                      entry ->
                          !entry.at().isBefore(historyEnd)
                              && entry.at().toEpochMilli() >= account.connectedAt);
      if (feed.ownMaking()) {
        return Optional.of(endsHistory ? event.under(event.id() + AS_NEWS) : event)
            .filter(any -> news || endsHistory);
      } else if (history) {
        return Optional.of(event.under(event.id() + AS_HISTORY))
            .filter(any -> news || !after.labels().equals(before.labels()));
      }
      return Optional.of(event)
          .filter(any -> news || endsHistory || feed.keep() != Feed.Keep.MONEY);
    }

    /** Nearly all that is listed is so, and is spared the trial. */
    private boolean isBookedAsItIs(Event event, Payment payment) {
      return money(event)
          .allMatch(
              said ->
                  said instanceof Observation.Moved moved
                      && payment
                          .line(moved.entry().key())
                          .filter(
                              line ->
                                  line.counts()
                                      && line.entry().money().equals(moved.entry().money())
                                      && line.entry().live() == moved.entry().live()
                                      && (line.announced() != null
                                          || event.origin() == Origin.HISTORY))
                          .isPresent());
    }

    /** A running sum and its refund have different references, so the amount has to tell. */
    private boolean isBookedElsewhere(Entry entry) {
      return elsewhere.stream()
          .filter(other -> other.kind() == entry.kind())
          .anyMatch(
              other ->
                  other.reference().equals(entry.reference())
                      || ((other.reference() + entry.reference()).contains("/")
                          && Objects.equals(other.payment(), entry.payment())
                          && other.money().equals(entry.money())));
    }

    private boolean decidesLater(Event event, Payment before) {
      return money(event)
          .filter(
              said -> DECIDE_LATER.contains(said.getClass()) && before.line(key(said)).isEmpty())
          .anyMatch(
              said ->
                  before.observations().stream()
                      .noneMatch(
                          known ->
                              known.getClass() == said.getClass() && key(known).equals(key(said))));
    }

    /**
     * Money that only moves to another key, as from a running sum to its refund, is not missing.
     */
    private boolean noteMissing(List<Entry> fresh, Payment before, Payment after) {
      boolean any = false;
      for (Entry entry : fresh) {
        if (!notMoney.contains(entry.payment())
            && after.sum(entry.kind())
                >= before.sum(entry.kind()) + Math.min(1, entry.money().minorUnits())) {
          note(
              entry.key(),
              Difference.MISSING,
              "the provider has " + entry.money() + ", and the ledger has nothing",
              entry.at());
          any = true;
        }
      }
      return any;
    }

    private void noteConflict(Event event, Refusal conflict) {
      String message = conflict.problem().message().replace("this event", "the provider");
      Stream.concat(
              money(event).filter(said -> journal.contradicted(said, event) != null), money(event))
          .findFirst()
          .ifPresent(said -> note(key(said), Difference.OTHER_AMOUNT, message, said.figure().at()));
    }

    void note(String key, String problem, String message, Instant at) {
      account.differences.add(
          Difference.of(source.name(), feed.account(), key, problem, message, at));
    }
  }

  private static Stream<Observation> money(Event event) {
    return event.observations().stream().filter(said -> !(said instanceof Observation.BelongsTo));
  }

  /** The key of the entry that an observation states, or of the refund that it may lead to. */
  private String key(Observation said) {
    return said instanceof Observation.Moved moved
        ? moved.entry().key()
        : source.name() + ":refund:" + said.figure().reference();
  }
}
