package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.books.StoredEntry;
import dev.webhookinbox.runner.output.Terminal;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "void",
    sortOptions = false,
    header = "Take an entry out of the totals, and keep the record.",
    description = {
      "No retry, rebook or sync brings it back. --undo does. Effects and your app are not told.",
      ""
    },
    footer = {"", "Example: webhook-inbox void square:payment:hYy9pRFV --why 'the test button'"})
final class VoidCommand extends ResultCommand {
  @Parameters(paramLabel = "KEY", description = "From the ledger.")
  String key = "";

  @Option(
      names = "--why",
      paramLabel = "TEXT",
      description = "The reason, which ledger --void shows.")
  @Nullable String why;

  @Option(names = "--undo", description = "Put it back.")
  boolean undo;

  @Override
  int run(Operations operations) {
    StoredEntry entry = operations.voidEntry(arguments().with("key", key).with("undo", undo));
    result.print(
        entry,
        () ->
            Terminal.line(
                "The "
                    + entry.kind()
                    + " of "
                    + entry.money()
                    + (undo ? " counts again." : " no longer counts.")));
    return 0;
  }
}
