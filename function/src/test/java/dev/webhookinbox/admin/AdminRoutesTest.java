package dev.webhookinbox.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.webhookinbox.event.Outcome;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Unusable;
import dev.webhookinbox.inbox.HeldId;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The routes, and through them the operations, their arguments and their JSON. */
class AdminRoutesTest extends RoutesSuite {

  private static final Unusable HELD = unusable("evt", delivery("oops".getBytes(UTF_8), NOON));
  private static final String HELD_ID = HeldId.of(HELD);
  private static final List<String> ROUTES =
      List.of(
          "GET totals",
          "GET days",
          "GET events",
          "GET events/shop/a",
          "GET events/shop/a/body",
          "GET held",
          "GET held/" + HELD_ID,
          "GET held/" + HELD_ID + "/body",
          "GET refusals",
          "GET status",
          "GET metrics",
          "GET check",
          "GET ledger",
          "GET forwards",
          "GET sync",
          "GET setup",
          "GET search?text=a",
          "GET payments/shop/pay-a",
          "GET close?month=2026-12",
          "POST tick",
          "POST rebook",
          "POST erase?containing=nobody",
          "POST void?key=shop:payment:pay-a&why=test",
          "POST forget-effects",
          "POST held/" + HELD_ID + "/apply",
          "POST replay",
          "POST explain",
          "POST prune?days=0",
          "DELETE held/" + HELD_ID);

  @BeforeEach
  void stockOneOfEach() {
    stock(payment("a", 500, NOON), HELD);
  }

  @Test
  void everyRouteRefusesAMissingOrWrongTokenAndChangesNothing() throws Exception {
    for (String route : ROUTES) {
      for (String header :
          Arrays.asList(
              null,
              "Bearer ",
              TOKEN,
              "Basic  " + TOKEN,
              "Bearer " + TOKEN + "x",
              "Bearer " + TOKEN.substring(1))) {
        Reply reply = call(route, header);
        assertThat(reply.status()).as("%s with %s", route, header).isEqualTo(401);
        assertThat(reply.headers()).containsEntry("WWW-Authenticate", "Bearer");
      }
    }
    assertThat(call("GET totals?token=" + TOKEN, null).status()).isEqualTo(401);
    assertThat(database.count("held") + database.count("body")).isEqualTo(2);

    for (String route : ROUTES) {
      Reply reply = call(route, "bearer  " + TOKEN);
      assertThat(reply.status()).as(route).isEqualTo(200);
      assertThat(reply.headers())
          .containsEntry("Cache-Control", "no-store")
          .containsEntry("X-Content-Type-Options", "nosniff");
    }
    assertThat(database.count("held") + database.count("body")).isZero();
  }

  @Test
  void withNoTokenSetThereIsNothingUnderAdmin() throws Exception {
    variables.remove("WEBHOOK_ADMIN_TOKEN");

    assertThat(call("GET ").status()).isEqualTo(404);
    for (String route : ROUTES) {
      assertThat(call(route).status()).as(route).isEqualTo(404);
    }
  }

