package dev.webhookinbox.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Entry.Kind;
import dev.webhookinbox.event.Figure;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.event.Observation.Cancelled;
import dev.webhookinbox.event.Observation.DisputeDecided;
import dev.webhookinbox.event.Observation.DisputeReturned;
import dev.webhookinbox.event.Observation.DisputeTookAgain;
import dev.webhookinbox.event.Observation.Moved;
import dev.webhookinbox.event.Observation.RefundCalledOff;
import dev.webhookinbox.event.Observation.RefundedIfCaptured;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Rare combinations of observations. {@code StoriesTest} has the usual ones, as events. */
class SettlementTest {
  private static final Moved PAID = moved(Kind.PAYMENT, "pay", 1000, 0);

  @Test
  void refundDuringADisputeThatWasWonIsARefund() {
    assertThat(
            settled(
                PAID,
                moved(Kind.CHARGEBACK, "dispute", 400, 2),
                moved(Kind.REFUND, "refund", 400, 3),
                new DisputeDecided(figure("dispute", 400, 4), day(1), true)))
        .containsExactly(
            "payment pay 1000",
            "refund refund 400",
            "chargeback dispute 400",
            "chargeback_reversal dispute 400");
  }

  @Test
  void wonDisputeClaimsAChargebackThatIsShortByAFifthButNoMore() {
    DisputeDecided won = new DisputeDecided(figure("case", 500, 4), day(1), true);

    assertThat(settled(PAID, moved(Kind.CHARGEBACK, "taken", 400, 2), won))
        .contains("chargeback_reversal taken 400");
    assertThat(settled(PAID, moved(Kind.CHARGEBACK, "taken", 399, 2), won))
        .containsExactly("payment pay 1000", "chargeback taken 399");
  }

  @Test
  void returnThatNamesOnlyThePaymentGoesToTheChargebackNearestInAmount() {
    assertThat(
            settled(
                PAID,
                moved(Kind.CHARGEBACK, "small", 100, 1),
                moved(Kind.CHARGEBACK, "large", 600, 2),
                new DisputeReturned(figure("pay", 600, 3))))
        .containsExactly(
            "payment pay 1000",
            "chargeback small 100",
            "chargeback large 600",
            "chargeback_reversal large 600");
  }

  @Test
  void lateRefundOfWhatALostDisputeLeftIsARefund() {
    assertThat(
            settled(
                PAID,
                moved(Kind.CHARGEBACK, "case", 500, 2),
                new DisputeDecided(figure("case", 500, 3), day(1), false),
                moved(Kind.REFUND, "rest", 500, 20)))
        .contains("refund rest 500");
  }

  @Test
  void cancellationOfNoAmountAndNoKnownPaymentBooksNothing() {
    assertThat(settled(new Cancelled(figure("undo", 0, 1)))).isEmpty();
  }

  @Test
  void twoRefundsOfOneSizeThatAreCalledOffAreBothReversed() {
    assertThat(
            settled(
                PAID,
                moved(Kind.REFUND, "first", 300, 1),
                moved(Kind.REFUND, "second", 300, 2),
                new RefundCalledOff(figure("pay", 300, 3)),
                new RefundCalledOff(figure("pay", 300, 4))))
        .contains("refund_reversal first 300", "refund_reversal second 300");
  }

  @Test
  void cancellationThatAlsoCameAsADoubtfulRefundIsDueOnce() {
    assertThat(
            settled(
                PAID,
                new Cancelled(figure("undo", 1000, 1)),
                new RefundedIfCaptured(figure("undo", 1000, 1))))
        .containsExactly("payment pay 1000", "refund undo 1000");
  }

  @Test
  void returnsInPartsGiveNoMoreThanWasTakenAndCanAllBeTakenAgain() {
    assertThat(
            settled(
                PAID,
                moved(Kind.CHARGEBACK, "dispute", 1000, 1),
                new DisputeReturned(figure("dispute", 300, 2)),
                new DisputeReturned(figure("dispute", 900, 3)),
                new DisputeTookAgain(figure("dispute", 1000, 4))))
        .containsExactly(
            "payment pay 1000",
            "chargeback dispute 1000",
            "chargeback dispute/second 1000",
            "chargeback_reversal dispute 300",
            "chargeback_reversal dispute/300 700");
  }

  /** What is due, which must be the same in any order and with each observation repeated. */
  private static List<String> settled(Observation... observations) {
    List<Entry> due = Settlement.of("shop", "pay", List.of(observations)).all();
    List<Observation> twice = new ArrayList<>(List.of(observations));
    twice.addAll(List.of(observations));
    for (int seed = 0; seed < 20; seed++) {
      Collections.shuffle(twice, new Random(seed));
      assertThat(Settlement.of("shop", "pay", twice).all()).isEqualTo(due);
    }
    return due.stream()
        .map(each -> each.kind().label() + " " + each.reference() + " " + each.money().minorUnits())
        .toList();
  }

  private static Moved moved(Kind kind, String reference, long amount, int day) {
    Money money = figure(reference, amount, day).money();
    return new Moved(new Entry("shop", kind, reference, "pay", money, true, day(day), null));
  }

  private static Figure figure(String reference, long amount, int day) {
    return new Figure(reference, new Money(amount, "EUR"), true, day(day), null);
  }

  private static Instant day(int day) {
    return Instant.parse("2026-12-01T12:00:00Z").plusSeconds(day * 86_400L);
  }
}
