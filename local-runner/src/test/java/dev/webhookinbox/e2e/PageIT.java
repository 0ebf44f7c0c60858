package dev.webhookinbox.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.e2e.Operator.Hand;
import dev.webhookinbox.fixtures.TestDatabase.Engine;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** What the page shows, also to a hasty hand, on a bad network, and of a sender's odd text. */
class PageIT extends PageSuite {
  private static final String READ_TOKEN = "test-read-token-0123456789";

  @BeforeEach
  void start() throws Exception {
    prepare(Engine.SQLITE, Hand.MOUSE);
    settings.put("WEBHOOK_READ_TOKEN", READ_TOKEN);
    serve();
  }

  @Test
  void currenciesAndModesHaveTheirOwnExactTotalsAndCharts() throws Exception {
    receive("stripe", daysAgo(40), payment("old", 100_000, "usd", true));
    receive("stripe", daysAgo(3), payment("a", 25_00, "usd", true));
    receive("stripe", daysAgo(2), outflow("refund.created", "r", 5_00));
    receive("stripe", daysAgo(2), outflow("charge.dispute.funds_withdrawn", "d", 7));
    sender.postStripe(payment("yen", 1500, "jpy", true));
    sender.postStripe(payment("fils", 500, "kwd", true));
    sender.postStripe(payment("odd", (1L << 53) + 1, "usd", false));
    openWithToken();
    browser.open(page + "#money?period=all");

    browser.seesOnly(
        "#totals" + ROWS,
        "stripe · JPY 1,500 0 0 1,500",
        "stripe · KWD 0.500 0.000 0.000 0.500",
        "stripe · USD 1,025.00 5.00 0.07 1,019.93",
        "stripe · USD Test 90,071,992,547,409.93 0.00 0.00 90,071,992,547,409.93");
    browser.hover("h1");
    browser.sees("#readout", "19.93 USD from " + day(29) + " to " + day(0));
    browser.seesOnly("#chart text[text-anchor=end]", "−10", "0", "10", "20", "30");
    browser.hover("#chart .loss");
    browser.sees("#readout", "−5.07 USD on " + day(2));
    browser.evaluate("document.querySelector('.day[tabindex=\"0\"]').focus()");
    browser.press(Keys.HOME, Keys.ARROW_RIGHT);
    browser.sees("#readout", "0.00 USD on " + day(28));
  }

  @Test
  void theChosenSellerOutlastsAChangeOfPeriodAndNarrowsTheCsv() throws Exception {
    Instant start = lastMonth.atDay(1).atStartOfDay(ZONE).toInstant();
    sender.postStripe(
        with(
            "\"account\": \"acct_1\"",
            at(start.minusSeconds(1), payment("before", 1_00, "usd", true))));
    sender.postStripe(with("\"account\": \"acct_1\"", at(start, payment("a", 25_00, "usd", true))));
    sender.postStripe(
        with("\"account\": \"acct_1\"", at(start, payment("euros", 9_00, "eur", true))));
    sender.postStripe(with("\"account\": \"acct_2\"", at(start, payment("b", 7_00, "usd", true))));
    sender.postStripe(at(start, payment("own", 3_00, "usd", true)));
    openWithToken();
    browser.open(page + "#money?period=all");
    browser.sees("#totals" + ROWS, "All 3 totals in USD", "36.00");

    user.press("#totals", "stripe · acct_1 · USD");
    browser.seesOnly("#totals td.net", "26.00");
    user.choose("period", lastMonth.toString());
    browser.seesOnly("#totals td.net", "25.00");
    user.press("#totals", "Ledger as CSV");
    user.isTold("among your downloads");
    String file =
        "ledger-stripe-acct_1-USD-live-%s-to-%s.csv"
            .formatted(lastMonth.atDay(1), lastMonth.atEndOfMonth());
    assertThat(new String(browser.downloaded(file), UTF_8))
        .hasLineCount(2)
        .contains(lastMonth.atDay(1) + " 00:00:00", "stripe:payment:pi_a");

    user.choose("period", "typed");
    user.type("main", "from", "010120");
    browser.seesOnly("#totals td.net", "25.00");
    user.press("main", "Show");
    browser.seesOnly("#totals td.net", "25.00");
    user.typeDay("main", "from", lastMonth.atDay(1).minusYears(2));
    user.typeDay("main", "to", lastMonth.atDay(1).minusDays(1));
    user.press("main", "Show");
    browser.seesOnly("#totals td.net", "1.00");

    browser.back();
    new Operator(browser, Hand.KEYBOARD).choose("whose", "stripe own");
    browser.seesOnly("#totals td.net", "3.00");
    user.press("#totals", "See the entries");
    browser.seesOnly(
        "#entries" + ROWS, lastMonth.atDay(1) + " 00:00:00 Payment pi_own stripe +3.00 USD");
    user.press("nav", "Money");
    user.choose("period", "last-week");
    LocalDate monday = day(7).with(DayOfWeek.MONDAY);
    browser.sees("#totals", monday + " to " + monday.plusDays(6));
  }

