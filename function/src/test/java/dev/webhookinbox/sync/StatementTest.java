package dev.webhookinbox.sync;

import static dev.webhookinbox.fixtures.StandIn.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.admin.Health;
import dev.webhookinbox.admin.MonthEnd;
import dev.webhookinbox.fixtures.StandIn;
import dev.webhookinbox.fixtures.StripeBalance.Row;
import dev.webhookinbox.fixtures.StripeStandIn;
import dev.webhookinbox.statement.ListedRows;
import dev.webhookinbox.statement.Payouts;
import dev.webhookinbox.statement.Summaries;
import java.time.Duration;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Reading Stripe's statement, and comparing the ledger with it. */
class StatementTest extends StatementInbox {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  @Test
  void summaryAddsUpAndItsOpeningIsWorkedBackOrUnknown() throws Exception {
    startStripe();
    stripe.balance.add(new Row("txn_old", "", daysAgo(300), "topup", 70_00, "null"));
    api.pay("second", "", 100_00, daysAgo(8));
    api.refund("re", "second", "", 10_00, daysAgo(7));
    api.chargeBack("dp", "first", "", 10_00, daysAgo(6));
    stripe.balance.add(new Row("txn_fee", "", daysAgo(5), "fee", -2_00, "null"));
    stripe.balance.add(new Row("txn_new", "", daysAgo(5), "never_heard_of", 3_00, "null"));
    stripe.balance.payOutByHand("po", "", 50_00, daysAgo(4));

    assertThat(syncLater(MINUTE)).isEmpty();

    assertThat(summary(daysAgo(12), daysAgo(2)))
        .isEqualTo(
            new Summaries.Summary(
                "stripe", null, "USD", true, 70_00L, 110_00, -10_00, -10_00, -20_79, 3_00, -50_00,
                92_21L, 2, true, false));
    assertThat(summary(daysAgo(60), daysAgo(2)).opening()).isNull();
    assertThat(rows())
        .map(ListedRows.Item::category, ListedRows.Item::key, ListedRows.Item::net)
        .contains(tuple("payment", "stripe:payment:second", 96_80L), tuple("other", null, 3_00L));
  }

  @Test
  void entryWithNoRowIsGivenSixHoursAndIsNotCalledCheckedMeanwhile() throws Exception {
    startStripe();
    deliver(api.pay("late", "", 500, now), now);
    stripe.balance.add(new Row("txn_late", "", now, "topup", 1, "null"));

    assertThat(syncLater(Duration.ofHours(5))).isEmpty();
    assertThat(status().checked())
        .map(Coverage.Checked::until, Coverage.Checked::against)
        .containsExactly(
            tuple(now, List.of("events", "statement")), tuple(clock.instant(), List.of("events")));
    assertThat(reports().summaries(days(now, now)).steps())
        .map(Summaries.Step::timing, Summaries.Step::unexplained)
        .containsExactly(tuple(-500L, 0L));

    assertThat(syncLater(Duration.ofHours(8)))
        .containsExactly(
            "not_in_statement: the ledger has 5.00 USD, and the statement has nothing");
    assertThat(attention()).containsExactly("SYNC_DIFFERS 1");
    assertThat(reports().summaries(days(now, now)).steps())
        .map(Summaries.Step::unexplained)
        .containsExactly(-500L);
  }

