package dev.webhookinbox.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.config.Settings;
import dev.webhookinbox.config.SettingsException;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.provider.Source;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Any settings are refused with a message that holds no secret, or give sources that refuse a
 * forgery.
 */
public final class SettingsFuzzer {
  private static final String SECRET = "c0ffee00c0ffee00";
  private static final byte[] BODY = "{}".getBytes(UTF_8);

  /** A line that starts with a letter sets one of these, so that the fuzzer need not spell them. */
  private static final List<String> KEYS =
      List.of(
          ("X_PROVIDER X_SECRET_PREVIOUS X_TOLERANCE X_URL X_HEADER X_PREFIX X_ENCODING X_ALGORITHM"
                  + " X_KEY_ENCODING X_SIGNED X_TIMESTAMP_HEADER X_TIMESTAMP_PREFIX X_ID X_TYPE"
                  + " X_EVENTS STANDARD_SECRET DATABASE MAX_BODY_BYTES ADMIN_TOKEN TIME_ZONE"
                  + " X_API_KEY X_API_URL FORWARD_TO FORWARD_KEY FORWARD_AS X_TIMESTAMP_FORMAT")
              .split(" "));

  private SettingsFuzzer() {}

  /** Loads and instruments the classes before the clock starts. */
  public static void fuzzerInitialize() throws GeneralSecurityException {
    fuzzerTestOneInput("n/type".getBytes(UTF_8));
  }

  public static void fuzzerTestOneInput(byte[] input) throws GeneralSecurityException {
    String text = new String(input, UTF_8);
    Map<String, String> variables = new HashMap<>();
    variables.put("WEBHOOK_X_SECRET", SECRET);
    variables.put("WEBHOOK_X_PROVIDER", "custom");
    variables.put("WEBHOOK_X_HEADER", "Signature");
    variables.put("WEBHOOK_DATABASE_PASSWORD", SECRET);
    for (String line : text.split("\n")) {
      int key = line.isEmpty() ? -1 : line.charAt(0) - 'a';
      if (key >= 0 && key < KEYS.size()) {
        variables.put("WEBHOOK_" + KEYS.get(key), line.substring(1));
      }
    }
    Fuzzed.variables(text).forEach((name, value) -> variables.put("WEBHOOK_" + name, value));
    String shown;
    try {
      Settings settings = Settings.withoutDatabase(variables);
      shown = settings + " " + settings.warnings();
      for (Source source : settings.sources().values()) {
        check(source);
      }
    } catch (SettingsException refused) {
      shown = refused.getMessage();
    }
    Fuzzed.require(!shown.contains(SECRET) || text.replace("\uFEFF", "").contains(SECRET), shown);
  }

  private static void check(Source source) throws GeneralSecurityException {
    Delivery signed;
    try {
      signed = source.sign(BODY, Fuzzed.NOW, "id", "type");
    } catch (InvalidKeyException publicKey) {
      return;
    }
    source.read(signed);
    Fuzzed.requireRefusal(source, signed.headers());
  }
}
