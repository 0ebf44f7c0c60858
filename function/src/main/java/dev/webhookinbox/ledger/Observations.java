package dev.webhookinbox.ledger;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.nullsLast;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Figure;
import dev.webhookinbox.event.Labels;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.event.Observation.BelongsTo;
import dev.webhookinbox.event.Observation.DisputeDecided;
import dev.webhookinbox.event.Observation.Moved;
import dev.webhookinbox.event.Observation.RefundedSoFar;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One payment's observations, in an order that does not depend on how they arrived. */
final class Observations {
  private static final Comparator<Figure> EARLIEST_FIRST =
      comparing(Figure::at)
          .thenComparingLong(Figure::amount)
          .thenComparing(Figure::reference)
          .thenComparing(Figure::live)
          .thenComparing(Figure::account, nullsLast(naturalOrder()));

  /** Observations with equal figures are ordered by their text, so that the order is total. */
  private static final Comparator<Observation> ORDER =
      comparing(Observation::figure, EARLIEST_FIRST).thenComparing(Observation::toString);

  private final Collection<Observation> observations;
  private final List<Figure> datedByReceipt = new ArrayList<>();

  Observations(Collection<Observation> observations) {
    this.observations = observations;
    for (Observation observation : observations) {
      if (observation instanceof Moved moved
          && moved.datedByReceipt()
          && moved.entry().kind() == Entry.Kind.REFUND) {
        datedByReceipt.add(moved.figure());
      }
    }
  }

  /** Those of one type, each once, earliest first. */
  <T extends Observation> List<T> all(Class<T> type) {
    List<T> sorted = new ArrayList<>();
    for (Observation observation : observations) {
      if (type.isInstance(observation)) {
        sorted.add(type.cast(observation));
      }
    }
    sorted.sort(ORDER);
    List<T> distinct = new ArrayList<>();
    for (T each : sorted) {
      if (distinct.isEmpty() || !each.equals(distinct.get(distinct.size() - 1))) {
        distinct.add(each);
      }
    }
    return distinct;
  }

  /** Those of one type that have this figure's reference. */
  <T extends Observation> List<T> about(Figure figure, Class<T> type) {
    List<T> found = all(type);
    found.removeIf(each -> !each.figure().reference().equals(figure.reference()));
    return found;
  }

  List<Figure> figures(Class<? extends Observation> type) {
    List<Figure> figures = new ArrayList<>();
    all(type).forEach(observation -> figures.add(observation.figure()));
    return figures;
  }

  /** Whether the observations are at most one movement of money, and otherwise only labels. */
  boolean isOneMovement() {
    int movements = 0;
    for (Observation observation : observations) {
      if (!(observation instanceof BelongsTo)
          && (!(observation instanceof Moved) || ++movements > 1)) {
        return false;
      }
    }
    return true;
  }

  boolean any(Class<? extends Observation> type) {
    return !all(type).isEmpty();
  }

  /**
   * Each running sum once, earliest first. Of two observations of one sum, the one with the greater
   * sum before it is kept.
   */
  List<RefundedSoFar> runningSums() {
    Map<String, RefundedSoFar> sums = new LinkedHashMap<>();
    for (RefundedSoFar sum : all(RefundedSoFar.class)) {
      sums.merge(
          sum.figure().reference(),
          sum,
          (one, other) -> one.before() < other.before() ? other : one);
    }
    return new ArrayList<>(sums.values());
  }

  /**
   * Each verdict once, with the lost disputes first. A loss that an appeal overturned is left out.
   */
  List<DisputeDecided> verdicts() {
    Map<String, DisputeDecided> lost = new LinkedHashMap<>();
    Map<String, DisputeDecided> won = new LinkedHashMap<>();
    for (DisputeDecided verdict : all(DisputeDecided.class)) {
      (verdict.won() ? won : lost).putIfAbsent(verdict.figure().reference(), verdict);
    }
    List<DisputeDecided> verdicts = new ArrayList<>(lost.values());
    verdicts.removeIf(loss -> isOverturned(loss, won.get(loss.figure().reference())));
    verdicts.addAll(won.values());
    return verdicts;
  }

  private static boolean isOverturned(DisputeDecided loss, @Nullable DisputeDecided win) {
    return win != null && win.figure().at().isAfter(loss.figure().at());
  }

  /** Whether the refund is dated by its receipt, so that it may have been made days earlier. */
  boolean isDatedByReceipt(Entry refund) {
    return datedByReceipt.stream()
        .anyMatch(
            each -> each.reference().equals(refund.reference()) && each.at().equals(refund.at()));
  }

  /**
   * The latest value that an event gave for each label. A second choice is used only where no other
   * event gave a value.
   */
  Labels labels() {
    List<BelongsTo> given = all(BelongsTo.class);
    given.sort(comparing(each -> !each.secondChoice()));
    Labels labels = Labels.NONE;
    for (BelongsTo each : given) {
      labels = each.labels().or(labels);
    }
    return labels;
  }
}
