package dev.webhookinbox.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.webhookinbox.event.Entry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The routes that the page stands on. */
class PageRoutesTest extends RoutesSuite {
  @Test
  void searchTakesAnIdOrAKeyAsACsvPrintsIt() throws Exception {
    String number = "12345678901234567";
    stock(
        payment("a", 500, NOON),
        event("shop", "b", "refunded", NOON, usd(Entry.Kind.REFUND, number, "pay-a", 100)));

    for (String text :
        List.of("a", "+pay-a%0A", "shop:payment:pay-a", "shop:refund:" + number, "'" + number)) {
      JsonNode found = call("GET search?text=" + text).json();
      assertThat(found.at("/payments/0/net").asLong()).as(text).isEqualTo(400);
      assertThat(found.get("next").isNull()).isTrue();
    }
    assertThat(call("GET ledger?find=shop:refund:" + number).json().get("entries")).hasSize(2);
    assertThat(call("GET search?text=+").status()).isEqualTo(400);
  }

  @Test
  void searchReadsEachBodyOnceNewestFirst() throws Exception {
    stock(
        IntStream.range(0, 1500)
            .mapToObj(
                i ->
                    withBody(
                        "e" + i,
                        (i % 7 == 0 ? "to Anna@shop.example" : "other").getBytes(UTF_8),
                        NOON))
            .toList());

    List<String> ids = new ArrayList<>();
    for (String after = "0"; after != null; ) {
      JsonNode step = call("GET search?text=anna@shop.example&after=" + after).json();
      step.get("events").forEach(event -> ids.add(event.get("id").asText()));
      after = step.get("next").textValue();
    }
    assertThat(ids)
        .isEqualTo(
            IntStream.iterate(1498, i -> i >= 0, i -> i - 7).mapToObj(i -> "e" + i).toList());
  }

  @Test
  void listsGoBackwardsWithinTheirPeriodAndSkipNothing() throws Exception {
    for (int i = 0; i < 9; i++) {
      stock(payment("p" + i, 1, NOON.plus(Duration.ofDays(i / 3))));
    }

    List<String> references = new ArrayList<>();
    for (String after = ""; references.size() < 6; ) {
      JsonNode page =
          call("GET ledger?to=2027-01-16&account=own&currency=usd&mode=live&newest=true&limit=2&after="
                  + after)
              .json();
      assertThat(page.get("entries")).hasSize(2);
      references.addAll(page.findValuesAsText("reference"));
      after = page.get("next").asText();
    }
    assertThat(references)
        .containsExactly("pay-p5", "pay-p4", "pay-p3", "pay-p2", "pay-p1", "pay-p0");
    for (String other : List.of("account=acct_1", "currency=EUR", "mode=test")) {
      assertThat(call("GET ledger?" + other).json().get("entries")).isEmpty();
    }
    assertThat(call("GET events?before=4&last=2&since=2027-01-01").json().findValuesAsText("id"))
        .containsExactly("p1", "p2");
  }

  @Test
  void anEntryThatIsVoidOnlyThroughAnotherOffersNoUndoing() throws Exception {
    stock(
        payment("a", 500, NOON),
        event(
            "shop",
            "b",
            "refunded",
            NOON.plusSeconds(1),
            usd(Entry.Kind.REFUND, "re", "pay-a", 100)),
        event(
            "shop",
            "c",
            "failed",
            NOON.plusSeconds(2),
            usd(Entry.Kind.REFUND_REVERSAL, "re", "pay-a", 100)));
    call("POST void?key=shop:refund:re&why=test");

    JsonNode story = call("GET payments/shop/re?actions=true").json();
    assertThat(story.at("/payment/reference").asText()).isEqualTo("pay-a");
    assertThat(story.get("events").findValuesAsText("id")).containsExactly("a", "b", "c");
    assertThat(story.get("entries").findValues("actions"))
        .hasToString("[[\"void\"], [\"undo_void\"], []]");
    assertThat(call("GET payments/other/re").status()).isEqualTo(404);
  }

  @Test
  void actionsFollowTheSettingsAndTheTokenAndAreThereOnlyOnRequest() throws Exception {
    stock(unusable("evt", delivery(new byte[1], NOON)));
    assertThat(call("GET held").text()).doesNotContain("actions");
    assertThat(call("GET held?actions=true").json().at("/held/0/actions"))
        .hasToString("[\"dismiss_held\"]");

    variables.putAll(
        Map.of(
            "WEBHOOK_SHOP_SECRET",
            "s",
            "WEBHOOK_SHOP_PROVIDER",
            "stripe",
            "WEBHOOK_READ_TOKEN",
            "a-token-that-only-reads"));
    assertThat(call("GET held?actions=true").json().at("/held/0/actions"))
        .hasToString("[\"replay\",\"dismiss_held\"]");
    assertThat(
            call("GET held?actions=true", "Bearer a-token-that-only-reads")
                .json()
                .at("/held/0/actions"))
        .hasToString("[]");
  }

  @Test
  void aVoidIsOfferedOnlyWhereItSettlesTheDifference() throws Exception {
    database.execute(
        "INSERT INTO difference (key, subject, source, reference, at, problem, message) VALUES"
            + " ('a', '', 'shop', 'a', 0, 'other_amount', ''), ('b', 'b', 'shop', 'b', 0,"
            + " 'other_amount', '')");

    assertThat(call("GET sync?actions=true").json().get("differences").findValues("actions"))
        .hasToString("[[\"void\",\"dismiss_difference\"], [\"dismiss_difference\"]]");
  }

  @Test
  void aPausedAppIsFailingEvenWhileItIsOwedNothing() throws Exception {
    database.execute(
        "INSERT INTO destination (source, last_seq, state) VALUES ('shop', 0, 'paused')");

    assertThat(call("GET status").json().at("/failing/0/message").asText()).contains("is paused");
  }

  @Test
  void aMonthNeedsNoLeadingZeroAndALocaleMustNotBeAmbiguous() throws Exception {
    stock(payment("a", 500, NOON));

    for (String period : List.of("month=2027-1", "from=2027/1/5&to=2027-1-15&zone=utc+2")) {
      assertThat(call("GET totals?format=csv&locale=DE&" + period).text()).contains(";5,00");
    }
    assertThat(call("GET totals?format=csv&locale=US").text()).contains(",5.00");
    assertThat(call("GET totals?format=csv&locale=uk").text()).contains(";5,00");
    assertThat(call("GET totals?format=csv&locale=UK").text()).contains("en-GB or uk-UA");
    assertThat(call("GET totals?format=csv&locale=de,DE").status()).isEqualTo(400);
  }

  @Test
  void lookingAtAMonthClosesNothing() throws Exception {
    assertThat(call("GET close?month=2026-12&actions=true").text())
        .contains("\"closed\":false", "\"actions\":[\"close\"]");
    assertThat(database.count("inbox_closing")).isZero();

    call("POST close?month=2026-12");
    assertThat(call("GET close?month=2026-12&actions=true").text())
        .contains("\"closed\":true", "\"changed\":false", "\"actions\":[]");
  }
}
