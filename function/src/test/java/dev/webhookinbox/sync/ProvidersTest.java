package dev.webhookinbox.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.webhookinbox.fixtures.RazorpayStandIn;
import dev.webhookinbox.fixtures.StandIn;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What is particular to PayPal's and Razorpay's APIs. */
class ProvidersTest extends SyncedInbox {
  @Test
  void payPalIsAskedWithATokenThatIsRenewedWhenItExpires() throws Exception {
    start("paypal", "STATEMENT=false");
    deliver(api.pay("first", "", 1000, daysAgo(3)), daysAgo(3));
    IntStream.range(0, 400).forEach(i -> api.pay("p" + i, "", 1, daysAgo(2).plusSeconds(i)));
    api.refund("re", "first", "", 30, daysAgo(1));
    api.chargeBack("dp", "p1", "", 1, daysAgo(1));
    api.fault = call -> api.calls.size() == 4 ? new StandIn.Reply(401, "{}") : null;

    assertThat(sync(null, false).checked())
        .containsExactly(new Coverage.Checked("paypal", daysAgo(3), now, List.of("events")));

    assertThat(net()).isEqualTo(api.net());
    assertThat(calls("/v1/oauth2/token")).isEqualTo(2);
    assertQuiet(sync(null, true));
  }

  @Test
  void payPalsWrongKeyIsNamedAndNotShown() throws Exception {
    start("paypal", "API_KEY=client:wrong");

    assertThat(sync(null, false).errors())
        .containsExactly(
            "paypal: POST /v1/oauth2/token answered 401: the key is wrong, or is for another mode");
  }

  @Test
  void timeThatPayPalNoLongerListsIsNotCalledChecked() throws Exception {
    start("paypal", "STATEMENT=false");
    deliver(api.pay("first", "", 1000, daysAgo(1)), daysAgo(1));
    sync(null, false);
    clock.advance(Duration.ofDays(40));

    assertThat(sync(null, false).checked())
        .map(Coverage.Checked::from, Coverage.Checked::until)
        .containsExactly(tuple(daysAgo(1), now), tuple(daysAgo(-11), daysAgo(-40)));
  }

  @Test
  void payPalsEndpointIsKnownByTheWebhooksId() throws Exception {
    start("paypal", "SECRET=WEBHOOK1");
    api.endpoints.add(
        new StandIn.Endpoint(
            "https://proxy.example/in",
            true,
            false,
            List.of("PAYMENT.CAPTURE.*", "PAYMENT.SALE.*")));

    assertThat(sync(null, false).notes())
        .singleElement()
        .asString()
        .contains("may not list PAYMENT.REFUND.FAILED, CUSTOMER.DISPUTE.RESOLVED");
  }

  @Test
  void razorpayTakesAnyEarlyDay() throws Exception {
    start("razorpay");
    api.pay("old", "", 1, daysAgo(900));

    assertThat(sync(Instant.parse("1960-01-01T00:00:00Z"), false))
        .returns(true, Sync.Result::complete)
        .returns(1L, Sync.Result::imported);
  }

  @Test
  void mandatesPaymentThatIsCapturedWeeksLaterIsRecovered() throws Exception {
    start("razorpay");
    deliver(api.pay("first", "", 1, daysAgo(1)), daysAgo(1));
    ((RazorpayStandIn) api).begin("debit", "created", "emandate", 500, now);
    for (int day = 0; day < 20; day++) {
      clock.advance(Duration.ofDays(1));
      tick();
    }

    api.pay("debit", "", 500, now);

    assertThat(sync(null, false).recovered()).isOne();
  }

  @Test
  void refundOfAPaymentThatWasNeverCapturedIsNotBookedHoweverOldThePayment() throws Exception {
    start("razorpay");
    deliver(api.pay("first", "", 1, daysAgo(2)), daysAgo(2));
    api.pay("captured", "", 90, daysAgo(60));
    ((RazorpayStandIn) api).begin("abandoned", "refunded", "card", 500, daysAgo(60));
    api.refund("automatic", "abandoned", "", 500, daysAgo(1));
    api.refund("real", "captured", "", 90, daysAgo(1));

    assertThat(sync(null, true).differences())
        .map(Difference::key)
        .containsExactly("razorpay:refund:real");
    sync(null, false);
    api.calls.clear();
    assertQuiet(sync(null, false));

    assertThat(heard()).containsExactly("first", "real");
    assertThat(calls("/v1/payments/abandoned")).isZero();
  }
}
