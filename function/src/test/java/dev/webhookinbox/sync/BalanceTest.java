package dev.webhookinbox.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.fixtures.StripeBalance.Row;
import dev.webhookinbox.statement.ListedRows;
import dev.webhookinbox.statement.Payouts;
import dev.webhookinbox.statement.Summaries;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The rows against the balance, and against each payout. */
class BalanceTest extends StatementInbox {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private int fees;

  @BeforeEach
  void startWithOnePayment() throws Exception {
    startStripe();
  }

  @Test
  void firstRunProvesNothingAndTheNextNamesBothFiguresAndThePeriod() {
    stripe.balance.hidden.add(fee(daysAgo(3)));
    assertThat(syncLater(Duration.ZERO)).isEmpty();
    String row = fee(now.plusSeconds(30));
    stripe.balance.hidden.add(row);

    assertThat(syncLater(MINUTE))
        .containsExactly(
            "balance_differs: the balance was 7.41 USD at %s, and the rows since %s lead to 8.41 USD"
                .formatted(clock.instant(), now));
    assertThat(syncLater(MINUTE)).hasSize(1);
    assertThat(summary(daysAgo(12), daysAgo(-1)).closing()).isEqualTo(741);
    assertThat(rows()).map(ListedRows.Item::type).contains("unexplained");

    stripe.balance.hidden.remove(row);
    assertThat(syncLater(Duration.ofHours(13))).isEmpty();
    assertThat(rows()).map(ListedRows.Item::type).doesNotContain("unexplained");
  }

  @Test
  void scheduledRunWaitsSixHoursForARowThatTheBalanceHas() {
    tickLater(Sync.INTERVAL);
    String late = fee(clock.instant().plusSeconds(1));
    stripe.balance.hidden.add(late);
    assertThat(tickLater(Sync.INTERVAL)).isEmpty();
    assertThat(tickLater(Duration.ofHours(5))).isEmpty();
    stripe.balance.hidden.remove(late);
    assertThat(tickLater(Duration.ofHours(2))).isEmpty();
    assertThat(rows()).hasSize(2);

    stripe.balance.hidden.add(fee(clock.instant().plusSeconds(1)));
    assertThat(tickLater(Sync.INTERVAL)).isEmpty();
    assertThat(tickLater(Duration.ofHours(6)))
        .singleElement()
        .asString()
        .startsWith("balance_differs");
  }

  @Test
  void rowThatComesDaysLateIsFoundByTheBalance() {
    syncLater(MINUTE);
    fee(daysAgo(9));

    assertThat(syncLater(MINUTE)).isEmpty();
    assertThat(rows()).hasSize(2);
  }

  @Test
  void lateRowThatTheFirstBalanceHadAlreadyIsNotCountedTwice() {
    String late = fee(now.minusSeconds(3600));
    stripe.balance.hidden.add(late);
    syncLater(MINUTE);
    stripe.balance.hidden.remove(late);

    assertThat(syncLater(Duration.ofHours(13))).isEmpty();
    assertThat(summary(daysAgo(12), daysAgo(-2)))
        .returns(0L, Summaries.Summary::opening)
        .returns(841L, Summaries.Summary::closing);
  }

  @Test
  void moneyThatMovesAtEveryCallRaisesNoAlarmAndTheBalanceIsStillProved() {
    keepMoving();
    for (int run = 0; run < 4; run++) {
      assertThat(syncLater(Duration.ofDays(1))).isEmpty();
    }
    api.fault = call -> null;

    assertThat(syncLater(MINUTE)).isEmpty();
    assertThat(summary(daysAgo(12), daysAgo(-5)))
        .returns(0L, Summaries.Summary::opening)
        .returns(941L - 100L * fees, Summaries.Summary::closing);
  }

  @Test
  void payoutThatItsRowsDoNotExplainDiffersUntilTheyDo() {
    stripe.orders.put("second", "1042");
    api.pay("second", "", 2000, daysAgo(5));
    stripe.balance.payOut("po_1", "", daysAgo(4), daysAgo(3));
    String row = fee(daysAgo(2));
    stripe.balance.hidden.add(row);
    stripe.balance.payOut("po_2", "", daysAgo(1), daysAgo(1));

    assertThat(syncLater(MINUTE))
        .containsExactly(
            "payout_differs: the payout is -1.00 USD, and its rows add up to 0.00 USD");
    assertThat(payouts(null))
        .map(Payouts.Item::amount, Payouts.Item::explained)
        .containsExactly(tuple(2853L, true), tuple(-100L, false));
    assertThat(reports().payout(new Arguments().with("id", "po_1")).rows().rows())
        .map(ListedRows.Item::net, ListedRows.Item::order)
        .containsExactly(tuple(941L, null), tuple(1912L, "1042"));

    stripe.balance.hidden.remove(row);
    assertThat(syncLater(MINUTE)).noneMatch(problem -> problem.startsWith("payout_differs"));
    assertThat(payouts("po_2")).map(Payouts.Item::explained).containsExactly(true);
  }

