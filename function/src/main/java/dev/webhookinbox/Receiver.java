package dev.webhookinbox;

import com.google.cloud.functions.HttpRequest;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Outcome;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.forward.Forwarder;
import dev.webhookinbox.http.Activity;
import dev.webhookinbox.http.Answer;
import dev.webhookinbox.http.Bodies;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.provider.Source;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/** The pipeline: size, signature, window, parse, validate, transaction. */
final class Receiver {
  private static final Answer ACCEPTED =
      Answer.json(200, "{\"accepted\":true,\"duplicate\":false}");
  private static final Answer DUPLICATE =
      Answer.json(200, "{\"accepted\":true,\"duplicate\":true}");
  private static final Answer HELD =
      Answer.json(200, "{\"accepted\":true,\"duplicate\":false,\"held\":true}");

  private final Clock clock;
  private final Inbox inbox;
  private final Forwarder forwarder;
  private final Bodies bodies;
  private final Log log;
  private final Activity activity;

  /** A parse can take seven times its body's memory, so large ones take turns. */
  private final Semaphore largeParses = new Semaphore(1, true);

  Receiver(
      Clock clock, Inbox inbox, Forwarder forwarder, Bodies bodies, Log log, Activity activity) {
    this.forwarder = forwarder;
    this.clock = clock;
    this.inbox = inbox;
    this.bodies = bodies;
    this.log = log;
    this.activity = activity;
  }

  /** Waits for the body, and for the commit. */
  Answer receive(Source source, HttpRequest request) {
    long started = System.nanoTime();
    try (Bodies.Lease lease = bodies.lease()) {
      return receive(
              source,
              request.getHeaders(),
              lease.read(request),
              reading -> CompletableFuture.completedFuture(inbox.apply(reading)))
          .join();
    } catch (Refusal refusal) {
      return conclude(source, Receipt.refused(source.name(), refusal.problem()), started);
    }
  }

  /**
   * Completes after the commit. Blocks only if {@code commit}, the verifier or a large parse does.
   */
  CompletableFuture<Answer> receive(
      Source source,
      Map<String, List<String>> headers,
      byte[] body,
      Function<Reading, CompletableFuture<Outcome>> commit) {
    long started = System.nanoTime();
    Delivery delivery = new Delivery(headers, body, clock.instant());
    try {
      String secret = source.authenticate(delivery);
      String challenge = source.challenge(delivery);
      if (challenge != null) {
        return CompletableFuture.completedFuture(
            Answer.json(200, "{\"challenge\":" + JsonText.quote(challenge) + "}"));
      }
      Reading reading = read(source, delivery);
      return commit
          .apply(reading)
          .thenApply(
              outcome ->
                  conclude(source, new Receipt(source.name(), secret, reading, outcome), started));
    } catch (Refusal refusal) {
      return CompletableFuture.completedFuture(
          conclude(source, Receipt.refused(source.name(), refusal.problem()), started));
    }
  }

  private Answer conclude(Source source, Receipt receipt, long started) {
    if (receipt.outcome() instanceof Outcome.Accepted) {
      forwarder.committed(source.name());
    }
    Answer answer = answer(source, receipt.outcome());
    String text = source.answer(answer.status());
    return record(receipt, text == null ? answer : answer.withText(text), started);
  }

  /** Refuses a request that is for no source, and records it for the operator. */
  Answer refuse(Problem problem) {
    return record(Receipt.refused("", problem), Answer.of(problem), System.nanoTime());
  }

  private Reading read(Source source, Delivery delivery) {
    if (delivery.body().length <= Bodies.SMALL_BYTES) {
      return source.read(delivery);
    }
    largeParses.acquireUninterruptibly();
    try {
      return source.read(delivery);
    } finally {
      largeParses.release();
    }
  }

  private static Answer answer(Source source, Outcome outcome) {
    Problem problem = outcome.problem();
    if (problem == null) {
      return outcome instanceof Outcome.Duplicate ? DUPLICATE : ACCEPTED;
    }
    // Providers turn off an endpoint that keeps answering 4xx, and a retry cannot mend a body.
    boolean settled =
        outcome instanceof Outcome.Held && !source.isNative() && problem.code().status() < 500;
    return settled ? HELD : Answer.of(problem);
  }

  private Answer record(Receipt receipt, Answer answer, long started) {
    Instant now = clock.instant();
    long nanos = System.nanoTime() - started;
    activity.add(now, receipt.source(), receipt.outcome(), nanos);
    log.delivery(receipt, answer.status(), now, nanos);
    return answer;
  }
}
