package dev.webhookinbox.inbox;

import dev.webhookinbox.event.Outcome;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.text.Daemons;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Lets requests share commits. One thread takes all that has arrived and commits it; what arrives
 * meanwhile forms the next batch. There is no timer, so a lone request is committed at once.
 */
final class GroupCommit implements AutoCloseable {
  private static final int MAX_WAITING = 4096;
  private static final int MAX_BATCH = 256;
  private static final int MAX_BATCH_BYTES = 4 << 20;

  /** This is under the five seconds that the least patient providers allow. */
  private static final long MAX_WAIT_MILLIS = 4000;

  private static final Outcome TIMED_OUT =
      new Outcome.Refused(
          later(
              Code.DATABASE_BUSY, "the database did not commit within " + MAX_WAIT_MILLIS + " ms"));

  /** Hands out a batch's outcomes, at the cost of one wake-up, while the writer takes the next. */
  private final Executor answers =
      new ThreadPoolExecutor(
          0, 1, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Daemons.named("answers"));

  private final BlockingQueue<PendingDelivery> waiting = new ArrayBlockingQueue<>(MAX_WAITING);
  private final Consumer<List<PendingDelivery>> commit;
  private final Thread writer = Daemons.named("writer").newThread(this::run);
  private volatile boolean closed;

  /** {@code commit} gives each delivery its outcome. */
  GroupCommit(Consumer<List<PendingDelivery>> commit) {
    this.commit = commit;

    writer.start();
  }

  Outcome submit(Reading reading) {
    PendingDelivery pending = enqueue(reading);
    LockSupport.unpark(writer);
    try {
      return pending.outcome().get(MAX_WAIT_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException e) {
      // If the writer has taken it, it may yet commit, and the retry is then a duplicate.
    }
    waiting.remove(pending);
    return TIMED_OUT;
  }

  CompletableFuture<Outcome> submitAsync(Reading reading) {
    PendingDelivery pending = enqueue(reading);
    LockSupport.unpark(writer);
    return pending
        .outcome()
        .thenApplyAsync(outcome -> outcome, answers)
        .orTimeout(MAX_WAIT_MILLIS, TimeUnit.MILLISECONDS)
        .exceptionally(
            timeout -> {
              waiting.remove(pending);
              return TIMED_OUT;
            });
  }

  /** Queues a batch's worth at a time, which leaves room for the requests. */
  List<Outcome> submitAll(List<? extends Reading> readings) {
    List<Outcome> outcomes = new ArrayList<>();
    while (outcomes.size() < readings.size()) {
      List<PendingDelivery> batch =
          readings.stream().skip(outcomes.size()).limit(MAX_BATCH).map(this::enqueue).toList();
      LockSupport.unpark(writer);
      batch.forEach(pending -> outcomes.add(pending.outcome().join()));
    }
    return outcomes;
  }

  private PendingDelivery enqueue(Reading reading) {
    PendingDelivery pending = new PendingDelivery(reading);
    // Closing is checked last, so that none is left behind by a writer that has just ended.
    if (!waiting.offer(pending) || (closed && waiting.remove(pending))) {
      PendingDelivery.refuse(
          List.of(pending),
          later(
              Code.OVERLOADED,
              closed ? "the inbox is shutting down" : "too many deliveries are waiting"));
    }
    return pending;
  }

  private void run() {
    while (!closed || !waiting.isEmpty()) {
      List<PendingDelivery> batch = nextBatch();
      if (batch.isEmpty()) {
        LockSupport.park(this);
        continue;
      }
      try {
        commit.accept(batch);
      } catch (RuntimeException | Error e) {
        // Even if memory ran out, this thread must live to serve the next batch.
        PendingDelivery.refuse(
            batch,
            new Problem(
                Code.DATABASE_UNAVAILABLE, "the commit failed: try again later", e.toString()));
      }
    }
  }

  private List<PendingDelivery> nextBatch() {
    List<PendingDelivery> batch = new ArrayList<>();
    for (long bytes = 0; batch.size() < MAX_BATCH && bytes < MAX_BATCH_BYTES; ) {
      PendingDelivery pending = waiting.poll();
      if (pending == null) {
        break;
      }
      batch.add(pending);
      bytes += pending.reading().delivery().body().length;
    }
    return batch;
  }

  private static Problem later(Code code, String cause) {
    return new Problem(code, cause + ": try again later");
  }

  @Override
  public void close() {
    closed = true;
    LockSupport.unpark(writer);
    try {
      writer.join(MAX_WAIT_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
