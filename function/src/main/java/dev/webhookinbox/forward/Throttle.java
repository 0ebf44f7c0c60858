package dev.webhookinbox.forward;

import dev.webhookinbox.http.Outbound;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Decides how many requests one app gets at once, and how long each may take. The limit starts at
 * one, and grows as long as the answers would come in time even if the app had only one worker.
 */
final class Throttle {
  /** One request. Times are by {@link System#nanoTime}. */
  static final class Turn {
    volatile Runnable cancel = () -> {};

    /**
     * Whether an earlier request is stuck. The cause may be a kept-alive connection that occupies
     * the app's only worker, so this request asks for its connection to be closed.
     */
    final boolean crowded;

    final long began = System.nanoTime();
    private final int concurrent;

    /** When the app last answered a request that was ahead of it. */
    private long lastProgress = began;

    /** The timeout runs from here, because until then the app was busy with other requests. */
    private long timeoutFrom = began;

    private Turn(int concurrent, boolean crowded) {
      this.concurrent = concurrent;
      this.crowded = crowded;
    }
  }

  /** This many stuck requests do not count against the limit, so that they block no others. */
  private static final int MAX_STUCK = 8;

  private static final long RECHECK = TimeUnit.MILLISECONDS.toNanos(100);

  private final int most;
  private final long timeout;
  private final ReentrantLock lock = new ReentrantLock(true);
  private final Condition freed = lock.newCondition();
  private final Set<Turn> underWay = new LinkedHashSet<>();
  private int limit = 1;
  private int waiting;
  private long quickest = Long.MAX_VALUE;

  Throttle(int most, Duration timeout) {
    this.most = most;
    this.timeout = timeout.toNanos();
  }

  /** The longest that a request may take, however often its timeout is restarted. */
  Duration longest() {
    return Duration.ofNanos(timeout * (MAX_STUCK + 2));
  }

  Turn enter() {
    lock.lock();
    try {
      // A worker that finds others waiting waits once too, so that sources take turns.
      for (boolean behind = waiting > 0;
          behind || underWay.size() >= Math.min(most, limit + stuck());
          behind = false) {
        await();
      }
      Turn turn = new Turn(underWay.size() + 1, stuck() > 0);
      underWay.add(turn);
      if (underWay.size() < limit) {
        freed.signal();
      }
      return turn;
    } finally {
      lock.unlock();
    }
  }

  /** {@code result} is null if no request was made. */
  void leave(Turn turn, Attempt.@Nullable Result result) {
    long now = System.nanoTime();
    lock.lock();
    try {
      underWay.remove(turn);
      if (result != null) {
        limit = next(result, turn.concurrent, Math.max(1, now - turn.began));
      }
      if (result != null && result.isAnAnswer()) {
        for (Turn other : underWay) {
          // Requests that begin together may reach the app in any order.
          boolean wasAhead = other.began - turn.began > -RECHECK;
          other.lastProgress = wasAhead ? now : other.lastProgress;
          other.timeoutFrom = wasAhead || now - turn.began > timeout / 30 ? now : other.timeoutFrom;
        }
      }
      freed.signal();
    } finally {
      lock.unlock();
    }
  }

  /** Cancels the requests that have timed out, and closes idle connections while any is stuck. */
  void watch() {
    lock.lock();
    try {
      underWay.stream()
          .filter(turn -> System.nanoTime() - turn.timeoutFrom > timeout)
          .forEach(turn -> turn.cancel.run());
      if (stuck() > 0) {
        Outbound.closeIdleConnections();
      }
    } finally {
      lock.unlock();
    }
  }

  @SuppressWarnings({"WaitNotInLoop", "ReturnValueIgnored"}) // Its caller looks again either way.
  private void await() {
    waiting++;
    try {
      freed.await(RECHECK, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      // Nothing interrupts a worker, and its caller looks again.
    } finally {
      waiting--;
    }
  }

  private int stuck() {
    long since = System.nanoTime() - timeout / 8;
    int stuck = 0;
    for (Turn turn : underWay) {
      stuck += turn.lastProgress - since < 0 ? 1 : 0;
    }
    return Math.min(MAX_STUCK, stuck);
  }

  private int next(Attempt.Result result, int concurrent, long nanos) {
    return switch (result) {
      case NO_BODY -> limit;
      case UNANSWERED, UNREACHABLE, BUSY -> Math.max(1, limit / 2);
      case ACCEPTED, REJECTED, GONE, FAILED -> {
        quickest = Math.min(quickest, nanos);
        // An app that is slow even with one request is allowed more time, so that it can show
        // whether it handles two at once.
        long inGoodTime = Math.min(Math.max(timeout / 4, quickest * 9 / 4), timeout * 4 / 5);
        int proven = Math.min(most, concurrent < limit ? limit : limit + 1);
        yield (int) Math.max(1, Math.min(inGoodTime * concurrent / nanos, proven));
      }
    };
  }
}
