package dev.webhookinbox.provider;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.signature.Encoding;
import dev.webhookinbox.signature.Header;
import dev.webhookinbox.signature.Recipe;
import dev.webhookinbox.signature.Verifier;
import dev.webhookinbox.text.Secret;
import dev.webhookinbox.text.Sha256;
import java.security.GeneralSecurityException;
import java.util.List;

/** Our own protocol: a JSON object with an id and a positive amount. */
final class Native implements Provider {
  private static final String TYPE = "payment";

  @Override
  public Verifier verifier(Secret secret) throws GeneralSecurityException {
    return Recipe.hmac(Header.named("X-Signature").item("", ","), Encoding.HEX)
        .over("{timestamp}.{body}", Header.named("X-Timestamp"))
        .keyedWith(secret);
  }

  @Override
  public Envelope envelope() {
    return new Envelope(Field.inBody("/id"), new Field.Fixed(TYPE), "");
  }

  @Override
  public List<String> moneyTypes() {
    return List.of(TYPE);
  }

  @Override
  public void book(String type, Json event, Booking booking) throws Refusal {
    Json amount = event.at("/amount");
    if (amount.integer() <= 0) {
      throw amount.expected("a positive integer");
    }
    booking.payment(event.at("/id").name(), new Money(amount.integer(), null));
  }

  @Override
  public Json parse(Delivery delivery) throws Refusal {
    return Json.parseStrictly(delivery.body());
  }

  /** Of the canonical JSON: sorted keys, no white space, and only the escapes that JSON needs. */
  @Override
  public String fingerprint(String type, Json event, byte[] content) throws Refusal {
    return Sha256.of(
        "{\"amount\":"
            + event.at("/amount").integer()
            + ",\"id\":"
            + JsonText.quote(event.at("/id").name())
            + "}");
  }
}