  @Test
  void eachRouteAnswersInItsDocumentedShape() throws Exception {
    String shop =
        "'source':'shop','account':null,'currency':'USD','live':true,'net':500,'gross':500,'refunded':0,'charged_back':0,'decimals':2}";
    String entry =
        "{'key':'shop:payment:pay-a','source':'shop','account':null,'kind':'payment','reference':'pay-a','payment':'pay-a','amount':500,'net':500,'currency':'USD','live':true,'at':'2027-01-15T12:00:00Z','decimals':2,'order':null,'customer':null,'invoice':null}";
    String event =
        "{'source':'shop','id':'a','type':'paid','received_at':'2027-01-15T12:00:00Z','cursor':'1','origin':'webhook','sender_id':null,'fingerprint':'f','body_bytes':1,'entries':["
            + entry
            + "],'payment':{'source':'shop','reference':'pay-a','version':"
            + database.number("SELECT version FROM ledger")
            + ",'gross':500,'refunded':0,'charged_back':0,'net':500,'currency':'USD','live':true,'account':null,'order':null,'customer':null,'invoice':null}}";
    String held =
        "{'id':'"
            + HELD_ID
            + "','source':'shop','event_id':'evt','type':'paid','reason':'invalid_event','message':'no"
            + " amount','received_at':'2027-01-15T12:00:00Z','body_bytes':4}";

    assertAnswer(
        "GET totals/",
        "{'totals':[{'source':'default','account':null,'currency':null,'live':true,'net':0,'gross':0,'refunded':0,'charged_back':0,'decimals':0,'placeholder':true},{"
            + shop
            + "],'period':null,'zone':'UTC'}");
    assertAnswer(
        "GET totals?month=2027-01&zone=+01:00",
        "{'totals':[{"
            + shop
            + "],'period':{'from':'2027-01-01','to':'2027-01-31'},'zone':'+01:00'}");
    assertAnswer("GET days", "{'days':[{'day':'2027-01-15'," + shop + "],'zone':'UTC'}");
    assertAnswer("GET days?from=2027-01-16", "{'days':[],'zone':'UTC'}");
    assertAnswer(
        "GET ledger", "{'entries':[" + entry + "],'next':'1800014400000:1:payment:pay-a'}");
    assertAnswer(
        "GET totals?format=csv",
        "source,currency,mode,gross,refunded,charged_back,net,account\n"
            + "shop,USD,live,5.00,0.00,0.00,5.00,\n");
    assertThat(call("GET events?body=true").json().at("/events/0/body").asText()).isEqualTo("a");
    assertAnswer("GET events?after=&limit=&source=&type=", "{'events':[" + event + "],'next':'1'}");
    assertAnswer("GET events?after=1", "{'events':[],'next':'1'}");
    assertAnswer("GET events/SHOP/a", event.replaceFirst("}$", ",'forwards':[]}"));
    assertAnswer(
        "GET held", "{'held':[" + held + "],'count':1,'next':'1800014400000-" + HELD_ID + "'}");
    assertAnswer(
        "GET held?after=1800014400000-" + HELD_ID,
        "{'held':[],'count':1,'next':'1800014400000-" + HELD_ID + "'}");
    assertAnswer("GET held/" + HELD_ID.toUpperCase(Locale.ROOT), held);
    assertAnswer("GET held/" + HELD_ID + "/body", "oops");
    assertAnswer(
        "GET check",
        "{'ok':true,'events':1,'entries':1,'totals':2,'bodies':1,'body_bytes':1,'outdated':0,'faults':[]}");
    assertAnswer(
        "POST replay",
        "{'applied':0,'duplicate':0,'still_held':1,'notes':['"
            + HELD_ID
            + ": its source, shop, is not set up here']}");
    assertAnswer("POST prune?days=2", "{'bodies':0,'bytes':0}");
    assertAnswer("POST prune?days=1", "{'bodies':1,'bytes':1}");
    assertThat(call("GET events/shop/a/body").text()).contains("not_found", "has been pruned");
    assertAnswer("DELETE held/" + HELD_ID, held);
  }

  @Test
  void filtersTakeTimesInEveryUsualForm() throws Exception {
    stock(
        event("hub", "b", "push", NOON.plusSeconds(3600)),
        payment("c", 1, NOON.plusSeconds(43_200)));
    String cases =
        """
        source=HUB b
        type=paid ac
        find=pay-c c
        limit=2 ab
        last=2 bc
        limit=1000&after=1 bc
        since=2027-01-16 c
        until=2027-01-16 ab
        since=2027-01-15T13:00:00Z bc
        since=2027-01-15t13:00:00.001z c
        until=2027-01-15%2013:00 a
        until=2027-01-15T15:00:00+02:00 a
        until=2027-01-15T08:00:01-05:00 ab
        since=1800018000 bc
        """;
    for (String line : cases.lines().toList()) {
      String[] queryAndIds = line.split(" ");
      assertThat(
              String.join("", call("GET events?" + queryAndIds[0]).json().findValuesAsText("id")))
          .as(line)
          .isEqualTo(queryAndIds[1]);
    }
  }

