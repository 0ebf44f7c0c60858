package dev.webhookinbox.runner.command;

import dev.webhookinbox.text.Times;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Some days, by the time that money moved. */
final class PeriodOption {
  @Option(names = "--month", paramLabel = "MONTH", description = "One month, as 2026-12.")
  @Nullable String month;

  @Option(names = "--from", paramLabel = "DATE", description = "The first day, as 2026-12-01.")
  @Nullable String from;

  @Option(names = "--to", paramLabel = "DATE", description = "The last day.")
  @Nullable String to;

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description = "Where days begin, as Europe/Berlin. Default: WEBHOOK_TIME_ZONE, or UTC.")
  @Nullable String zone;

  /** As a heading. */
  String describe(String zoneInForce) {
    String days = padded(from, "The first day") + " to " + padded(to, "the last");
    return padded(month, days) + ", in " + zoneInForce + ":";
  }

  private static String padded(@Nullable String date, String fallback) {
    return date == null ? fallback : Times.padded(date);
  }
}
