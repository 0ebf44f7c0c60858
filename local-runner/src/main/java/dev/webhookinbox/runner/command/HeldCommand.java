package dev.webhookinbox.runner.command;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.admin.Listings;
import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.admin.Sheet;
import dev.webhookinbox.books.HeldDeliveries;
import dev.webhookinbox.runner.output.Table;
import dev.webhookinbox.runner.output.Terminal;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "held",
    sortOptions = false,
    subcommands = {HeldCommand.Show.class, HeldCommand.Apply.class, HeldCommand.Dismiss.class},
    header = "List the authentic deliveries that were not applied, and why.",
    description = {
      "Each stays until it is applied, by a retry or by replay, or until it is dismissed.",
      ""
    })
final class HeldCommand extends InboxCommand {
  @Mixin PageOption paging;

  @Mixin FormatOption format;

  @Override
  int run(Operations operations) {
    Listings listings = operations.listings();
    if (!format.printed(
        listings, arguments(), listings::held, arguments -> Sheet.held(listings, arguments))) {
      HeldDeliveries.Page page = listings.held(arguments());
      new Table().print(Sheet.held(page.held().stream()));
      if (page.count() == 0) {
        Terminal.line("Nothing is held.");
      } else if (page.count() > page.held().size()) {
        Terminal.note(page.count() + " are held in all. To go on: --after " + page.next());
      }
    }
    return 0;
  }

  @Command(
      name = "apply",
      header = "Apply a delivery that was held as a possible repeat, as a new event.")
  static final class Apply extends ApplyingCommand {
    @Parameters(paramLabel = "ID", description = "From the first column of the list.")
    String id = "";

    @Override
    int run(Operations operations) {
      return report(operations.applyHeld(arguments().with("id", id)));
    }
  }

  @Command(name = "show", sortOptions = false, header = "Show one held delivery, with its body.")
  static final class Show extends InboxCommand {
    @Parameters(paramLabel = "ID", description = "From the first column of the list.")
    String id = "";

    @Mixin ShowOption show;

    @Override
    int run(Operations operations) {
      HeldDeliveries.Item item = operations.listings().heldItem(arguments().with("id", id));
      show.print(
          item,
          () -> operations.listings().body(item),
          () -> {
            Terminal.line("source    " + item.source());
            Terminal.line("event id  " + requireNonNullElse(item.eventId(), ""));
            Terminal.line("type      " + requireNonNullElse(item.type(), ""));
            Terminal.line("received  " + item.receivedAt());
            Terminal.line("reason    " + item.reason() + ": " + item.message());
            Terminal.line("");
            Terminal.text(operations.listings().body(item));
          });
      return 0;
    }
  }

  @Command(name = "dismiss", header = "Delete held deliveries for good, without applying them.")
  static final class Dismiss extends ResultCommand {
    @Parameters(
        paramLabel = "ID",
        arity = "1..*",
        description = "From the first column of the list.")
    List<String> ids = new ArrayList<>();

    @Override
    int run(Operations operations) {
      for (String id : ids) {
        HeldDeliveries.Item item = operations.dismiss(arguments().with("id", id));
        result.print(item, () -> Terminal.line("Dismissed " + item.id() + "."));
      }
      return 0;
    }
  }
}
