package dev.webhookinbox.signature;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Refusal;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Verifies and signs deliveries by one recipe, with one key. */
final class Signer implements Verifier {
  private static final Pattern KEY_PREFIX = Pattern.compile("^wh(sec|pk|sk)_");
  private static final Pattern PLACEHOLDER_EDGE = Pattern.compile("(?=\\{)|(?<=})");

  private final Recipe recipe;
  private final String secret;
  private final Key key;
  private final List<String> parts;

  /** Throws, with a message that never holds the secret, if it is no key for this recipe. */
  Signer(Recipe recipe, String secret) throws GeneralSecurityException {
    this.recipe = recipe;
    this.secret = secret;
    Encoding encoding = recipe.keyEncoding();
    byte[] bytes = encoding.decode(encoding == Encoding.TEXT ? secret : withoutPrefix(secret));
    if (bytes == null || bytes.length == 0) {
      throw new GeneralSecurityException("it is not " + encoding.label());
    }
    key =
        recipe.algorithm() == Algorithm.ED25519
            ? new Ed25519Key(bytes)
            : new HmacKey(recipe.algorithm(), bytes);
    parts = parts(recipe.signed());
  }

  /** A recipe's signed text, cut into placeholders and what lies between them. */
  static List<String> parts(String signed) {
    return List.of(PLACEHOLDER_EDGE.split(signed));
  }

  static String withoutPrefix(String secret) {
    return KEY_PREFIX.matcher(secret).replaceFirst("");
  }

  Recipe recipe() {
    return recipe;
  }

  String secret() {
    return secret;
  }

  @Override
  public boolean matches(Delivery delivery) throws Refusal {
    List<byte[]> signatures = signatures(delivery);
    Header id = recipe.id();
    String signedId = id == null ? "" : id.value(delivery);
    if (signedId == null) {
      throw new Refusal(Code.SIGNATURE_MALFORMED, "expected one id in " + id + ", which is signed");
    }
    try {
      return key.verify(message(timestamp(delivery), signedId, delivery.body()), signatures);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this JDK cannot verify " + recipe.algorithm(), e);
    }
  }

  @Override
  public Delivery sign(Delivery unsigned, String id) throws GeneralSecurityException {
    byte[] body = unsigned.body();
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    String timestamp = recipe.timeFormat().write(unsigned.receivedAt());
    if (recipe.timestamp() != null) {
      recipe.timestamp().write(timestamp, headers);
    }
    if (recipe.id() != null) {
      recipe.id().write(id, headers);
    }
    recipe
        .signature()
        .write(recipe.encoding().encode(key.sign(message(timestamp, id, body))), headers);
    unsigned.headers().forEach(headers::putIfAbsent);
    return new Delivery(headers, body, unsigned.receivedAt());
  }

  @Override
  public OptionalLong signedAt(Delivery delivery) throws Refusal {
    return recipe.timestamp() == null
        ? OptionalLong.empty()
        : OptionalLong.of(recipe.timeFormat().read(recipe.timestamp(), delivery));
  }

  @Override
  public boolean signsId() {
    return recipe.id() != null;
  }

  @Override
  public List<Guess<Verifier>> mistakes() {
    return SignerMistakes.of(this);
  }

  /** The signed time as it was written; empty if the recipe has none. */
  private String timestamp(Delivery delivery) throws Refusal {
    return signedAt(delivery).isEmpty()
        ? ""
        : requireNonNull(requireNonNull(recipe.timestamp()).value(delivery));
  }

  private List<byte[]> signatures(Delivery delivery) throws Refusal {
    Header header = recipe.signature();
    Encoding encoding = recipe.encoding();
    int length = recipe.algorithm().signatureBytes;
    List<byte[]> signatures = new ArrayList<>(1);
    for (String text : header.values(delivery)) {
      byte[] bytes = encoding.decode(text);
      // The decoder ignores the spare bits in base64's last character, so we check them here.
      if (bytes != null
          && bytes.length == length
          && (encoding == Encoding.HEX || encoding.encode(bytes).startsWith(text))) {
        signatures.add(bytes);
      }
    }
    if (!signatures.isEmpty()) {
      return signatures;
    }
    throw header.lines(delivery).isEmpty()
        ? new Refusal(Code.SIGNATURE_MISSING, "no signature: send it as " + header)
        : new Refusal(
            Code.SIGNATURE_MALFORMED,
            "expected " + length + " bytes in " + encoding.label() + " as " + header);
  }

  private List<byte[]> message(String timestamp, String id, byte[] body) {
    List<byte[]> message = new ArrayList<>(parts.size());
    for (String part : parts) {
      message.add(
          switch (part) {
            case Recipe.BODY -> body;
            case Recipe.TIMESTAMP -> timestamp.getBytes(UTF_8);
            case Recipe.ID -> id.getBytes(ISO_8859_1); // Undoes the server's decoding of a header.
            case Recipe.URL_PART -> recipe.url().getBytes(UTF_8);
            default -> part.getBytes(UTF_8);
          });
    }
    return message;
  }
}
