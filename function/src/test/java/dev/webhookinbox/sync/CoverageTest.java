package dev.webhookinbox.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.fixtures.StandIn;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A time counts as checked only once a run over it is complete. */
class CoverageTest extends SyncedInbox {
  @Test
  void completeRunsCoverTheTimeThatTheyListedAndSayAgainstWhat() throws Exception {
    start("stripe");
    deliver(api.pay("first", "", 1, daysAgo(3)), daysAgo(3));
    sync(null, true);
    assertThat(checked(daysAgo(200), now))
        .containsExactly(new Coverage.Checked("stripe", null, null, List.of()));

    sync(null, false);
    assertThat(checked(daysAgo(200), now.plusSeconds(60)))
        .containsExactly(
            new Coverage.Checked("stripe", daysAgo(3), now, List.of("events", "statement")));

    sync(daysAgo(100), false);
    assertThat(checked(daysAgo(200), daysAgo(50)))
        .containsExactly(
            new Coverage.Checked(
                "stripe", daysAgo(100), daysAgo(50), List.of("objects", "statement")));
    assertThat(checked(daysAgo(50), daysAgo(1)))
        .containsExactly(
            new Coverage.Checked(
                "stripe", daysAgo(50), daysAgo(1), List.of("events", "objects", "statement")));
  }

  @Test
  void runThatTheProviderRefusesCoversNothing() throws Exception {
    start("stripe");
    deliver(api.pay("first", "", 1, daysAgo(3)), daysAgo(3));
    sync(null, false);
    clock.advance(Duration.ofDays(1));
    api.fault = call -> new StandIn.Reply(403, "{}");

    assertThat(sync(null, false).complete()).isFalse();

    assertThat(checked(now, clock.instant()).get(0).against()).isEmpty();
  }

  @Test
  void markAndStartOfFormatTwoAreKeptAndClaimNothing() throws Exception {
    start("stripe");
    api.pay("behind-the-mark", "", 1, daysAgo(4));
    api.pay("lost", "", 20, daysAgo(2));
    String state =
        "{'api':'%s live','start':%d,'mark':%d,'types':['a'],'types_seq':0,'unfinished':null}"
            .formatted(api.url(), daysAgo(5).toEpochMilli(), daysAgo(3).toEpochMilli())
            .replace('\'', '"');
    database.execute(
        "INSERT INTO sync (source, state, leased_until, due_at) VALUES ('stripe', '"
            + state
            + "', 0, 0)");

    assertThat(checked(daysAgo(9), now).get(0).against()).isEmpty();
    assertThat(sync(null, false).recovered()).isOne();
    assertThat(heard()).containsExactly("lost");
    assertThat(attention()).as("no webhook has ever come").containsExactly("ENDPOINT 1");
    assertThat(checked(daysAgo(9), now).get(0).from())
        .isEqualTo(daysAgo(3).minus(Duration.ofMinutes(5)));
  }

  @Test
  void resumedRunStillFindsWhatTheProviderLacks() throws Exception {
    start("stripe");
    try (StandIn other = StandIn.of("stripe")) {
      deliver(other.pay("unknown", "", 5, daysAgo(60)), daysAgo(60));
    }
    IntStream.range(0, 250).forEach(i -> api.pay("p" + i, "", 1, daysAgo(50).plusSeconds(i)));
    api.fault =
        call ->
            call.get("starting_after", "").equals("ch_p50") ? new StandIn.Reply(500, "{}") : null;
    assertThat(sync(null, false).checked()).containsExactly(Coverage.none("stripe"));
    api.fault = call -> null;

    Sync.Result resumed = sync(null, false);

    assertThat(resumed.recovered()).isEqualTo(50);
    assertThat(resumed.differences())
        .map(Difference::key)
        .containsExactly("stripe:payment:unknown");
    assertThat(resumed.checked())
        .containsExactly(
            new Coverage.Checked(
                "stripe", daysAgo(60), now, List.of("events", "objects", "statement")));
    assertThat(status().checked())
        .as("it differs from the start")
        .containsExactly(Coverage.none("stripe"));
  }

