package dev.webhookinbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.fixtures.StripeStandIn;
import dev.webhookinbox.fixtures.TestDatabase;
import dev.webhookinbox.fixtures.TestDatabase.Engine;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** From a bank's figure to its orders, through the deployed function and through the commands. */
final class StatementIT {
  @TempDir Path folder;

  @ParameterizedTest
  @MethodSource("dev.webhookinbox.fixtures.TestDatabase#engines")
  void routesUnderTheInvokerAndCommandsGiveTheSameReports(Engine engine) throws Exception {
    try (StripeStandIn api = new StripeStandIn();
        TestDatabase database = TestDatabase.create(engine)) {
      Instant day = Instant.parse("2026-03-10T12:00:00Z");
      api.orders.put("pi_1", "1041");
      api.pay("pi_1", "", 25_00, day);
      api.refund("re_1", "pi_1", "", 5_00, day.plusSeconds(60));
      api.balance.payOut("po_1", "", day.plusSeconds(120), day.plusSeconds(120));
      Map<String, String> settings = Product.settings(database.address());
      Shell shell = new Shell(folder, new HashMap<>(settings));
      settings.put("WEBHOOK_STRIPE_API_KEY", api.key());
      settings.put("WEBHOOK_STRIPE_API_URL", api.url());
      try (RunningServer server =
          RunningServer.start(Product.staged(Product.INVOKERS.get(0)), settings)) {
        Sender sender = server.sender();
        assertThat(sender.admin("POST", "sync?since=2026-03-01").text())
            .contains("\"differences\":[]", "\"statement\"]");

        Map<String, String> routes =
            Map.of(
                "statement --month 2026-03 --json", "statement?month=2026-03",
                "statement --month 2026-03 --rows --json", "statement?month=2026-03&rows=true",
                "statement --month 2026-03 --locale de",
                    "statement?month=2026-03&format=csv&locale=de",
                "statement --month 2026-03 --journal HLedger",
                    "statement?month=2026-03&format=hledger",
                "payouts --find 18,98 --json", "payouts?find=18,98",
                "payouts show po_1 --csv", "payouts/stripe/po_1?format=csv");
        for (Map.Entry<String, String> each : routes.entrySet()) {
          assertThat(shell.out(each.getKey()).strip())
              .isEqualTo(sender.admin("GET", each.getValue()).text().strip())
              .containsAnyOf("1898", "23.98", "23,98", "2398");
        }
        assertThat(sender.admin("GET", "payouts/stripe/po_2").status()).isEqualTo(404);
        assertThat(sender.admin("GET", "statement?format=xml").status()).isEqualTo(400);
      }
      assertThat(shell.out("payouts show po_1"))
          .containsSubsequence(
              "18.98 USD",
              "yes",
              "23.98 USD  1041",
              "add up to 18.98 USD: refund -5.00 USD, payment 25.00 USD, fee -1.02 USD.");
      assertThat(shell.out("statement --month 2026-03"))
          .containsSubsequence("OPENING", "-1.02 USD", "-18.98 USD", "UNEXPLAINED", "worked back");
      assertThat(shell.out("close 2026-03")).contains("objects and statement");
    }
  }
}
