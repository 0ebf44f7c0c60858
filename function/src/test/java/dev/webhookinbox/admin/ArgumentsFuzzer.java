package dev.webhookinbox.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.books.Progress;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.fixtures.Samples;
import dev.webhookinbox.http.Activity;
import dev.webhookinbox.http.Answer;
import dev.webhookinbox.inbox.Address;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.text.CapturedHeaders;
import dev.webhookinbox.text.Printable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Whatever an operator types or pastes gets an answer from a real inbox, or a refusal that is safe
 * to print.
 */
public final class ArgumentsFuzzer {
  /** A line that starts with a letter sets one of these, so that the fuzzer need not spell them. */
  private static final List<String> NAMES =
      List.of(
          ("account after before body containing currency find format from id last limit locale"
                  + " mode month newest origin rows since source text to type until void zone")
              .split(" "));

  private static List<Routes.Route> routes;

  private ArgumentsFuzzer() {}

  /** Stocks the inbox with Stripe's samples. */
  public static void fuzzerInitialize() throws Exception {
    Settings settings = Settings.withoutDatabase(Map.of("WEBHOOK_STRIPE_SECRET", "s"));
    Path file = Files.createTempDirectory(Path.of(""), "inbox").resolve("inbox.db");
    Inbox inbox = Inbox.open(Address.parse(file.toString(), null), List.of());
    for (byte[] body : Samples.of("stripe").values()) {
      inbox.apply(
          settings.sources().get("stripe").read(new Delivery(Map.of(), body, Instant.now())));
    }
    Operations operations = new Operations(inbox, settings, Clock.systemUTC(), Progress.NONE);
    routes =
        Routes.of(operations, new Activity(), null).stream()
            .filter(route -> route.method().equals("GET"))
            .toList();
  }

  /** The first byte picks a route. The whole input is also read as captured headers. */
  public static void fuzzerTestOneInput(byte[] input) throws Exception {
    if (input.length == 0) {
      return;
    }
    String text = new String(input, 1, input.length - 1, UTF_8);
    CapturedHeaders.read(text);
    Arguments arguments = new Arguments();
    for (String line : text.split("\n")) {
      int name = line.isEmpty() ? -1 : line.charAt(0) - 'a';
      if (name >= 0 && name < NAMES.size()) {
        arguments.with(NAMES.get(name), line.substring(1));
      }
    }
    try {
      Object result =
          routes.get(Math.floorMod(input[0], routes.size())).action().run(arguments, null);
      if (result instanceof Answer answer) {
        answer.render((header, value) -> {});
      } else {
        JsonText.write(result);
      }
    } catch (UsageException refused) {
      if (!Printable.of(refused.getMessage()).equals(refused.getMessage())) {
        throw new AssertionError(refused);
      }
    }
  }
}
