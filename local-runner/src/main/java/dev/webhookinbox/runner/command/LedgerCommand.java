package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.admin.Listings;
import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.admin.Sheet;
import dev.webhookinbox.books.Closings;
import dev.webhookinbox.runner.output.Table;
import dev.webhookinbox.runner.output.Terminal;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "ledger",
    sortOptions = false,
    header = "List each payment, refund and chargeback, in the order in which money moved.",
    description = {
      "Each row is signed, and a period's rows add up to its net. --json gives one page; a table or"
          + " CSV gives them all.",
      ""
    },
    footer = {"", "Example: webhook-inbox ledger --month 2026-12 --csv --locale de > december.csv"})
final class LedgerCommand extends InboxCommand {
  @Mixin PeriodOption period;

  @Mixin AccountOption account;

  @Option(names = "--currency", paramLabel = "CODE", description = "Only this currency's.")
  @Nullable String currency;

  @Option(
      names = "--mode",
      paramLabel = "MODE",
      description = "Only live money, or only test money.")
  @Nullable String mode;

  @Option(
      names = "--find",
      paramLabel = "ID",
      description = "Only those of the payment that this id leads to.")
  @Nullable String find;

  @Option(names = "--void", description = "List those that were taken out, and why.")
  boolean voided;

  @Option(
      names = "--changes",
      description =
          "List the changes that were recorded, with their causes. For a closed --month, those"
              + " since it was closed.")
  boolean changes;

  @Option(names = "--after", paramLabel = "CURSOR", description = "Start after this cursor.")
  @Nullable String after;

  @Option(names = "--limit", paramLabel = "N", description = "The first N, up to 1000.")
  @Nullable String limit;

  @Mixin FormatOption format;

  @Override
  int run(Operations operations) {
    Listings listings = operations.listings();
    Arguments arguments = arguments().with("void", voided ? true : null);
    Function<Arguments, Sheet> sheet =
        given -> changes ? Sheet.changes(listings, given) : Sheet.ledger(listings, given);
    Closings.Closing closing =
        changes ? listings.changes(arguments().with("limit", 1)).closing() : null;
    if (closing != null) {
      Terminal.note(
          "These are the changes since "
              + closing.month()
              + " was closed, in "
              + closing.zone()
              + ", at "
              + closing.closedAt()
              + ".");
    }
    if (!format.printed(listings, arguments, changes ? listings::changes : listings::ledger, sheet)
        && !new Table().print(sheet.apply(arguments))) {
      Terminal.line(changes ? "No changes found." : "No entries found.");
    }
    return 0;
  }
}
