package dev.webhookinbox.forward;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.http.Outbound;
import dev.webhookinbox.text.Printable;
import java.io.IOException;
import java.net.ConnectException;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What came of sending one event once.
 *
 * @param status null if no answer came
 * @param answer the start of the app's answer, or why there was none
 * @param at when it ended, in Unix milliseconds
 */
record Attempt(
    Result result, @Nullable Long status, String answer, @Nullable Duration retryAfter, long at) {
  /** How an attempt can end. */
  enum Result {
    ACCEPTED,
    /** The app read the event, and refused its content. */
    REJECTED,
    /** The app says that it is gone for good. */
    GONE,
    /** The app asks for fewer requests. */
    BUSY,
    /** Any other answer. */
    FAILED,
    UNANSWERED,
    UNREACHABLE,
    /** The form needs the body, which has been erased or pruned. Nothing was sent. */
    NO_BODY;

    boolean isAnAnswer() {
      return this != UNANSWERED && this != UNREACHABLE && this != NO_BODY;
    }
  }

  private static final int MAX_ANSWER_BYTES = 16 << 10;
  private static final int KEPT_ANSWER_LENGTH = 200;

  static Attempt make(
      Destination destination, Parcel parcel, Throttle.Turn turn, Clock clock, Duration timeout) {
    if (parcel.body() == null && destination.needsBody()) {
      return new Attempt(
          Result.NO_BODY, null, "its body has been erased or pruned", null, clock.millis());
    }
    try {
      Delivery request = destination.request(parcel, clock.instant());
      Map<String, List<String>> headers = new HashMap<>(request.headers());
      if (turn.crowded) {
        headers.put("Connection", List.of("close"));
      }
      return of(
          Outbound.SHARED.call(
              destination.target().url(),
              headers,
              request.body(),
              MAX_ANSWER_BYTES,
              timeout,
              cancel -> turn.cancel = cancel),
          clock.millis());
    } catch (IOException | GeneralSecurityException | RuntimeException | Error e) {
      // Every attempt must end in a result, or the round would wait for it for ever.
      Result result = e instanceof ConnectException ? Result.UNREACHABLE : Result.UNANSWERED;
      return new Attempt(result, null, Printable.firstLine(e), null, clock.millis());
    }
  }

  private static Attempt of(Outbound.Reply reply, long at) {
    Result result =
        switch (reply.status()) {
          case 400, 409, 413, 415, 422 -> Result.REJECTED;
          case 410 -> Result.GONE;
          case 429, 503 -> Result.BUSY;
          default -> reply.isSuccess() ? Result.ACCEPTED : Result.FAILED;
        };
    String text =
        reply.location() != null
            ? "a redirect to " + reply.location()
            : reply.isSuccess() ? "" : new String(reply.body(), UTF_8).strip();
    return new Attempt(
        result,
        (long) reply.status(),
        Printable.of(text.substring(0, Math.min(text.length(), KEPT_ANSWER_LENGTH))),
        reply.retryAfter(),
        at);
  }

  /** Describes the attempt for a log, without any of the event or of the answer's body. */
  String summary() {
    return status == null ? answer : "answered " + status;
  }

  /** How long the app has asked us to stay away, in milliseconds. */
  long retryAfterMillis() {
    return retryAfter == null ? 0 : Math.max(1000, retryAfter.toMillis());
  }
}
