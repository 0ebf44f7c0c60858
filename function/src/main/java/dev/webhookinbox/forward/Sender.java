package dev.webhookinbox.forward;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.books.StoredEvent;
import dev.webhookinbox.http.Outbound;
import dev.webhookinbox.text.Daemons;
import dev.webhookinbox.text.Printable;
import java.io.IOException;
import java.net.ConnectException;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Sends one destination's events, a bounded number at a time, and notices when its app is down. */
final class Sender implements AutoCloseable {
  /** One event to send. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
  record Parcel(StoredEvent event, byte @Nullable [] body, Claim claim) {}

  private static final int THREADS = 32;

  /** So many failures in a row, of any kind, say more of the app than of the events. */
  private static final int FAILURES_OF_AN_OUTAGE = 16;

  private static final int MAX_ANSWER_BYTES = 16 << 10;
  private static final int KEPT_ANSWER_LENGTH = 200;

  private final Destination destination;
  private final Clock clock;
  private final Duration timeout;
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          1,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(),
          Daemons.named("forward"));
  private final AtomicInteger failuresInARow = new AtomicInteger();

  /** Whether the app has taken an event, since someone last asked. */
  final AtomicBoolean succeeded = new AtomicBoolean();

  /** The failure that showed the app to be down. While it is set, nothing more is tried. */
  volatile @Nullable Failure outage;

  volatile boolean stopping;

  Sender(Destination destination, Clock clock, Duration timeout) {
    this.destination = destination;
    this.clock = clock;
    this.timeout = timeout;
    threads.allowCoreThreadTimeOut(true);
  }

  /** Completes with those that failed. */
  CompletableFuture<List<Failure>> send(List<Parcel> parcels) {
    Queue<Failure> failures = new ConcurrentLinkedQueue<>();
    CompletableFuture<?>[] each =
        parcels.stream()
            .map(
                parcel ->
                    CompletableFuture.runAsync(
                        () -> send(parcel).ifPresent(failures::add), threads))
            .toArray(CompletableFuture[]::new);
    return CompletableFuture.allOf(each).thenApply(all -> List.copyOf(failures));
  }

  boolean hasRoom() {
    return outage == null && !stopping && threads.getQueue().size() < 8 * THREADS;
  }

  private Optional<Failure> send(Parcel parcel) {
    long seq = parcel.event.seq();
    if (outage != null || stopping) {
      return Optional.of(Failure.untried(seq, parcel.claim));
    }
    Failure failure;
    boolean surelyDown = false;
    try {
      Destination.Message message = destination.message(parcel.event, parcel.body, clock.instant());
      Outbound.Reply reply =
          Outbound.send(
              destination.url(), message.headers(), message.body(), MAX_ANSWER_BYTES, timeout);
      if (reply.isSuccess()) {
        failuresInARow.set(0);
        succeeded.set(true);
        return Optional.empty();
      }
      String text = new String(reply.body(), UTF_8).strip();
      failure =
          new Failure(
              seq,
              parcel.claim,
              reply.status(),
              Printable.of(text.substring(0, Math.min(text.length(), KEPT_ANSWER_LENGTH))),
              reply.retryAfter());
      surelyDown =
          reply.status() == Failure.GONE
              || (reply.retryAfter() != null && failure.isOutage() && failuresInARow.get() > 0);
    } catch (IOException | GeneralSecurityException | RuntimeException | OutOfMemoryError e) {
      failure = new Failure(seq, parcel.claim, null, Printable.firstLine(e), null);
      surelyDown = e instanceof ConnectException;
    }
    // Events that the app keeps rejecting are retried together, which is no sign of an outage.
    boolean suspicious = parcel.claim.attempts() == 0 || failure.isOutage();
    if (surelyDown || (suspicious && failuresInARow.incrementAndGet() >= FAILURES_OF_AN_OUTAGE)) {
      outage = failure;
    }
    return Optional.of(failure);
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
