package dev.webhookinbox.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.e2e.Operator.Hand;
import dev.webhookinbox.fixtures.App;
import dev.webhookinbox.fixtures.TestDatabase;
import dev.webhookinbox.fixtures.TestDatabase.Engine;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Each view and each action: with a mouse, on a phone, and by keyboard alone. */
@ParameterizedClass
@EnumSource(Hand.class)
class PageActionsIT extends PageSuite {
  @Parameter Hand hand;

  @BeforeEach
  void prepare() throws Exception {
    List<Engine> engines = TestDatabase.engines();
    prepare(engines.get(hand.ordinal() % engines.size()), hand);
  }

  @Test
  void heldDeliveriesAreReplayedAppliedOrDismissed() throws Exception {
    serve();
    holdPayments("a");
    sender.postStripe("no JSON".getBytes(UTF_8));
    for (String type : List.of("customer.created", "customer.deleted")) {
      sender.postStripe(
          ("{\"id\":\"evt_c\",\"type\":\""
                  + type
                  + "\",\"data\":{\"object\":{\"id\":\""
                  + type
                  + "\"}}}")
              .getBytes(UTF_8));
    }
    openWithToken();
    browser.sees("#concerns", "3 deliveries are held");

    user.press("#held", "Replay all");
    user.isTold("1 delivery was applied.", "2 deliveries are still held.");
    user.press("#held", "Replay");
    user.isTold("1 delivery is still held.");
    user.press("#held", "Dismiss…");
    user.press("dialog", "Cancel");
    assertThat(database.count("held")).isEqualTo(2);
    user.press("#held", "Dismiss…");
    user.confirm("Its body is deleted");
    user.isTold("It was dismissed.");

    user.press("#held", "evt_c");
    browser.sees("#body", "customer.deleted");
    user.press("#held", "Apply as new…");
    user.confirm("will hear of that twice");
    user.isTold("1 delivery was applied.");
    browser.sees("#view", "It is gone now");
    browser.sees("#health", "Nothing needs attention");
    assertThat(database.count("held")).isZero();
    assertThat(database.rows("SELECT reference, amount FROM ledger")).containsExactly("pi_a|2500");
    assertThat(database.count("inbox")).isEqualTo(3);
  }

  @Test
  void anAppIsRetriedGivenUpSentToAgainAndForgotten() throws Exception {
    withApp();
    serve();
    app.behaviour = app.answering(call -> 422);
    sender.postStripe(payment("a", 25_00, "usd", true));
    sender.postStripe(payment("b", 7_00, "usd", true));
    awaitRows("SELECT count(*) FROM forward", "2");
    openWithToken();
    browser.sees("#health .warn", "1 thing is failing");
    user.press("#owed", "Retry now");
    user.isTold("Your app has not taken it.", "422");
    user.press("#concerns", "Retry all now");
    user.isTold("Your app still lacks 2 events in all.", "422");

    user.press("nav", "Apps and sync");
    browser.sees("#apps", "The app has not taken 2");
    user.press("#owed", "Give up…");
    user.confirm("will not hear of it");
    user.isTold("no longer retried");
    database.execute("UPDATE forward SET state = 'failed', due_at = " + Long.MAX_VALUE);
    app.behaviour = app.answering(call -> 204);
    user.press("#apps", "Retry all now");
    user.isTold("Your app took 1 event.");
    browser.sees("#apps", "No event is waiting");

    user.press("nav", "Events");
    user.press("#events", "evt_a");
    user.press("#event", "Send…");
    user.confirm("has not had it");
    user.isTold("Your app took it");
    user.press("nav", "Apps and sync");
    user.press("#apps", "Send a period again…");
    user.typeDay("dialog", "from", day(1));
    user.confirm("You will see how many");
    user.confirm("Send 2 events to your app");
    user.isTold("Your app took 2 events.");
    user.press("nav", "Events");
    user.press("#events", "evt_b");
    user.press("#event", "Send again…");
    user.press("dialog", "as_new");
    user.confirm("unless you send it as new");
    user.isTold("Your app took it, and answered 204.");
    assertThat(
            app.taken.stream()
                .filter(call -> call.body().contains("evt_b"))
                .map(App.Call::id)
                .distinct())
        .hasSize(2);

    settings.keySet().removeIf(name -> name.contains("FORWARD"));
    serve();
    user.press("nav", "Apps and sync");
    user.press("#apps", "Forget this app…");
    user.confirm("is given up");
    user.isTold("owed nothing");
    assertThat(database.count("destination")).isZero();
  }

