package dev.webhookinbox.runner.command;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which part of a list to print. {@link InboxCommand#arguments} passes these on. */
final class PageOption {
  @Option(names = "--after", paramLabel = "CURSOR", description = "Start after this cursor.")
  @Nullable String after;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The first N, up to 1000. Without it, --csv gives all.")
  @Nullable String limit;
}
