package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.admin.Listings;
import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.admin.Sheet;
import dev.webhookinbox.forward.Forwards;
import dev.webhookinbox.runner.output.Table;
import dev.webhookinbox.runner.output.Terminal;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "forwards",
    sortOptions = false,
    subcommands = {
      ForwardsCommand.Retry.class,
      ForwardsCommand.Dismiss.class,
      ForwardsCommand.Stop.class
    },
    header = "List the events that your app does not have yet, and why.",
    description = {
      "An event is retried for three days. Then it is failed, and stays until you retry or dismiss"
          + " it.",
      ""
    })
final class ForwardsCommand extends InboxCommand {
  @Mixin PageOption paging;

  @Mixin FormatOption format;

  @Override
  int run(Operations operations) {
    Listings listings = operations.listings();
    if (!format.printed(
        listings,
        arguments(),
        listings::forwards,
        arguments -> Sheet.forwards(listings, arguments))) {
      Forwards.Page page = listings.forwards(arguments());
      print(page);
      if (!listings
          .forwards(new Arguments().with("after", page.next()).with("limit", 1))
          .forwards()
          .isEmpty()) {
        Terminal.note("There are more. To go on: --after " + page.next());
      }
    }
    return 0;
  }

  private static void print(Forwards.Page page) {
    new Table().print(Sheet.forwards(page.forwards().stream()));
    for (Forwards.Summary each : page.destinations()) {
      Terminal.line(
          each.source()
              + ": the app is "
              + each.state()
              + (each.answer() == null ? "" : " (" + each.answer() + ")")
              + "; "
              + each.queued()
              + " queued, "
              + each.waiting()
              + " waiting, "
              + each.failed()
              + " failed.");
    }
    if (page.destinations().isEmpty()) {
      Terminal.line("Nothing is forwarded: set WEBHOOK_FORWARD_TO where the inbox runs.");
    }
  }

  @Command(
      name = "retry",
      sortOptions = false,
      header = "Send now what waits or has failed, and end a pause.",
      description = {
        "Give it the server's settings. Exits with 1 if an event fails again, or the app is not"
            + " up.",
        ""
      })
  static final class Retry extends InboxCommand {
    @Parameters(
        paramLabel = "ID",
        arity = "0..1",
        description = "Send this one event, even if the app has had it.")
    @Nullable String id;

    @Option(names = "--source", paramLabel = "NAME", description = "Only this source's.")
    @Nullable String source;

    @Option(
        names = "--since",
        paramLabel = "TIME",
        description = "Send again all that was received from then on.")
    @Nullable String since;

    @Mixin ResultOption result;

    @Override
    boolean needsSources() {
      return true;
    }

    @Override
    int run(Operations operations) {
      Forwards.Page left =
          operations.forwarding().retry(arguments().with("id", id), Duration.ofDays(1));
      result.print(left, () -> print(left));
      return left.forwards().stream().allMatch(item -> item.state().equals("queued"))
              && left.destinations().stream()
                  .allMatch(each -> each.state().equals("up") && each.failed() == 0)
          ? 0
          : 1;
    }
  }

  @Command(
      name = "dismiss",
      sortOptions = false,
      header = "Give up one event that waits for a retry, or has failed.")
  static final class Dismiss extends InboxCommand {
    @Parameters(paramLabel = "ID", description = "The event's id.")
    String id = "";

    @Option(names = "--source", paramLabel = "NAME", description = "Only this source's.")
    @Nullable String source;

    @Mixin ResultOption result;

    @Override
    int run(Operations operations) {
      int dismissed = operations.forwarding().dismiss(arguments().with("id", id));
      result.print(Map.of("dismissed", dismissed), () -> Terminal.line("Dismissed."));
      return 0;
    }
  }

  @Command(
      name = "stop",
      header = "Forget what a source owes its app, once its FORWARD_TO is removed.",
      description = {
        "Until then its events are kept, bodies too, and are sent if the setting comes back.",
        ""
      })
  static final class Stop extends InboxCommand {
    @Parameters(paramLabel = "SOURCE", description = "Its name.")
    String source = "";

    @Mixin ResultOption result;

    @Override
    boolean needsSources() {
      return true;
    }

    @Override
    int run(Operations operations) {
      boolean stopped = operations.forwarding().stop(arguments().with("source", source));
      result.print(
          Map.of("stopped", stopped),
          () -> Terminal.line(stopped ? "Stopped." : "That source was not forwarded."));
      return 0;
    }
  }
}
