package dev.webhookinbox.ledger;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Figure;
import dev.webhookinbox.event.Labels;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.event.Observation.BelongsTo;
import dev.webhookinbox.event.Observation.ExcessAccepted;
import dev.webhookinbox.event.Observation.Moved;
import dev.webhookinbox.event.Observation.Voided;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that is stored of one payment: its observations, and the lines that follow from them. */
public record Payment(
    String source,
    String reference,
    List<Observed> observed,
    List<Line> lines,
    long version,
    Form form) {

  /**
   * An observation, and the event that made it.
   *
   * @param seq 0 for the operator's own, and for one whose event an earlier format did not note
   */
  public record Observed(long seq, Observation observation) {
    boolean isOfUnknownEvent() {
      return seq == 0 && !(observation instanceof Voided || observation instanceof ExcessAccepted);
    }
  }

  /** How it is stored. */
  public enum Form {
    /** Its row in the ledger says all that was observed, so nothing else is stored. */
    IMPLIED,
    /** It has a row of its own, and one for each observation. */
    STORED,
    /** It is stored in full, but its entries are still as an earlier version booked them. */
    MIGRATED
  }

  static Payment unknown(String source, String reference) {
    return new Payment(source, reference, List.of(), List.of(), 0, Form.IMPLIED);
  }

  /** The payment that these rows stand for, when they are all that is stored of it. */
  static Payment impliedBy(List<Line> lines, long version) {
    List<Observed> observed = new ArrayList<>();
    for (Line line : lines) {
      Entry entry = line.entry();
      observed.add(new Observed(line.seq(), new Moved(entry)));
      if (!line.labels().equals(Labels.NONE)) {
        Money none = new Money(0, entry.money().currency());
        Figure figure = new Figure(line.payment(), none, entry.live(), entry.at(), entry.account());
        observed.add(new Observed(line.seq(), new BelongsTo(figure, line.labels(), false)));
      }
    }
    Line first = lines.get(0);
    return new Payment(
        first.entry().source(), first.payment(), observed, lines, version, Form.IMPLIED);
  }

  /**
   * Whether {@link #impliedBy} could rebuild this payment from its line, which is so when one event
   * stated one payment and nothing more.
   */
  boolean canBeImplied() {
    if (form != Form.IMPLIED || lines.size() != 1 || observed.isEmpty() || observed.size() > 2) {
      return false;
    }
    Line line = lines.get(0);
    Observed last = observed.get(observed.size() - 1);
    return line.entry().kind() == Entry.Kind.PAYMENT
        && line.entry().reference().equals(reference)
        && observed.get(0).observation() instanceof Moved
        && observed.get(0).seq() == line.seq()
        && last.seq() == line.seq()
        && (observed.size() == 1
            || (last.observation() instanceof BelongsTo labelled && !labelled.secondChoice()));
  }

  static String of(Entry entry) {
    return requireNonNullElse(entry.payment(), entry.reference());
  }

  /** A source's name holds no space, so the parts cannot run together. */
  public static String key(String source, String reference) {
    return source + ' ' + reference;
  }

  public String key() {
    return key(source, reference);
  }

  public List<Observation> observations() {
    List<Observation> observations = new ArrayList<>();
    observed.forEach(each -> observations.add(each.observation()));
    return observations;
  }

  public Payment with(List<Observed> observed) {
    return new Payment(source, reference, observed, lines, version, form);
  }

  Payment with(List<Line> lines, long version) {
    return new Payment(source, reference, observed, lines, version, form);
  }

  /** What its entries of one kind add up to, of those that count. */
  public long sum(Entry.Kind kind) {
    return lines.stream()
        .filter(line -> line.counts() && line.entry().kind() == kind)
        .mapToLong(Line::dueAmount)
        .sum();
  }

  /** The events from which it has an observation or a line. */
  public List<Long> events() {
    return Stream.concat(observed.stream().map(Observed::seq), lines.stream().map(Line::seq))
        .filter(seq -> seq > 0)
        .toList();
  }

  public Optional<Line> line(String key) {
    return lines.stream().filter(line -> line.entry().key().equals(key)).findFirst();
  }

  /** Whether its own row and its observations need not be written again. */
  boolean isStoredAs(@Nullable Payment stored) {
    return stored != null
        && stored.form != Form.IMPLIED
        && stored.form == form
        && stored.version == version
        && stored.observed.equals(observed);
  }

  public Payment plus(long seq, Observation observation) {
    List<Observed> more = new ArrayList<>(observed);
    more.add(new Observed(seq, observation));
    return with(more);
  }

  Payment without(Predicate<Observed> unwanted) {
    return with(observed.stream().filter(unwanted.negate()).toList());
  }

  /**
   * Withdraws the void of an entry. A capture may be void because its authorisation is, and the
   * authorisation then has no entry of its own, so its void is withdrawn too.
   */
  Payment withoutVoidOf(Entry entry) {
    boolean viaAuthorisation =
        entry.kind() == Entry.Kind.PAYMENT && settle().get(entry.kind(), reference) == null;
    List<String> references =
        List.of(entry.reference(), viaAuthorisation ? reference : entry.reference());
    return without(
        each ->
            each.observation() instanceof Voided voided
                && voided.kind() == entry.kind()
                && references.contains(voided.figure().reference()));
  }

  /** False if the line counts, or is void only because it undoes another that is. */
  public boolean isVoidByItself(Line line) {
    return line.note() != null
        && withoutVoidOf(line.entry()).settle().whyVoid(line.entry()) == null;
  }

  /** The same payment, to be settled by today's rules even if an earlier version booked it. */
  Payment underTodaysRules() {
    return form == Form.MIGRATED
        ? new Payment(source, reference, observed, lines, version, Form.STORED)
        : this;
  }

  Entries settle() {
    return Settlement.of(source, reference, observations());
  }

  /** Whether settling it again would change nothing. */
  public boolean isSettled() {
    Entries due = settle();
    Labels labels = labels();
    return lines.stream().filter(Line::isDue).count() == due.all().size()
        && lines.stream()
            .filter(Line::isDue)
            .allMatch(
                line ->
                    line.entry().equals(due.get(line.entry().kind(), line.entry().reference()))
                        && line.counts() == (due.whyVoid(line.entry()) == null)
                        && line.labels().equals(labels));
  }

  public Labels labels() {
    return new Observations(observations()).labels();
  }

  /**
   * Whether this is known to be a payment. It may instead be only a reference under which
   * observations wait for their payment, such as an invoice that no payment has claimed yet.
   */
  public boolean isKnown() {
    return !observed.isEmpty() && (!lines.isEmpty() || !reference.equals(labels().invoice()));
  }

  /**
   * Sums up a payment that {@link #isKnown}. Entries in another currency or mode than the payment's
   * own are left out.
   */
  public PaymentState state() {
    Figure own = ownFigure();
    Amounts sum = Amounts.ZERO;
    for (Line line : lines) {
      if (line.entry().live() == own.live()
          && Objects.equals(line.entry().money().currency(), own.money().currency())) {
        sum = sum.plus(line.amounts());
      }
    }
    Labels labels = labels();
    return new PaymentState(
        source,
        reference,
        version,
        sum.gross(),
        sum.refunded(),
        sum.chargedBack(),
        sum.net(),
        own.money().currency(),
        own.live(),
        own.account(),
        labels.order(),
        labels.customer(),
        labels.invoice());
  }

  /**
   * What gives the payment its currency, mode and account: its first entry or observation that has
   * a currency.
   */
  private Figure ownFigure() {
    Optional<Figure> booked =
        lines.stream()
            .filter(Line::isDue)
            .map(Line::entry)
            .min(
                Comparator.comparing((Entry entry) -> entry.money().currency() == null)
                    .thenComparing(Entry::kind)
                    .thenComparing(Entry::at))
            .map(Figure::of);
    if (booked.isPresent() && booked.get().money().currency() != null) {
      return booked.get();
    }
    return Stream.concat(
            booked.stream(), new Observations(observations()).figures(Observation.class).stream())
        .min(Comparator.comparing(figure -> figure.money().currency() == null))
        .orElseThrow();
  }

  /**
   * By how much the refunds exceed the payment. It is 0 if they do not, if the payment is not
   * booked, or if the operator has accepted the excess.
   */
  public long excess() {
    boolean booked =
        lines.stream().anyMatch(line -> line.counts() && line.entry().kind() == Entry.Kind.PAYMENT);
    long excess = booked && isKnown() ? state().refunded() - state().gross() : 0;
    boolean accepted =
        new Observations(observations())
            .figures(ExcessAccepted.class).stream().anyMatch(figure -> figure.amount() >= excess);
    return accepted ? 0 : Math.max(0, excess);
  }
}
