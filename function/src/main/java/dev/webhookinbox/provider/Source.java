package dev.webhookinbox.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.signature.Diagnosis;
import dev.webhookinbox.signature.Encoding;
import dev.webhookinbox.signature.Keyring;
import dev.webhookinbox.signature.Verifier;
import dev.webhookinbox.signature.Window;
import dev.webhookinbox.text.Secret;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One sender, with its own secrets, path and space of event ids. */
public final class Source {
  /** The name of the source that {@code WEBHOOK_SECRET} turns on. */
  public static final String DEFAULT = "default";

  private final String name;
  private final String providerName;
  private final Provider provider;
  private final Envelope envelope;
  private final Keyring keyring;
  private final EventReader reader;
  private final @Nullable ApiAccess api;
  private final long quietHours;
  private final boolean sandbox;

  private Source(
      String name, String providerName, Provider provider, Options options, ZoneId zone) {
    this.name = name;
    this.providerName = providerName;
    this.provider = provider;
    envelope = provider.envelope();
    Window window =
        new Window(
            options.number(
                "TOLERANCE", provider.window().toSeconds(), Integer.MAX_VALUE, "seconds"));
    options.require("SECRET", "the sender's signing secret");
    List<Verifier> verifiers = new ArrayList<>();
    for (String key : List.of("SECRET", "SECRET_PREVIOUS")) {
      SecretMistakes.check(providerName, options, key);
      Secret secret = options.secret(key);
      try {
        if (secret != null) {
          verifiers.add(provider.verifier(secret));
        }
      } catch (GeneralSecurityException e) {
        options.reject(
            key,
            e.getMessage()
                + "; copy it again"
                + (provider.moneyTypes().isEmpty()
                    ? " or, if the sender keys with the text itself, set "
                        + options.variable("KEY_ENCODING")
                        + "=text"
                    : ""));
      }
    }
    keyring = new Keyring(verifiers, window);
    sandbox = !options.choose("LIVE", List.of(true, false));
    quietHours =
        options.get("QUIET_HOURS") == null
            ? 0
            : options.number("QUIET_HOURS", 0, 24 * 366, "hours");
    api = ApiAccess.of(provider, sandbox, options, zone);
    reader = new EventReader(name, provider, verifiers.stream().anyMatch(Verifier::signsId));
  }

  /** The names that turn a source on with no other setting. */
  public static Set<String> providers() {
    return Providers.BY_NAME.keySet();
  }

  /** The source that {@code options} describe. It is of no use if any of them was rejected. */
  public static Optional<Source> of(String name, Options options, ZoneId zone) {
    String provider =
        name.equals(DEFAULT) ? "native" : options.get("PROVIDER", name).toLowerCase(Locale.ROOT);
    Function<Options, Provider> factory = Providers.BY_NAME.get(provider);
    if (factory == null) {
      options.reject("PROVIDER", "set it to one of " + Providers.BY_NAME.keySet());
      return Optional.empty();
    }
    return Optional.of(new Source(name, provider, factory.apply(options), options, zone));
  }

  public String name() {
    return name;
  }

  public String provider() {
    return providerName;
  }

  public String path() {
    return name.equals(DEFAULT) ? "/webhook" : "/webhook/" + name;
  }

  /** The event types to subscribe to, for a right total. */
  public List<String> moneyTypes() {
    return provider.moneyTypes();
  }

  /** The money types, and those that tie a payment to its order. */
  public List<String> typesToSubscribeTo() {
    return Stream.concat(moneyTypes().stream(), provider.orderTypes().stream()).toList();
  }

  /** Whether the sender is the user's own program, which can mend an event that we refuse. */
  public boolean isNative() {
    return provider instanceof Native;
  }

  /** See {@link Provider#isSlowToVerify}. */
  public boolean isSlowToVerify() {
    return provider.isSlowToVerify();
  }

  /** See {@link Keyring#authenticate}. */
  public String authenticate(Delivery delivery) throws Refusal {
    return keyring.authenticate(delivery);
  }

  /** What an authentic delivery says. */
  public Reading read(Delivery delivery) {
    return read(delivery, Origin.WEBHOOK);
  }

  public Reading read(Delivery delivery, Origin origin) {
    return reader.read(
        new Delivery(
            delivery.headers(), delivery.body(), delivery.receivedAt(), provider.seal(delivery)),
        origin,
        sandbox);
  }

  /**
   * Reads a stored event that is known to be in test mode, though the header that said so is gone.
   */
  public Reading readInTestMode(Delivery delivery) {
    return reader.read(delivery, Origin.WEBHOOK, true);
  }

  /** The text that the sender wants with this status; null if our JSON will do. */
  public @Nullable String answer(int status) {
    return provider.answer(status);
  }

