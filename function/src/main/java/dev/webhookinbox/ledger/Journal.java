package dev.webhookinbox.ledger;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Entry.Kind;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Figure;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.event.Observation.Attempted;
import dev.webhookinbox.event.Observation.DisputeReturned;
import dev.webhookinbox.event.Observation.Moved;
import dev.webhookinbox.event.Observation.Voided;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.ledger.Change.Cause;
import dev.webhookinbox.ledger.Payment.Form;
import dev.webhookinbox.ledger.Payment.Observed;
import dev.webhookinbox.text.Printable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Adds, replaces and withdraws observations. Each operation changes some payments in memory and
 * hands them to a {@link Recording}. The result is tentative until {@link #finish}, and there is no
 * I/O.
 */
public final class Journal {
  /**
   * The result of booking one event.
   *
   * @param payment the reference of its payment; null if it speaks of none
   * @param announced what effects and apps hear of it
   * @param changed whether its payment's state has changed
   */
  public record Booked(@Nullable String payment, List<Entry> announced, boolean changed) {}

  /** A line as it is stored (null if it is new), and as this version of its payment has it. */
  public record Revision(@Nullable Line before, Line after, long version) {}

  /** The observations that waited under {@code id} have joined the payment {@code reference}. */
  record Joined(String source, String id, String reference) {}

  final Draft<Payment> payments;
  final Draft<Balance> balances;
  final List<Change> changes = new ArrayList<>();

  final Draft<Joined> joined = new Draft<>(Map.of());

  /** The time of the commit, in Unix milliseconds. */
  final long now;

  final long closedUntil;

  /** For each id, the payments of another reference that mention it, or once did. */
  private final Map<String, Set<String>> index = new HashMap<>();

  private final long lastChangeId;
  private long lastTotalId;
  private int changesKept;

  public Journal(LedgerSnapshot snapshot, long now) {
    this.now = now;
    payments = new Draft<>(snapshot.payments);
    balances = new Draft<>(snapshot.balances);
    lastTotalId = snapshot.lastTotalId;
    lastChangeId = snapshot.lastChangeId;
    closedUntil = snapshot.closedUntil;
    for (Payment payment : snapshot.payments.values()) {
      payment.observations().forEach(observation -> index(payment, observation));
      payment.lines().forEach(line -> index(payment, new Moved(line.entry())));
    }
  }

  /** Adds a new event's observations, unless they contradict the ledger or overflow a total. */
  public Booked receive(long seq, Event event) throws Refusal {
    for (Observation observation : event.observations()) {
      Entry known = contradicted(observation, event);
      if (known != null) {
        throw new Refusal(
            Code.LEDGER_CONFLICT,
            name(known)
                + " is booked as "
                + describe(Figure.of(known))
                + ", and this event says "
                + describe(observation.figure()));
      }
    }
    Filing filing = new Filing(this, event.source());
    String payment = filing.add(seq, event);
    // What an earlier version booked stays as it is, unless this event bears on the money.
    filing.revised.replaceAll(
        (reference, revised) ->
            revised.form() == Form.MIGRATED && changesEntries(revised)
                ? revised.underTodaysRules()
                : revised);
    Event announcing = event.origin() == Origin.HISTORY ? null : event;
    long version = payment == null ? 0 : payment(event.source(), payment).version();
    List<Entry> announced =
        record(filing.revised.values(), Cause.of(event.origin()), seq, announcing);
    Payment after = payment == null ? null : payment(event.source(), payment);
    return new Booked(
        payment, announced, after != null && after.version() != version && after.isKnown());
  }

  private boolean changesEntries(Payment revised) {
    Payment was = payment(revised.source(), revised.reference());
    return !revised.settle().all().equals(was.settle().all());
  }

  /**
   * Replaces what some events of one source said by what they say today. Returns the reference of
   * each one's payment, by {@code seq}.
   *
   * @param affected the reference of every payment that has an observation or a line from one of
   *     them
   */
  public Map<Long, String> rebook(SortedMap<Long, Event> events, Set<String> affected)
      throws Refusal {
    Set<String> references = new HashSet<>();
    for (Event event : events.values()) {
      event.observations().stream()
          .filter(observation -> !(observation instanceof Observation.BelongsTo))
          .forEach(observation -> references.add(observation.figure().reference()));
    }
    Filing filing = new Filing(this, requireNonNull(events.get(events.firstKey())).source());
    Predicate<Observed> isReplaced =
        old ->
            old.isOfUnknownEvent()
                ? references.contains(old.observation().figure().reference())
                : events.containsKey(old.seq());
    for (String reference : affected) {
      filing.revised.put(reference, filing.get(reference).without(isReplaced));
    }
    events.forEach(filing::add);
    Comparator<Observed> bySeq = Comparator.comparingLong(Observed::seq);
    filing.revised.replaceAll(
        (reference, payment) ->
            payment.with(payment.observed().stream().sorted(bySeq).toList()).underTodaysRules());
    record(filing.revised.values(), Cause.REBOOK, 0, null);
    Map<Long, String> homes = new HashMap<>();
    for (Payment payment : filing.revised.values()) {
      if (!events.keySet().containsAll(payment.events())) {
        checkStillPaid(payment, payment(payment.source(), payment.reference()));
      }
      payment.observed().forEach(observed -> homes.put(observed.seq(), payment.reference()));
    }
    return homes;
  }

  /**
   * Refuses a rebook that would leave a refund without its payment. That can happen because an
   * event with no body keeps the observations that earlier settings gave it, such as a
   * cancellation's refund.
   */
  private static void checkStillPaid(Payment was, Payment now) throws Refusal {
    if (was.sum(Kind.PAYMENT) > 0
        && now.sum(Kind.PAYMENT) == 0
        && now.sum(Kind.REFUND) > now.sum(Kind.REFUND_REVERSAL)) {
      throw new Refusal(
          Code.LEDGER_CONFLICT,
          "it would lose its payment, and keep the refund of an event whose body is gone");
    }
  }

  /** Takes a line's entry out of the totals or, with no reason, withdraws that void. */
  public void setVoid(Line line, @Nullable String why) throws Refusal {
    Entry entry = line.entry();
    Payment payment = payment(entry.source(), line.payment()).withoutVoidOf(entry);
    if (why == null) {
      record(List.of(payment), Cause.UNDO, 0, null);
    } else {
      Voided voided = new Voided(Figure.of(entry), entry.kind(), why);
      record(List.of(payment.plus(0, voided)), Cause.VOID, 0, null);
    }
  }

  /** Records a payment whose observations have changed in a way that moves no money. */
  public void annotate(Payment payment) throws Refusal {
    record(List.of(payment), Cause.REBOOK, 0, null);
  }

  /**
   * The entry that counts under this observation's key, if it was stated with another amount or
   * mode.
   */
  public @Nullable Entry contradicted(Observation observation, Event event) {
    if (!(observation instanceof Moved moved)) {
      return null;
    }
    Entry stated = moved.entry();
    Payment payment =
        payment(event.source(), new Filing(this, event.source()).homeOf(moved, event));
    for (Observed observed : payment.observed()) {
      if (observed.observation() instanceof Moved known
          && known.entry().key().equals(stated.key())
          && payment.line(stated.key()).filter(Line::counts).isPresent()) {
        boolean agrees =
            known.entry().money().equals(stated.money()) && known.entry().live() == stated.live();
        return agrees ? null : known.entry();
      }
    }
    return null;
  }

  /** Says why an event under a known id may be more than a retry. Returns null if it is not. */
  public @Nullable String doubtAboutRetry(Event event) {
    for (Observation observation : event.context().observations()) {
      if (observation instanceof Attempted attempt && mayBeSecond(attempt, paymentOf(event))) {
        return "only fields that are not signed show it to be a second attempt after a failure";
      }
      if (observation instanceof DisputeReturned returned
          && isFurther(returned, paymentOf(event))) {
        return "it returns another amount, so it may be a further part of the dispute's money";
      }
    }
    return null;
  }

  private static boolean mayBeSecond(Attempted attempt, Payment payment) {
    List<Attempted> known =
        new Observations(payment.observations()).about(attempt.figure(), Attempted.class);
    return known.size() < 2
        && known.stream().noneMatch(Attempted::again)
        && (attempt.again()
            || !payment.plus(0, attempt).settle().all().equals(payment.settle().all()));
  }

  private static boolean isFurther(DisputeReturned returned, Payment payment) {
    List<DisputeReturned> known =
        new Observations(payment.observations()).about(returned.figure(), DisputeReturned.class);
    return !known.isEmpty()
        && known.stream()
            .noneMatch(each -> each.figure().money().equals(returned.figure().money()));
  }

  /** Keeps or discards all that was done since the last call. */
  public void finish(boolean keep) {
    payments.finish(keep);
    balances.finish(keep);
    joined.finish(keep);
    if (!keep) {
      changes.subList(changesKept, changes.size()).clear();
    }
    changesKept = changes.size();
  }

  /** The payment with which an event's observations go. */
  public Payment paymentOf(Event event) {
    List<Observation> observations = event.observations();
    return payment(
        event.source(),
        observations.isEmpty()
            ? ""
            : new Filing(this, event.source()).homeOf(observations.get(0), event));
  }

  /** Returns an empty payment, with no observations and no lines, if nothing is stored of it. */
  public Payment payment(String source, String reference) {
    Payment payment = payments.get(Payment.key(source, reference));
    return payment != null ? payment : Payment.unknown(source, reference);
  }

  /** The lines that differ from what is stored. */
  public List<Revision> revisions() {
    Map<String, Line> stored = new LinkedHashMap<>();
    for (Payment payment : payments.changes()) {
      Payment was = payments.stored(payment.key());
      (was == null ? List.<Line>of() : was.lines())
          .forEach(line -> stored.put(line.entry().key(), line));
    }
    List<Revision> revisions = new ArrayList<>();
    for (Payment payment : payments.changes()) {
      for (Line line : payment.lines()) {
        Line was = stored.isEmpty() ? null : stored.get(line.entry().key());
        if (was == null || !was.equals(line)) {
          revisions.add(new Revision(was, line, payment.version()));
        }
      }
    }
    return revisions;
  }

  /** Settles these payments, and any other payment that has a line under one of their ids. */
  private List<Entry> record(
      Collection<Payment> revised, Cause cause, long seq, @Nullable Event event) throws Refusal {
    Map<String, Payment> all = new LinkedHashMap<>();
    for (Payment payment : revised) {
      all.put(payment.reference(), payment);
      for (Observed observed : payment.observed()) {
        String id = observed.observation().figure().reference();
        for (String other : paymentsThatKnow(payment.source(), id)) {
          all.putIfAbsent(other, payment(payment.source(), other));
        }
      }
    }
    try {
      return new Recording(this, all.values(), cause, seq, event).announced;
    } catch (ArithmeticException e) {
      throw new Refusal(Code.TOTAL_OVERFLOW, "the payment's captures would pass 64 bits");
    }
  }

  Set<String> paymentsThatKnow(String source, String id) {
    return index.isEmpty() ? Set.of() : index.getOrDefault(Payment.key(source, id), Set.of());
  }

  void index(Payment payment, Observation observation) {
    for (String id : Filing.ids(observation)) {
      if (!id.equals(payment.reference())) {
        index
            .computeIfAbsent(Payment.key(payment.source(), id), key -> new TreeSet<>())
            .add(payment.reference());
      }
    }
  }

  /** Gives a payment its new lines, and a new version if its state has changed. */
  void put(Payment payment, List<Line> lines) {
    Payment was = payment(payment.source(), payment.reference());
    if (payment.observed().isEmpty() && was.version() == 0) {
      return;
    }
    Payment next = payment.with(lines, was.version());
    boolean same =
        was.version() > 0
            && was.isKnown() == next.isKnown()
            && (!next.isKnown() || was.state().equals(next.state()));
    payments.put(
        payment.key(), same ? next : payment.with(lines, Math.max(now, was.version() + 1)));
  }

  /** Appends a change, and moves its total by it. */
  void append(Entry entry, long amount, Cause cause) throws Refusal {
    TotalKey key = TotalKey.of(entry);
    Balance before = balances.get(key.toString());
    Amounts after =
        (before == null ? Amounts.ZERO : before.amounts()).plus(Amounts.of(entry.kind(), amount));
    if (!after.fits()) {
      throw new Refusal(
          Code.TOTAL_OVERFLOW, "with " + entry.money() + " more, the total would pass 64 bits");
    }
    long totalId = before == null ? ++lastTotalId : before.id();
    balances.put(key.toString(), new Balance(totalId, key, after));
    changes.add(new Change(lastChangeId + changes.size() + 1, totalId, entry, amount, cause));
  }

  static String name(Entry entry) {
    return "the " + entry.kind().label() + " " + Printable.quoted(entry.reference());
  }

  private static String describe(Figure figure) {
    return figure.money() + (figure.live() ? "" : " in test mode");
  }
}
