package dev.webhookinbox.runner.command;

import dev.webhookinbox.config.Settings;
import dev.webhookinbox.runner.output.Terminal;
import java.io.IOException;
import java.util.List;

/** Every command. */
public final class Commands {
  private static final List<Class<?>> ALL =
      List.of(
          ServeCommand.class,
          DemoCommand.class,
          SendCommand.class,
          ExplainCommand.class,
          StatusCommand.class,
          TotalsCommand.class,
          LedgerCommand.class,
          StatementCommand.class,
          PayoutsCommand.class,
          CloseCommand.class,
          EventsCommand.class,
          HeldCommand.class,
          ReplayCommand.class,
          SyncCommand.class,
          ForwardsCommand.class,
          VoidCommand.class,
          AcceptCommand.class,
          RebookCommand.class,
          EraseCommand.class,
          PruneCommand.class,
          CheckCommand.class,
          CopyCommand.class,
          MigrateCommand.class,
          ForgetEffectsCommand.class);

  private Commands() {}

  /**
   * Returns the command called {@code name}, or else all of them. Picocli takes longer to load them
   * all than most commands take to run.
   */
  public static List<Class<?>> matching(String name) {
    List<Class<?>> named =
        ALL.stream()
            .filter(command -> command.getSimpleName().equalsIgnoreCase(name + "Command"))
            .toList();
    return named.isEmpty() ? ALL : named;
  }

  /** Says which variables are doubtful, or read by nothing. */
  public static void warnOfSettings() {
    try {
      Settings.warningsAbout(Workspace.find())
          .forEach(warning -> Terminal.note("warning: " + warning));
    } catch (IOException e) {
      // A command that needs the folder's files says why it cannot read them.
    }
  }
}
