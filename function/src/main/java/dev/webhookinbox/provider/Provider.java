package dev.webhookinbox.provider;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.event.Seal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.signature.Verifier;
import dev.webhookinbox.text.Secret;
import dev.webhookinbox.text.Sha256;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that is particular to one sender. {@link Providers} lists them. */
interface Provider {
  /** The type of an event that names none. */
  String UNTYPED = "event";

  /**
   * Returns the verifier of this sender's signatures. If the secret is not a valid key, it throws
   * with a message that does not show the secret.
   */
  Verifier verifier(Secret secret) throws GeneralSecurityException;

  /** Whether verifying can cost more than an HMAC: a fetch, a parse, or a public key's check. */
  default boolean isSlowToVerify() {
    return false;
  }

  Envelope envelope();

  /** The event types that move money. Others are stored and book nothing. */
  default List<String> moneyTypes() {
    return List.of();
  }

  /** The event types that move no money, and without which a payment may lack its order. */
  default List<String> orderTypes() {
    return List.of();
  }

  /**
   * Sets the payment that an event of any type is {@link Booking#about about}, that payment's
   * labels, and then the event's mode, account and time. If this refuses, the event is held only if
   * its type moves money.
   */
  default void relate(String type, Json event, Booking booking) throws Refusal {}

  /**
   * Adds the entries and observations of an event of one of the {@link #moneyTypes}. It is called
   * after {@link #relate}.
   */
  default void book(String type, Json event, Booking booking) throws Refusal {}

  /** The headers that {@link #book} reads, or that a handler written for this sender would. */
  default List<String> headers() {
    return List.of();
  }

  /** Its API, with this key; null if sync does not know it. */
  default @Nullable Api api(Secret key) {
    return null;
  }

  /** How old a signed time may be, unless the source's settings say. */
  default Duration window() {
    return Duration.ofMinutes(5);
  }

  /** See {@link Delivery#seal}. */
  default @Nullable Seal seal(Delivery delivery) {
    return null;
  }

  /** The text that the sender wants with this status, if our JSON will not do. */
  default @Nullable String answer(int status) {
    return null;
  }

  /** What to echo, if this delivery is no event but a check of the endpoint. */
  default @Nullable String challenge(Delivery delivery) {
    return null;
  }

  default Json parse(Delivery delivery) throws Refusal {
    return Json.parse(delivery.body());
  }

  /**
   * By default only the type is hashed, because a provider's id names one event, whose bytes may
   * change from one attempt to the next.
   */
  default String fingerprint(String type, Json event, byte[] content) throws Refusal {
    return Sha256.of(type);
  }
}