  @Test
  void aMistakeIsRefusedWithItsCause() throws Exception {
    String cases =
        """
        GET events?limit=0|400|limit must be a whole number from 1 to 1000, but was "0"
        GET events?last=1001|400|last must be a whole number from 1 to 1000
        GET events?limit=5&last=5|400|limit must be left out when last is given
        GET events?after=-1|400|after must be a whole number from 0 up
        GET events?since=yesterday|400|since must be a date or time
        GET events?sorce=shop|400|"sorce" is not a parameter here
        GET totals?source=shop|400|"source" is not a parameter here
        GET events?find=a%00|400|find must be text with no NUL
        GET events?find=%zz|400|broken percent escape
        GET days?from=2027-02-30|400|from must be a date
        GET days?from=2027-01-02&to=2027-01-01|400|to must be no earlier than from
        GET totals?month=2027-13|400|month must be a month such as
        GET totals?month=2027-01&zone=Berlin|400|zone must be a time zone
        GET ledger?month=2027-01&from=2027-01-01|400|month must be left out
        GET ledger?format=csv&locale=german|400|locale must be a language
        POST erase?containing=a|400|4 characters or more
        POST void?key=shop:payment:pay-a|400|why must be the reason
        POST void?key=x&why=y|404|no entry with the key
        GET held?after=x|400|after must be the value of next
        POST prune|400|days must be a whole number from 0 to 36500
        POST prune?days=-1|400|days must be
        GET events/shop/b|404|the source "shop" has no event "b"
        DELETE held/zz|404|no delivery is held as "zz"
        POST replay?id=|400|id is empty
        POST replay?id=00|404|no delivery is held
        POST explain?source=hub|404|set WEBHOOK_HUB_SECRET
        GET nothing|404|no such route
        GET prune?days=0|405|use POST
        POST held/00|405|use GET, DELETE
        """;
    for (String line : cases.lines().toList()) {
      String[] columns = line.split("\\|");
      Reply reply = call(columns[0]);
      assertThat(reply.status()).as(line).isEqualTo(Integer.parseInt(columns[1]));
      assertThat(reply.json().get("message").asText()).contains(columns[2]);
    }
    assertThat(database.count("held") + database.count("body")).isEqualTo(2);
  }

  @Test
  void aBodyIsADownloadWhateverItsId() throws Exception {
    for (String id :
        List.of("a/b", "a b", "a+b", "100%", "é€😀", "body", "?x=1#", "<b>'\"", "..")) {
      stock(event("shop", id, "t", NOON));
      String escaped = URLEncoder.encode(id, UTF_8);

      Reply reply =
          call("GET events/shop/" + escaped.replace("+", "%20").replace("%2B", "+") + "/body");

      assertThat(reply.text()).isEqualTo(id);
      assertThat(reply.headers().get("Content-Disposition")).startsWith("attachment");
      assertThat(call("GET events/shop/-/body?id=" + escaped).text()).isEqualTo(id);
    }
  }

  @Test
  void theLatestFiftyRefusalsAreKeptNewestFirst() throws Exception {
    for (int i = 1; i <= 51; i++) {
      activity.add(
          NOON.plusNanos(1),
          "s" + i,
          new Outcome.Refused(new Problem(Problem.Code.SIGNATURE_MISSING, "why")),
          0);
    }

    JsonNode listed = call("GET refusals").json().get("refusals");

    assertThat(listed.findValuesAsText("source")).hasSize(50).startsWith("s51").endsWith("s2");
    assertThat(listed.get(0).toString().replace('"', '\''))
        .isEqualTo(
            "{'at':'2027-01-15T12:00:00Z','source':'s51','status':401,'reason':'signature_missing','message':'why'}");
  }

  @Test
  void readTokenOpensWhatChangesNothingAndTick() throws Exception {
    variables.put("WEBHOOK_READ_TOKEN", "a-token-that-only-reads");
    for (String route : ROUTES) {
      assertThat(call(route, "Bearer a-token-that-only-reads").status())
          .as(route)
          .isEqualTo(route.matches("GET .*|POST tick") ? 200 : 403);
    }
    assertThat(database.count("held")).isEqualTo(1);
  }

  @Test
  void emptyPeriodOrDryRunIsRefusedAndNotIgnored() throws Exception {
    for (String route :
        List.of(
            "GET totals?month=",
            "GET ledger?from=",
            "GET days?to=",
            "POST prune?days=0&dry_run",
            "DELETE held/" + HELD_ID + "?dry_run")) {
      assertThat(call(route).status()).as(route).isEqualTo(400);
    }
    assertThat(database.count("held") + database.count("body")).isEqualTo(2);
  }

  @Test
  void cursorPastTheEndIsRefused() throws Exception {
    assertThat(call("GET events?after=1").status()).isEqualTo(200);
    assertThat(call("GET events?after=2").status()).isEqualTo(400);
  }
}
