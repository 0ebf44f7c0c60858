package dev.webhookinbox.forward;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * An event that its app has not taken.
 *
 * @param status null if no answer came
 * @param answer the start of the app's answer, or why there was none; null if it was not even tried
 */
record Failure(
    long seq,
    Claim claim,
    @Nullable Integer status,
    @Nullable String answer,
    @Nullable Duration retryAfter) {
  static final int GONE = 410;
  static final List<Integer> REJECTIONS = List.of(400, 409, 413, 415, 422);

  private static final Duration GIVE_UP = Duration.ofDays(3);
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(5);
  private static final Duration LONGEST_PAUSE = Duration.ofHours(10);

  static Failure untried(long seq, Claim claim) {
    return new Failure(seq, claim, null, null, null);
  }

  /** Fails for good at once, as if failing since time 0: no retry can bring a body back. */
  static Failure bodiless(long seq, Claim claim) {
    return new Failure(
        seq,
        new Claim(claim.seq(), claim.lastSeq(), claim.attempts(), 0L),
        null,
        "its body has been erased or pruned",
        null);
  }

  /** Whether the app read the event and refused its content, which says nothing of the next. */
  boolean isRejection() {
    return status != null && retryAfter == null && REJECTIONS.contains(status);
  }

  /** Whether the fault is likely the app's, and not this event's. */
  boolean isOutage() {
    return answer != null && (status == null || status == 429 || status > 500);
  }

  long attempts() {
    return claim.attempts() + (answer == null ? 0 : 1);
  }

  @Nullable Long failingSince(long now) {
    return claim.failingSince() != null || answer == null
        ? claim.failingSince()
        : Long.valueOf(now);
  }

  String state(long now) {
    return answer != null && age(now) >= GIVE_UP.toMillis()
        ? "failed"
        : retryAfter != null ? "deferred" : "waiting";
  }

  /** Each pause is about twice as long as it has failed so far: some 15 attempts in all. */
  long dueAt(long now) {
    long pause = Math.min(Math.max(FIRST_PAUSE.toMillis(), 2 * age(now)), LONGEST_PAUSE.toMillis());
    return answer == null
        ? now
        : now
            + (retryAfter != null
                ? askedMillis()
                : ThreadLocalRandom.current().nextLong(pause * 3 / 4, pause * 5 / 4));
  }

  long askedMillis() {
    return retryAfter == null ? 0 : Math.max(1000, retryAfter.toMillis());
  }

  private long age(long now) {
    return now - requireNonNullElse(claim.failingSince(), now);
  }
}
