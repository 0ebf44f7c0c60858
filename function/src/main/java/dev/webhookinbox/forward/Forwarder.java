package dev.webhookinbox.forward;

import static java.util.stream.Collectors.groupingBy;

import dev.webhookinbox.books.Events;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.text.Daemons;
import dev.webhookinbox.text.Printable;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Runs a {@link Courier} for each destination and source. Many may share one database. */
public final class Forwarder implements AutoCloseable {
  /** How long the app has to answer, and how long a lease outlives a process that has died. */
  record Limits(Duration answer, Duration lease) {
    static final Limits USUAL = new Limits(Duration.ofSeconds(15), Duration.ofSeconds(10));
  }

  private static final Duration LINGER = Duration.ofSeconds(1);
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);
  private static final Duration LEASE_POLL = Duration.ofMillis(50);
  private static final Executor CALLERS = Executors.newCachedThreadPool(Daemons.named("forwarder"));

  private final Inbox inbox;
  private final Clock clock;
  private final boolean unattended;
  private final Consumer<String> warn;
  private final List<Courier> couriers = new ArrayList<>();
  private final Map<String, List<Courier>> couriersBySource;
  private final List<CompletableFuture<Void>> running = new ArrayList<>();
  private volatile boolean closed;

  /**
   * @param unattended whether to work all the time, and not only while a caller waits
   */
  public Forwarder(
      Inbox inbox,
      List<Destination> destinations,
      Clock clock,
      boolean unattended,
      Consumer<String> warn) {
    this(inbox, destinations, clock, unattended, warn, Limits.USUAL);
  }

  Forwarder(
      Inbox inbox,
      List<Destination> destinations,
      Clock clock,
      boolean unattended,
      Consumer<String> warn,
      Limits limits) {
    this.inbox = inbox;
    this.clock = clock;
    this.unattended = unattended;
    this.warn = warn;
    if (!destinations.isEmpty()) {
      Forwards.register(inbox.database(), destinations, clock);
    }
    Map<String, Throttle> throttles = new HashMap<>();
    for (Destination each : destinations) {
      Throttle throttle =
          throttles.computeIfAbsent(
              each.name() + " " + each.concurrency() + " " + each.target(),
              app -> new Throttle(each.concurrency(), limits.answer()));
      couriers.add(new Courier(inbox.database(), each, throttle, clock, limits, warn));
    }
    couriersBySource =
        couriers.stream().collect(groupingBy(courier -> courier.destination.source().name()));
    if (unattended) {
      couriers.forEach(
          courier -> running.add(CompletableFuture.runAsync(() -> serve(courier), CALLERS)));
    }
  }

  /** Forwards what is new after an event of {@code source} has been committed. Never throws. */
  public void committed(String source) {
    List<Courier> some = couriersBySource.getOrDefault(source, List.of());
    if (unattended) {
      some.forEach(Courier::wake);
      return;
    }
    try {
      runAndWait(some, Instant.now().plus(Courier.FIRST_ATTEMPT), true);
    } catch (RuntimeException e) {
      warn.accept("forwarding waits: " + Printable.firstLine(e));
    }
  }

  /** Makes every courier look for work that did not come with a delivery. */
  public void wake() {
    couriers.forEach(Courier::wake);
  }

  /** Sends what is due, and starts no request after the deadline. Throws if the database fails. */
  public void drain(Instant deadline) {
    runAndWait(couriers, deadline, false);
  }

  /**
   * Runs some couriers until the deadline. It returns only when every request that it began has
   * ended, because the host may give the process no CPU afterwards.
   */
  private void runAndWait(List<Courier> some, Instant deadline, boolean forDelivery) {
    if (some.isEmpty()) {
      return;
    }
    Courier.Job job =
        new Courier.Job(
            () -> !closed && Instant.now().isBefore(deadline),
            inbox.database().read(Events::lastSeq),
            Duration.ZERO);
    try {
      Executor executor = some.size() == 1 ? Runnable::run : CALLERS;
      List<CompletableFuture<Void>> calls = new ArrayList<>();
      for (Courier courier : some) {
        calls.add(
            CompletableFuture.runAsync(() -> runAndWait(courier, job, forDelivery), executor));
      }
      CompletableFuture.allOf(calls.toArray(CompletableFuture[]::new)).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** Runs one courier. If another thread or process is doing its work, this waits for that one. */
  private void runAndWait(Courier courier, Courier.Job job, boolean forDelivery) {

    while (job.mayStart().getAsBoolean()) {

      Outbox.NextDue due = courier.nextDue(job.upTo());
      if (due.at() > clock.millis() || (forDelivery && due.slow())) {
        return;
      } else if (due.taken() || !courier.lock.tryLock()) {
        LockSupport.parkNanos(LEASE_POLL.toNanos());
      } else {
        try {
          courier.run(job);
        } finally {
          courier.lock.unlock();
        }
      }
    }
  }

  private void serve(Courier courier) {
    Courier.Job job = new Courier.Job(() -> !closed, Long.MAX_VALUE, LINGER);
    long busyAt = System.nanoTime();
    for (boolean failing = false; !closed; ) {
      Duration pause = inbox.database().restAfter(Duration.ofNanos(System.nanoTime() - busyAt));
      courier.lock.lock();
      try {
        Outbox.NextDue due = courier.nextDue(Long.MAX_VALUE);
        long wait = due.at() - clock.millis();
        if (wait <= 0 && !due.taken()) {
          courier.run(job);
        }
        busyAt = wait <= 0 ? System.nanoTime() : busyAt;
        pause =
            wait <= 0 && due.taken()
                ? Courier.POLL
                : Duration.ofMillis(Math.min(Math.max(0, wait), pause.toMillis()));
        failing = false;
      } catch (RuntimeException | OutOfMemoryError e) {
        if (!failing) {
          warn.accept("forwarding waits: " + Printable.firstLine(e));
        }
        failing = true;
        pause = LINGER;
      } finally {
        courier.lock.unlock();
      }
      busyAt = courier.await(pause) ? System.nanoTime() : busyAt;
    }
  }

  /** Starts no more requests, and waits a moment for the answers to those under way. */
  @Override
  public void close() {
    closed = true;
    wake();
    CompletableFuture.allOf(running.toArray(CompletableFuture[]::new))
        .completeOnTimeout(null, CLOSE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }
}
