package dev.webhookinbox.sync;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.ledger.Journal;
import dev.webhookinbox.ledger.Line;
import dev.webhookinbox.ledger.Payment;
import dev.webhookinbox.text.Printable;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Tries one page's events in a journal that is never written, to see what each would book. */
final class Trial {
  /**
   * The settings that all trials of a run share.
   *
   * @param notMoney payments that were never captured, which a dry run cannot note in the database
   */
  record Rules(String source, Instant historyEnd, boolean dryRun, Set<String> notMoney) {}

  /**
   * The suffix for the id of an event that is imported as history. The plain id stays free, so that
   * a late webhook is not taken for a duplicate and is still announced.
   */
  private static final String AS_HISTORY = "~history";

  /**
   * The suffix for announcing an object whose plain id was used when it was imported as history.
   */
  private static final String AS_ANNOUNCED = "~announced";

  private static final List<Class<?>> DECIDE_LATER =
      List.of(
          Observation.NoMoney.class,
          Observation.LeftUncaptured.class,
          Observation.RefundedIfCaptured.class);

  private final Rules rules;
  private final Journal journal;
  private final Feed.Policy policy;
  private final Account account;
  private final List<Entry> elsewhere;

  Trial(Rules rules, Journal journal, Feed.Policy policy, Account account, List<Entry> elsewhere) {
    this.rules = rules;
    this.journal = journal;
    this.policy = policy;
    this.account = account;
    this.elsewhere = elsewhere;
  }

  /** Returns the event as it is to be applied, or nothing if it is not needed. */
  Optional<Event> wanted(Event event, Instant at) {
    Payment before = journal.paymentOf(event);
    if (policy.synthetic() && isBookedAsItIs(event, before)) {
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
    Set<String> wasDue = new HashSet<>();
    before.lines().stream().filter(Line::isDue).forEach(line -> wasDue.add(line.entry().key()));
    List<Entry> added =
        after.lines().stream()
            .filter(line -> line.counts() && !wasDue.contains(line.entry().key()))
            .map(Line::entry)
            .toList();
    boolean ours = added.stream().noneMatch(this::isBookedElsewhere);
    journal.finish(ours);
    if (!ours) {
      return Optional.empty();
    }
    boolean history = event.origin() == Origin.HISTORY;
    boolean addsMoney = !added.isEmpty() || decidesLater(event, before);
    if (rules.dryRun
        && !noteMissing(added, before, after)
        && !history
        && policy.keep() == Feed.Keep.SUBSCRIBED) {
      note(
          rules.source + ":event:" + event.id(),
          Difference.MISSING,
          "the provider has an event " + Printable.quoted(event.type()) + ", and the inbox has not",
          at);
    }
    boolean endsHistory = !addsMoney && announced.stream().anyMatch(this::isAfterHistory);
    if (policy.synthetic()) {
      return Optional.of(endsHistory ? event.withId(event.id() + AS_ANNOUNCED) : event)
          .filter(any -> addsMoney || endsHistory);
    } else if (history) {
      return Optional.of(event.withId(event.id() + AS_HISTORY))
          .filter(any -> addsMoney || !after.labels().equals(before.labels()));
    }
    return Optional.of(event)
        .filter(any -> addsMoney || endsHistory || policy.keep() != Feed.Keep.MONEY);
  }

  private boolean isAfterHistory(Entry entry) {
    return !entry.at().isBefore(rules.historyEnd)
        && entry.at().toEpochMilli() >= account.connectedAt;
  }

  /** Whether the ledger already has the event's money. Nearly all do, and they skip the trial. */
  private boolean isBookedAsItIs(Event event, Payment payment) {
    return money(event)
        .allMatch(
            stated ->
                stated instanceof Observation.Moved moved
                    && isBooked(moved.entry(), event, payment));
  }

  private static boolean isBooked(Entry entry, Event event, Payment payment) {
    Line line = payment.line(entry.key()).orElse(null);
    return line != null
        && line.counts()
        && line.entry().money().equals(entry.money())
        && line.entry().live() == entry.live()
        && (line.announced() != null || event.origin() == Origin.HISTORY);
  }

  /** A running sum and its refund have different references, so those are matched by amount. */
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
            stated ->
                DECIDE_LATER.contains(stated.getClass())
                    && before.line(key(rules.source, stated)).isEmpty())
        .anyMatch(
            stated ->
                before.observations().stream()
                    .noneMatch(
                        known ->
                            known.getClass() == stated.getClass()
                                && key(rules.source, known).equals(key(rules.source, stated))));
  }

  /**
   * Notes the entries that the ledger lacks, and returns whether there were any. Money that only
   * moves to another key, as from a running sum to its refund, is not missing.
   */
  private boolean noteMissing(List<Entry> added, Payment before, Payment after) {
    boolean any = false;
    for (Entry entry : added) {
      if (!rules.notMoney.contains(entry.payment())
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
            money(event).filter(stated -> journal.contradicted(stated, event) != null),
            money(event))
        .findFirst()
        .ifPresent(
            stated ->
                note(
                    key(rules.source, stated),
                    Difference.OTHER_AMOUNT,
                    message,
                    stated.figure().at()));
  }

  void note(String key, String problem, String message, Instant at) {
    account.differences.add(
        Difference.of(rules.source, policy.account(), key, problem, message, at));
  }

  static Stream<Observation> money(Event event) {
    return event.observations().stream()
        .filter(stated -> !(stated instanceof Observation.BelongsTo));
  }

  /** The key of the entry that an observation states, or of the refund that it may lead to. */
  static String key(String source, Observation stated) {
    return stated instanceof Observation.Moved moved
        ? moved.entry().key()
        : source + ":refund:" + stated.figure().reference();
  }
}
