package dev.webhookinbox.runner.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.admin.UsageException;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.provider.Source;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a sample into an event of another payment. The source's own reader says where the sample
 * has its ids, its amount and its order, so this knows no provider.
 *
 * @param id is added to each of the sample's ids, so samples with the same one tell of one payment
 * @param amount in minor units
 */
record SampleVariant(String id, @Nullable Long amount, @Nullable String order) {
  byte[] of(Delivery sample, Source source) {
    Map<String, String> replacements =
        new TreeMap<>(
            Comparator.comparing(String::length)
                .reversed()
                .thenComparing(Comparator.naturalOrder()));
    String text = new String(sample.body(), UTF_8);
    boolean hasAmount = false;
    for (Event event : source.read(sample).events()) {
      Stream.concat(
              Stream.of(event.id(), event.context().payment(), event.context().alias()),
              event.observations().stream().map(each -> each.figure().reference()))
          .filter(Objects::nonNull)
          .forEach(old -> replacements.put(old, varied(old)));
      for (Observation observation : event.observations()) {
        Money money = observation.figure().money();
        if (observation instanceof Observation.BelongsTo belongs
            && belongs.labels().order() != null) {
          String old = belongs.labels().order();
          if (order != null) {
            replacements.put(
                text.contains('"' + old + '"') ? '"' + old + '"' : old, JsonText.quote(order));
          }
        } else if (amount != null && money.minorUnits() > 0 && !hasAmount) {
          hasAmount = true;
          replacements.put(Long.toString(money.minorUnits()), amount.toString());
          replacements.put(
              money.majorUnits().toPlainString(),
              new Money(amount, money.currency()).majorUnits().toPlainString());
        }
      }
    }
    if (amount != null && !hasAmount) {
      throw new UsageException("this sample moves no money, so it has no amount to set");
    }
    String anyOld =
        replacements.keySet().stream()
            .map(Pattern::quote)
            .collect(Collectors.joining("|", "(?<![\\w.])(", ")(?![\\w.])"));
    return Pattern.compile(anyOld)
        .matcher(text)
        .replaceAll(
            old -> Matcher.quoteReplacement(replacements.getOrDefault(old.group(), old.group())))
        .getBytes(UTF_8);
  }

  /** Some providers' ids are numbers. */
  private String varied(String old) {
    return old.matches("[0-9]+")
        ? Long.toString(Long.parseLong(old) - (id.hashCode() & 0xffffffffL) * 10_000 - 10_000)
        : old + id;
  }
}
