package dev.webhookinbox.books;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Looks for text in a body, in any letter case, also where JSON or a form has escaped it. */
record TextSearch(String text) {
  private static final Pattern ESCAPE =
      Pattern.compile("\\\\u(\\p{XDigit}{4})|\\\\([\"/\\\\])|((?:%\\p{XDigit}{2})++)");

  private static final Pattern JSON = Pattern.compile("\\s*[{\\[]");

  TextSearch {
    text = text.strip().toLowerCase(Locale.ROOT);
  }

  boolean isIn(byte @Nullable [] body) {
    String written = body == null ? "" : new String(body, UTF_8);
    if (has(written) || (isEscaped(written) && has(unescaped(written)))) {
      return true;
    }
    // A form writes a space as a plus, and its values may be JSON with escapes of their own.
    return !JSON.matcher(written).lookingAt()
        && has(unescaped(unescaped(written.replace('+', ' '))));
  }

  private static boolean isEscaped(String written) {
    return written.indexOf('\\') >= 0 || written.indexOf('%') >= 0;
  }

  private boolean has(String body) {
    return body.toLowerCase(Locale.ROOT).contains(text);
  }

  private static String unescaped(String written) {
    return ESCAPE
        .matcher(written)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    escape.group(1) != null
                        ? Character.toString(Integer.parseInt(escape.group(1), 16))
                        : escape.group(2) != null
                            ? escape.group(2)
                            : URLDecoder.decode(escape.group(3), UTF_8)));
  }
}