  @Test
  void payoutCanFailLongAfterItWasPaidAndAManualOneIsNotExplained() {
    stripe.balance.payOutByHand("po", "", 500, daysAgo(1));
    syncLater(Duration.ofDays(29));
    syncLater(Duration.ofDays(5));
    assertThat(payouts("po"))
        .map(Payouts.Item::status, Payouts.Item::explained, Payouts.Item::note)
        .containsExactly(tuple("paid", null, "the provider does not tell which rows it holds"));

    stripe.balance.failPayout("po", clock.instant());

    assertThat(syncLater(MINUTE)).isEmpty();
    assertThat(payouts("po")).map(Payouts.Item::status).containsExactly("failed");

    stripe.balance.payOut("po_next", "", clock.instant(), clock.instant());
    syncLater(MINUTE);
    assertThat(payouts("po").get(0).note())
        .contains("its money came back on", "is a part of po_next");
  }

  @Test
  void payoutIsFoundByItsAmountAsABankPrintsIt() {
    stripe.balance.payOutByHand("po_A", "", 1204_30, daysAgo(3));
    stripe.balance.payOutByHand("po_B", "", 12_00, daysAgo(2));
    stripe.balance.payOutByHand("po_C", "", -1200_00, daysAgo(1));
    syncLater(MINUTE);

    for (String text :
        List.of(
            "1204.30",
            "1,204.30",
            "1.204,30",
            "1 204,3",
            "$1'204.30",
            " USD 1204.30\n",
            "+1204,30 €",
            "120430",
            "PO_a",
            "trace-po_A")) {
      assertThat(payouts(text)).as(text).map(Payouts.Item::id).containsExactly("po_A");
    }
    assertThat(payouts("12,00")).map(Payouts.Item::id).containsExactly("po_B");
    assertThat(payouts("-1.200,00")).map(Payouts.Item::id).containsExactly("po_C");
    for (String text : List.of("1204.31", "po_12", "' OR 1=1 --", "9".repeat(24))) {
      assertThat(payouts(text)).as(text).isEmpty();
    }
  }

  @Test
  void oldRowThatIsListedLateIsSearchedForBeforeAndAfterItIsReported() {
    tickLater(Sync.INTERVAL);
    String soon = fee(daysAgo(1));
    stripe.balance.hidden.add(soon);
    tickLater(Sync.INTERVAL);
    stripe.balance.hidden.remove(soon);
    assertThat(tickLater(Duration.ofHours(7))).isEmpty();

    String late = fee(daysAgo(1));
    stripe.balance.hidden.add(late);
    assertThat(syncLater(MINUTE)).hasSize(1);
    stripe.balance.hidden.remove(late);
    assertThat(tickLater(Duration.ofDays(1))).isEmpty();
  }

  @Test
  void rowFromJustBeforeTheFirstRunThatIsAlteredLaterDiffersAndSoDoesItsPayout() {
    String row = fee(now.minusSeconds(3600));
    stripe.balance.payOut("po", "", now, now.minusSeconds(60));
    syncLater(MINUTE);
    stripe.balance.misstate(row, 7);

    assertThat(syncLater(Duration.ofHours(13)))
        .map(problem -> problem.split(":")[0])
        .containsExactlyInAnyOrder("balance_differs", "payout_differs");
  }

  @Test
  void balanceThatNeverStandsStillAndIsNeverExplainedNeedsAttention() {
    syncLater(MINUTE);
    stripe.balance.add(new Row("txn_gone", "", clock.instant(), "fee", -5001, "null"));
    stripe.balance.hidden.add("txn_gone");
    keepMoving();

    for (int day = 0; day < 4; day++) {
      assertThat(syncLater(Duration.ofDays(1))).isEmpty();
    }

    assertThat(attention()).containsExactly("UNCHECKED 1");
  }

  @Test
  void payoutsOwnFeeIsOneOfItsRows() {
    String row = fee(daysAgo(3));
    stripe.balance.payOut("po", "", daysAgo(1), daysAgo(1));
    Row own = stripe.balance.row("txn_po");
    stripe.balance.add(new Row(row, "", daysAgo(3), "fee", -80, "null"));
    stripe.balance.add(
        new Row(own.id(), "", own.at(), "payout", own.amount(), 20, "usd", own.source()));

    assertThat(syncLater(MINUTE)).isEmpty();
    assertThat(reports().payout(new Arguments().with("id", "po")).rows().rows())
        .map(ListedRows.Item::net)
        .containsExactly(941L, -80L, -20L);
  }

  @Test
  void runsGetThroughEvenIfTheLatestRowsTakeLongerThanOneOfThem() {
    syncLater(MINUTE);
    IntStream.range(0, 600).forEach(i -> fee(now.minusSeconds(7200 + i)));
    stripe.balance.payOut("po", "", daysAgo(1), now);
    api.fault =
        call -> {
          boolean listsRows = call.query().containsKey("expand");
          clock.advance(Duration.ofSeconds(listsRows ? 10 : 0));
          return null;
        };

    for (int runs = 1;
        !syncer().now(List.of(source), null, clock.instant().plusSeconds(35)).complete();
        runs++) {
      assertThat(runs).isLessThan(5);
    }

    assertThat(payouts("po")).map(Payouts.Item::explained).containsExactly(true);
  }

  private void keepMoving() {
    api.fault =
        call -> {
          clock.advance(Duration.ofSeconds(1));
          fee(clock.instant());
          return null;
        };
  }

  private String fee(Instant at) {
    String id = "txn_fee" + ++fees;
    stripe.balance.add(new Row(id, "", at, "fee", -100, "null"));
    return id;
  }
}
