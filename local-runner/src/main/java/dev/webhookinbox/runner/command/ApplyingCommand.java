package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Replay;
import dev.webhookinbox.event.Effect;
import dev.webhookinbox.runner.output.Terminal;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Mixin;

/** A command that applies events, and so needs the server's settings and effects. */
abstract class ApplyingCommand extends ConfiguredCommand {
  @Mixin EffectsOption effectsOption;

  @Override
  final List<Effect> effects() throws IOException {
    return effectsOption.load();
  }

  final int report(Replay.Summary summary) {
    result.print(
        summary,
        () -> {
          summary.notes().forEach(Terminal::line);
          Terminal.line(
              summary.applied()
                  + " applied, "
                  + summary.duplicate()
                  + " applied before, "
                  + summary.stillHeld()
                  + " still held.");
        });
    return summary.stillHeld() == 0 ? 0 : 1;
  }
}
