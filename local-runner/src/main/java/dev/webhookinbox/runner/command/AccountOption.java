package dev.webhookinbox.runner.command;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Whose money to list. {@link InboxCommand#arguments} passes these on. */
final class AccountOption {
  @Option(names = "--source", paramLabel = "NAME", description = "Only this source's.")
  @Nullable String source;

  @Option(
      names = "--account",
      paramLabel = "ID",
      description = "Only this seller's; own means no seller's.")
  @Nullable String account;
}
