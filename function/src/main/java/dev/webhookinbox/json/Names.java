package dev.webhookinbox.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Refusal;

/** The rule for ids, types and references: what both databases store and compare exactly. */
public final class Names {
  private static final int MAX_BYTES = 512;

  private Names() {}

  /** {@code place} is named only if the check fails. */
  public static String check(String name, Object place) throws Refusal {
    if (name.isEmpty()) {
      throw invalid(place, "is empty");
    }
    byte[] bytes = name.substring(0, Math.min(name.length(), MAX_BYTES + 1)).getBytes(UTF_8);
    if (bytes.length > MAX_BYTES) {
      throw invalid(place, "is longer than " + MAX_BYTES + " bytes");
    }
    if (name.indexOf('\0') >= 0 || !new String(bytes, UTF_8).equals(name)) {
      throw invalid(place, "holds a NUL or a lone surrogate");
    }
    return name;
  }

  private static Refusal invalid(Object place, String fault) {
    return new Refusal(Problem.Code.INVALID_EVENT, "the value at " + place + " " + fault);
  }
}
