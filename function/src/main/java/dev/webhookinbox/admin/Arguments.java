package dev.webhookinbox.admin;

import dev.webhookinbox.books.Period;
import dev.webhookinbox.text.Printable;
import dev.webhookinbox.text.Times;
import dev.webhookinbox.text.Zones;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An operation's arguments, as text: from a query string or from a command line. */
public final class Arguments {
  private final Map<String, String> values = new HashMap<>();

  private final List<String> blanks = new ArrayList<>();

  /** A null or empty value counts as not given. */
  public Arguments with(String name, @Nullable Object value) {
    if (value != null && !value.toString().isEmpty()) {
      values.put(name, value.toString());
    } else if (value != null) {
      blanks.add(name);
    }
    return this;
  }

  public Arguments without(String name) {
    values.remove(name);
    blanks.removeIf(name::equals);
    return this;
  }

  /**
   * Refuses an argument that is empty. An operation that changes data calls this, so that a
   * script's unset variable cannot make it act on everything.
   */
  Arguments refuseBlanks() {
    return refuseBlanks(blanks.stream());
  }

  private Arguments refuseBlanks(Stream<String> names) {
    Optional<String> blank = names.filter(blanks::contains).findFirst();
    if (blank.isPresent()) {
      throw new UsageException(
          Printable.of(blank.get()) + " is empty: give it a value, or leave it out");
    }
    return this;
  }

  /**
   * Refuses any argument that is not one of {@code names}. Otherwise a mistyped filter would list
   * everything, and a misplaced dry_run would be ignored.
   */
  void allow(String... names) {
    for (String given : Stream.concat(values.keySet().stream(), blanks.stream()).toList()) {
      if (!List.of(names).contains(given)) {
        throw new UsageException(
            Printable.quoted(given) + " is not a parameter here; these are: " + List.of(names));
      }
    }
    for (Map.Entry<String, String> given : values.entrySet()) {
      if (given.getValue().indexOf('\0') >= 0) {
        throw wrong(given.getKey(), "text with no NUL");
      }
    }
  }

  @Nullable String text(String name) {
    return values.get(name);
  }

  String required(String name, String meaning) {
    String value = values.get(name);
    if (value == null) {
      throw wrong(name, meaning);
    }
    return value;
  }

  long number(String name, long fallback, long min, long max) {
    try {
      long number = Long.parseLong(values.getOrDefault(name, Long.toString(fallback)).strip());
      if (number >= min && number <= max) {
        return number;
      }
    } catch (NumberFormatException e) {
      // Refused below.
    }
    throw wrong(
        name, "a whole number from " + min + (max == Long.MAX_VALUE ? " up" : " to " + max));
  }

  /** The argument {@code after}, where a cursor is a number. */
  long after() {
    return number("after", 0, 0, Long.MAX_VALUE);
  }

  /** The argument {@code after}, where a cursor is text of this form. */
  String cursor(String start, String form) {
    String after = values.getOrDefault("after", start);
    if (!after.matches(form)) {
      throw wrong("after", "the value of next in an earlier answer");
    }
    return after;
  }

  @Nullable String source() {
    return name("source");
  }

  /**
   * Returns a seller's id. The word {@code own} means the money that belongs to no seller, and
   * gives empty text.
   */
  @Nullable String account() {
    String account = values.get("account");
    return account == null ? null : account.strip().replaceFirst("(?i)^own$", "");
  }

  /** A source's or a destination's name, which is in lower case however it was typed. */
  @Nullable String name(String argument) {
    String name = values.get(argument);
    return name == null ? null : name.strip().toLowerCase(Locale.ROOT);
  }

  @Nullable String oneOf(String name, String... choices) {
    String value = values.get(name);
    if (value != null && Stream.of(choices).noneMatch(value.strip()::equalsIgnoreCase)) {
      throw wrong(name, "one of " + List.of(choices));
    }
    return value == null ? null : value.strip().toLowerCase(Locale.ROOT);
  }

  /** Null unless the argument {@code mode} is given. */
  @Nullable Boolean live() {
    String mode = oneOf("mode", "live", "test");
    return mode == null ? null : mode.equals("live");
  }

  boolean flag(String name) {
    return "true".equals(oneOf(name, "true", "false"));
  }

  boolean hasPeriod() {
    refuseBlanks(Stream.of("month", "from", "to"));
    return Stream.of("month", "from", "to").anyMatch(values::containsKey);
  }

  ZoneId zone(ZoneId configured) {
    String zone = values.get("zone");
    return zone == null
        ? configured
        : Zones.parse(zone).orElseThrow(() -> wrong("zone", Zones.EXPECTED));
  }

  /** A month, or the days from one to another; all time if none of these is given. */
  Period period(ZoneId configured) {
    refuseBlanks(Stream.of("month", "from", "to"));
    if (!values.containsKey("month")) {
      Period period =
          new Period(day("from", "0001-01-01"), day("to", "9999-12-31"), zone(configured));
      if (period.to().isBefore(period.from())) {
        throw wrong("to", "no earlier than from");
      }
      return period;
    } else if (values.containsKey("from") || values.containsKey("to")) {
      throw wrong("month", "left out when from or to is given");
    }
    return Period.of(month(), zone(configured));
  }

  YearMonth month() {
    String month = Times.padded(values.getOrDefault("month", ""));
    if (!month.matches("[0-9]{4}-(0[1-9]|1[0-2])")) {
      throw wrong("month", "a month such as 2026-12");
    }
    return YearMonth.parse(month);
  }

  LocalDate day(String name, String fallback) {
    String text = Times.padded(values.getOrDefault(name, fallback));
    try {
      if (text.matches("[0-9]{4}-.*")) {
        return LocalDate.parse(text);
      }
    } catch (DateTimeParseException e) {
      // Refused below.
    }
    throw wrong(name, "a date such as 2027-01-31");
  }

  /** In Unix milliseconds. A date or time with no offset is in UTC. */
  long time(String name, long fallback) {
    String text = values.get(name);
    return text == null
        ? fallback
        : Times.parse(text, ZoneOffset.UTC)
            .orElseThrow(() -> wrong(name, Times.EXPECTED))
            .toEpochMilli();
  }

  UsageException wrong(String name, String expected) {
    String given = values.get(name);
    return new UsageException(
        name
            + " must be "
            + expected
            + (given == null ? "" : ", but was " + Printable.quoted(given)));
  }
}
