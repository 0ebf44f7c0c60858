package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Forwarding;
import dev.webhookinbox.admin.Listings;
import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.admin.Sheet;
import dev.webhookinbox.forward.Destination;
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
  @Option(names = "--destination", paramLabel = "APP", description = "Only this destination's.")
  @Nullable String destination;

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
          .forwards(arguments().with("after", page.next()).with("limit", 1))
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
              + (each.destination().equals(Destination.DEFAULT)
                  ? ": the app"
                  : ": " + each.destination())
              + trouble(each)
              + each.queued()
              + " queued, "
              + each.waiting()
              + " waiting, "
              + each.failed()
              + " failed."
              + (each.withheld() == 0
                  ? ""
                  : " Sync found "
                      + each.withheld()
                      + " from before it was set up, which forwards retry --since sends."));
    }
    if (page.destinations().stream()
        .anyMatch(each -> each.failed() > 0 || each.state() == Forwards.State.PAUSED)) {
      Terminal.line(
          "What has failed or is paused waits for you. Mend the app and run forwards retry, or give"
              + " an event up with forwards dismiss ID.");
    }
    if (page.destinations().isEmpty()) {
      Terminal.line("Nothing is forwarded: set WEBHOOK_FORWARD_TO where the inbox runs.");
    }
  }

  /** An app that has not failed is not called up, since it may never have been tried. */
  private static String trouble(Forwards.Summary app) {
    if (app.state() != Forwards.State.UP) {
      return " is "
          + app.state().label()
          + (app.answer() == null ? "" : " (" + app.answer() + ")")
          + "; ";
    }
    return app.refused() + app.failed() > 0 ? " is failing; " : " has ";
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
  static final class Retry extends ConfiguredCommand {
    @Parameters(
        paramLabel = "ID",
        arity = "0..1",
        description = "Send this one event, even if the app has had it.")
    @Nullable String id;

    @Option(names = "--source", paramLabel = "NAME", description = "Only this source's.")
    @Nullable String source;

    @Option(names = "--destination", paramLabel = "APP", description = "Only to this destination.")
    @Nullable String destination;

    @Option(
        names = "--type",
        paramLabel = "TYPES",
        description = "Send again those of these types, such as invoice.*")
    @Nullable String type;

    @Option(
        names = "--since",
        paramLabel = "TIME",
        description = "Send again those that were received from then on.")
    @Nullable String since;

    @Option(
        names = "--until",
        paramLabel = "TIME",
        description = "Send again those that were received before then.")
    @Nullable String until;

    @Option(
        names = "--as-new",
        description = "Give each a new webhook-id, for an app that took it and mishandled it.")
    boolean asNew;

    @Option(names = "--dry-run", description = "List them, and send nothing.")
    boolean dryRun;

    @Override
    int run(Operations operations) {
      Forwarding.Retried retried =
          operations
              .forwarding()
              .retry(
                  arguments().with("id", id).with("as_new", asNew).with("dry_run", dryRun),
                  Duration.ofDays(1));
      Forwards.Page left = retried.left();
      result.print(
          retried,
          () -> {
            print(left);
            Terminal.line(
                (dryRun ? "Would send " : "Asked to send ")
                    + Terminal.count(retried.matched(), "event", "events")
                    + ".");
          });
      return dryRun
              || (left.forwards().stream().allMatch(Forwards.Item::isUntried)
                  && left.destinations().stream()
                      .allMatch(each -> each.state() == Forwards.State.UP && each.failed() == 0))
          ? 0
          : 1;
    }
  }

  @Command(name = "dismiss", sortOptions = false, header = "Give up one event that an app is owed.")
  static final class Dismiss extends ResultCommand {
    @Parameters(paramLabel = "ID", description = "The event's id.")
    String id = "";

    @Option(names = "--source", paramLabel = "NAME", description = "Only this source's.")
    @Nullable String source;

    @Option(names = "--destination", paramLabel = "APP", description = "Only for this destination.")
    @Nullable String destination;

    @Override
    int run(Operations operations) {
      int dismissed = operations.forwarding().dismiss(arguments().with("id", id));
      result.print(Map.of("dismissed", dismissed), () -> Terminal.line("Dismissed."));
      return 0;
    }
  }

  @Command(
      name = "stop",
      header = "Forget what a destination is owed, once its FORWARD_TO is removed.",
      description = {
        "Until then its events are kept, bodies too, and are sent if the setting comes back.",
        ""
      })
  static final class Stop extends ConfiguredCommand {
    @Parameters(
        paramLabel = "SOURCE",
        arity = "0..1",
        description = "Default: all, if --destination is given.")
    @Nullable String source;

    @Option(names = "--destination", paramLabel = "APP", description = "Default: default.")
    @Nullable String destination;

    @Override
    int run(Operations operations) {
      boolean stopped = operations.forwarding().stop(arguments().with("source", source));
      result.print(
          Map.of("stopped", stopped),
          () -> Terminal.line(stopped ? "Stopped." : "That was not forwarded."));
      return 0;
    }
  }
}
