package dev.webhookinbox.runner.output;

import dev.webhookinbox.admin.Sheet;
import dev.webhookinbox.sync.Coverage;
import java.time.ZoneId;
import java.util.List;

/** Says what a source's ledger was compared with, and for which time. */
public final class CheckedText {
  private CheckedText() {}

  public static void print(List<Coverage.Checked> checked, List<String> notes, ZoneId zone) {
    checked.forEach(each -> Terminal.line(describe(each, zone)));
    notes.forEach(note -> Terminal.line(note + "."));
  }

  private static String describe(Coverage.Checked checked, ZoneId zone) {
    if (checked.from() == null || checked.until() == null) {
      return checked.source() + ": not checked against the provider.";
    }
    return checked.source()
        + ": checked against the provider's "
        + String.join(", ", checked.against()).replaceFirst(", (?=[^,]*$)", " and ")
        + " from "
        + Sheet.text(checked.from().atZone(zone))
        + " until "
        + Sheet.text(checked.until().atZone(zone))
        + ".";
  }
}