  @Test
  void rowWithNoEntryOrAnotherAmountNamesBothFiguresAndStopsTheClose() throws Exception {
    startStripe();
    stripe.balance.misstate("txn_first", 1);
    stripe.balance.add(new Row("txn_x", "", daysAgo(9), "charge", 700, json("{'id':'ch_x'}")));

    assertThat(syncLater(Duration.ofDays(25)))
        .containsExactly(
            "other_amount: the ledger has 10.00 USD, and the statement has 10.01 USD in txn_first",
            "missing: the ledger has nothing, and the statement has 7.00 USD in txn_x");

    assertThat(reports().summaries(new Arguments()).steps())
        .map(Summaries.Step::notCompared, Summaries.Step::unexplained)
        .containsExactly(tuple(0L, 701L));
    Arguments month =
        new Arguments().with("month", YearMonth.from(daysAgo(9).atZone(ZoneOffset.UTC)));
    assertThat(operations().close(month).obstacles())
        .map(MonthEnd.Obstacle::kind)
        .contains("sync_differs");
    for (Difference difference : differences()) {
      operations()
          .syncing()
          .dismiss(new Arguments().with("id", difference.id()).with("why", "known"));
    }
    assertThat(problems(sync(daysAgo(20), false))).isEmpty();
  }

  @Test
  void refundThatOnlyARunningSumToldOfIsPairedByItsAmount() throws Exception {
    startStripe();
    deliver(stripe.chargeSucceeded("first", "", 1000, daysAgo(10)), daysAgo(10));
    deliver(stripe.chargeRefunded("first", "", 300, daysAgo(5)), daysAgo(5));
    String refund = json("{'id':'re_1','object':'refund','payment_intent':'first'}");
    stripe.balance.add(new Row("txn_re", "", daysAgo(5), "refund", -300, refund));

    assertThat(syncLater(MINUTE)).isEmpty();
    assertThat(rows().get(1).key()).startsWith("stripe:refund:ch_first/300/");
  }

  @Test
  void entryWhoseOnlyRowIsOfAnotherCategoryDiffersUntilTheStatementIsTurnedOff() throws Exception {
    startStripe();
    deliver(api.refund("re", "first", "", 300, daysAgo(5)), daysAgo(5));
    stripe.balance.add(new Row("txn_re", "", daysAgo(5), "odd", -300, json("{'id':'re'}")));

    assertThat(syncLater(MINUTE)).singleElement().asString().startsWith("not_in_statement");

    configure("stripe", "STATEMENT=false");
    assertThat(syncLater(MINUTE)).isEmpty();
  }

  @Test
  void debitThatBeganBeforeTheLedgerDidHasItsRow() throws Exception {
    startStripe();
    deliver(stripe.debit("debit", 4000, daysAgo(20), daysAgo(8)), daysAgo(8));

    assertThat(syncLater(MINUTE)).isEmpty();
    assertThat(reports().summaries(days(daysAgo(9), now)).steps())
        .map(Summaries.Step::ledger, Summaries.Step::timing, Summaries.Step::statement)
        .containsExactly(tuple(4000L, -4000L, 0L));
  }

  @Test
  void voidEndsWhatIsCalledCheckedAgainstTheStatement() throws Exception {
    startStripe();
    api.pay("second", "", 500, daysAgo(4));
    syncLater(MINUTE);

    operations().voidEntry(new Arguments().with("key", "stripe:payment:second").with("why", "x"));

    assertThat(status().checked().get(0).until()).isEqualTo(daysAgo(4));
    assertThat(syncLater(MINUTE))
        .containsExactly(
            "missing: the ledger's entry is void, and the statement has 5.00 USD in txn_second");
  }

  @Test
  void keyThatMayNotReadItLeavesTheRestWorkingAndNamesThePermission() throws Exception {
    startStripe();
    api.pay("lost", "", 500, daysAgo(2));
    api.fault =
        call ->
            call.path().startsWith("/v1/balance")
                ? new StandIn.Reply(403, "Having the 'rak_balance_read' permission would do.")
                : null;

    assertThat(sync(null, false))
        .returns(true, Sync.Result::complete)
        .returns(1L, Sync.Result::recovered);
    assertThat(status().checked())
        .map(Coverage.Checked::against)
        .containsExactly(List.of("events"));
    assertThat(status().attention())
        .singleElement()
        .returns(Health.Kind.UNCHECKED, Health.Concern::kind)
        .matches(concern -> concern.message().contains("rak_balance_read"));

    configure("stripe", "STATEMENT=False");
    assertThat(attention()).isEmpty();
    api.calls.clear();
    syncLater(MINUTE);
    assertThat(calls("/v1/balance")).isZero();

    configure("stripe");
    api.fault = call -> null;
    assertThat(syncLater(MINUTE)).isEmpty();
    assertThat(attention()).isEmpty();
    assertThat(rows()).hasSize(2);
  }

