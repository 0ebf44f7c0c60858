package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.admin.StatementReports;
import dev.webhookinbox.admin.UsageException;
import dev.webhookinbox.runner.output.Table;
import dev.webhookinbox.runner.output.Terminal;
import dev.webhookinbox.statement.Summaries;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "statement",
    sortOptions = false,
    header = "Show the provider's own statement: fees, payouts and balances.",
    description = {
      "It shows what sync has read from Stripe and PayPal, and the step from the ledger's net to"
          + " those figures. --csv prints the rows.",
      ""
    },
    footer = {
      "",
      "Example: webhook-inbox statement --month 2026-12 --journal hledger > 12.journal"
    })
final class StatementCommand extends InboxCommand {
  @Mixin PeriodOption period;
  @Mixin AccountOption account;

  @Option(names = "--rows", description = "List each row, with its entry, order and payout.")
  boolean rows;

  @Option(
      names = "--journal",
      paramLabel = "TOOL",
      description = "Print a journal for hledger or beancount.")
  @Nullable String journal;

  @Mixin PageOption page;
  @Mixin FormatOption format;

  @Override
  int run(Operations operations) {
    StatementReports reports = operations.statements();
    Arguments arguments = arguments();
    if (journal != null) {
      if (format.json || format.isCsv()) {
        throw new UsageException("give only one of --journal, --json and --csv");
      }
      Terminal.write(reports.journal(arguments, "journal")::write);
    } else if (!format.printed(
        operations.listings(),
        arguments,
        rows ? reports::rows : reports::summaries,
        reports::rowSheet)) {
      if (!rows) {
        print(reports.summaries(arguments), operations.listings().zone(arguments));
      } else if (!new Table().print(reports.rowSheet(arguments))) {
        Terminal.line("No rows found.");
      }
    }
    return 0;
  }

  private void print(Summaries.Report report, ZoneId zone) {
    Terminal.line(period.describe(zone.getId()));
    if (!new Table().print(StatementReports.sheet(report.statements()))) {
      Terminal.line("No statement has any money on these days.");
    }
    if (!report.steps().isEmpty()) {
      Terminal.line("");
      Terminal.line("From the ledger's net to the statement's payments, refunds and disputes:");
      new Table().print(StatementReports.stepSheet(report.steps()));
    }
    if (!report.statements().isEmpty()) {
      Terminal.line("");
      Terminal.line("From there to the bank:");
      new Table().print(StatementReports.bankSheet(report.statements()));
    }
    if (!report.notes().isEmpty()) {
      Terminal.line("");
      report.notes().forEach(note -> Terminal.line(note + "."));
    }
  }
}
