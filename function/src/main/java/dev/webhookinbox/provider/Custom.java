package dev.webhookinbox.provider;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.signature.Algorithm;
import dev.webhookinbox.signature.Encoding;
import dev.webhookinbox.signature.Header;
import dev.webhookinbox.signature.Recipe;
import dev.webhookinbox.signature.TimeFormat;
import dev.webhookinbox.signature.Verifier;
import dev.webhookinbox.text.Secret;
import dev.webhookinbox.text.Sha256;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Any other HMAC sender, described by settings: events only. */
final class Custom implements Provider {
  private static final int MAX_CHALLENGE_BYTES = 1024;
  private static final Pattern HEADER_NAME = Pattern.compile("[A-Za-z0-9_-]+");

  private static final Pattern CREDENTIAL =
      Pattern.compile(
          "(?i)^(?!.*-(id|type|event|topic)$).*(auth|cookie|token|secret|password|api-?key|jwt|signature|hmac)");

  private final @Nullable Field id;
  private final @Nullable String batch;
  private final Field type;
  private final Recipe recipe;
  private final boolean answersEmpty;

  Custom(Options options) {
    String events = options.get("EVENTS");
    batch = "/".equals(events) ? "" : events;
    id = field(options, "ID", batch);
    if (events != null && (!events.startsWith("/") || id instanceof Field.InHeader)) {
      options.reject(
          "EVENTS",
          "set it to a JSON Pointer such as /events, and ID to a pointer within each event");
    }
    type = requireNonNullElse(field(options, "TYPE", batch), new Field.Fixed(UNTYPED));
    if (type instanceof Field.InHeader
        && options.get("TYPE", "").equalsIgnoreCase(options.get("ID"))) {
      options.reject("TYPE", "it names the same header as ID: choose another, or leave it out");
    }
    Header signature = header(options, "", "the name of the header that holds the signature");
    String signed = signed(options);
    answersEmpty = options.choose("ANSWER", List.of("json", "empty")).equals("empty");
    recipe =
        Recipe.hmac(signature, options.choose("ENCODING", List.of(Encoding.HEX, Encoding.BASE64)))
            .withKey(
                options.choose("ALGORITHM", Algorithm.HMACS),
                options.choose(
                    "KEY_ENCODING", List.of(Encoding.TEXT, Encoding.BASE64, Encoding.HEX)))
            .over(signed, timestamp(options, signed))
            .withTimeFormat(options.choose("TIMESTAMP_FORMAT", List.of(TimeFormat.values())))
            .withId(signedId(options, signed, id))
            .withUrl(
                signed.contains(Recipe.URL_PART)
                    ? options.require("URL", "the URL that is signed")
                    : "");
  }

  @Override
  public Verifier verifier(Secret secret) throws GeneralSecurityException {
    return recipe.keyedWith(secret);
  }

  @Override
  public Envelope envelope() {
    return new Envelope(id, type, "", batch);
  }

  @Override
  public Json parse(Delivery delivery) throws Refusal {
    return batch != null || id instanceof Field.InBody || type instanceof Field.InBody
        ? Json.parse(delivery.body())
        : Json.NOTHING;
  }

  /**
   * The fingerprint covers the whole content, because the id may not be unique: it could name an
   * order or a subscription.
   */
  @Override
  public String fingerprint(String type, Json event, byte[] content) {
    return Sha256.of("", content);
  }

  @Override
  public List<String> headers() {
    return List.of("Content-Type");
  }

  @Override
  public @Nullable String answer(int status) {
    return answersEmpty ? "" : null;
  }

  /** Slack's {@code url_verification} handshake, which comes before any event. */
  @Override
  public @Nullable String challenge(Delivery delivery) {
    try {
      Json body =
          delivery.body().length <= MAX_CHALLENGE_BYTES
              ? Json.parse(delivery.body())
              : Json.NOTHING;
      return body.at("/type").is("url_verification") ? body.at("/challenge").textIfAny() : null;
    } catch (Refusal notJson) {
      return null;
    }
  }

  private static String signed(Options options) {
    String signed = options.get("SIGNED", Recipe.BODY).replace("\\n", "\n");
    if (!Recipe.isTemplate(signed)) {
      options.reject("SIGNED", "write it with {body}, and any of {timestamp}, {id} and {url}");
    }
    return signed;
  }

  private static @Nullable Header timestamp(Options options, String signed) {
    if (signed.contains(Recipe.TIMESTAMP)) {
      return header(options, "TIMESTAMP_", "the name of the header that holds the signed time");
    }
    if (options.get("TIMESTAMP_HEADER") != null) {
      options.reject("SIGNED", "put {timestamp} in it: a time that is not signed proves nothing");
    }
    return null;
  }

  private static @Nullable Header signedId(Options options, String signed, @Nullable Field id) {
    if (!signed.contains(Recipe.ID)) {
      return null;
    }
    if (id instanceof Field.InHeader place) {
      return place.header();
    }
    options.reject("ID", "set it to the name of the header that holds the signed {id}");
    return null;
  }

  /**
   * Commas, semicolons and spaces all separate a header's items, except those that occur in the
   * prefix.
   */
  private static Header header(Options options, String group, String meaning) {
    String name = options.get(group + "HEADER", "");
    if (!HEADER_NAME.matcher(name).matches()) {
      options.reject(group + "HEADER", "set it to " + meaning);
    }
    String prefix = options.get(group + "PREFIX", "");
    String separators =
        Stream.of(",", ";", " ").filter(s -> !prefix.contains(s)).collect(Collectors.joining());
    return Header.named(name).item(prefix, separators + '\t');
  }

  private static @Nullable Field field(Options options, String key, @Nullable String batch) {
    String place = options.get(key, "");
    if (place.startsWith("/")) {
      return new Field.InBody(batch == null ? place : batch + "/0" + place, true);
    } else if (CREDENTIAL.matcher(place).find()) {
      options.reject(
          key, "it would be stored, and is named like a credential: choose another header");
    } else if (HEADER_NAME.matcher(place).matches()) {
      return Field.inHeader(place);
    } else if (!place.isEmpty()) {
      options.reject(key, "set it to a JSON Pointer such as /event_id, or to a header's name");
    }
    return null;
  }
}
