package dev.webhookinbox.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.http.Outbound;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.provider.Api;
import dev.webhookinbox.provider.ApiAccess;
import dev.webhookinbox.sync.Interruption.Reason;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Calls one source's API within its rate limit, and retries temporary failures. */
final class ApiClient implements Api.Client {
  private static final int ATTEMPTS = 5;
  private static final int MAX_BYTES = 8 << 20;
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(90);
  private static final Pattern PERMISSION = Pattern.compile("\\b[a-z_]{1,60}_(read|write)\\b");
  private static final Pattern REVOKED =
      Pattern.compile("account_invalid|not have access to account");

  private final ApiAccess access;
  private final Sync.Limits limits;
  private final Clock clock;
  private final Instant deadline;
  private final Runnable heartbeat;
  private Instant minuteEnds = Instant.MIN;
  private int callsThisMinute;
  private Instant lastBeat;
  private @Nullable String token;

  /** {@code heartbeat} runs before a call or during a wait, often enough to keep a lease. */
  ApiClient(
      ApiAccess access, Sync.Limits limits, Clock clock, Instant deadline, Runnable heartbeat) {
    this.access = access;
    this.limits = limits;
    this.clock = clock;
    this.deadline = deadline;
    this.heartbeat = heartbeat;
    lastBeat = clock.instant();
  }

  @Override
  public synchronized Json get(Api.Request request) throws Refusal {
    Api.Request login = access.api().login();
    Outbound.Reply reply = login != null && token == null ? null : send(request);
    if (login != null && (reply == null || reply.status() == 401)) { // A token can expire.
      token = null;
      Json granted = read(login, send(login)).at("/access_token");
      token = granted.textIfAny();
      if (token == null || !token.matches("[!-~]+")) {
        throw granted.expected("a token");
      }
      reply = send(request);
    }
    return read(request, requireNonNull(reply));
  }

  /** Returns the first answer that another attempt would not change. */
  private Outbound.Reply send(Api.Request request) {
    for (int attempt = 1; ; attempt++) {
      keepToTheRate();
      String fault;
      Reason reason = Reason.UNANSWERED;
      Duration asked = Duration.ZERO;
      try {
        Outbound.Reply reply = call(request);
        if (reply.status() != 429 && reply.status() < 500) {
          return reply;
        }
        fault = "answered " + reply.status();
        asked = requireNonNullElse(reply.retryAfter(), asked);
        reason = reply.status() == 429 || !asked.isZero() ? Reason.STOPPED : reason;
      } catch (IOException e) {
        fault = "failed: " + e.getMessage();
      }
      Duration backoff =
          limits
              .firstRetry()
              .multipliedBy(ThreadLocalRandom.current().nextLong(75, 125) << (attempt - 1))
              .dividedBy(100);
      if (attempt == ATTEMPTS || !await(Collections.max(List.of(asked, backoff)))) {
        throw new Interruption(reason, request + " " + fault, asked);
      }
    }
  }

  /** Returns the time left for the run, and interrupts the run if there is none. */
  Duration checkTime() {
    Duration left = Duration.between(clock.instant(), deadline);
    if (left.isNegative() || Thread.currentThread().isInterrupted()) {
      throw Interruption.outOfTime();
    }
    return left;
  }

  private Outbound.Reply call(Api.Request request) throws IOException {
    Duration left = checkTime();
    beat();
    Map<String, List<String>> headers = new HashMap<>();
    if (token != null) {
      headers.put("Authorization", List.of("Bearer " + token));
    }
    Stream.of(access.api().headers(), request.headers())
        .forEach(some -> some.forEach((name, value) -> headers.put(name, List.of(value))));
    String query = request.query().isEmpty() ? "" : "?" + String.join("&", request.query());
    return Outbound.send(
        access.url().resolve(request.path() + query),
        headers,
        request.body() == null ? null : request.body().getBytes(UTF_8),
        MAX_BYTES,
        Collections.min(List.of(limits.call(), left.plusSeconds(1))));
  }

  /** A refusal's own text is left out of the message, since it may quote the key. */
  private static Json read(Api.Request request, Outbound.Reply reply) throws Refusal {
    if (reply.isSuccess() && reply.whole()) {
      return Json.parse(reply.body());
    }
    String answered = request + " answered " + reply.status();
    if (reply.isSuccess()) {
      throw new Interruption(Reason.TOO_LARGE, answered + " with over " + MAX_BYTES + " bytes");
    }
    String text = new String(reply.body(), UTF_8);
    Matcher permission = PERMISSION.matcher(text);
    if (request.headers().containsKey("Stripe-Account") && REVOKED.matcher(text).find()) {
      throw new Interruption(Reason.REVOKED, answered + ": the seller has revoked access");
    } else if (text.contains("RESULTSET_TOO_LARGE")) {
      throw new Interruption(Reason.TOO_LARGE, answered + ": that time has too many rows");
    } else if (reply.status() == 403 && permission.find()) {
      throw new Interruption(
          Reason.FORBIDDEN, answered + ": the key lacks a permission, " + permission.group());
    }
    throw new Interruption(
        Reason.REFUSED,
        answered
            + switch (reply.status()) {
              case 401 -> ": the key is wrong, or is for another mode";
              case 403 -> ": the key may not read it";
              default -> reply.status() < 400 ? ", and a redirect is never followed" : "";
            });
  }

  private void keepToTheRate() {
    boolean usedUp = callsThisMinute == access.api().callsPerMinute();
    if (usedUp && !await(Duration.between(clock.instant(), minuteEnds))) {
      throw Interruption.outOfTime();
    }
    if (usedUp || !clock.instant().isBefore(minuteEnds)) {
      minuteEnds = clock.instant().plusSeconds(60);
      callsThisMinute = 0;
    }
    callsThisMinute++;
  }

  /**
   * Sleeps while keeping the lease. Returns false at once if the pause is too long for this run.
   */
  private boolean await(Duration pause) {
    if (pause.compareTo(LONGEST_WAIT) > 0 || clock.instant().plus(pause).isAfter(deadline)) {
      return false;
    }
    Duration step = limits.call().dividedBy(4);
    for (Duration left = pause; left.toNanos() > 0; left = left.minus(step)) {
      beat();
      limits.sleep().accept(Collections.min(List.of(left, step)));
    }
    return true;
  }

  private void beat() {
    if (lastBeat.plus(limits.lease().dividedBy(6)).isBefore(clock.instant())) {
      heartbeat.run();
      lastBeat = clock.instant();
    }
  }
}
