package dev.webhookinbox.ledger;

import static dev.webhookinbox.ledger.Examples.PAID;
import static dev.webhookinbox.ledger.Examples.datedByReceipt;
import static dev.webhookinbox.ledger.Examples.day;
import static dev.webhookinbox.ledger.Examples.describe;
import static dev.webhookinbox.ledger.Examples.figure;
import static dev.webhookinbox.ledger.Examples.moved;
import static dev.webhookinbox.ledger.Examples.refund;
import static dev.webhookinbox.ledger.Examples.refundedSoFar;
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
import dev.webhookinbox.event.Observation.LeftUncaptured;
import dev.webhookinbox.event.Observation.MayBeRelease;
import dev.webhookinbox.event.Observation.RefundCalledOff;
import dev.webhookinbox.event.Observation.RefundedIfCaptured;
import dev.webhookinbox.event.Observation.RefundedSoFar;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rare combinations of observations. {@code StoriesTest} has the usual ones, as events. */
class SettlementTest {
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

  @Test
  void cancellationOfNoAmountDoesNotHideALaterOneThatGivesTheAmount() {
    assertThat(settled(new Cancelled(figure("bare", 0, 1)), new Cancelled(figure("full", 700, 2))))
        .containsExactly("refund full 700");
  }

  @ParameterizedTest(name = "{0} refunded {1} ms after the capture: counts is {2}")
  @CsvSource({
    "400,      0, false",
    "400,  60000, false",
    "400, -60000, false",
    "400,  60001, true",
    "400, -60001, true",
    "399,      0, true",
    "401,      0, true",
  })
  void releaseIsExactlyTheUncapturedRestAndWithinAMinuteOfTheCapture(
      long amount, long millisLater, boolean counts) {
    Figure refund = figure("rest", amount, day(0).plusMillis(millisLater));

    List<String> due =
        settled(
            PAID,
            new LeftUncaptured(figure("pay", 400, 0)),
            moved(Kind.REFUND, refund),
            new MayBeRelease(refund));

    assertThat(due.contains("refund rest " + amount)).isEqualTo(counts);
  }

  @Test
  void refundThatFailedIsNoReleaseAndStaysBesideItsReversal() {
    assertThat(
            settled(
                PAID,
                new LeftUncaptured(figure("pay", 400, 0)),
                refund("rest", 400, 0),
                new MayBeRelease(figure("rest", 400, 0)),
                moved(Kind.REFUND_REVERSAL, "rest", 400, 1)))
        .containsExactly("payment pay 1000", "refund rest 400", "refund_reversal rest 400");
  }

  @Test
  void refundOfNoAmountIsForAllThatIsLeft() {
    RefundedIfCaptured rest = new RefundedIfCaptured(figure("rest", 0, 2));

    assertThat(settled(PAID, refund("first", 300, 1), rest))
        .containsExactly("payment pay 1000", "refund first 300", "refund rest 700");
    assertThat(settled(PAID, refund("first", 1000, 1), rest))
        .containsExactly("payment pay 1000", "refund first 1000");
    assertThat(settled(PAID, refund("first", 1200, 1), rest))
        .containsExactly("payment pay 1000", "refund first 1200");
    assertThat(settled(rest)).isEmpty();
  }

  @Test
  void refundThatIsDatedByReceiptMayBePartOfASumUpToThreeDaysOlder() {
    assertThat(settled(PAID, refundedSoFar(300, 1), datedByReceipt(refund("own", 300, 4))))
        .containsExactly("payment pay 1000", "refund own 300");
    assertThat(settled(PAID, refundedSoFar(300, 1), datedByReceipt(refund("own", 300, 5))))
        .containsExactly("payment pay 1000", "refund sum 300", "refund own 300");
    assertThat(settled(PAID, refundedSoFar(300, 1), refund("own", 300, 4)))
        .containsExactly("payment pay 1000", "refund sum 300", "refund own 300");
  }

  @Test
  void oneRefundAccountsForOnlyTheFirstOfTwoEqualSteps() {
    Observation second = new RefundedSoFar(figure("second", 600, day(1).plusSeconds(600)), 300);

    assertThat(settled(PAID, refund("own", 300, 1), refundedSoFar(300, 1), second))
        .containsExactly("payment pay 1000", "refund own 300", "refund second 300");
  }

  @Test
  void returnDoesNotReverseTheChargebackOfAnotherDispute() {
    assertThat(
            settled(
                PAID,
                moved(Kind.CHARGEBACK, "lost", 400, 1),
                new DisputeReturned(figure("won", 400, 2))))
        .containsExactly(
            "payment pay 1000",
            "chargeback lost 400",
            "chargeback won 400",
            "chargeback_reversal won 400");
  }

  @Test
  void returnGoesToItsOwnDisputesChargebackThoughAnotherIsNearerInAmount() {
    assertThat(
            settled(
                PAID,
                moved(Kind.CHARGEBACK, "pay", 300, 1),
                moved(Kind.CHARGEBACK, "dispute", 700, 2),
                new DisputeReturned(figure("dispute", 300, 3))))
        .containsExactly(
            "payment pay 1000",
            "chargeback pay 300",
            "chargeback dispute 700",
            "chargeback_reversal dispute 300");
  }

  @Test
  void wonDisputeClaimsAChargebackOfItsExactAmountBeforeALaterOneThatIsShort() {
    assertThat(
            settled(
                PAID,
                moved(Kind.CHARGEBACK, "exact", 500, 2),
                moved(Kind.CHARGEBACK, "short", 450, 3),
                new DisputeDecided(figure("case", 500, 4), day(1), true)))
        .containsExactly(
            "payment pay 1000",
            "chargeback exact 500",
            "chargeback short 450",
            "chargeback_reversal exact 500");
  }

  @ParameterizedTest(name = "{0} and then {1} give {2}")
  @CsvSource({
    "      , seller, seller",
    "seller,       , seller",
    "seller, other , seller",
  })
  void entryHasTheEarliestAccountThatAnyEventGave(String first, String second, String account) {
    Money money = PAID.entry().money();
    List<Observation> observations =
        List.of(
            moved(Kind.PAYMENT, new Figure("pay", money, true, day(0), first)),
            moved(Kind.PAYMENT, new Figure("pay", money, true, day(1), second)));

    assertThat(Settlement.of("shop", "pay", observations).all())
        .extracting(Entry::account)
        .containsExactly(account);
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
    return describe(due);
  }
}
