package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.admin.StatementReports;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.runner.output.Table;
import dev.webhookinbox.runner.output.Terminal;
import dev.webhookinbox.statement.ListedRows;
import dev.webhookinbox.statement.Payouts;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "payouts",
    sortOptions = false,
    header = "List the payouts to your bank, and the orders in each.",
    description = {"A period goes by the day on which the bank is expected to have the money.", ""},
    footer = {"", "Example: webhook-inbox payouts --find 1,204.37"},
    subcommands = PayoutsCommand.Show.class)
final class PayoutsCommand extends InboxCommand {
  @Mixin PeriodOption period;
  @Mixin AccountOption account;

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
    if (format.printed(
        operations.listings(), arguments(), reports::payouts, reports::payoutSheet)) {
      return 0;
    }
    Map<String, Long> sums = new TreeMap<>();
    Stream<Payouts.Item> payouts =
        reports
            .allPayouts(arguments())
            .peek(
                each ->
                    sums.merge(
                        each.currency(),
                        each.live() && each.reachesTheBank() ? each.amount() : 0,
                        Long::sum));
    if (print(payouts, operations.listings().zone(arguments()))) {
      Terminal.line("");
      sums.forEach(
          (currency, sum) ->
              Terminal.line(
                  "The live ones that have not failed add up to "
                      + new Money(sum, currency)
                      + "."));
    } else {
      Terminal.line(
          find == null
              ? "No payouts found. Sync reads them, from Stripe and PayPal."
              : "No payout has that amount, id or bank's reference.");
    }
    return 0;
  }

  private static boolean print(Stream<Payouts.Item> payouts, ZoneId zone) {
    return new Table()
        .print(
            StatementReports.payoutSheet(payouts, zone)
                .only("arrival source account mode id amount status explained created trace note"));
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

    private final Map<String, Long> sums = new TreeMap<>(Comparator.reverseOrder());
    private final List<String> returned = new ArrayList<>();

    @Override
    int run(Operations operations) {
      StatementReports reports = operations.statements();
      Arguments arguments = arguments().with("id", id);
      if (format.printed(
          operations.listings(), arguments, reports::payout, reports::payoutRowSheet)) {
        return 0;
      }
      Payouts.Item payout = reports.payout(arguments().with("id", id).with("limit", 1)).payout();
      ZoneId zone = operations.listings().zone(arguments);
      print(Stream.of(payout), zone);
      Terminal.line("");
      Stream<ListedRows.Item> rows = reports.allRowsOfPayout(arguments).peek(this::add);
      if (!new Table()
          .print(
              StatementReports.rowSheet(rows, zone)
                  .only("at id category amount fee net paid order invoice key"))) {
        Terminal.line(
            "None of its rows is known. statement --rows lists those that came before it.");
        return 0;
      }
      StringJoiner parts = new StringJoiner(", ");
      sums.forEach(
          (category, sum) -> parts.add(category + " " + new Money(sum, payout.currency())));
      long net = sums.values().stream().mapToLong(Long::longValue).sum();
      Terminal.line("");
      Terminal.line(
          "These rows add up to " + new Money(net, payout.currency()) + ": " + parts + ".");
      returned.forEach(
          other ->
              Terminal.line(
                  "The money of "
                      + other
                      + " came back, and is a part of this. For its orders, run: payouts show "
                      + other));
      return 0;
    }

    private void add(ListedRows.Item row) {
      sums.merge(row.category(), row.amount(), Long::sum);
      sums.merge("fee", -row.fee(), Long::sum);
      if (row.category().equals("payout") && row.amount() > 0) {
        returned.add(row.reference());
      }
    }
  }
}