  @Test
  void rowsAreStillReadWhileOnlyThePayoutsAreForbidden() throws Exception {
    startStripe();
    api.fault =
        call ->
            call.path().equals("/v1/payouts") ? new StandIn.Reply(403, "rak_payout_read") : null;
    syncLater(MINUTE);
    api.pay("second", "", 500, clock.instant());

    assertThat(syncLater(MINUTE)).isEmpty();
    assertThat(rows()).hasSize(2);
    assertThat(attention()).containsExactly("UNCHECKED 1");
  }

  @Test
  void importThatIsCutShortGoesOnFromItsPageAndThenARunTakesThreeCalls() throws Exception {
    startStripe();
    IntStream.range(0, 950)
        .forEach(
            i ->
                stripe.balance.add(
                    new Row("txn_" + i, "", daysAgo(9).plusSeconds(i), "fee", -1, "null")));
    stripe.balance.payOut("po", "", now, daysAgo(1));
    api.fault =
        call -> {
          clock.advance(Duration.ofSeconds(call.path().contains("transactions") ? 10 : 0));
          return null;
        };

    int runs = 1;
    while (!syncer().now(List.of(source), null, clock.instant().plusSeconds(35)).complete()) {
      assertThat(++runs).isLessThan(10);
    }

    assertThat(runs).isGreaterThan(4);
    assertThat(calls("/v1/balance_transactions")).isLessThan(20 + runs);
    assertThat(rows()).hasSize(952);
    assertThat(payouts("po")).map(Payouts.Item::explained).containsExactly(true);
    api.calls.clear();
    assertThat(tickLater(Sync.INTERVAL)).isEmpty();
    assertThat(api.calls)
        .map(StandIn.Call::path)
        .containsExactly("/v1/events", "/v1/balance", "/v1/balance_transactions", "/v1/payouts");
  }

  @Test
  void rowsOfAKeyThatWasAnotherAccountsGoWhenItIsReplaced() throws Exception {
    startStripe();
    try (StripeStandIn other = new StripeStandIn()) {
      other.balance.add(new Row("txn_theirs", "", daysAgo(3), "topup", 900, "null"));
      other.balance.add(
          new Row("txn_charge", "", now.plusSeconds(4000), "charge", 700, json("{'id':'ch_x'}")));
      other.balance.payOutByHand("po_theirs", "", 100, daysAgo(2));
      configure("stripe", "API_URL=" + other.url());
      assertThat(syncLater(Duration.ofHours(3)))
          .anyMatch(problem -> problem.contains("txn_charge"));
    }
    configure("stripe");

    assertThat(syncLater(MINUTE)).isEmpty();
    assertThat(rows()).map(ListedRows.Item::id).containsExactly("txn_first");
    assertThat(payouts(null)).isEmpty();
    assertThat(summary(daysAgo(12), now).closing()).isEqualTo(941);
    assertThat(reports().summaries(days(daysAgo(5), daysAgo(-1))).steps()).isEmpty();
  }

  @Test
  void sourceWithNoStatementSaysSo() throws Exception {
    start("paddle");
    deliver(api.pay("first", "", 1000, daysAgo(1)), daysAgo(1));
    sync(null, false);

    assertThat(reports().summaries(new Arguments()).notes())
        .containsExactly(
            "paddle: it has no statement here; sync reads one only for Stripe and PayPal, and only"
                + " with a key that may read it");
  }
}
