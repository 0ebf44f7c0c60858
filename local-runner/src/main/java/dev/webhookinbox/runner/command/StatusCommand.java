package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.admin.Health;
import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.runner.output.AttentionText;
import dev.webhookinbox.runner.output.CheckedText;
import dev.webhookinbox.runner.output.Terminal;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
    name = "status",
    header = "Say what needs attention. Exits with 1 if anything does.",
    description = {
      "Give it the server's settings. Only the server knows of refused signatures: see GET"
          + " /admin/status.",
      ""
    })
final class StatusCommand extends ResultCommand {
  @Override
  boolean needsSources() throws IOException {
    return Settings.hasSource(Workspace.find());
  }

  @Override
  int run(Operations operations) {
    Health.Status status = operations.status(arguments());
    result.print(
        status,
        () -> {
          status.attention().forEach(StatusCommand::print);
          status.failing().forEach(StatusCommand::print);
          if (status.ok()) {
            Terminal.line(
                status.failing().isEmpty()
                    ? "Nothing needs attention."
                    : "That needs attention only if it lasts.");
          }
          CheckedText.print(
              status.checked(), status.notes(), operations.listings().zone(new Arguments()));
        });
    return status.ok() ? 0 : 1;
  }

  private static void print(Health.Concern concern) {
    AttentionText.print(
        concern.kind().label(), concern.source(), concern.subject(), concern.message());
  }
}
