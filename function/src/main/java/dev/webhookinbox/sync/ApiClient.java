package dev.webhookinbox.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.http.Outbound;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.provider.Api;
import dev.webhookinbox.provider.ApiAccess;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Calls one source's API within its rate limit, and tries again what may pass. */
final class ApiClient implements Api.Client {
  private static final int ATTEMPTS = 5;
  private static final int MAX_BYTES = 8 << 20;
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(90);
  private static final Pattern STRIPE_PERMISSION = Pattern.compile("rak_[a-z_]+");

  private final ApiAccess access;
  private final Sync.Limits limits;
  private final Instant deadline;
  private final Runnable heartbeat;
  private Instant minuteEnds = Instant.MIN;
  private int callsThisMinute;
  private Instant lastBeat = Instant.now();

  /** {@code heartbeat} runs before a call or during a wait, often enough to keep a lease. */
  ApiClient(ApiAccess access, Sync.Limits limits, Instant deadline, Runnable heartbeat) {
    this.access = access;
    this.limits = limits;
    this.deadline = deadline;
    this.heartbeat = heartbeat;
  }

  @Override
  public Json get(Api.Request request) throws Refusal {
    for (int attempt = 1; ; attempt++) {
      keepToTheRate();
      String fault;
      Duration asked = Duration.ZERO;
      try {
        Outbound.Reply reply = call(request);
        if (reply.isSuccess() && reply.whole()) {
          return Json.parse(reply.body());
        } else if (reply.status() != 429 && reply.status() < 500) {
          throw new Interruption(
              "GET " + request.path() + " " + refusal(reply), true, Duration.ZERO);
        }
        fault = "answered " + reply.status();
        asked = requireNonNullElse(reply.retryAfter(), asked);
      } catch (IOException e) {
        fault = "failed: " + e.getMessage();
      }
      Duration backoff =
          limits
              .firstRetry()
              .multipliedBy(ThreadLocalRandom.current().nextLong(75, 125) << (attempt - 1))
              .dividedBy(100);
      if (attempt == ATTEMPTS || !await(Collections.max(List.of(asked, backoff)))) {
        throw new Interruption("GET " + request.path() + " " + fault, false, asked);
      }
    }
  }

  private Outbound.Reply call(Api.Request request) throws IOException {
    Duration left = Duration.between(Instant.now(), deadline);
    if (left.isNegative() || Thread.currentThread().isInterrupted()) {
      throw Interruption.outOfTime();
    }
    beat();
    Map<String, List<String>> headers = new HashMap<>();
    Stream.of(access.api().headers(), request.headers())
        .forEach(some -> some.forEach((name, value) -> headers.put(name, List.of(value))));
    URI url =
        access
            .url()
            .resolve(
                request.path()
                    + (request.query().isEmpty() ? "" : "?" + String.join("&", request.query())));
    return Outbound.send(
        url,
        headers,
        null,
        MAX_BYTES,
        Collections.min(List.of(limits.call(), left.plusSeconds(1))));
  }

  /** The answer's own text is left out, since it may quote the key. */
  private static String refusal(Outbound.Reply reply) {
    Matcher permission = STRIPE_PERMISSION.matcher(new String(reply.body(), UTF_8));
    return "answered "
        + reply.status()
        + switch (reply.status()) {
          case 401 -> ": the key is wrong, or is for another mode";
          case 403 ->
              ": the key lacks a permission" + (permission.find() ? ", " + permission.group() : "");
          default ->
              reply.isSuccess()
                  ? " with over " + MAX_BYTES + " bytes"
                  : reply.status() < 400 ? ", and a redirect is never followed" : "";
        };
  }

  private void keepToTheRate() {
    if (callsThisMinute == access.api().callsPerMinute()
        && !await(Duration.between(Instant.now(), minuteEnds))) {
      throw Interruption.outOfTime();
    }
    if (!Instant.now().isBefore(minuteEnds)) {
      minuteEnds = Instant.now().plusSeconds(60);
      callsThisMinute = 0;
    }
    callsThisMinute++;
  }

  /** False, at once, if there is no time for it. */
  private boolean await(Duration pause) {
    Instant until = Instant.now().plus(pause);
    if (pause.compareTo(LONGEST_WAIT) > 0 || until.isAfter(deadline)) {
      return false;
    }
    while (Instant.now().isBefore(until) && !Thread.currentThread().isInterrupted()) {
      beat();
      LockSupport.parkNanos(
          Math.min(Duration.between(Instant.now(), until).toNanos(), limits.call().toNanos() / 4));
    }
    return true;
  }

  private void beat() {
    if (lastBeat.plus(limits.lease().dividedBy(6)).isBefore(Instant.now())) {
      heartbeat.run();
      lastBeat = Instant.now();
    }
  }
}
