package dev.webhookinbox.ledger;

import static dev.webhookinbox.event.Entry.Kind.CHARGEBACK;
import static dev.webhookinbox.event.Entry.Kind.CHARGEBACK_REVERSAL;
import static dev.webhookinbox.event.Entry.Kind.PAYMENT;
import static dev.webhookinbox.event.Entry.Kind.REFUND;
import static dev.webhookinbox.event.Entry.Kind.REFUND_REVERSAL;
import static java.util.Objects.requireNonNull;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Entry.Kind;
import dev.webhookinbox.event.Figure;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Observation.Voided;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The entries that are due for one payment: at most one for each kind and reference. */
final class Entries {
  private static final Comparator<Entry> EARLIEST_FIRST =
      Comparator.comparing(Entry::at).thenComparing(Entry::reference);

  private final String source;
  private final String payment;
  private final Map<Kind, Map<String, Entry>> byKind = new EnumMap<>(Kind.class);

  /** The operator's reasons, by kind and reference. */
  private final Map<String, String> voids = new HashMap<>();

  /** The reference of the refund that stands for the authorisation's cancellation. */
  private @Nullable String cancellation;

  Entries(String source, String payment) {
    this.source = source;
    this.payment = payment;
  }

  @Nullable Entry get(Kind kind, String reference) {
    return byKind.getOrDefault(kind, Map.of()).get(reference);
  }

  /** 0 if there is no such entry. */
  long amount(Kind kind, String reference) {
    Entry entry = get(kind, reference);
    return entry == null ? 0 : entry.money().minorUnits();
  }

  /** Earliest first. */
  List<Entry> all(Kind kind) {
    List<Entry> entries = new ArrayList<>(byKind.getOrDefault(kind, Map.of()).values());
    entries.sort(EARLIEST_FIRST);
    return entries;
  }

  /** Kind by kind, void ones included. */
  List<Entry> all() {
    List<Entry> entries = new ArrayList<>();
    byKind.keySet().forEach(kind -> entries.addAll(all(kind)));
    return entries;
  }

  Amounts sum() {
    return all().stream().map(Amounts::of).reduce(Amounts.ZERO, Amounts::plus);
  }

  /** Adds an entry that an event stated. A known entry only gains an account that it lacked. */
  void merge(Entry entry) {
    Entry known = get(entry.kind(), entry.reference());
    Entry first = known == null ? entry : known;
    boolean standsAlone =
        entry.reference().equals(payment) && first.payment() == null && entry.payment() == null;
    put(
        new Entry(
            source,
            first.kind(),
            first.reference(),
            standsAlone ? null : payment,
            first.money(),
            first.live(),
            first.at(),
            first.account() != null ? first.account() : entry.account()));
  }

  /** Adds an entry with this figure's amount and time, unless there is one already. */
  void add(Kind kind, String reference, Figure figure) {
    if (get(kind, reference) == null) {
      put(kind, reference, figure, figure.amount(), figure.at());
    }
  }

  /** Like {@link #add}, with another amount and time. An amount of zero makes no entry. */
  void addIfAny(Kind kind, String reference, Figure figure, long amount, Instant at) {
    if (amount > 0 && get(kind, reference) == null) {
      put(kind, reference, figure, amount, at);
    }
  }

  /** Gives an entry another amount, and this time if that is earlier than its own. */
  void correct(Kind kind, String reference, long amount, Instant at) {
    Entry entry = requireNonNull(get(kind, reference));
    put(kind, reference, Figure.of(entry), amount, at.isBefore(entry.at()) ? at : entry.at());
  }

  void remove(Kind kind, String reference) {
    byKind.getOrDefault(kind, new HashMap<>()).remove(reference);
  }

  /** Adds the reversal of the whole of a refund or chargeback. */
  void reverse(Entry original, Instant at) {
    addIfAny(
        original.kind() == REFUND ? REFUND_REVERSAL : CHARGEBACK_REVERSAL,
        original.reference(),
        Figure.of(original),
        original.money().minorUnits(),
        at);
  }

