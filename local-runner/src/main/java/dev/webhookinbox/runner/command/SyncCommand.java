package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.admin.Sheet;
import dev.webhookinbox.runner.output.CheckedText;
import dev.webhookinbox.runner.output.Table;
import dev.webhookinbox.runner.output.Terminal;
import dev.webhookinbox.sync.Difference;
import dev.webhookinbox.sync.Sync;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sync",
    subcommands = SyncCommand.Dismiss.class,
    sortOptions = false,
    header = "Fetch from the provider's API what never arrived, and book it once.",
    description = {
      "For each source that has an API key. Give it the server's settings and effects. A run that"
          + " is cut short keeps what it booked, and the next goes on from there. Exits with 1"
          + " unless it is complete and nothing differs.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  webhook-inbox sync --dry-run",
      "  webhook-inbox sync --source stripe --since 2025-01-01"
    })
final class SyncCommand extends ApplyingCommand {
  @Option(names = "--source", paramLabel = "NAME", description = "Only this source.")
  @Nullable String source;

  @Option(
      names = "--since",
      paramLabel = "DATE",
      description = "Also import history from this day on. It reaches no effect and no app.")
  @Nullable String since;

  @Option(
      names = "--dry-run",
      description = "Compare all since the inbox was set up, or --since, and change nothing.")
  boolean dryRun;

  @Override
  int run(Operations operations) {
    Sync.Result synced = operations.syncing().run(arguments().with("dry_run", dryRun), UNHURRIED);
    result.print(synced, () -> print(synced, operations.listings().zone(new Arguments())));
    return synced.complete() && synced.differences().isEmpty() && synced.held() == 0 ? 0 : 1;
  }

  private void print(Sync.Result synced, ZoneId zone) {
    Stream<List<@Nullable Object>> rows =
        synced.differences().stream()
            .map(
                each ->
                    Sheet.row(each.id(), each.at(), each.key(), each.problem(), each.message()));
    new Table().print(new Sheet("id at key problem message", rows));
    synced.errors().forEach(error -> Terminal.line("INCOMPLETE: " + error + "."));
    CheckedText.print(synced.checked(), synced.notes(), zone);
    String done =
        dryRun
            ? ""
            : "Recovered "
                + Terminal.count(synced.recovered(), "event", "events")
                + ", imported "
                + synced.imported()
                + (synced.held() == 0 ? ". " : ", held " + synced.held() + ". ");
    Terminal.line(done + verdict(synced));
  }

  private String verdict(Sync.Result synced) {
    if (!synced.differences().isEmpty()) {
      return Terminal.count(synced.differences().size(), "difference", "differences") + ".";
    } else if (!synced.complete()) {
      return dryRun ? "Not all was compared." : "The next run goes on from here.";
    } else if (synced.held() > 0) {
      return "See: webhook-inbox held";
    } else if (synced.checked().stream().allMatch(checked -> checked.from() == null)) {
      return "There was no time to check yet.";
    }
    return (dryRun ? "The ledger agrees with the provider" : "Nothing is missing")
        + " in what was checked.";
  }

  @Command(
      name = "dismiss",
      sortOptions = false,
      header = "Accept a difference, so that it no longer needs attention.",
      description = {"No total moves. The difference and the reason are kept.", ""})
  static final class Dismiss extends ResultCommand {
    @Parameters(paramLabel = "ID", description = "From the first column of sync's list.")
    String id = "";

    @Option(names = "--why", paramLabel = "TEXT", description = "The reason, which is kept.")
    @Nullable String why;

    @Override
    int run(Operations operations) {
      Difference dismissed = operations.syncing().dismiss(arguments().with("id", id));
      result.print(
          dismissed,
          () -> Terminal.line("Dismissed " + dismissed.key() + ": " + dismissed.message() + "."));
      return 0;
    }
  }
}
