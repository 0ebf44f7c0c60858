package dev.webhookinbox.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.signature.Encoding;
import dev.webhookinbox.signature.Header;
import dev.webhookinbox.signature.Recipe;
import dev.webhookinbox.signature.Verifier;
import dev.webhookinbox.text.Secret;
import java.net.URLDecoder;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;

/** GitHub: events only. */
final class GitHub implements Provider {
  private static final byte[] FORM_FIELD = "payload=".getBytes(UTF_8);

  @Override
  public Verifier verifier(Secret secret) throws GeneralSecurityException {
    return Recipe.hmac(Header.named("X-Hub-Signature-256").item("sha256=", ","), Encoding.HEX)
        .keyedWith(secret);
  }

  @Override
  public Envelope envelope() {
    return new Envelope(Field.inHeader("X-GitHub-Delivery"), Field.inHeader("X-GitHub-Event"), "");
  }

  @Override
  public List<String> headers() {
    return List.of(
        "Content-Type",
        "X-GitHub-Hook-ID",
        "X-GitHub-Hook-Installation-Target-ID",
        "X-GitHub-Hook-Installation-Target-Type");
  }

  /**
   * A hook may be set to send its JSON as a form field. The body's first bytes decide which it is,
   * since they are signed and the content type is not.
   */
  @Override
  public Json parse(Delivery delivery) throws Refusal {
    byte[] body = delivery.body();
    int start = FORM_FIELD.length;
    if (!Arrays.equals(Arrays.copyOf(body, start), FORM_FIELD)) {
      return Json.parse(body);
    }
    try {
      return Json.parse(
          URLDecoder.decode(new String(body, start, body.length - start, UTF_8), UTF_8)
              .getBytes(UTF_8));
    } catch (IllegalArgumentException e) {
      throw new Refusal(Problem.Code.NOT_JSON, "the form's payload has a broken percent escape");
    }
  }
}
