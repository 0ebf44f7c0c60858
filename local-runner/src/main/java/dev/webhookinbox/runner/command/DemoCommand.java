package dev.webhookinbox.runner.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.WebhookFunction;
import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.admin.Sheet;
import dev.webhookinbox.books.Progress;
import dev.webhookinbox.books.Totals;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.fixtures.StripeStandIn;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.runner.output.Table;
import dev.webhookinbox.runner.output.Terminal;
import dev.webhookinbox.runner.server.LocalServer;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    name = "demo",
    header = "Watch it work, on a throwaway database.",
    description = {
      "Starts the real function on a free port, and sends it retries, forgeries and Stripe's"
          + " payments over HTTP; one is lost, and recovered, and a payout is explained. It needs"
          + " no network. It uses none of your settings.",
      ""
    })
final class DemoCommand implements Callable<Integer> {
  private final String token = Workspace.randomToken();
  private String url = "";

  @Override
  public Integer call() throws Exception {
    Path folder = Files.createTempDirectory("webhook-inbox-demo");
    StripeStandIn stripe = new StripeStandIn();
    Settings settings =
        Settings.from(
            Map.of(
                Workspace.DATABASE,
                folder.resolve("inbox.db").toString(),
                Workspace.ADMIN_TOKEN,
                token,
                "WEBHOOK_SECRET",
                Workspace.randomToken(),
                "WEBHOOK_STRIPE_SECRET",
                "whsec_" + Workspace.randomToken(),
                "WEBHOOK_STRIPE_API_KEY",
                stripe.key(),
                "WEBHOOK_STRIPE_API_URL",
                stripe.url()));
    // The function's log would tell it all twice.
    System.setOut(new PrintStream(OutputStream.nullOutputStream()));
    try (stripe;
        Inbox inbox = Inbox.open(settings.database(), List.of());
        LocalServer server = new LocalServer("127.0.0.1", 0)) {
      server.start(
          new WebhookFunction(settings, Clock.systemUTC(), inbox), settings.maxBodyBytes());
      url = server.url();
      Terminal.line("The function is running at " + url + ", on a throwaway database.");
      ownEvents(Operations.source(Source.DEFAULT, settings.sources()));
      stripeEvents(Operations.source("stripe", settings.sources()), stripe);
      Terminal.line("");
      Terminal.line("Each payment was counted once:");
      new Table().print(Sheet.totals(new Totals(inbox.database()).allTime()));
      payout(stripe, new Operations(inbox, settings, Clock.systemUTC(), Progress.NONE));
    } finally {
      try (Stream<Path> files = Files.list(folder)) {
        for (Path file : files.toList()) {
          Files.delete(file);
        }
      }
      Files.delete(folder);
    }
    return 0;
  }

  private void ownEvents(Source source) throws Exception {
    Instant now = Instant.now();
    Delivery first = source.sign(SendCommand.payment("order-1", 500), now, "", null);
    post("A payment of 500 arrives.", source, first, "\"duplicate\":false");
    post(
        "The sender missed our answer, and signs it again.",
        source,
        source.sign(first.body(), now.plusSeconds(1), "", null),
        "\"duplicate\":true");
    post(
        "Someone changes the amount to 50000 on its way.",
        source,
        new Delivery(first.headers(), SendCommand.payment("order-1", 50_000), now),
        "signature_mismatch");
    post(
        "A stale request, signed ten minutes ago, is replayed.",
        source,
        source.sign(SendCommand.payment("order-2", 700), now.minusSeconds(600), "", null),
        "timestamp_too_old");
    post(
        "The first id is reused for another amount.",
        source,
        source.sign(SendCommand.payment("order-1", 900), now, "", null),
        "id_reused");
    show("The total is read back.", "GET /admin/totals", admin("totals", null), "\"net\":500,");
  }

  private void stripeEvents(Source source, StripeStandIn stripe) throws Exception {
    String accepted = "\"duplicate\":false}";
    stripe.orders.putAll(Map.of("pi_1", "1041", "pi_2", "1042"));
    byte[] paid = stripe.pay("pi_1", "", 25_00, Instant.now());
    post(
        "Stripe tells of a payment of 25.00 USD.",
        source,
        source.sign(paid, Instant.now(), "", null),
        accepted);
    byte[] again = new String(paid, UTF_8).replace("evt_1", "evt_again").getBytes(UTF_8);
    post(
        "Stripe tells of it again, under another event id. It is stored, and books nothing.",
        source,
        source.sign(again, Instant.now(), "", null),
        accepted);
    post(
        "Stripe refunds 5.00 USD of it.",
        source,
        source.sign(
            stripe.refund("re_1", "pi_1", "", 5_00, Instant.now()), Instant.now(), "", null),
        accepted);
    byte[] lost = stripe.pay("pi_2", "", 40_00, Instant.now());
    show(
        "The webhook of a payment of 40.00 USD is lost. Sync asks a stand-in for Stripe's API.",
        "POST /admin/sync?source=stripe",
        admin("sync?source=stripe", new byte[0]),
        "\"recovered\":1,");
    post(
        "The lost webhook turns up after all.",
        source,
        source.sign(lost, Instant.now(), "", null),
        "\"duplicate\":true");
  }

  private void payout(StripeStandIn stripe, Operations operations) throws IOException {
    stripe.balance.payOut("po_1", "", Instant.now().plusSeconds(1), Instant.now());
    admin("sync?source=stripe", new byte[0]);
    show(
        "Stripe pays out what is left after its fees. Sync has read its statement.",
        "GET /admin/payouts",
        admin("payouts", null),
        "\"explained\":true");
    Terminal.line("");
    Terminal.line("These rows add up to that payout, and each leads to its order:");
    Sheet rows = operations.statements().payoutRowSheet(new Arguments().with("id", "po_1"));
    new Table().print(rows.only("category amount fee net order key"));
  }

  private Client.Reply admin(String route, byte @Nullable [] body) throws IOException {
    return Client.request(
        url + "/admin/" + route, Map.of("Authorization", List.of("Bearer " + token)), body);
  }

  private void post(String story, Source source, Delivery delivery, String expected)
      throws IOException {
    show(story, "POST " + source.path(), Client.post(url + source.path(), delivery), expected);
  }

  private static void show(String story, String request, Client.Reply reply, String expected)
      throws IOException {
    Terminal.line("");
    Terminal.line(story);
    Terminal.line("  " + request + " -> " + reply);
    Terminal.flush();
    if (!reply.body().contains(expected)) {
      throw new IOException("that answer should have held " + expected);
    }
  }
}
