package dev.webhookinbox.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.signature.Algorithm;
import dev.webhookinbox.signature.Encoding;
import dev.webhookinbox.signature.Guess;
import dev.webhookinbox.signature.Header;
import dev.webhookinbox.signature.Recipe;
import dev.webhookinbox.signature.Verifier;
import dev.webhookinbox.text.Secret;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Adyen signs some fields of each item, inside the body. {@code hmac} checks one item's text. */
record AdyenSignature(Verifier hmac) implements Verifier {
  static final String ITEMS = "/notificationItems";
  static final String ITEM = "/NotificationRequestItem";

  private static final int MAX_BODY_BYTES = 4 << 20;
  private static final String SIGNATURE = "hmacSignature";

  /** The merchant's own text, and so the one field that may hold a colon. */
  private static final String FREE_TEXT = "/merchantReference";

  private static final String VALUE = "/amount/value";
  private static final List<String> SIGNED =
      List.of(
          "/pspReference",
          "/originalReference",
          "/merchantAccountCode",
          FREE_TEXT,
          VALUE,
          "/amount/currency",
          "/eventCode",
          "/success");

  static Verifier keyedWith(Secret secret) throws GeneralSecurityException {
    return new AdyenSignature(
        Recipe.hmac(Header.named(SIGNATURE), Encoding.BASE64)
            .withKey(Algorithm.SHA256, Encoding.HEX)
            .keyedWith(secret));
  }

  @Override
  public boolean matches(Delivery delivery) throws Refusal {
    boolean all = true;
    for (Delivery item : items(delivery)) {
      try {
        all &= hmac.matches(item);
      } catch (Refusal unfit) {
        throw new Refusal(
            unfit.problem().code(),
            "expected 32 bytes in base64 at additionalData."
                + SIGNATURE
                + " of each item: turn on HMAC for this webhook");
      }
    }
    return all;
  }

  @Override
  public Delivery sign(Delivery unsigned, String id) throws GeneralSecurityException {
    try {
      Json body = Json.parse(unsigned.body());
      boolean changed = false;
      for (Json each : body.at(ITEMS).elements()) {
        Delivery item = asDelivery(each.at(ITEM), unsigned);
        List<String> signature = hmac.sign(item, id).header(SIGNATURE);
        changed |= !signature.equals(item.header(SIGNATURE));
        each.at(ITEM)
            .object()
            .withObjectProperty("additionalData")
            .put(SIGNATURE, signature.get(0));
      }
      return changed
          ? new Delivery(unsigned.headers(), body.bytes(), unsigned.receivedAt())
          : unsigned;
    } catch (Refusal | UnsupportedOperationException e) {
      throw new GeneralSecurityException("it is no notification of Adyen's: " + e.getMessage(), e);
    }
  }

  @Override
  public List<Guess<Verifier>> mistakes() {
    return hmac.mistakes().stream()
        .map(guess -> new Guess<Verifier>(new AdyenSignature(guess.value()), guess.findings()))
        .toList();
  }

  /**
   * Parses a body before it is authenticated. Anyone can cause that work, so the body's size is
   * limited, and only one is parsed at a time.
   */
  private static synchronized List<Delivery> items(Delivery delivery) throws Refusal {
    if (delivery.body().length > MAX_BODY_BYTES) {
      throw new Refusal(
          Code.BODY_TOO_LARGE, "a notification may have " + MAX_BODY_BYTES + " bytes");
    }
    List<Delivery> items = new ArrayList<>();
    try {
      for (Json each : Json.parseStrictly(delivery.body()).at(ITEMS).array()) {
        items.add(asDelivery(each.at(ITEM), delivery));
      }
    } catch (Refusal unfit) {
      throw new Refusal(
          Code.SIGNATURE_MALFORMED, "the signatures cannot be read: " + unfit.problem().message());
    }
    if (items.isEmpty()) {
      throw new Refusal(Code.SIGNATURE_MISSING, "no signature: there is no item");
    }
    return items;
  }

  /** The item's signed text as a body, and its signature as a header. */
  private static Delivery asDelivery(Json item, Delivery whole) throws Refusal {
    item.object();
    StringJoiner text = new StringJoiner(":");
    for (String pointer : SIGNED) {
      Json field = item.at(pointer);
      String value =
          !field.isPresent() || field.is("")
              ? ""
              : pointer.equals(VALUE) ? Long.toString(field.integer()) : field.textIfAny();
      // Colons are not escaped, so one could move text to another field under the same signature.
      if (value == null || (value.contains(":") && !pointer.equals(FREE_TEXT))) {
        throw field.expected("a string with no colon");
      }
      text.add(value);
    }
    String signature = item.at("/additionalData/" + SIGNATURE).textIfAny();
    return new Delivery(
        signature == null ? Map.of() : Map.of(SIGNATURE, List.of(signature)),
        text.toString().getBytes(UTF_8),
        whole.receivedAt());
  }
}
