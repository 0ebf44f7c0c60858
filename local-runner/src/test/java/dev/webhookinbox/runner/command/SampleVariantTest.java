package dev.webhookinbox.runner.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.config.Settings;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Outcome;
import dev.webhookinbox.fixtures.Samples;
import dev.webhookinbox.fixtures.TestDatabase;
import dev.webhookinbox.fixtures.TestDatabase.Engine;
import dev.webhookinbox.inbox.Address;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.provider.Source;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SampleVariantTest {
  @ParameterizedTest
  @CsvSource({
    "stripe, payment_intent.succeeded, refund.created",
    "stripe, charge.succeeded, refund.created",
    "paypal, PAYMENT.CAPTURE.COMPLETED, PAYMENT.CAPTURE.REFUNDED",
    "adyen, AUTHORISATION, REFUND",
    "paddle, transaction.completed, adjustment.updated",
    "square, payment.updated, refund.updated",
    "razorpay, payment.captured, refund.processed",
    "shopify, order_transactions/create, order_transactions/create+refund"
  })
  void samplesWithOneIdTellOfOnePaymentOfTheirOwn(String provider, String paid, String refunded)
      throws Exception {
    Source source =
        Settings.withoutDatabase(
                Map.of(
                    "WEBHOOK_SHOP_SECRET",
                    "ab".repeat(32),
                    "WEBHOOK_SHOP_PROVIDER",
                    provider,
                    "WEBHOOK_SHOP_URL",
                    "https://shop.example/webhook/shop",
                    "WEBHOOK_SHOP_CAPTURE",
                    "automatic"))
            .sources()
            .get("shop");
    try (TestDatabase database = TestDatabase.create(Engine.SQLITE);
        Inbox inbox = Inbox.open(Address.parse(database.address(), null), List.of())) {
      send(inbox, source, paid, new SampleVariant("a", 1234L, "A \"1\""));
      send(inbox, source, paid, new SampleVariant("b", 99L, "B"));
      send(inbox, source, refunded, new SampleVariant("a", 7L, null));
      send(inbox, source, refunded, new SampleVariant("b", 8L, null));

      assertThat(database.rows("SELECT order_id, kind, amount FROM ledger ORDER BY 1, 2"))
          .containsExactly(
              "A \"1\"|payment|1234", "A \"1\"|refund|7", "B|payment|99", "B|refund|8");
    }
  }

  private static void send(Inbox inbox, Source source, String name, SampleVariant variant) {
    Map<String, List<String>> headers = source.headers(name + variant.id(), Samples.typeOf(name));
    Delivery sample = new Delivery(headers, Samples.of(source.provider()).get(name), Instant.now());
    Delivery varied = new Delivery(headers, variant.of(sample, source), Instant.now());
    assertThat(inbox.apply(source.read(varied))).isInstanceOf(Outcome.Accepted.class);
  }
}
