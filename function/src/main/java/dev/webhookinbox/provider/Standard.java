package dev.webhookinbox.provider;

import dev.webhookinbox.json.Json;
import dev.webhookinbox.signature.Algorithm;
import dev.webhookinbox.signature.Encoding;
import dev.webhookinbox.signature.Header;
import dev.webhookinbox.signature.Recipe;
import dev.webhookinbox.signature.Verifier;
import dev.webhookinbox.text.Secret;
import java.security.GeneralSecurityException;
import java.util.List;

/** Standard Webhooks, also under Svix's header names: events only. */
final class Standard implements Provider {
  private final Encoding keyEncoding;

  Standard(Options options) {
    this(options.choose("KEY_ENCODING", List.of(Encoding.BASE64, Encoding.TEXT)));
  }

  Standard(Encoding keyEncoding) {
    this.keyEncoding = keyEncoding;
  }

  @Override
  public Verifier verifier(Secret secret) throws GeneralSecurityException {
    boolean asymmetric = secret.reveal().startsWith("whpk_") || secret.reveal().startsWith("whsk_");
    return Recipe.hmac(header("signature").item(asymmetric ? "v1a," : "v1,", " "), Encoding.BASE64)
        .over("{id}.{timestamp}.{body}", header("timestamp"))
        .withId(header("id"))
        .withKey(asymmetric ? Algorithm.ED25519 : Algorithm.SHA256, keyEncoding)
        .keyedWith(secret);
  }

  @Override
  public boolean isSlowToVerify() {
    return true;
  }

  @Override
  public Envelope envelope() {
    return new Envelope(new Field.InHeader(header("id")), Field.inBody("/type"), "/timestamp");
  }

  @Override
  public void relate(String type, Json event, Booking booking) {
    booking.about(Json.NOTHING, event.at("/data/id"));
  }

  private static Header header(String name) {
    return Header.named("webhook-" + name, "svix-" + name);
  }
}
