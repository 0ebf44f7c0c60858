package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.event.Effect;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.runner.output.Terminal;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Spec;

/** A command that works on an inbox that exists. */
abstract class InboxCommand implements Callable<Integer> {
  /**
   * The time limit of a command, which in effect runs until it is done. A route stops much sooner.
   */
  static final Duration UNHURRIED = Duration.ofDays(365);

  @Spec CommandSpec spec;

  /** Returns the exit status. */
  abstract int run(Operations operations) throws Exception;

  List<Effect> effects() throws IOException {
    return List.of();
  }

  /** Most commands need no secret. */
  boolean needsSources() throws IOException {
    return false;
  }

  @Override
  public final Integer call() throws Exception {
    try (Inbox inbox = Inbox.openExisting(Workspace.database(), effects())) {
      Settings settings =
          needsSources() ? Workspace.settings() : Settings.withoutSources(Workspace.find());
      return run(new Operations(inbox, settings, Clock.systemUTC(), Terminal.progress()));
    }
  }

  /** Each option that takes text, under the name that the matching route gives it. */
  final Arguments arguments() {
    Arguments arguments = new Arguments();
    for (OptionSpec option : spec.options()) {
      if (option.type() == String.class) {
        arguments.with(option.longestName().substring(2), option.getValue());
      }
    }
    return arguments;
  }
}
