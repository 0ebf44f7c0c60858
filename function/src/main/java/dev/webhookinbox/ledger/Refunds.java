package dev.webhookinbox.ledger;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Fact;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Decides, from all that is known of one payment, which of its refunds are due, and which
 * chargebacks are returned. A pure function.
 */
final class Refunds {
  /** One that is not due must not count, though an event may have booked it. */
  record Ruling(Entry refund, boolean due) {}

  /** What was not captured is released by the capture itself. */
  private static final Duration WITH_THE_CAPTURE = Duration.ofMinutes(1);

  /** A refund that format 1 booked is dated by its receipt, which may have been a retry's. */
  private static final Duration LATEST_RECEIPT = Duration.ofDays(3);

  private static final Comparator<Entry> EARLIEST =
      Comparator.comparing(Entry::at)
          .thenComparing(entry -> entry.money().minorUnits())
          .thenComparing(Entry::reference);

  private final Collection<Fact> facts;
  private final Map<String, Entry> itemised = new HashMap<>();
  private final Map<String, Instant> failed = new HashMap<>();
  private final Set<String> captures = new HashSet<>();
  private final Set<String> deducted = new HashSet<>();
  private final List<Ruling> rulings = new ArrayList<>();

  private Refunds(Collection<Fact> facts) {
    this.facts = facts;
  }

  /**
   * The same for every order in which the {@code facts}, and the entries that are {@code booked},
   * came.
   */
  static List<Ruling> of(Collection<Fact> facts, Collection<Line> booked) {
    Refunds refunds = new Refunds(facts);
    if (!refunds.facts(Fact.Kind.NO_MONEY).isEmpty()) {
      return booked.stream()
          .map(Line::entry)
          .filter(
              entry ->
                  entry.kind() == Entry.Kind.REFUND || entry.kind() == Entry.Kind.REFUND_REVERSAL)
          .map(entry -> new Ruling(entry, false))
          .toList();
    }
    refunds.facts(Fact.Kind.UNCAPTURED).forEach(fact -> refunds.captures.add(fact.reference()));
    for (Line line : booked) {
      Entry entry = line.entry();
      if (entry.kind() == Entry.Kind.REFUND && line.counts()) {
        refunds.deducted.add(entry.reference());
      }
      switch (entry.kind()) {
        case PAYMENT -> refunds.captures.add(entry.reference());
        case REFUND -> refunds.itemised.put(entry.reference(), entry);
        case REFUND_REVERSAL -> refunds.failed.put(entry.reference(), entry.at());
        case CHARGEBACK -> refunds.ruleOnChargeback(entry);
        default -> {}
      }
    }
    if (!refunds.captures.isEmpty() || !refunds.facts(Fact.Kind.RUNNING_SUM).isEmpty()) {
      refunds.ruleOnDoubtful();
      refunds.ruleOnRunningSums();
    }
    return refunds.rulings;
  }

  private void ruleOnChargeback(Entry taken) {
    facts(Fact.Kind.DISPUTE_WON).stream()
        .filter(
            won ->
                !won.at().isBefore(taken.at())
                    && won.money().minorUnits() >= taken.money().minorUnits())
        .findFirst()
        .map(
            won ->
                new Entry(
                    taken.source(),
                    Entry.Kind.CHARGEBACK_REVERSAL,
                    taken.reference(),
                    taken.payment(),
                    taken.money(),
                    taken.live(),
                    won.at(),
                    taken.account()))
        .ifPresent(returned -> rulings.add(new Ruling(returned, true)));
  }

  private void ruleOnDoubtful() {
    String release =
        facts(Fact.Kind.MAY_BE_RELEASE).stream()
            .filter(this::fitsTheUncaptured)
            .map(Entry::reference)
            .findFirst()
            .orElse(null);
    // A capture that failed is deducted under its own reference, and leaves nothing to refund.
    boolean allFailed = !captures.isEmpty() && deducted.containsAll(captures);
    for (Entry refund : facts(Fact.Kind.MAY_BE_RELEASE, Fact.Kind.AWAITS_CAPTURE)) {
      // A refund that failed must count, since its reversal does.
      boolean due =
          failed.containsKey(refund.reference())
              || (!allFailed && !refund.reference().equals(release));
      rulings.add(new Ruling(refund, due));
      itemised.compute(refund.reference(), (reference, booked) -> due ? refund : null);
    }
  }

  private boolean fitsTheUncaptured(Entry refund) {
    return !failed.containsKey(refund.reference())
        && facts(Fact.Kind.UNCAPTURED).stream()
            .anyMatch(
                rest ->
                    rest.money().equals(refund.money())
                        && Duration.between(rest.at(), refund.at())
                                .abs()
                                .compareTo(WITH_THE_CAPTURE)
                            <= 0);
  }

  /**
   * A running sum is a floor under the itemised refunds. What they leave is due when a sum first
   * showed it.
   */
  private void ruleOnRunningSums() {
    List<Entry> sums = facts(Fact.Kind.RUNNING_SUM);
    sums.forEach(sum -> itemised.remove(sum.reference()));
    long unexplained =
        sums.stream().mapToLong(sum -> excess(sum, sum.at().plus(LATEST_RECEIPT))).max().orElse(0);
    long booked = 0;
    for (Entry sum : sums) {
      long more = Math.max(0, Math.min(unexplained, excess(sum, sum.at())) - booked);
      rulings.add(new Ruling(sum.withAmount(more), more > 0));
      booked += more;
    }
  }

  /**
   * What {@code sum} has beyond the refunds made until then, less those that had failed before it.
   */
  private long excess(Entry sum, Instant until) {
    long excess = sum.money().minorUnits();
    for (Entry refund : itemised.values()) {
      if (!refund.at().isAfter(until)
          && !failed.getOrDefault(refund.reference(), Instant.MAX).isBefore(sum.at())) {
        excess = Math.max(0, excess - refund.money().minorUnits());
      }
    }
    return excess;
  }

  private List<Entry> facts(Fact.Kind... kinds) {
    return facts.stream()
        .filter(fact -> List.of(kinds).contains(fact.kind()))
        .map(Fact::refund)
        .sorted(EARLIEST)
        .toList();
  }
}
