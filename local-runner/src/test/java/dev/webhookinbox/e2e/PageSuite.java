package dev.webhookinbox.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.config.Settings;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.fixtures.App;
import dev.webhookinbox.fixtures.Scratch;
import dev.webhookinbox.fixtures.StripeStandIn;
import dev.webhookinbox.fixtures.TestDatabase;
import dev.webhookinbox.fixtures.TestDatabase.Engine;
import dev.webhookinbox.inbox.Inbox;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** The operator's page in a real browser, served by the real jar, with a provider and an app. */
abstract class PageSuite {
  static final String ROWS = " tbody tr";

  /** Its offset is no whole number of hours, and no test machine is likely to be set to it. */
  static final ZoneId ZONE = ZoneId.of("Asia/Kathmandu");

  static Browser browser;

  final Instant now = Instant.now();
  final YearMonth lastMonth = YearMonth.from(day(0)).minusMonths(1);
  final Instant inLastMonth = lastMonth.atDay(10).atTime(12, 0).atZone(ZONE).toInstant();
  TestDatabase database;
  StripeStandIn stripe;
  App app;
  Map<String, String> settings;
  RunningServer server;
  Sender sender;
  Operator user;
  String page;

  @BeforeAll
  static void startBrowser() throws Exception {
    browser = Browser.start();
  }

  @AfterAll
  static void stopBrowser() throws Exception {
    if (browser != null) {
      browser.close();
    }
  }

  void prepare(Engine engine, Operator.Hand hand) throws Exception {
    database = TestDatabase.create(engine);
    stripe = new StripeStandIn();
    app = new App();
    settings = Product.settings(database.address());
    settings.put("WEBHOOK_TIME_ZONE", ZONE.getId());
    user = new Operator(browser, hand);
    browser.resize(hand.width);
  }

  @AfterEach
  void leaveThePage() throws Exception {
    browser.open("about:blank");
    server.close();
    stripe.close();
    app.close();
    database.close();
    assertThat(browser.errors()).isEmpty();
  }

  void withSync() {
    settings.put("WEBHOOK_STRIPE_API_KEY", stripe.key());
    settings.put("WEBHOOK_STRIPE_API_URL", stripe.url());
  }

  void withApp() {
    settings.put("WEBHOOK_STRIPE_FORWARD_TO", app.url());
    settings.put("WEBHOOK_STRIPE_FORWARD_KEY", App.KEY);
  }

  /** Starts the server with the present settings, in place of any that runs and on its port. */
  void serve() throws Exception {
    int port = server == null ? Scratch.port() : server.port();
    if (server != null) {
      server.close();
    }
    server =
        new RunningServer(Product.runner(Product.QUICK_START, "serve"), settings, port)
            .awaitReady();
    sender = server.sender();
    page = "http://127.0.0.1:" + port + "/admin/";
  }

  void openWithToken() throws Exception {
    browser.open(page + "#token=" + Product.TOKEN);
    browser.sees("#about", "As of", ZONE.getId());
  }

  LocalDate day(int daysAgo) {
    return LocalDate.ofInstant(daysAgo(daysAgo), ZONE);
  }

  Instant daysAgo(int days) {
    return now.minus(Duration.ofDays(days));
  }

  void receive(String source, Instant at, byte[] body) {
    receive(Product.settings(database.address()), source, at, body);
  }

  /** As an instance with a mistaken setting would have. */
  void holdPayments(String... names) {
    Map<String, String> mistaken = Product.settings(database.address());
    mistaken.put("WEBHOOK_STRIPE_PROVIDER", "native");
    for (String name : names) {
      receive(mistaken, "stripe", daysAgo(1), payment(name, 25_00, "usd", true));
    }
  }

  /** As another instance would have, at that time and with those settings. */
  private static void receive(
      Map<String, String> variables, String source, Instant at, byte[] body) {
    Settings other = Settings.from(variables);
    try (Inbox inbox = Inbox.open(other.database(), List.of())) {
      inbox.apply(other.sources().get(source).read(new Delivery(Map.of(), body, at)));
    }
  }

  static byte[] payment(String name, long amount, String currency, boolean live) {
    return """
    {"id": "evt_%s", "type": "payment_intent.succeeded", "livemode": %s,
     "data": {"object": {"id": "pi_%1$s", "amount_received": %s, "currency": "%s"}}}
    """
        .formatted(name, live, amount, currency)
        .getBytes(UTF_8);
  }

  /** A refund or chargeback of the payment named {@code a}. */
  static byte[] outflow(String type, String name, long cents) {
    return """
    {"id": "evt_%s", "type": "%s", "livemode": true,
     "data": {"object": {"id": "%1$s", "payment_intent": "pi_a", "amount": %s,
                         "currency": "usd", "status": "succeeded"}}}
    """
        .formatted(name, type, cents)
        .getBytes(UTF_8);
  }

  static byte[] with(String member, byte[] event) {
    return new String(event, UTF_8).replaceFirst("\\{", "{" + member + ",").getBytes(UTF_8);
  }

  static byte[] at(Instant time, byte[] event) {
    return with("\"created\": " + time.getEpochSecond(), event);
  }
}
