package dev.webhookinbox.runner.command;

import dev.webhookinbox.WebhookFunction;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.event.Effect;
import dev.webhookinbox.fixtures.Samples;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.runner.output.Terminal;
import dev.webhookinbox.runner.server.LocalServer;
import dev.webhookinbox.sync.Sync;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    header = "Receive webhooks.",
    description = {
      "With no settings, it keeps a database, a random secret and a random admin token in"
          + " .webhook-inbox, where the other commands find them. On SIGTERM it finishes the"
          + " requests in flight.",
      ""
    },
    footer = {"", "Example: WEBHOOK_STRIPE_SECRET=whsec_... webhook-inbox serve"})
final class ServeCommand implements Callable<Integer> {
  @Mixin PortOption port;
  @Mixin EffectsOption effectsOption;

  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description = "The address to listen on. Default: ${DEFAULT-VALUE}, this machine alone.")
  String host = "127.0.0.1";

  @Override
  public Integer call() throws Exception {
    int portNumber = port.port();
    Map<String, String> variables = Workspace.create();
    Settings settings = Settings.from(variables);
    List<Effect> effects = effectsOption.load();
    LocalServer server = new LocalServer(host, portNumber);
    Inbox inbox = Inbox.open(settings.database(), effects);
    Sync.noteSetUp(inbox, settings.sources().values(), Clock.systemUTC());
    WebhookFunction function = new WebhookFunction(settings, Clock.systemUTC(), inbox);
    server.start(function, settings.maxBodyBytes());
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  server.close();
                  function.stopBackgroundWork();
                  inbox.close();
                }));
    // A token of the user's own is a secret, and this output may be a log.
    greet(
        server.url(),
        settings,
        effects,
        Workspace.isSet(Workspace.ADMIN_TOKEN) ? null : variables.get(Workspace.ADMIN_TOKEN));
    new CountDownLatch(1).await();
    return 0;
  }

  private static void greet(
      String url, Settings settings, List<Effect> effects, @Nullable String ownToken) {
    Terminal.line("Webhook Inbox is listening on " + url);
    Terminal.line("  database  " + settings.database());
    for (Source source : settings.sources().values()) {
      Terminal.line("  source    " + source + " at " + url + source.path());
      if (!source.isNative() && !source.moneyTypes().isEmpty()) {
        Terminal.line(
            "            subscribe to: " + String.join(", ", source.typesToSubscribeTo()));
      }
    }
    settings
        .destinations()
        .forEach(
            destination ->
                Terminal.line("  forward   " + destination.source().name() + " to " + destination));
    effects.forEach(effect -> Terminal.line("  effect    " + effect.getClass().getName()));
    Terminal.line(
        "  page      "
            + (settings.hasAdminToken()
                ? url + "/admin/" + (ownToken == null ? "" : "#token=" + ownToken)
                : "off: set WEBHOOK_ADMIN_TOKEN to turn it on"));

    Source first =
        settings
            .sources()
            .getOrDefault(Source.DEFAULT, settings.sources().values().iterator().next());
    String program =
        System.getProperty(
            "webhookinbox.program", "java -jar " + System.getProperty("java.class.path"));
    String target = url.equals("http://127.0.0.1:" + PortOption.DEFAULT) ? "" : " --url " + url;
    String source = first.name().equals(Source.DEFAULT) ? "" : " --source " + first.name();
    String event =
        first.isNative()
            ? "--id order-1 --amount 500"
            : firstSample(first).map(name -> "--sample " + name).orElse("event.json");
    Terminal.line("");
    Terminal.line(
        "Try this in another terminal, with the same folder and settings. Then send the same event"
            + " again:");
    Terminal.line("  " + program + " send" + target + source + " " + event);
    Terminal.line("  " + program + " totals");
    Terminal.line("");
    Terminal.flush();
  }

  /** One that books a payment, if there is any. */
  private static Optional<String> firstSample(Source source) {
    Set<String> samples = Samples.of(source.provider()).keySet();
    return Stream.concat(source.moneyTypes().stream().filter(samples::contains), samples.stream())
        .findFirst();
  }
}
