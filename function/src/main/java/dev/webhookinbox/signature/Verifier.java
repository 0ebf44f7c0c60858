package dev.webhookinbox.signature;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Refusal;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.OptionalLong;

/** One way of signing, with one key. None of its messages reveals the key or a right signature. */
public interface Verifier {
  /** Whether the delivery is signed with this key. Refuses one that has no signature to check. */
  boolean matches(Delivery delivery) throws Refusal;

  /** The signed time of this attempt, in Unix seconds, if there is one. */
  default OptionalLong signedAt(Delivery delivery) throws Refusal {
    return OptionalLong.empty();
  }

  /**
   * Returns the same delivery, signed as of its time of receipt.
   *
   * @param id for a sender that signs an id outside the body
   * @throws GeneralSecurityException if this key cannot sign
   */
  Delivery sign(Delivery unsigned, String id) throws GeneralSecurityException;

  /** Whether a delivery's id is signed, though it travels in a header. */
  default boolean signsId() {
    return false;
  }

  /** The verifiers that match what a sender may have used by mistake in place of this one. */
  default List<Guess<Verifier>> mistakes() {
    return List.of();
  }
}