  /** What to echo, if this authentic delivery is no event but a check of the endpoint. */
  public @Nullable String challenge(Delivery delivery) {
    return provider.challenge(delivery);
  }

  /**
   * How long the source may deliver nothing before it needs attention; null if there is no limit.
   */
  public @Nullable Duration quietAfter() {
    return quietHours == 0 ? null : Duration.ofHours(quietHours);
  }

  /** Null unless sync is turned on. */
  public @Nullable ApiAccess api() {
    return api;
  }

  /** Whether an API key would turn sync on. */
  public boolean canSync() {
    return provider.api(new Secret("")) != null;
  }

  /** The kinds of entry that a money type of a provider with sync can book, as its name shows. */
  public Set<Entry.Kind> kindsBookedBy(String type) {
    String name = type.toLowerCase(Locale.ROOT);
    if (name.startsWith("adjustment.")) {
      return EnumSet.complementOf(EnumSet.of(Entry.Kind.PAYMENT));
    } else if (name.contains("dispute") || name.endsWith("reversed")) {
      return EnumSet.of(Entry.Kind.CHARGEBACK, Entry.Kind.CHARGEBACK_REVERSAL);
    }
    return name.contains("refund")
        ? EnumSet.of(Entry.Kind.REFUND, Entry.Kind.REFUND_REVERSAL)
        : EnumSet.of(Entry.Kind.PAYMENT);
  }

  /** When an event says that it occurred, if it does. */
  public Optional<Instant> occurredAt(byte[] body) {
    try {
      return envelope.time().isEmpty()
          ? Optional.empty()
          : Optional.of(Json.pick(body, envelope.time()).time());
    } catch (Refusal none) {
      return Optional.empty();
    }
  }

  /** The variable that holds one of its settings, for messages. */
  public String variable(String key) {
    return "WEBHOOK_" + name.toUpperCase(Locale.ROOT) + "_" + key;
  }

  /** Why {@link #api} is null. */
  public String whyNoSync() {
    return !canSync()
        ? "this provider has no sync"
        : "set " + variable("API_KEY") + " to turn sync on";
  }

  /**
   * Explains why a captured delivery's signature fails. It also tries the secrets of the other
   * {@code sources}.
   */
  public Diagnosis diagnose(Delivery delivery, Collection<Source> sources) {
    Map<String, Keyring> others = new LinkedHashMap<>();
    for (Source other : sources) {
      if (!other.name.equals(name)) {
        others.put(
            "It is signed with the secret of the source \""
                + other.name
                + "\": send it to "
                + other.path()
                + ", or swap the secrets.",
            other.keyring);
      }
    }
    return Diagnosis.of(delivery, keyring, others);
  }

  /**
   * Plays the sender: {@code body} as the provider would deliver it at {@code now}.
   *
   * @param id used only if the provider sends the id in a header
   * @param type likewise; may be null if not
   * @throws GeneralSecurityException if the secret is a public key
   */
  public Delivery sign(byte[] body, Instant now, String id, @Nullable String type)
      throws GeneralSecurityException {
    return sign(new Delivery(headers(id, type), body, now), id);
  }

  /** See {@link Verifier#sign}. */
  public Delivery sign(Delivery unsigned, String id) throws GeneralSecurityException {
    return keyring.current().sign(unsigned, id);
  }

  /** Throws, saying why, unless we can play this sender. */
  public void checkCanSign() throws GeneralSecurityException {
    if (!keyring.verifiers().isEmpty()) { // Or its secret has been rejected already.
      sign("{}".getBytes(UTF_8), Instant.EPOCH, "", null);
    }
  }

  /**
   * Signs and verifies as Standard Webhooks says, under a {@code whsec_} secret or a {@code whsk_}
   * key.
   */
  public static Verifier standardWebhooks(Secret secret) throws GeneralSecurityException {
    Verifier verifier = new Standard(Encoding.BASE64).verifier(secret);
    verifier.sign(new Delivery(Map.of(), new byte[0], Instant.EPOCH), "");
    return verifier;
  }

  /** The headers in which this sender puts an event's id and type, if it does. */
  public Map<String, List<String>> headers(@Nullable String id, @Nullable String type) {
    Map<String, List<String>> headers = new HashMap<>();
    if (id != null && envelope.id() instanceof Field.InHeader field) {
      field.header().write(id, headers);
    }
    if (type != null && envelope.type() instanceof Field.InHeader field) {
      field.header().write(type, headers);
    }
    return headers;
  }

  /** Whether {@link #sign} has a use for the id. */
  public boolean sendsIdInHeader() {
    return envelope.id() instanceof Field.InHeader;
  }

  /** Whether {@link #sign} needs to be told the type. */
  public boolean sendsTypeInHeader() {
    return envelope.type() instanceof Field.InHeader;
  }

  @Override
  public String toString() {
    return name + " (" + providerName + ")";
  }
}
