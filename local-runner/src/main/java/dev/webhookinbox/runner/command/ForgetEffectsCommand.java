package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.runner.output.Terminal;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
    name = "forget-effects",
    header = "Give up your effects on purpose.",
    description = {
      "An inbox that has run effects applies nothing without them. After this it does, until a"
          + " process with effects writes to it again.",
      ""
    })
final class ForgetEffectsCommand extends ResultCommand {
  @Override
  int run(Operations operations) {
    boolean forgotten = operations.forgetEffects(arguments());
    result.print(
        Map.of("forgotten", forgotten),
        () ->
            Terminal.line(
                forgotten
                    ? "Events are now applied without effects. For those that were held meanwhile,"
                        + " run replay."
                    : "This inbox has no effects."));
    return 0;
  }
}
