package dev.webhookinbox.books;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Looks for text in a body, in any letter case, also where JSON or a form has escaped it.
 *
 * @param whole whether it must not be a part of a longer word or address
 */
record TextSearch(String text, boolean whole) {
  private static final Pattern ESCAPE =
      Pattern.compile("\\\\u(\\p{XDigit}{4})|\\\\([\"/\\\\])|((?:%\\p{XDigit}{2})++)|\\\\[bfnrt]");

  private static final Pattern JSON = Pattern.compile("\\s*[{\\[]");

  TextSearch {
    text = text.strip().toLowerCase(Locale.ROOT);
  }

  TextSearch(String text) {
    this(text, false);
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

  private boolean has(String written) {
    String body = written.toLowerCase(Locale.ROOT);
    for (int at = body.indexOf(text); at >= 0; at = body.indexOf(text, at + 1)) {
      int end = at + text.length();
      boolean endsSentence = body.startsWith(".", end) && !isWordPart(body, end + 1);
      if (!whole || (!isWordPart(body, at - 1) && (endsSentence || !isWordPart(body, end)))) {
        return true;
      }
    }
    return false;
  }

  private static boolean isWordPart(String body, int at) {
    return at >= 0
        && at < body.length()
        && (Character.isLetterOrDigit(body.charAt(at)) || "._+-@".indexOf(body.charAt(at)) >= 0);
  }

  private static String unescaped(String written) {
    return ESCAPE.matcher(written).replaceAll(escape -> Matcher.quoteReplacement(decode(escape)));
  }

  private static String decode(MatchResult escape) {
    if (escape.group(1) != null) {
      return Character.toString(Integer.parseInt(escape.group(1), 16));
    } else if (escape.group(2) != null) {
      return escape.group(2);
    }
    return escape.group(3) != null ? URLDecoder.decode(escape.group(3), UTF_8) : " ";
  }
}
