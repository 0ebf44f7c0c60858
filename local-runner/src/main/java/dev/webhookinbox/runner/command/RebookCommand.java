package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.admin.Sheet;
import dev.webhookinbox.books.RebookReport;
import dev.webhookinbox.runner.output.Table;
import dev.webhookinbox.runner.output.Terminal;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "rebook",
    sortOptions = false,
    header = "Read the stored bodies by today's rules, and mend the ledger.",
    description = {
      "Give it the server's settings. It runs no effect and tells your app nothing. It may be"
          + " stopped, and a second run changes nothing. Exits with 1 if it had to skip an event.",
      ""
    })
final class RebookCommand extends ConfiguredCommand {
  @Option(names = "--dry-run", description = "Say what would change, and change nothing.")
  boolean dryRun;

  @Override
  int run(Operations operations) {
    RebookReport.Summary summary =
        operations.rebook(arguments().with("dry_run", dryRun), UNHURRIED);
    result.print(
        summary,
        () -> {
          summary.notes().forEach(Terminal::line);
          Terminal.line(
              String.format(
                  Locale.ROOT,
                  "%s %,d events, skipped %,d. Entries: %,d booked, %,d taken back, %,d corrected,"
                      + " %,d given their time, %,d their account, %,d their order, customer or"
                      + " invoice.",
                  dryRun ? "Changed nothing. Read" : "Read",
                  summary.read(),
                  summary.skipped(),
                  summary.booked(),
                  summary.takenBack(),
                  summary.corrected(),
                  summary.dated(),
                  summary.assigned(),
                  summary.labelled()));
          if (!summary.moved().isEmpty()) {
            Terminal.line(dryRun ? "The totals would move by:" : "The totals moved by:");
            new Table().print(Sheet.totals(summary.moved()));
          }
        });
    return summary.skipped() == 0 ? 0 : 1;
  }
}
