package dev.webhookinbox.text;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Time zones as people type them. */
public final class Zones {
  public static final String EXPECTED =
      "a time zone such as Europe/Berlin, or an offset such as +05:45";

  /** A query string turns the + of an offset into a space. */
  private static final Pattern OFFSET =
      Pattern.compile("(UTC|GMT|UT|) *([-+\u2212 ]) *([0-9]{1,2})(?::?([0-9]{2}))?");

  private Zones() {}

  /**
   * Parses a zone in any letter case. An offset must be a multiple of 15 minutes, as every real
   * zone's is.
   */
  public static Optional<ZoneId> parse(String text) {
    Matcher offset = OFFSET.matcher(text.stripTrailing().toUpperCase(Locale.ROOT));
    try {
      ZoneId zone =
          offset.matches()
              ? ZoneId.of(
                  offset.group(1)
                      + (offset.group(2).matches("[+ ]") ? "+" : "-")
                      + (offset.group(3).length() == 1 ? "0" : "")
                      + offset.group(3)
                      + ":"
                      + requireNonNullElse(offset.group(4), "00"))
              : ZoneId.of(
                  ZoneId.getAvailableZoneIds().stream()
                      .filter(text.strip().replace(' ', '+')::equalsIgnoreCase)
                      .findFirst()
                      .orElse(text.strip().toUpperCase(Locale.ROOT)));
      return Optional.of(zone)
          .filter(any -> zone.getRules().getOffset(Instant.now()).getTotalSeconds() % 900 == 0);
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }
}
