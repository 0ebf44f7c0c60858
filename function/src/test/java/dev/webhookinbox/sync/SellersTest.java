package dev.webhookinbox.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.admin.Health;
import dev.webhookinbox.fixtures.StandIn;
import dev.webhookinbox.fixtures.StripeStandIn;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each seller has its own progress, so that none holds up another. */
class SellersTest extends SyncedInbox {
  private StripeStandIn stripe;

  @BeforeEach
  void startPlatform() throws Exception {
    start("stripe", "SCOPE=sellers");
    stripe = (StripeStandIn) api;
    deliver(api.pay("first", "acct_A", 1, daysAgo(3)), daysAgo(3));
  }

  @Test
  void sellerWhoHasRevokedAccessIsNamedAndKeepsNothingBad() throws Exception {
    api.pay("b", "acct_B", 20, daysAgo(1));
    stripe.revoked.add("acct_A");

    Sync.Result result = sync(null, false);

    assertThat(result).returns(true, Sync.Result::complete).returns(1L, Sync.Result::recovered);
    assertThat(result.notes()).singleElement().asString().contains("revoked access", "acct_A");
    assertThat(status())
        .returns(true, Health.Status::ok)
        .returns(result.notes(), Health.Status::notes);
  }

  @Test
  void sellerWhoIsNoLongerListedIsNotAskedAbout() throws Exception {
    deliver(
        new String(api.pay("x", "acct_A", 1, daysAgo(2)), UTF_8)
            .replace("acct_A", "acct_Left")
            .getBytes(UTF_8),
        daysAgo(2));

    assertThat(sync(null, false).notes()).singleElement().asString().contains("acct_Left");
    assertThat(api.calls).noneMatch(call -> call.header("Stripe-Account").equals("acct_Left"));
  }

  @Test
  void sellersMoneyFromBeforeItConnectedIsHistoryAtMostAndLeavesNoGap() throws Exception {
    sync(null, false);
    stripe.connect("acct_New", daysAgo(1));
    api.pay("earlier", "acct_New", 20, daysAgo(2));

    assertThat(sync(null, false))
        .returns(0L, Sync.Result::recovered)
        .returns(daysAgo(3), result -> result.checked().get(0).from());
    assertThat(sync(daysAgo(9), false).imported()).isOne();
    assertThat(heard()).containsExactly("first");
  }

  @Test
  void sellerForWhomTheApiFailsIsNamedAndDelaysNoOther() throws Exception {
    api.pay("b", "acct_B", 20, daysAgo(1));
    api.fault =
        call ->
            call.header("Stripe-Account").equals("acct_A") ? new StandIn.Reply(500, "{}") : null;

    assertThat(sync(null, false))
        .returns(1L, Sync.Result::recovered)
        .returns(List.of("stripe: for acct_A, GET /v1/events answered 500"), Sync.Result::errors)
        .returns(List.of(Coverage.none("stripe")), Sync.Result::checked);
  }

  @Test
  void listThatOutlastsATickDelaysNoOtherSellerAndEnds() throws Exception {
    IntStream.range(0, 2500).forEach(i -> api.pay("p" + i, "acct_A", 1, daysAgo(2).plusSeconds(i)));
    api.pay("b", "acct_B", 20, daysAgo(1));
    takeEach(Duration.ofSeconds(2));

    assertThat(tick().complete()).isFalse();
    assertThat(heard()).contains("b");
    for (int ticks = 0; ticks < 4; ticks++) {
      clock.advance(Duration.ofMinutes(1));
      tick();
    }

    assertThat(attention()).isEmpty();
    assertThat(database.rows("SELECT reference FROM ledger WHERE reference LIKE 'p%' ORDER BY seq"))
        .isEqualTo(IntStream.range(0, 2500).mapToObj(i -> "p" + i).toList());
  }

  @Test
  void runsThatAreAskedForGoRoundAllSellersAcrossTheirDeadlines() throws Exception {
    connect(100);
    api.pay("lost", "acct_99", 20, daysAgo(1));
    takeEach(Duration.ofSeconds(1));

    List<Boolean> complete = new ArrayList<>();
    while (complete.size() < 20 && !complete.contains(true)) {
      complete.add(syncer().now(List.of(source), null, clock.instant().plusSeconds(45)).complete());
    }

    // Each seller takes one call for its events and four for its first statement.
    assertThat(complete).hasSize(12).endsWith(true);
    assertThat(heard()).contains("lost");
  }

  @Test
  void dryRunGoesOnFromTheSellerThatItReachedAndDoesNotPassForAWholeOne() {
    connect(20);
    api.pay("lost", "acct_9", 20, daysAgo(1));
    takeEach(Duration.ofSeconds(1));

    Sync.Result first = syncer().dryRun(List.of(source), null, "", clock.instant().plusSeconds(45));
    Sync.Result rest =
        syncer().dryRun(List.of(source), null, first.next(), clock.instant().plusSeconds(60));

    assertThat(first.complete()).isFalse();
    assertThat(rest.complete()).isTrue();
    assertThat(rest.differences()).map(Difference::key).containsExactly("stripe:payment:lost");
    assertThat(rest.checked()).containsExactly(Coverage.none("stripe"));
  }

  private void connect(int sellers) {
    IntStream.range(0, sellers).forEach(i -> stripe.connect("acct_" + i, daysAgo(100)));
  }

  private void takeEach(Duration call) {
    api.fault =
        any -> {
          clock.advance(call);
          return null;
        };
  }
}
