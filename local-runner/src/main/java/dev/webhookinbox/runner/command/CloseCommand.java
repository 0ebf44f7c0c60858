package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.MonthEnd;
import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.admin.Sheet;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.runner.output.AttentionText;
import dev.webhookinbox.runner.output.CheckedText;
import dev.webhookinbox.runner.output.Table;
import dev.webhookinbox.runner.output.Terminal;
import java.io.IOException;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "close",
    sortOptions = false,
    header = "Record a month's totals, so that any later change to them needs attention.",
    description = {
      "It refuses, and exits with 1, while the month is not over, a delivery that may belong to it"
          + " is held, or the provider disagrees about it. Give it the server's settings.",
      ""
    },
    footer = {"", "Example: webhook-inbox close 2026-12"})
final class CloseCommand extends ResultCommand {
  @Parameters(paramLabel = "MONTH", description = "As 2026-12.")
  String month = "";

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description =
          "Where the month begins. Default: as when it was last closed, or else WEBHOOK_TIME_ZONE.")
  @Nullable String zone;

  @Option(names = "--anyway", description = "Close it despite the obstacles, which are recorded.")
  boolean anyway;

  @Override
  boolean needsSources() throws IOException {
    return Settings.hasSource(Workspace.find());
  }

  @Override
  int run(Operations operations) {
    MonthEnd.Report report =
        operations.close(arguments().with("month", month).with("anyway", anyway));
    result.print(report, () -> describe(report));
    return report.closed() ? 0 : 1;
  }

  private static void describe(MonthEnd.Report report) {
    Terminal.line(report.month() + ", in " + report.zone() + ":");
    if (!new Table().print(Sheet.totals(report.totals()))) {
      Terminal.line("No money moved in this month.");
    }
    Terminal.line("");
    CheckedText.print(report.checked(), report.notes(), ZoneId.of(report.zone()));
    for (MonthEnd.Obstacle obstacle : report.obstacles()) {
      AttentionText.print(obstacle.kind(), obstacle.source(), null, obstacle.message());
    }
    Terminal.line(
        report.closed()
            ? "The month is closed."
            : "The month is not closed. Clear these obstacles, or use --anyway.");
  }
}
