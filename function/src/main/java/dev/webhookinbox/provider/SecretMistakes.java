package dev.webhookinbox.provider;

import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Rejects what people paste by mistake in place of a signing secret. With such a value the inbox
 * would start cleanly, and then refuse every delivery.
 */
final class SecretMistakes {
  /** By provider, how its other credentials and ids begin. */
  private static final Map<String, String> OTHER_CREDENTIALS =
      Map.of(
          "stripe", "[srp]k_(live|test|org)_|we_",
          "paddle", "pdl_(live|sdbx)_apikey_",
          "square", "EAAA.{40}|(sandbox-)?sq0",
          "razorpay", "rzp_(live|test)_[A-Za-z0-9]{14}(:|$)",
          "shopify", "shpat_",
          "paypal", "[AE][\\w-]{79}");

  /** These providers generate their secrets, and never put a # in one. */
  private static final Set<String> MAKE_THEIR_OWN =
      Set.of("stripe", "paddle", "square", "shopify", "paypal", "adyen");

  private SecretMistakes() {}

  static void check(String provider, Options options, String key) {
    String secret = options.get(key, "");
    String other = OTHER_CREDENTIALS.get(provider);
    if (other != null && Pattern.compile(other).matcher(secret).lookingAt()) {
      options.reject(
          key,
          "it is an API key or an id: set it to the webhook's own "
              + (provider.equals("paypal") ? "id" : "signing secret"));
    } else if (MAKE_THEIR_OWN.contains(provider)
        ? secret.contains("#")
        : secret.matches("whsec_\\S+\\s+#.*")) {
      options.reject(
          key,
          "it has a #, and an env file keeps a comment as part of the value: move the comment to a"
              + " line of its own");
    } else {
      options.warnOfComment(key);
    }
  }
}
