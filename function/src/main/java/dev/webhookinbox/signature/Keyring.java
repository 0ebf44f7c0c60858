package dev.webhookinbox.signature;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Refusal;
import java.util.List;

/**
 * The keys and the time window with which a source accepts deliveries.
 *
 * @param verifiers for the current secret, then for the previous one if there is one
 */
public record Keyring(List<Verifier> verifiers, Window window) {
  /**
   * Checks the signature, and then the time window.
   *
   * @return which secret matched: {@code current} or {@code previous}
   */
  public String authenticate(Delivery delivery) throws Refusal {
    // Secrets may differ in algorithm, so a header unfit for one can still suit the other.
    Refusal unfit = null;
    boolean compared = false;
    for (int i = 0; i < verifiers.size(); i++) {
      boolean matched = false;
      try {
        matched = verifiers.get(i).matches(delivery);
        compared = true;
      } catch (Refusal refusal) {
        unfit = refusal;
      }
      if (matched) {
        window.check(verifiers.get(i), delivery);
        return i == 0 ? "current" : "previous";
      }
    }
    throw unfit != null && !compared
        ? unfit
        : new Refusal(
            Code.SIGNATURE_MISMATCH,
            "the signature does not match: check the secret, and that nothing changed the body on"
                + " its way");
  }

  public Verifier current() {
    return verifiers.get(0);
  }
}