  @Test
  void syncRecoversWithACorrectedKeyAndItsDifferencesAreSettled() throws Exception {
    withSync();
    settings.put("WEBHOOK_STRIPE_API_KEY", "rk_live_mistyped");
    settings.put("WEBHOOK_STRIPE_HISTORY_BEFORE", day(9).toString());
    serve();
    stripe.pay("pi_lost", "", 25_00, daysAgo(2));
    sender.postStripe(at(daysAgo(2), payment("button", 9_00, "usd", true)));
    sender.postStripe(at(daysAgo(1), payment("cash", 4_00, "usd", true)));
    openWithToken();
    user.press("#concerns", "Sync now");
    user.isTold("It did not complete.", "401");
    browser.sees("#concerns", "401");

    withSync();
    serve();
    user.press("nav", "Apps and sync");
    browser.sees("#sync", "Sync has never completed.");
    assertThat(browser.texts("#view").get(0)).doesNotContain("401");
    user.press("#sync", "Check from a day…");
    user.typeDay("dialog", "since", day(5));
    user.confirm("books what the inbox lacks");
    user.isTold("Sync recovered", "on 2 points");
    browser.sees("#sync", "It has recovered 1 event in all");

    user.press("#differences", "Void…");
    user.type("dialog", "why", "a test button");
    user.confirm("You can undo this.");
    user.isTold("Its 9.00 USD no longer counts.");
    browser.sees("#sync", "on 1 point");
    user.press("#differences", "Dismiss…");
    user.type("dialog", "why", "paid in <b>cash");
    user.confirm("This cannot be undone.");
    user.isTold("It was dismissed.");
    browser.sees("#dismissed", "stripe:payment:pi_cash", "paid in <b>cash");
    browser.seesOnly("#health .good", "Nothing needs attention");
    assertThat(database.rows("SELECT amount FROM total WHERE source = 'stripe'"))
        .containsExactly("2900");
  }

  @Test
  void anAddressLeadsToAPaymentsStoryAndOnToItsPayout() throws Exception {
    withSync();
    withApp();
    serve();
    stripe.orders.put("pi_1", "1042");
    String paid = new String(stripe.pay("pi_1", "", 25_00, daysAgo(5)), UTF_8);
    sender.postStripe(
        stripe.tell(
            "customer.created",
            "",
            daysAgo(6),
            "{\"id\":\"cus_anna\",\"email\":\"anna@shop.example\"}"));
    sender.postStripe(
        paid.replace("\"amount\":", "\"customer\":\"cus_anna\",\"amount\":").getBytes(UTF_8));
    stripe.balance.payOut("po_1", "", daysAgo(4), daysAgo(4));
    sender.postStripe(stripe.refund("re_1", "pi_1", "", 30_00, daysAgo(3)));
    sender.admin("POST", "sync?since=" + day(7));
    awaitRows("SELECT count(*) FROM inbox_sent", "3");
    openWithToken();

    user.search("Anna@Shop.example ");
    user.press("#payments", "pi_1");
    browser.sees(
        "#payment", "Paid 25.00 USD", "Net, before fees −5.00 USD", "Fees 1.02 USD", "Order 1042");
    browser.seesOnly(
        "#story h4",
        "payment_intent.succeeded",
        "The provider's statement has this payment",
        "Payout po_1",
        "refund.created",
        "The provider's statement has this refund");
    browser.sees("#story li", "Payment +25.00 USD", "To your app: Delivered", "Last answer: 204");

    user.press("#story li:nth-child(4)", "Void…");
    user.type("dialog", "why", "by mistake");
    user.confirm("No money moves at the provider");
    user.isTold("−30.00 USD no longer counts");
    browser.sees("#payment", "Net, before fees 25.00 USD");
    user.press("#story", "Undo the void");
    user.isTold("counts again");

    user.press("nav", "Attention");
    user.press("#concerns", "Open the payment");
    user.press("#payment", "Accept…");
    user.type("dialog", "why", "postage");
    user.confirm("This cannot be undone.");
    user.isTold("It was accepted.");
    assertThat(database.rows("SELECT excess FROM inbox_payment")).containsExactly("0");

    user.search("23,98");
    user.press("#payouts", "po_1");
    browser.sees("#rows" + ROWS, "1042", "25.00", "1.02", "23.98");
    browser.sees("#payout", "Fees on its rows 1.02 USD");
    user.press("#rows", "pi_1");
    browser.sees("#payment", "Order 1042");
    browser.back();
    user.press("#rows", "Download as CSV");
    user.isTold("among your downloads");
    assertThat(new String(browser.downloaded("payout-po_1.csv"), UTF_8))
        .contains("23.98,USD,,,1042");
  }