  @Test
  void listsGoBackPageByPageAndKeepTheFocusAndASelection() throws Exception {
    for (int i = 1; i <= 27; i++) {
      sender.pay("order-" + (100 + i), i);
      sender.send(sender.signed(Sender.event("stale", 1), 1));
    }
    openWithToken();
    browser.sees("#health .warn", "1 thing is failing");
    user.press("#refusals", "Show more");
    browser.sees("#refusals tr:nth-child(6):focus", "default", "Timestamp too old", "401");

    for (String view : List.of("Payments", "Events")) {
      user.press("nav", view);
      user.press("main", "Older");
      browser.seesOnly("main td.number", "+2", "+1");
      browser.back();
      browser.sees("main tr:first-child", "order-127");
    }
    browser.doubleClick("main tr:first-child time");
    Object selected = browser.evaluate("String(getSelection())");
    sender.postStripe("no JSON".getBytes(UTF_8));
    browser.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
    browser.sees("#health .bad", "1 thing needs attention");
    assertThat(browser.evaluate("String(getSelection())")).isEqualTo(selected).isNotEqualTo("");
  }

  @Test
  void oneBoxFindsAnyIdOrTextAndAFailedSearchShowsNoRowsOfTheLast() throws Exception {
    stripe.orders.put("pi_a", "<b>1042");
    sender.postStripe(stripe.pay("pi_a", "", 25_00, now));
    sender.postStripe(outflow("refund.created", "re_1", 5_00));
    holdPayments("b");
    openWithToken();

    for (String text :
        List.of("<b>1042", "ch_pi_a", "stripe:refund:re_1", "evt_re_1", "REFUND.cr")) {
      user.search(text);
      browser.sees("#view", "Search for " + text, "pi_a <b>1042 stripe Partly refunded 25.00 USD");
    }
    user.search("pi_b");
    browser.sees("#held", "evt_b");
    user.search("nobody@shop.example");
    browser.sees("#view", "Nothing matches", "pruned");

    browser.holdAnswers("search");
    user.search("pi_a");
    browser.seesOnly("#view", "Search for pi_a Loading…");
    browser.loseAnswers();
    browser.seesOnly(
        "#view", "Search for pi_a This search: reading failed: the inbox cannot be reached.");
    browser.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
    browser.sees("#payments", "pi_a");
  }

  @Test
  void aWrongTokenIsRefusedOnceAndASharedLinkOutlastsTheGate() throws Exception {
    sender.pay("order-1", 500);
    browser.requests();
    for (String wrong : List.of("not-the-admin-token", "%E2%82%AC")) {
      browser.open("about:blank");
      browser.open(page + "#token=" + wrong);
      browser.sees("#gate-error", "That token was refused");
      assertThat(browser.evaluate("sessionStorage.length")).isEqualTo(0L);
      assertThat(browser.address()).isEqualTo(page);
    }
    assertThat(sender.admin("GET", "refusals").json().get("refusals")).hasSize(1);

    browser.open(page + "#payment?source=default&id=order-1");
    user.type("#gate", "token", Product.TOKEN, Keys.ENTER);
    browser.sees("#payment", "Paid 500", "order-1");
    user.press("header", "Lock");
    assertThat(browser.evaluate("sessionStorage.length")).isEqualTo(0L);
    assertThat(browser.evaluate("document.body.textContent + location.hash"))
        .asString()
        .doesNotContain("order-1", "default");
    assertThat(browser.requests())
        .filteredOn(url -> !url.equals("about:blank"))
        .allSatisfy(url -> assertThat(url).startsWith(page).doesNotContain(Product.TOKEN));
  }