  @Test
  void lastingRefusalOfOneListRereadsNoOtherAndRecoveryGoesOn() throws Exception {
    start("stripe");
    deliver(api.pay("first", "", 1, daysAgo(1)), daysAgo(1));
    api.pay("old", "", 20, daysAgo(90));
    api.fault =
        call ->
            call.path().equals("/v1/disputes")
                ? new StandIn.Reply(403, "the 'Disputes Read' ('dispute_read') permission")
                : null;
    assertThat(sync(daysAgo(100), false).errors())
        .singleElement()
        .asString()
        .endsWith("lacks a permission, dispute_read");
    api.calls.clear();

    clock.advance(Sync.INTERVAL);
    api.pay("lost", "", 300, clock.instant());
    assertThat(tick())
        .returns(1L, Sync.Result::recovered)
        .returns(List.of(Coverage.none("stripe")), Sync.Result::checked);
    sync(daysAgo(100), false);
    api.fault = call -> null;

    assertThat(sync(null, false).checked().get(0).from()).isEqualTo(daysAgo(100));
    assertThat(calls("/v1/charges") + calls("/v1/refunds")).isZero();
  }

  @Test
  void paymentThatIsDeliveredForACheckedTimeHasThatTimeCheckedAgain() throws Exception {
    start("stripe");
    deliver(api.pay("first", "", 1, daysAgo(9)), daysAgo(9));
    sync(null, false);
    try (StandIn other = StandIn.of("stripe")) {
      other.tell("so.that.no.id.is.shared", "", now);
      deliver(other.pay("unknown", "", 5, daysAgo(4)), now);
    }
    assertThat(status().checked()).map(Coverage.Checked::until).containsExactly(daysAgo(4));

    clock.advance(Sync.INTERVAL);

    assertThat(tick().differences()).map(Difference::key).containsExactly("stripe:payment:unknown");
  }

  @Test
  void timeThatAnotherAccountsKeyWasUsedForIsListedAgain() throws Exception {
    start("stripe");
    deliver(api.pay("first", "", 1, daysAgo(1)), daysAgo(1));
    sync(null, false);
    api.pay("lost", "", 20, now.plusSeconds(60));
    clock.advance(Duration.ofHours(1));
    configure("stripe", "API_KEY=rk_live_other");
    api.fault = call -> new StandIn.Reply(200, "{\"has_more\":false,\"data\":[]}");
    sync(null, false);

    configure("stripe");
    api.fault = call -> null;

    assertThat(sync(null, false).recovered()).isOne();
  }

  @Test
  void pageThatIsTooLargeIsAskedForInSmallerParts() throws Exception {
    start("stripe");
    deliver(api.pay("first", "", 1, daysAgo(3)), daysAgo(3));
    IntStream.range(0, 40).forEach(i -> api.pay("p" + i, "", 1, daysAgo(2).plusSeconds(i)));
    api.fault =
        call ->
            call.path().equals("/v1/events") && Integer.parseInt(call.get("limit", "")) > 10
                ? new StandIn.Reply(200, " ".repeat(9 << 20))
                : null;

    assertThat(sync(null, false))
        .returns(true, Sync.Result::complete)
        .returns(40L, Sync.Result::recovered);
  }

  @Test
  void dismissedDifferenceIsKeptAndNeedsNoAttentionThoughItIsFoundAgain() throws Exception {
    start("stripe");
    deliver(api.pay("first", "", 1, daysAgo(3)), daysAgo(3));
    String page = "{\"has_more\":false,\"data\":[{\"id\":\"e\",\"type\":\"charge.succeeded\"}]}";
    api.fault = call -> call.path().equals("/v1/events") ? new StandIn.Reply(200, page) : null;
    Difference unreadable =
        sync(null, false).differences().stream()
            .filter(each -> each.problem().equals("unreadable"))
            .findFirst()
            .orElseThrow();
    sync(daysAgo(3), false);

    operations()
        .syncing()
        .dismiss(new Arguments().with("id", unreadable.id()).with("why", "not ours"));

    assertQuiet(sync(daysAgo(3), false));
    assertQuiet(sync(null, true));
    assertThat(attention()).isEmpty();
    assertThat(inbox.database().read(Differences::dismissed))
        .map(Difference::why)
        .containsExactly("not ours");
  }

  private List<Coverage.Checked> checked(Instant from, Instant until) {
    return inbox
        .database()
        .read(session -> Coverage.of(session, "stripe", from.toEpochMilli(), until.toEpochMilli()));
  }
}
