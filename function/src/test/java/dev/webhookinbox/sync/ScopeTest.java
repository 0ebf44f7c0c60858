package dev.webhookinbox.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.webhookinbox.books.Progress;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.fixtures.StandIn;
import dev.webhookinbox.provider.Source;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Sync keeps modes, sellers and hosts apart. */
class ScopeTest extends SyncedInbox {
  @Test
  void sellersSourceTakesEverySellersMoneyAndNotThePlatforms() throws Exception {
    start("stripe");
    deliver(api.pay("a", "acct_A", 1, daysAgo(2)), daysAgo(2));
    api.pay("b", "acct_B", 20, daysAgo(1));
    api.pay("own", "", 300, daysAgo(1));

    assertThat(sync(null, false).recovered()).isOne();

    assertThat(database.rows("SELECT account, amount FROM total WHERE id > 1 ORDER BY 1"))
        .containsExactly("acct_A|1", "acct_B|20");
  }

  @Test
  void ofTwoStripeSourcesNeitherTakesMoneyBeforeADeliveryShowsWhoseItIs() throws Exception {
    start("stripe");
    Source platform =
        Settings.withoutDatabase(
                Map.of("WEBHOOK_OWN_PROVIDER", "stripe", "WEBHOOK_OWN_SECRET", "s"))
            .sources()
            .get("own");
    Sync sync = new Sync(inbox, List.of(platform, source), clock, Progress.NONE, QUICK);
    api.pay("own", "", 300, daysAgo(1));

    assertThat(sync.now(List.of(source), daysAgo(3), false, now.plusSeconds(600)).errors())
        .singleElement()
        .asString()
        .contains("first delivery");

    deliver(api.pay("a", "acct_A", 1, daysAgo(2)), daysAgo(2));
    assertThat(sync.now(List.of(source), daysAgo(3), false, now.plusSeconds(600)).complete())
        .isTrue();
    assertThat(net()).isOne();
  }

  @Test
  void sourceThatProvesToBeTheSellersStopsTakingThePlatformsMoney() throws Exception {
    start("stripe");
    api.pay("early", "", 20, daysAgo(3));
    sync(daysAgo(4), false);
    deliver(api.pay("a", "acct_A", 1, daysAgo(2)), daysAgo(2));
    api.pay("own", "", 300, daysAgo(1));

    sync(daysAgo(4), false);

    assertThat(net()).isEqualTo(21);
  }

  @Test
  void differenceNamesTheRefundThatDiffersAndNotTheFirstOfItsEvent() throws Exception {
    start("stripe");
    deliver(api.refund("re_2", "a", "", 5, daysAgo(2)), daysAgo(2));
    String page =
        """
        {"has_more":false,"data":[{"id":"evt_sum","type":"charge.refunded","created":%d,"livemode":true,
          "data":{"object":{"id":"ch","payment_intent":"a","captured":true,"currency":"usd","amount_captured":9,
            "amount_refunded":7,"refunds":{"data":[{"id":"re_1","status":"succeeded","amount":1,"currency":"usd"},
              {"id":"re_2","status":"succeeded","amount":6,"currency":"usd"}]}}}}]}
        """
            .formatted(daysAgo(1).getEpochSecond());
    api.fault = call -> call.path().equals("/v1/events") ? new StandIn.Reply(200, page) : null;

    assertThat(sync(null, false).differences())
        .map(difference -> difference.key() + ": " + difference.message())
        .containsExactly(
            "stripe:refund:re_2: the refund \"re_2\" is booked as 0.05 USD, and the provider says"
                + " 0.06 USD");
  }

  @Test
  void sellerWhoHasLeftIsNotAskedForUnlessAllSeemToHave() throws Exception {
    start("stripe");
    try (StandIn earlier = StandIn.of("stripe")) {
      earlier.pay("unused", "", 1, daysAgo(3)); // So that the two have no event id in common.
      deliver(earlier.pay("a", "acct_Left", 1, daysAgo(3)), daysAgo(3));
    }
    api.fault =
        call ->
            List.of("acct_Left").equals(call.headers().get("Stripe-Account"))
                ? new StandIn.Reply(403, "{}")
                : null;
    assertThat(sync(null, false).complete()).isFalse();

    deliver(api.pay("b", "acct_B", 20, daysAgo(2)), daysAgo(2));

    assertThat(sync(null, false)).isEqualTo(Sync.Result.NOTHING);
  }

  @Test
  void livePaymentFromWhileTheSourceWasTriedInTestModeIsHistory() throws Exception {
    start("stripe");
    try (StandIn trial = StandIn.of("stripe")) {
      String body = new String(trial.pay("test", "", 1, daysAgo(9)), UTF_8);
      deliver(body.replace("\"livemode\":true", "\"livemode\":false").getBytes(UTF_8), daysAgo(9));
    }
    api.pay("elsewhere", "", 20, daysAgo(5));
    deliver(api.pay("first", "", 300, daysAgo(2)), daysAgo(2));

    assertThat(sync(daysAgo(10), false).imported()).isOne();
    assertThat(heard()).containsExactly("first", "test");
  }

  @Test
  void keyOfAnotherModeOrAnUnsafeHostIsRefused() throws Exception {
    start("stripe");
    deliver(api.pay("a", "", 1, daysAgo(2)), daysAgo(2));
    source = source("stripe", "rk_test_x", api.url());

    assertThat(sync(null, false).errors()).singleElement().asString().contains("use a live key");
    assertThat(api.calls).isEmpty();
    assertThatThrownBy(() -> source("razorpay", "rzp_test_x:y", api.url()))
        .hasMessageContaining("WEBHOOK_RAZORPAY_LIVE=false");
    for (String url :
        List.of("http://api.example", "http://127.0.0.999", "https://[x]", "https://a:99999")) {
      assertThatThrownBy(() -> source("stripe", "k", url))
          .hasMessageContaining("only for loopback");
    }
    assertThatThrownBy(() -> source("shopify", "k", api.url())).hasMessageContaining("has no sync");
  }
}
