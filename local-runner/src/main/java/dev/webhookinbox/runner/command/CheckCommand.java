package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.books.Check;
import dev.webhookinbox.runner.output.Terminal;
import picocli.CommandLine.Command;

@Command(
    name = "check",
    header =
        "Prove that the totals, the ledger and the changes agree, and say what takes up space.",
    description = {
      "It reads one snapshot, while deliveries go on. Exits with 1 if anything disagrees.",
      ""
    })
final class CheckCommand extends ResultCommand {
  @Override
  int run(Operations operations) {
    Check.Report report = operations.check(arguments());
    result.print(
        report,
        () -> {
          report.faults().forEach(fault -> Terminal.line("WRONG: " + fault));
          report.outdatedPayments().forEach(key -> Terminal.line("OUTDATED: " + key));
          if (report.outdated() > 0) {
            Terminal.line(
                "Payments that are known to be as an earlier version misbooked them: "
                    + report.outdated()
                    + ". Run rebook. For any that is left, the bodies are gone: void the entry that"
                    + " is wrong.");
          }
          Terminal.line(
              (report.ok() ? "Every total equals its ledger: " : "Checked ")
                  + contents(report)
                  + ".");
        });
    return report.ok() ? 0 : 1;
  }

  static String contents(Check.Report report) {
    return String.join(
        ", ",
        Terminal.count(report.events(), "event", "events"),
        Terminal.count(report.entries(), "entry", "entries"),
        Terminal.count(report.bodies(), "body", "bodies")
            + " of "
            + Terminal.size(report.bodyBytes()));
  }
}
