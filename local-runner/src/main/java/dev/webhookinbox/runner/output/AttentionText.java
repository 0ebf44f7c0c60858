package dev.webhookinbox.runner.output;

import org.jspecify.annotations.Nullable;

/** Says what needs attention, and which command shows more of it. */
public final class AttentionText {
  private AttentionText() {}

  public static void print(
      String kind, @Nullable String source, @Nullable String subject, String message) {
    String command =
        switch (kind) {
          case "held" -> "held";
          case "forward_failed", "forward_late" -> "forwards";
          case "forward_filter", "not_sent" -> "forwards retry --since DAY --dry-run";
          case "sync_differs" -> "sync";
          case "closed_month_changed" -> "ledger --changes --month " + subject;
          case "implausible" -> "void and accept";
          default -> null;
        };
    Terminal.line(
        (source == null ? "" : source + ": ")
            + message
            + (command == null ? "" : " See " + command + "."));
  }
}
