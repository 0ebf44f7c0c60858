package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.admin.Sheet;
import dev.webhookinbox.books.ErasureReport;
import dev.webhookinbox.runner.output.Table;
import dev.webhookinbox.runner.output.Terminal;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "erase",
    sortOptions = false,
    header = "Drop every body that holds some text, held ones too.",
    description = {
      "It matches a whole word or address, in any letter case, and follows an address to its"
          + " customer's id. An order, customer or app's answer that holds it is blanked. Ids,"
          + " entries and totals stay. Exits with 1 while the text remains anywhere.",
      ""
    },
    footer = {"", "Example: webhook-inbox erase buyer@example.com"})
final class EraseCommand extends ResultCommand {
  @Parameters(paramLabel = "TEXT", description = "Such as a customer's id or address.")
  String text = "";

  @Option(names = "--anywhere", description = "Match a part of a word or address too.")
  boolean anywhere;

  @Option(names = "--dry-run", description = "List what it would erase, and change nothing.")
  boolean dryRun;

  @Override
  int run(Operations operations) {
    ErasureReport.Summary erased =
        operations.erase(
            arguments().with("containing", text).with("anywhere", anywhere).with("dry_run", dryRun),
            UNHURRIED);
    result.print(erased, () -> describe(erased));
    return dryRun || erased.remains().isEmpty() ? 0 : 1;
  }

  private void describe(ErasureReport.Summary erased) {
    if (dryRun) {
      Stream<List<@Nullable Object>> rows =
          erased.events().stream()
              .map(
                  each ->
                      Sheet.row(each.source(), each.id(), each.type(), each.owed() ? "yes" : ""));
      new Table().print(new Sheet("source id type owed", rows));
      erased
          .blanked()
          .forEach(key -> Terminal.line("Would blank the order or customer of " + key + "."));
    }
    for (String id : erased.customers()) {
      Terminal.line("It is the address of the customer " + id + ", whose id goes too.");
    }
    Terminal.line(
        (dryRun ? "Would erase" : "Erased")
            + " the bodies of "
            + Terminal.count(erased.bodies() - erased.owed(), "event", "events")
            + " and "
            + Terminal.count(erased.held(), "held delivery", "held deliveries")
            + (erased.payments() == 0
                ? ""
                : ", and the order or customer of "
                    + Terminal.count(erased.payments(), "payment", "payments"))
            + (erased.answers() == 0
                ? ""
                : ", and " + Terminal.count(erased.answers(), "answer", "answers") + " of an app")
            + ".");
    erased.remains().forEach(sentence -> Terminal.line("REMAINS: " + sentence));
  }
}
