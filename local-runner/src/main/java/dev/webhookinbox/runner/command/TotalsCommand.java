package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.admin.Listings;
import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.admin.Sheet;
import dev.webhookinbox.runner.output.Table;
import dev.webhookinbox.runner.output.Terminal;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "totals",
    sortOptions = false,
    header = "Show revenue by source, account, currency and mode.",
    description = {
      "Net is gross, less refunds and chargebacks. Fees and payouts are in statement. A period goes"
          + " by the time that money moved.",
      ""
    },
    footer = {"", "Example: webhook-inbox totals --month 2026-12 --zone Europe/Berlin"})
final class TotalsCommand extends InboxCommand {
  @Mixin PeriodOption period;

  @Option(
      names = "--by-day",
      description = "A row for each day on which money moved. --from and --to imply it.")
  boolean byDay;

  @Mixin FormatOption format;

  @Override
  int run(Operations operations) {
    Listings listings = operations.listings();
    boolean days = byDay || period.from != null || period.to != null;
    Function<Arguments, Sheet> dayRows = arguments -> Sheet.days(listings.days(arguments).days());
    if (days
        ? format.printed(listings, arguments(), listings::days, dayRows)
        : format.printed(
            listings,
            arguments(),
            listings::totals,
            arguments -> Sheet.totals(listings.totals(arguments).totals()))) {
      return 0;
    }
    Listings.TotalsPage sum = listings.totals(arguments());
    if (days && new Table().print(dayRows.apply(arguments()))) {
      Terminal.line("");
    }
    if (days || sum.period() != null) {
      Terminal.line(period.describe(sum.zone()));
    }
    if (!new Table().print(Sheet.totals(sum.totals()))) {
      Terminal.line("No money moved on these days.");
    }
    return 0;
  }
}
