package dev.webhookinbox.ledger;

import static dev.webhookinbox.event.Entry.Kind.PAYMENT;
import static dev.webhookinbox.event.Entry.Kind.REFUND;
import static dev.webhookinbox.event.Entry.Kind.REFUND_REVERSAL;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Figure;
import dev.webhookinbox.event.Observation.RefundedSoFar;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * The step of a {@link Settlement} that makes due whatever a running sum has beyond the refunds
 * that are known up to its time.
 */
final class RunningSums {
  /** A running sum is sent when the refund that causes it is made, so the two are this close. */
  private static final Duration WITH_ITS_SUM = Duration.ofHours(1);

  /** How long a provider retries a delivery, and so how late a time of receipt can be. */
  private static final Duration LATEST_RECEIPT = Duration.ofDays(3);

  /** A known refund, and the time for which it is a part of the sums. */
  private static final class Refund {
    final long amount;
    final Instant at;
    final Instant from;
    final Instant until;

    /** The position of the sum whose step it accounts for, or -1. It is in no earlier sum. */
    int caused = -1;

    Refund(Entry refund, Observations observed, Entries due) {
      Entry failure = due.get(REFUND_REVERSAL, refund.reference());
      amount = refund.money().minorUnits();
      at = refund.at();
      from = observed.isDatedByReceipt(refund) ? at.minus(LATEST_RECEIPT) : at;
      until = failure == null ? Instant.MAX : failure.at();
    }

    /** Whether it had been made by then, and had not yet failed. */
    boolean stoodAt(Instant time) {
      return !from.isAfter(time) && !until.isBefore(time);
    }
  }

  private RunningSums() {}

  /**
   * A sum's step, which is its increase over the sum before it, is dated at the sum's own time,
   * unless a known refund accounts for that step. The rest is older, and is dated as early as it
   * can have moved. If the payment is not in the ledger, the rest of its first sum was refunded
   * before the inbox existed, and is not due.
   */
  static void fillIn(Observations observed, Entries due) {
    List<RefundedSoFar> sums = observed.runningSums();
    List<Refund> refunds = new ArrayList<>();
    due.all(REFUND).forEach(refund -> refunds.add(new Refund(refund, observed, due)));
    boolean[] hasCause = new boolean[sums.size()];
    for (int i = 0; i < sums.size(); i++) {
      hasCause[i] = findCause(sums.get(i), i, refunds);
    }
    // The time of the payment, and then of each sum in turn. What is older is not due.
    Instant since = due.all(PAYMENT).isEmpty() ? null : due.all(PAYMENT).get(0).at();
    long filledIn = 0;
    for (int i = 0; i < sums.size(); i++) {
      Figure total = sums.get(i).figure();
      long missing = Math.max(0, total.amount() - filledIn);
      for (Refund refund : refunds) {
        if (refund.caused <= i && refund.stoodAt(total.at())) {
          missing = Math.max(0, missing - refund.amount);
        }
      }
      long missingNow = hasCause[i] ? 0 : Math.min(missing, sums.get(i).step());
      due.addIfAny(REFUND, total.reference(), total, missingNow, total.at());
      if (since != null) {
        Instant older = since.isBefore(total.at()) ? since : total.at().minusMillis(1);
        due.addIfAny(REFUND, total.reference() + "/earlier", total, missing - missingNow, older);
      }
      filledIn += missing;
      since = total.at();
    }
  }

  /** Marks the latest refund that accounts for the sum's step, and returns whether there is one. */
  private static boolean findCause(RefundedSoFar sum, int position, List<Refund> earliestFirst) {
    Instant at = sum.figure().at();
    Instant earliest = at.minus(WITH_ITS_SUM);
    for (int i = earliestFirst.size() - 1;
        i >= 0 && !earliestFirst.get(i).at.isBefore(earliest);
        i--) {
      Refund refund = earliestFirst.get(i);
      if (refund.caused < 0 && refund.amount == sum.step() && refund.stoodAt(at)) {
        refund.caused = position;
        return true;
      }
    }
    return false;
  }
}
