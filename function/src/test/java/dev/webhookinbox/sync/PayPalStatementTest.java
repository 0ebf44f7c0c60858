package dev.webhookinbox.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.webhookinbox.fixtures.PayPalStandIn;
import dev.webhookinbox.fixtures.StandIn;
import dev.webhookinbox.statement.ListedRows;
import dev.webhookinbox.statement.Payouts;
import dev.webhookinbox.statement.Summaries;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** PayPal's statement, which is hours behind, and which gives the ledger its history. */
class PayPalStatementTest extends StatementInbox {
  private PayPalStandIn payPal;

  @BeforeEach
  void startWithOnePayment() throws Exception {
    start("paypal");
    payPal = (PayPalStandIn) api;
    deliver(api.pay("first", "", 100_00, daysAgo(10)), daysAgo(10));
  }

  @Test
  void onlyWhatTheLedgerBooksIsComparedAndEveryRowIsSummed() {
    payPal.row("deposit", "T0300", 500_00, 0, "", daysAgo(200));
    api.refund("re", "first", "", 20_00, daysAgo(9));
    payPal.row("sent", "T0006", -30_00, 0, "", daysAgo(8));
    payPal.row("sent-back", "T1107", 5_00, 0, "sent", daysAgo(7));
    payPal.row("held", "T2103", -9_00, 0, "first", daysAgo(7));
    payPal.row("held", "T2104", 8_00, 0, "first", daysAgo(6));
    payPal.row("charge", "T0106", -15_00, 0, "first", daysAgo(6));
    payPal.row("out", "T0400", -200_00, 1_00, "", daysAgo(5));
    payPal.row("bounced", "T0403", -50_00, 0, "", daysAgo(4));
    payPal.row("back", "T1101", 50_00, 0, "bounced", daysAgo(3));
    deliver(api.pay("recent", "", 7_00, now), now);

    assertThat(syncLater(Duration.ofMinutes(1))).isEmpty();

    assertThat(summary(daysAgo(12), daysAgo(2)))
        .isEqualTo(
            new Summaries.Summary(
                "paypal", null, "USD", true, 500_00L, 100_00, -15_00, 0, -19_98, -31_00, -200_00,
                334_02L, 2, false, true));
    assertThat(payouts(null))
        .map(Payouts.Item::id, Payouts.Item::amount, Payouts.Item::status, Payouts.Item::explained)
        .containsExactly(
            tuple("out", 200_00L, "paid", null), tuple("bounced", 50_00L, "failed", null));
    assertThat(syncLater(Duration.ofHours(13))).isEmpty();
    assertThat(rows()).last().returns("paypal:payment:recent", ListedRows.Item::key);
  }

  @Test
  void firstRunAlreadyChecksTheBalance() {
    payPal.row("charge", "T0106", -15_00, 0, "", daysAgo(6));
    payPal.hidden.add("charge");

    assertThat(syncLater(Duration.ZERO))
        .singleElement()
        .asString()
        .contains("balance_differs", "81.02 USD", "96.02 USD");
    assertThat(summary(daysAgo(12), daysAgo(2)).balanceChecked()).isFalse();
  }

  @Test
  void rowsGiveTheHistoryThatEventsLackAndDoNotCheckIt() throws Exception {
    api.pay("old", "", 40_00, daysAgo(100));
    api.refund("re", "old", "", 5_00, daysAgo(90));
    api.chargeBack("dp", "old", "", 35_00, daysAgo(80));
    payPal.row("won", "T1202", 35_00, 0, "dp", daysAgo(40));
    api.pay("older", "", 1_00, daysAgo(125));

    Sync.Result result = sync(daysAgo(120), false);

    assertThat(problems(result)).isEmpty();
    assertThat(result.imported()).isEqualTo(4);
    assertThat(net()).isEqualTo(135_00);
    assertThat(heard()).containsExactly("first");
    assertThat(result.checked().get(0))
        .returns(daysAgo(29), Coverage.Checked::from)
        .returns(List.of("events", "statement"), Coverage.Checked::against);
    assertThat(rows())
        .filteredOn(row -> row.id().equals("won"))
        .map(ListedRows.Item::key, ListedRows.Item::order)
        .containsExactly(tuple("paypal:chargeback_reversal:dp", "order-old"));
    assertThat(sync(daysAgo(2000), false).imported()).isEqualTo(1);
    assertQuiet(sync(daysAgo(2000), false));
  }

  @Test
  void paymentsOfAnOutageThatOutlastedTheEventsAreRecoveredFromTheRows() throws Exception {
    syncLater(Duration.ZERO);
    api.pay("lost", "", 9_00, daysAgo(-2));

    assertThat(syncLater(Duration.ofDays(40))).isEmpty();
    assertThat(heard()).containsExactly("first", "lost");
  }

  @Test
  void rowThatTheEventsShouldHaveToldOfIsADifferenceAndIsNotBooked() throws Exception {
    payPal.row("unheard", "T0006", 9_00, 0, "", daysAgo(3));

    assertThat(syncLater(Duration.ZERO))
        .containsExactly(
            "missing: the ledger has nothing, and the statement has 9.00 USD in unheard");
    assertThat(net()).isEqualTo(100_00);
  }

  @Test
  void withdrawalThatWasPendingIsSeenToBePaid() {
    payPal.pending.add("out");
    payPal.row("out", "T0400", -50_00, 0, "", daysAgo(1));
    syncLater(Duration.ZERO);
    assertThat(payouts("out")).map(Payouts.Item::status).containsExactly("pending");
    payPal.pending.clear();
    payPal.row("out", "T0400", -50_00, 0, "", daysAgo(1));

    assertThat(tickLater(Duration.ofDays(2))).isEmpty();
    assertThat(payouts("out")).map(Payouts.Item::status).containsExactly("paid");
  }

  @Test
  void paymentThatCompletesDaysAfterItsRowsDateIsNeverADifference() {
    syncLater(Duration.ZERO);
    deliver(api.pay("check", "", 30_00, now), now);
    payPal.row("check", "T0006", 30_00, 0, "", daysAgo(4));

    for (int hour = 1; hour <= 13; hour++) {
      api.pay("other" + hour, "", 1_00, clock.instant());
      assertThat(tickLater(Duration.ofHours(1))).isEmpty();
    }
    assertThat(rows()).map(ListedRows.Item::id).contains("check");
  }

  @Test
  void timeWithTooManyRowsIsSearchedInParts() {
    payPal.mostRows = 600;
    IntStream.range(0, 990)
        .forEach(i -> payPal.row("f" + i, "T0100", -1, 0, "", daysAgo(8).plusSeconds(i * 60L)));

    assertThat(syncLater(Duration.ZERO)).isEmpty();
    assertThat(rows()).hasSize(991);
  }

  @Test
  void appWithoutTransactionSearchIsToldToTurnItOn() {
    api.fault = call -> call.path().contains("reporting") ? new StandIn.Reply(403, "{}") : null;

    assertThat(problems(sync(daysAgo(2000), false))).isEmpty();
    assertThat(status().attention())
        .singleElement()
        .matches(each -> each.message().contains("Turn on Transaction Search"));

    api.fault = call -> null;
    assertThat(syncLater(Duration.ofDays(3))).isEmpty();
    assertThat(attention()).isEmpty();
  }
}