  @Test
  void aMonthIsProvedClosedAndClosedAgainOnceItHasChanged() throws Exception {
    withSync();
    settings.put("WEBHOOK_STRIPE_HISTORY_BEFORE", day(0).plusDays(1).toString());
    serve();
    sender.postStripe(stripe.pay("pi_1", "", 25_00, inLastMonth));
    stripe.balance.payOut("po_1", "", inLastMonth.plusSeconds(60), inLastMonth.plusSeconds(60));
    sender.postStripe("no JSON".getBytes(UTF_8));
    openWithToken();
    user.press("nav", "Money");
    user.choose("period", lastMonth.toString());
    browser.sees("#closing", "Open", "1 held delivery may belong", "stripe is not known to agree");

    user.press("#closing", "Check from a day…");
    user.confirm("Nothing is counted twice.");
    user.isTold("Sync recovered 0 events");
    browser.sees("#statement" + ROWS, "25.00", "−1.02", "−23.98");
    browser.seesOnly("#steps td.after_fees", "23.98");
    browser.sees("#payouts" + ROWS, "po_1", "Paid", "23.98 USD");
    user.press("#closing", "Close it anyway…");
    user.confirm("These obstacles are recorded");
    user.isTold("is closed.");
    browser.sees("#closing", "Closed", "in spite of this: 1 held delivery");

    database.execute("DELETE FROM held");
    sender.postStripe(stripe.refund("re_1", "pi_1", "", 5_00, inLastMonth.plusSeconds(120)));
    user.press("nav", "Payments");
    browser.sees("#entries" + ROWS, "Refund", "pi_1", "−5.00 USD");
    user.press("#health", "1 thing needs attention");
    user.press(
        "#concerns", DateTimeFormatter.ofPattern("'Open' MMMM yyyy", Locale.US).format(lastMonth));
    browser.sees("#changes" + ROWS, "A late webhook", "stripe:refund:re_1", "−5.00 USD");
    user.press("#closing", "Close the month…");
    user.confirm("Some money has not been compared with the provider's statement");
    user.isTold("is closed.");
    assertThat(database.rows("SELECT state FROM inbox_closing ORDER BY id"))
        .containsExactly("superseded", "closed");
  }

  @Test
  void figuresShowTheirAgeWhileTheServerIsAwayAndRenewWhenItIsBack() throws Exception {
    serve();
    sender.pay("order-1", 500);
    openWithToken();
    user.press("nav", "Money");
    browser.sees("#totals td.net", "500");

    server.close();
    user.press("header", "Refresh");
    browser.sees(
        "#health .bad", "The state is not known, since the inbox cannot be reached.", "ago");
    browser.sees(".stale", "Totals: as of " + day(0), "ago", "500");
    user.press("nav", "Events");
    browser.sees("#view", "Events: reading failed: the inbox cannot be reached.");

    serve();
    sender.pay("order-2", 7);
    browser.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
    browser.sees("#events", "order-2", "order-1");
    browser.sees("#health", "Nothing needs attention");
    browser.seesOnly(".banner, .stale");
  }

  private void awaitRows(String sql, String... rows) throws Exception {
    Browser.eventually(() -> assertThat(database.rows(sql)).containsExactly(rows));
  }
}
