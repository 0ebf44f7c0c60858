package dev.webhookinbox.provider;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.text.Secret;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One source's settings, by their last words: {@code URL} for {@code WEBHOOK_SQUARE_URL}. */
public interface Options {
  /** The value, or null if it is not set. */
  @Nullable String get(String key);

  /** The variable that holds {@code key}, for messages. */
  String variable(String key);

  /** Notes that a setting is wrong. The start fails once all have been read. */
  void reject(String key, String fix);

  /** Notes that a setting is doubtful. The start goes on. */
  void warn(String key, String warning);

  /**
   * Warns of a value that seems to end in a comment. It is not rejected, since a secret of free
   * text may contain a #.
   */
  default void warnOfComment(String key) {
    if (get(key, "").matches(".*\\s#.*")) {
      warn(key, "it seems to end in a comment, which counts as a part of the value");
    }
  }

  default String get(String key, String fallback) {
    return requireNonNullElse(get(key), fallback);
  }

  default @Nullable Secret secret(String key) {
    String text = get(key);
    return text == null ? null : new Secret(text);
  }

  /** A value that must be set; {@code meaning} tells the user to what. */
  default String require(String key, String meaning) {
    String value = get(key, "");
    if (value.isEmpty()) {
      reject(key, "set it to " + meaning);
    }
    return value;
  }

  /** A JSON Pointer, within the provider's metadata, to the user's id for an order. */
  default String orderKey() {
    return "/" + get("ORDER_KEY", "order_id").replace("~", "~0").replace("/", "~1");
  }

  /** One of {@code choices}, in any letter case; the first if none is set. */
  default <T> T choose(String key, List<T> choices) {
    String value = get(key, choices.get(0).toString());
    for (T choice : choices) {
      if (choice.toString().equalsIgnoreCase(value)) {
        return choice;
      }
    }
    reject(key, "set it to one of " + choices.toString().toLowerCase(Locale.ROOT));
    return choices.get(0);
  }

  /** A whole number from 1 to {@code max}. */
  default long number(String key, long fallback, long max, String unit) {
    try {
      long number = Long.parseLong(get(key, Long.toString(fallback)));
      if (number >= 1 && number <= max) {
        return number;
      }
    } catch (NumberFormatException e) {
      // Rejected below.
    }
    reject(key, "set it to a whole number of " + unit + ", from 1 to " + max);
    return fallback;
  }
}
