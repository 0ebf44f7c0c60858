package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.books.Retention;
import dev.webhookinbox.runner.output.Terminal;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "prune",
    header = "Drop the bodies of old events.",
    description = {
      "Ids, entries, totals and held deliveries stay, so a late retry is still a duplicate. It"
          + " works in small steps while deliveries go on. The database reuses the space; copy"
          + " makes a smaller one.",
      ""
    })
final class PruneCommand extends ResultCommand {
  @Option(
      names = "--days",
      required = true,
      paramLabel = "N",
      description = "Keep the bodies of the last N days.")
  String days = "";

  @Override
  int run(Operations operations) {
    Retention.Pruned pruned = operations.prune(arguments());
    result.print(
        pruned,
        () ->
            Terminal.line(
                "Dropped "
                    + Terminal.count(pruned.bodies(), "body", "bodies")
                    + ", "
                    + Terminal.size(pruned.bytes())
                    + "."));
    return 0;
  }
}