  /** Replaces the entries of these references by their sum, under the payment's own reference. */
  void combine(Kind kind, Set<String> references) {
    List<Entry> parts = all(kind);
    parts.removeIf(part -> !references.contains(part.reference()));
    if (!parts.isEmpty()) {
      parts.forEach(part -> remove(kind, part.reference()));
      long sum =
          parts.stream().mapToLong(part -> part.money().minorUnits()).reduce(0, Math::addExact);
      add(kind, payment, Figure.of(parts.get(0)));
      correct(kind, payment, sum, parts.get(0).at());
    }
  }

  /**
   * Adds the refund that cancels an authorisation. It has the authorisation's amount or, if that is
   * unknown, the cancellation's own.
   */
  void cancel(@Nullable Entry authorisation, Figure cancelled) {
    Figure size = authorisation == null ? cancelled : Figure.of(authorisation);
    cancellation = cancelled.reference();
    addIfAny(REFUND, cancelled.reference(), size, size.amount(), cancelled.at());
  }

  void removeUnlessCancellation(String refund) {
    if (!refund.equals(cancellation)) {
      remove(REFUND, refund);
    }
  }

  /** Adds a refund of all that was paid and has not been refunded. */
  void refundTheRest(Figure refund) {
    if (!all(PAYMENT).isEmpty()) {
      long rest = sum().gross() - sum().refunded();
      addIfAny(REFUND, refund.reference(), Figure.of(all(PAYMENT).get(0)), rest, refund.at());
    }
  }

  /**
   * Whether a cancellation, or the failure of every capture, has left nothing to refund. A
   * cancellation or failure that the operator has made void does not count.
   */
  boolean isTakenBackInFull() {
    long takenBack = 0;
    for (Entry refund : all(REFUND)) {
      if (paymentUndoneBy(refund) != null && ownVoid(refund) == null) {
        takenBack += refund.money().minorUnits() - amount(REFUND_REVERSAL, refund.reference());
      }
    }
    return takenBack > 0 && takenBack >= sum().gross();
  }

  void markVoid(Voided voided) {
    voids.put(voided.kind() + " " + voided.figure().reference(), voided.why());
  }

  /**
   * The operator's reason, if the entry is void. An entry that only undoes a void entry is void
   * too, because there is nothing left to undo.
   */
  @Nullable String whyVoid(Entry entry) {
    if (voids.isEmpty()) {
      return null;
    }
    String own = ownVoid(entry);
    if (own == null && entry.kind() == PAYMENT && get(PAYMENT, payment) == null) {
      // The authorisation was void while it counted as the payment, and its captures now do.
      return voids.get(PAYMENT + " " + payment);
    }
    Entry undone =
        switch (entry.kind()) {
          case REFUND -> paymentUndoneBy(entry);
          case REFUND_REVERSAL -> get(REFUND, entry.reference());
          // A dispute's money can come back in parts, and the later ones end in a number.
          case CHARGEBACK_REVERSAL -> get(CHARGEBACK, entry.reference().replaceFirst("/\\d+$", ""));
          case PAYMENT, CHARGEBACK -> null;
        };
    return own != null || undone == null ? own : whyVoid(undone);
  }

  private @Nullable String ownVoid(Entry entry) {
    return voids.get(entry.kind() + " " + entry.reference());
  }

  /** The payment entry whose failure or cancellation this refund stands for, if there is one. */
  private @Nullable Entry paymentUndoneBy(Entry refund) {
    return get(PAYMENT, refund.reference().equals(cancellation) ? payment : refund.reference());
  }

  private void put(Kind kind, String reference, Figure like, long amount, Instant at) {
    Money money = new Money(amount, like.money().currency());
    put(new Entry(source, kind, reference, payment, money, like.live(), at, like.account()));
  }

  private void put(Entry entry) {
    byKind.computeIfAbsent(entry.kind(), kind -> new HashMap<>()).put(entry.reference(), entry);
  }
}
