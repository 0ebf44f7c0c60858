package dev.webhookinbox.signature;

import dev.webhookinbox.event.Refusal;
import java.security.GeneralSecurityException;
import java.util.List;

/** Signs and verifies a message, which comes in parts so that the body is never copied. */
sealed interface Key permits HmacKey, Ed25519Key {
  byte[] sign(List<byte[]> message) throws GeneralSecurityException;

  /** Whether any of {@code signatures} is right. Its timing does not reveal how close one is. */
  boolean verify(List<byte[]> message, List<byte[]> signatures)
      throws GeneralSecurityException, Refusal;
}
