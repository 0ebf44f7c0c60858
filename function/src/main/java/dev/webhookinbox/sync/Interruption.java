package dev.webhookinbox.sync;

import java.time.Duration;

/** Why a run cannot be completed. Its message holds no key. */
final class Interruption extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Whether the API refused this request, and would again, though it may answer others. */
  final boolean refused;

  /** How long the API asked us to stay away. */
  final Duration retryAfter;

  /** Whether only the deadline stopped it, so that the next run can go on soon. */
  final boolean outOfTime;

  static Interruption outOfTime() {
    return new Interruption("its time ran out", false, Duration.ZERO, true);
  }

  Interruption(String message) {
    this(message, false, Duration.ZERO);
  }

  Interruption(String message, boolean refused, Duration retryAfter) {
    this(message, refused, retryAfter, false);
  }

  private Interruption(String message, boolean refused, Duration retryAfter, boolean outOfTime) {
    super(message, null, false, false);
    this.outOfTime = outOfTime;
    this.refused = refused;
    this.retryAfter = retryAfter;
  }
}
