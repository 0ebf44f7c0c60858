package dev.webhookinbox.signature;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Refusal;
import java.time.Instant;

/** How far from now a signed time may be: in both directions, bounds included. */
public record Window(long toleranceSeconds) {
  void check(Verifier verifier, Delivery delivery) throws Refusal {
    Instant now = delivery.receivedAt();
    long signedAt = verifier.signedAt(delivery).orElse(now.getEpochSecond());
    long age = now.getEpochSecond() - signedAt;
    if (age > toleranceSeconds) {
      throw new Refusal(Code.TIMESTAMP_TOO_OLD, outside(age + " s ago"));
    }
    if (-age > toleranceSeconds) {
      boolean millis = Math.abs(now.getEpochSecond() - signedAt / 1000) < now.getEpochSecond() / 10;
      throw new Refusal(
          Code.TIMESTAMP_IN_FUTURE,
          millis
              ? "the timestamp is in milliseconds: send Unix seconds or, for a custom source, set"
                  + " its TIMESTAMP_FORMAT"
              : outside(-age + " s in the future"));
    }
  }

  private String outside(String when) {
    return "signed " + when + ", the window is " + toleranceSeconds + " s: check both clocks";
  }
}
