package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.admin.StatementReports;
import dev.webhookinbox.runner.output.Table;
import dev.webhookinbox.runner.output.Terminal;
import dev.webhookinbox.statement.Payouts;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "payouts",
    sortOptions = false,
    header = "List what should be on the bank statement, and the orders in each payout.",
    description = {"A period goes by the day on which the bank is expected to have the money.", ""},
    footer = {"", "Example: webhook-inbox payouts --find 1,204.37"},
    subcommands = PayoutsCommand.Show.class)
final class PayoutsCommand extends InboxCommand {
  @Mixin PeriodOption period;
  @Mixin AccountOption whose;

  @Option(
      names = "--find",
      paramLabel = "TEXT",
      description = "An amount as the bank prints it, a payout's id, or the bank's reference.")
  @Nullable String find;

  @Mixin PageOption page;
  @Mixin FormatOption format;

  @Override
  int run(Operations operations) {
    StatementReports reports = operations.statements();
    if (!format.printed(operations.listings(), arguments(), reports::payouts, reports::payoutSheet)
        && !new Table().print(reports.payoutSheet(arguments()))) {
      Terminal.line("No payouts found. Sync reads them, from Stripe and PayPal.");
    }
    return 0;
  }

  @Command(
      name = "show",
      sortOptions = false,
      header = "List one payout's rows, with their orders.")
  static final class Show extends InboxCommand {
    @Parameters(paramLabel = "ID", description = "The payout's id.")
    String id = "";

    @Option(
        names = "--source",
        paramLabel = "NAME",
        description = "Its source, if several have it.")
    @Nullable String source;

    @Mixin PageOption page;
    @Mixin FormatOption format;

    @Override
    int run(Operations operations) {
      StatementReports reports = operations.statements();
      Arguments arguments = arguments().with("id", id);
      if (format.printed(
          operations.listings(), arguments, reports::payout, reports::payoutRowSheet)) {
        return 0;
      }
      Payouts.Item payout = reports.payout(arguments().with("id", id).with("limit", 1)).payout();
      new Table()
          .print(
              StatementReports.payoutSheet(
                  Stream.of(payout), operations.listings().zone(arguments)));
      Terminal.line("");
      if (!new Table()
          .print(
              reports
                  .payoutRowSheet(arguments)
                  .only("at id category amount fee net paid order invoice key"))) {
        Terminal.line(
            "None of its rows is known. statement --rows lists those that came before it.");
      }
      return 0;
    }
  }
}
