package dev.webhookinbox.ledger;

import static dev.webhookinbox.event.Entry.Kind.CHARGEBACK;
import static dev.webhookinbox.event.Entry.Kind.CHARGEBACK_REVERSAL;
import static dev.webhookinbox.event.Entry.Kind.PAYMENT;
import static dev.webhookinbox.event.Entry.Kind.REFUND;
import static dev.webhookinbox.event.Entry.Kind.REFUND_REVERSAL;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Entry.Kind;
import dev.webhookinbox.event.Figure;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.event.Observation.Attempted;
import dev.webhookinbox.event.Observation.Authorised;
import dev.webhookinbox.event.Observation.Cancelled;
import dev.webhookinbox.event.Observation.DisputeDecided;
import dev.webhookinbox.event.Observation.DisputeReturned;
import dev.webhookinbox.event.Observation.DisputeTookAgain;
import dev.webhookinbox.event.Observation.LeftUncaptured;
import dev.webhookinbox.event.Observation.MayBeRelease;
import dev.webhookinbox.event.Observation.Moved;
import dev.webhookinbox.event.Observation.NoMoney;
import dev.webhookinbox.event.Observation.RefundCalledOff;
import dev.webhookinbox.event.Observation.RefundedIfCaptured;
import dev.webhookinbox.event.Observation.RefundedSoFar;
import dev.webhookinbox.event.Observation.Voided;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides which entries one payment's observations make due. Every entry in the ledger comes from
 * {@link #of}, which is pure: neither the order of the observations nor a repeat changes its
 * result.
 */
final class Settlement {
  /** A capture releases the uncaptured rest at once, so a release is dated this close to it. */
  private static final Duration WITH_THE_CAPTURE = Duration.ofMinutes(1);

  /** How far a dispute's money may move before it is opened, or after it is decided. */
  private static final Duration AROUND_A_DISPUTE = Duration.ofDays(1);

  private final String payment;
  private final Observations observed;
  private final Entries due;

  private Settlement(String source, String payment, Collection<Observation> observations) {
    this.payment = payment;
    observed = new Observations(observations);
    due = new Entries(source, payment);
  }

  /** Each step sees the entries that the steps before it made due. */
  static Entries of(String source, String payment, Collection<Observation> observations) {
    Settlement settlement = new Settlement(source, payment, observations);
    settlement.takeWhatMoved();
    // The usual payment ends here, which saves time: no other step would find anything to do.
    if (settlement.observed.isOneMovement()) {
      return settlement.due;
    }
    settlement.repeatWhatWasMadeAgain();
    settlement.adjustTheAuthorisation();
    settlement.captureOrCancelTheAuthorisation();
    settlement.decideDoubtfulRefunds();
    settlement.dropTheRelease();
    settlement.reverseRefundsCalledOff();
    RunningSums.fillIn(settlement.observed, settlement.due);
    settlement.returnAndRetakeChargebacks();
    settlement.applyVerdicts();
    settlement.dropWhatIsNotMoney();
    return settlement.due;
  }

  /** Each movement is due once, at the earliest time that any event gave for it. */
  private void takeWhatMoved() {
    observed.all(Moved.class).forEach(moved -> due.merge(moved.entry()));
    observed.all(Voided.class).forEach(due::markVoid);
  }

  /**
   * An attempt after a failure undoes that failure. A failed capture stands as a refund, so making
   * it again reverses that refund. A failed refund stands as a reversal, so making it again is a
   * second refund.
   */
  private void repeatWhatWasMadeAgain() {
    for (Attempted attempt : observed.all(Attempted.class)) {
      String id = attempt.figure().reference();
      if (due.get(PAYMENT, id) != null) {
        if (follows(attempt, due.get(REFUND, id))) {
          due.add(REFUND_REVERSAL, id, attempt.figure());
        }
      } else if (follows(attempt, due.get(REFUND_REVERSAL, id))) {
        due.add(REFUND, id + "/again", attempt.figure());
      }
    }
  }

  private static boolean follows(Attempted attempt, @Nullable Entry failure) {
    return failure != null && (attempt.again() || attempt.figure().at().isAfter(failure.at()));
  }

  /**
   * Where the authorisation counts as the payment, it is one entry with the authorisation's time,
   * and its amount is what was last authorised.
   */
  private void adjustTheAuthorisation() {
    for (Figure authorised : observed.figures(Authorised.class)) {
      due.add(PAYMENT, payment, authorised);
      due.correct(PAYMENT, payment, authorised.amount(), authorised.at());
    }
  }

  /**
   * Captures correct an authorisation that counts as the payment: its amount becomes their sum, and
   * their failures and second attempts are likewise summed under its reference. Elsewhere each
   * capture stays an entry of its own. A cancellation takes back only what has no capture.
   */
  private void captureOrCancelTheAuthorisation() {
    Entry authorisation = due.get(PAYMENT, payment);
    Set<String> captures =
        due.all(PAYMENT).stream()
            .map(Entry::reference)
            .filter(id -> !id.equals(payment))
            .collect(Collectors.toSet());
    if (captures.isEmpty()) {
      observed.figures(Cancelled.class).stream()
          .filter(cancelled -> authorisation != null || cancelled.amount() > 0)
          .findFirst()
          .ifPresent(cancelled -> due.cancel(authorisation, cancelled));
    } else if (authorisation != null) {
      List.of(PAYMENT, REFUND, REFUND_REVERSAL).forEach(kind -> due.combine(kind, captures));
    }
  }

  /**
   * What may be a refund or a cancellation is a refund if the payment was captured and is still
   * there to be refunded. One that has failed stays due regardless, since its reversal is due.
   */
  private void decideDoubtfulRefunds() {
    boolean takenBack = due.isTakenBackInFull();
    boolean captured =
        !due.all(PAYMENT).isEmpty()
            || observed.any(LeftUncaptured.class)
            || observed.any(RefundedSoFar.class);
    for (Figure refund : observed.figures(RefundedIfCaptured.class)) {
      if (takenBack && !hasFailed(refund)) {
        due.removeUnlessCancellation(refund.reference());
      } else if (captured && refund.amount() > 0) {
        due.add(REFUND, refund.reference(), refund);
      } else if (refund.amount() == 0) {
        due.refundTheRest(refund);
      }
    }
  }

  /**
   * Drops the first refund that is exactly what a capture left over and was made with that capture.
   * It released the rest of the authorisation, and moved no money.
   */
  private void dropTheRelease() {
    List<Figure> left = observed.figures(LeftUncaptured.class);
    observed.figures(MayBeRelease.class).stream()
        .filter(refund -> !hasFailed(refund))
        .filter(refund -> left.stream().anyMatch(rest -> releases(refund, rest)))
        .findFirst()
        .ifPresent(release -> due.remove(REFUND, release.reference()));
  }

  private boolean hasFailed(Figure refund) {
    return due.get(REFUND_REVERSAL, refund.reference()) != null;
  }

  private static boolean releases(Figure refund, Figure rest) {
    return refund.money().equals(rest.money())
        && Duration.between(rest.at(), refund.at()).abs().compareTo(WITH_THE_CAPTURE) <= 0;
  }

  /**
   * A refund that is called off is reversed. It is the refund that the observation names, or else
   * the latest earlier refund of the same amount that has not been reversed yet.
   */
  private void reverseRefundsCalledOff() {
    for (Figure off : observed.figures(RefundCalledOff.class)) {
      boolean namesThePayment = due.get(PAYMENT, off.reference()) != null;
      Entry refund = namesThePayment ? null : due.get(REFUND, off.reference());
      if (refund == null) {
        refund = latest(due.all(REFUND), each -> mayCallOff(off, each));
      }
      if (refund != null) {
        due.reverse(refund, off.at());
      }
    }
  }

  private boolean mayCallOff(Figure off, Entry refund) {
    return refund.money().equals(off.money())
        && !refund.at().isAfter(off.at())
        && !hasFailed(Figure.of(refund));
  }

  /**
   * A return reverses its dispute's chargeback, in whole or in part. If no chargeback is known, one
   * of the same size is due as well. A further return gives back no more than is left of the
   * chargeback. A second chargeback takes no more than was returned of the first, if that is known.
   */
  private void returnAndRetakeChargebacks() {
    List<Entry> stated = due.all(CHARGEBACK);
    Map<String, Long> returnedSoFar = new HashMap<>();
    for (Figure returned : observed.figures(DisputeReturned.class)) {
      Entry first = chargebackOf(returned, stated);
      String id = first == null ? returned.reference() : first.reference();
      long before = returnedSoFar.getOrDefault(id, 0L);
      due.add(CHARGEBACK, id, returned);
      long amount =
          before == 0
              ? returned.amount()
              : Math.min(returned.amount(), Math.max(0, due.amount(CHARGEBACK, id) - before));
      due.addIfAny(
          CHARGEBACK_REVERSAL,
          before == 0 ? id : id + "/" + before,
          returned,
          amount,
          returned.at());
      returnedSoFar.put(id, before + amount);
    }
    for (Figure again : observed.figures(DisputeTookAgain.class)) {
      Entry first = chargebackOf(again, stated);
      String id = first == null ? again.reference() : first.reference();
      long most =
          first == null
              ? again.amount()
              : returnedSoFar.getOrDefault(id, due.amount(CHARGEBACK_REVERSAL, id));
      due.addIfAny(CHARGEBACK, id + "/second", again, Math.min(again.amount(), most), again.at());
    }
  }

  /**
   * The chargeback under the dispute's own reference. If there is none, and the dispute or some
   * chargebacks name only the payment, it is the nearest in amount of those that could be meant.
   */
  private @Nullable Entry chargebackOf(Figure dispute, List<Entry> chargebacks) {
    List<String> ids = List.of(dispute.reference(), payment);
    return chargebacks.stream()
        .filter(each -> dispute.reference().equals(payment) || ids.contains(each.reference()))
        .min(
            Comparator.comparing((Entry each) -> !each.reference().equals(dispute.reference()))
                .thenComparing(each -> Math.abs(each.money().minorUnits() - dispute.amount())))
        .orElse(null);
  }

  /**
   * Each decided dispute claims at most one chargeback, and a dispute that was won reverses the one
   * that it claims. Chargebacks of exactly the disputed amount are claimed first, and lost disputes
   * claim before won ones. A chargeback that is short by up to a fifth may be net of a fee.
   */
  private void applyVerdicts() {
    List<DisputeDecided> verdicts = observed.verdicts();
    List<Entry> unclaimed = new ArrayList<>(due.all(CHARGEBACK));
    verdicts.stream().filter(verdict -> !verdict.won()).forEach(this::dropTheRefundThatPaidALoss);
    for (boolean exact : List.of(true, false)) {
      for (DisputeDecided verdict : List.copyOf(verdicts)) {
        Entry claimed = latest(unclaimed, chargeback -> mayClaim(verdict, chargeback, exact));
        if (claimed != null) {
          verdicts.remove(verdict);
          unclaimed.remove(claimed);
          if (verdict.won()) {
            due.reverse(claimed, verdict.figure().at());
          }
        }
      }
    }
  }

  private static boolean mayClaim(DisputeDecided verdict, Entry chargeback, boolean exact) {
    long disputed = verdict.figure().amount();
    long shortfall = disputed - chargeback.money().minorUnits();
    return shortfall >= 0
        && shortfall <= (exact ? 0 : disputed / 5)
        && !chargeback.at().isBefore(verdict.opened().minus(AROUND_A_DISPUTE))
        && !(verdict.won() && chargeback.at().isAfter(verdict.figure().at()));
  }

  /**
   * A provider may pay a lost dispute out as a refund. A refund of the chargeback's amount is taken
   * for that same money, and dropped, if it was made during the dispute, or later if the payment
   * would otherwise be overdrawn.
   */
  private void dropTheRefundThatPaidALoss(DisputeDecided verdict) {
    Entry taken = due.get(CHARGEBACK, verdict.figure().reference());
    if (taken != null) {
      boolean overdrawn = !due.all(PAYMENT).isEmpty() && due.sum().net() < 0;
      Instant until = overdrawn ? Instant.MAX : verdict.figure().at().plus(AROUND_A_DISPUTE);
      due.all(REFUND).stream()
          .filter(each -> each.money().equals(taken.money()) && !hasFailed(Figure.of(each)))
          .filter(each -> !each.at().isBefore(verdict.opened()) && !each.at().isAfter(until))
          .findFirst()
          .ifPresent(refund -> due.remove(REFUND, refund.reference()));
    }
  }

  private void dropWhatIsNotMoney() {
    if (observed.any(NoMoney.class)) {
      for (Kind kind : List.of(REFUND, REFUND_REVERSAL)) {
        due.all(kind).forEach(entry -> due.remove(kind, entry.reference()));
      }
    }
  }

  private static @Nullable Entry latest(List<Entry> earliestFirst, Predicate<Entry> test) {
    return earliestFirst.stream().filter(test).reduce((earlier, later) -> later).orElse(null);
  }
}