  @Test
  void theReadTokenIsOfferedNoAction() throws Exception {
    sender.postStripe(at(inLastMonth, payment("a", 25_00, "usd", true)));
    holdPayments("b", "c");
    browser.open(page + "#token=" + READ_TOKEN);
    browser.sees("#about", "This token can only read.");

    browser.sees("#held", "evt_b");
    browser.seesOnly("#view button");
    browser.open(page + "#payment?source=stripe&id=pi_a");
    browser.sees("#story", lastMonth.atDay(10) + " 12:00:00", "+25.00 USD");
    browser.seesOnly("#view button");
    browser.open(page + "#money?period=" + lastMonth);
    browser.sees("#closing", "Open");
    browser.seesOnly("#view button", "Ledger as CSV");
  }

  @Test
  void markupEscapesAndLongTextFromASenderShowAsTextOnAPhone() throws Exception {
    String markup = "<img src=x onerror=alert(1)>";
    String id = markup + "W".repeat(300) + "/../?#%+&\033[31m\u202e";
    String shownId = id.replace("\033", "\\u001b").replace("\u202e", "\\u202e");
    sender.pay(id, Long.MAX_VALUE);
    sender.pay(id, 2);
    sender.postStripe((markup + "\033[2J\0").getBytes(UTF_8));
    browser.resize(Hand.PHONE.width);
    openWithToken();

    browser.sees("#held" + ROWS, "Id reused", shownId);
    user.press("#held", database.rows("SELECT id FROM held WHERE source = 'stripe'").get(0));
    browser.seesOnly("#body pre", markup + "\\u001b[2J\\u0000");
    user.press("nav", "Payments");
    user.press("#entries", shownId);
    browser.sees("#payment", "Paid 9,223,372,036,854,775,807", shownId);
    user.press("#story h4", browser.texts("#story h4").get(0));
    browser.sees("#body pre", markup, "\\u202e");
    user.press("nav", "Money");
    user.press("#totals", "default");
    assertThat(browser.texts("img[src=x]")).isEmpty();
  }

  @Test
  void aLargeBodyIsCutShortButDownloadsWholeUntilItIsPruned() throws Exception {
    byte[] body =
        ("\ufeff{\"id\":\"big\",\r\n\"amount\":1,\"note\":\"" + "é".repeat(1_000_000) + "\"}")
            .getBytes(UTF_8);
    receive("default", daysAgo(2), body);
    openWithToken();

    browser.open(page + "#event?source=default&id=big");
    browser.sees("#body", "The first 50,000 of 2,000,038 bytes", "\\ufeff{\"id\":\"big\",");
    user.press("#body", "Download");
    assertThat(browser.downloaded("event.body")).isEqualTo(body);

    sender.admin("POST", "prune?days=1");
    user.press("header", "Refresh");
    browser.sees("#body", "pruned or erased");
  }

  @Test
  void aDatabaseThatIsAwayNeedsAttentionAndMarksFiguresAsOld() throws Exception {
    sender.pay("order-1", 500);
    openWithToken();
    user.press("nav", "Events");
    browser.sees("#events", "order-1");

    database.execute("ALTER TABLE inbox RENAME TO away");
    user.press("header", "Refresh");
    browser.sees("#health .bad", "1 thing needs attention");
    browser.sees(".stale", "Events: as of", "the database", "order-1");
    database.execute("ALTER TABLE away RENAME TO inbox");
    user.press("header", "Refresh");
    browser.seesOnly(".stale, #health .bad");
  }

  @Test
  void aSecondClickConfirmsNothingAndALostAnswerIsNotCalledAFailure() throws Exception {
    holdPayments("a", "b");
    openWithToken();
    browser.sees("#held", "evt_a");

    browser.clickThenEcho(browser.control("#held", "Dismiss…"), "#confirm");
    browser.sees("dialog", "Its body is deleted");
    browser.press(Keys.ESCAPE);
    browser.seesOnly(":focus", "Dismiss…");
    assertThat(database.count("held")).isEqualTo(2);

    browser.holdAnswers("replay");
    user.press("#held", "Replay");
    browser.sees("dialog", "Working…");
    browser.loseAnswers();
    user.isTold("may or may not have happened");
    browser.sees("#concerns", "1 delivery is held");

    sender.admin("POST", "replay");
    user.press("#held", "Dismiss…");
    user.confirm("Its body is deleted");
    user.isTold("Nothing was done, since no delivery is held as");
  }
}
