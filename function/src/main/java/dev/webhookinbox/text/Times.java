package dev.webhookinbox.text;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Days and times as people type them. */
public final class Times {
  public static final String EXPECTED = "a date or time such as 2027-01-31 or 2027-01-31T09:30:00Z";

  private static final Pattern DATE = Pattern.compile("^[0-9]{4}([-/.][0-9]{1,2}){1,2}");

  private Times() {}

  /** Writes a month or a day that starts with its year as ISO 8601 does: 2026/7/1 as 2026-07-01. */
  public static String padded(String text) {
    return DATE.matcher(text.strip())
        .replaceFirst(
            date -> date.group().replaceAll("[/.]", "-").replaceAll("-([0-9])\\b", "-0$1"));
  }

  /** Takes ISO 8601 or Unix seconds. A day, or a time with no offset, is in {@code zone}. */
  public static Optional<Instant> parse(String text, ZoneId zone) {
    // A query string turns the + of an offset into a space.
    String iso =
        padded(text).toUpperCase(Locale.ROOT).replaceFirst("^(.{10}) ", "$1T").replace(' ', '+');
    if (iso.matches("[0-9]{9,11}")) {
      return Optional.of(Instant.ofEpochSecond(Long.parseLong(iso)));
    } else if (!iso.matches("[0-9]{4}-.*")) {
      return Optional.empty();
    }
    String time = iso.contains("T") ? iso : iso + "T00:00";
    try {
      return Optional.of(
          time.matches(".*T[0-9:.]*")
              ? LocalDateTime.parse(time).atZone(zone).toInstant()
              : OffsetDateTime.parse(time).toInstant());
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }
}
