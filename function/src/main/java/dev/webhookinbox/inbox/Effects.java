package dev.webhookinbox.inbox;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.event.Effect;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.store.Moment;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.text.Daemons;
import dev.webhookinbox.text.Printable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs the user's effects on a thread of their own, so that the writer outlives one that hangs. */
final class Effects implements AutoCloseable {
  /** An effect threw, spoilt the transaction, or ran out of time. */
  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    /**
     * The event whose effect never returned, if that is what happened. The session is then dead.
     */
    final transient @Nullable Event hung;

    final transient Problem problem;

    private Failure(String detail, @Nullable Event hung) {
      super(detail, null, false, false);
      this.hung = hung;
      problem =
          new Problem(
              Code.EFFECT_FAILED,
              "an effect failed, so nothing was applied: send it again",
              detail);
    }
  }

  private record Call(Effect effect, Event event, long startedNanos) {}

  /**
   * How long one effect may take on one event. PostgreSQL would end a writer that is silent for
   * much longer.
   */
  static final Duration DEADLINE = Duration.ofMillis(2500);

  /**
   * The effects of several deliveries may run as one step for this long. It is also the longest
   * that the connection is left silent between two effects.
   */
  static final long STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** A thread that ignores its interrupt cannot be ended, only left behind. */
  private static final int MAX_THREADS = 32;

  private static final String SAVEPOINT = "SAVEPOINT webhook_inbox_effects";
  private static final String RELEASE = "RELEASE SAVEPOINT webhook_inbox_effects";

  private final List<Effect> effects;
  private final Duration deadline;
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0, MAX_THREADS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), Daemons.named("effects"));

  Effects(List<Effect> effects, Duration deadline) {
    this.effects = List.copyOf(effects);
    this.deadline = deadline;
  }

  boolean any() {
    return !effects.isEmpty();
  }

  String names() {
    return effects.stream()
        .map(effect -> effect.getClass().getName())
        .collect(Collectors.joining(", "));
  }

  /**
   * Effects may also send COMMIT or ROLLBACK as SQL, or swallow an error that ended the
   * transaction. While they run, a row breaks a deferred foreign key, so that no commit can
   * succeed; afterwards, releasing the savepoint fails unless this is still the same transaction.
   *
   * @param divisible whether to fail once {@link #STEP_NANOS} have passed, for a retry in smaller
   *     steps
   */
  void run(Session session, List<Plan.Accepted> accepted, boolean divisible) throws SQLException {
    if (effects.isEmpty() || accepted.isEmpty()) {
      return;
    }
    session.queue("INSERT INTO @effect_guard (id, missing) VALUES (1, 2)");
    session.queue(SAVEPOINT);
    session.queue(Moment.BEFORE_EFFECTS);
    session.flush();
    AtomicReference<Call> current =
        new AtomicReference<>(new Call(effects.get(0), accepted.get(0).event(), System.nanoTime()));
    try {
      await(threads.submit(() -> runAll(session, accepted, divisible, current)), current, session);
      session.queue(RELEASE);
      session.queue("DELETE FROM @effect_guard WHERE id = 1");
      session.queue(Moment.AFTER_EFFECTS);
      session.flush();
    } catch (RejectedExecutionException e) {
      throw new Failure(
          MAX_THREADS + " earlier calls of " + names() + " have never returned: restart", null);
    } catch (SQLException e) {
      throw new Failure(
          names()
              + " ended the transaction, or swallowed an error that did: "
              + Printable.firstLine(e),
          null);
    }
  }

  private void runAll(
      Session session,
      List<Plan.Accepted> accepted,
      boolean divisible,
      AtomicReference<Call> current) {
    long lastStatement = System.nanoTime();
    for (Plan.Accepted row : accepted) {
      for (Effect effect : effects) {
        boolean overdue = System.nanoTime() - lastStatement > STEP_NANOS;
        if (overdue && divisible) {
          throw new Failure("the step took too long", null);
        }
        // A null means that the writer has given up on this thread, which must go no further.
        if (current.getAndSet(new Call(effect, row.event(), System.nanoTime())) == null) {
          return;
        }
        try (EffectConnection transaction = new EffectConnection(session.connection())) {
          if (overdue) {
            session.number("SELECT 1");
            lastStatement = System.nanoTime();
          }
          effect.apply(row.event(), row.entries(), transaction.get());
        } catch (Throwable e) {
          throw new Failure(
              effect.getClass().getName()
                  + " threw "
                  + e.getClass().getName()
                  + ": "
                  + Printable.firstLine(e),
              null);
        }
        Thread.interrupted(); // One effect's interrupt is not meant for the next.
      }
    }
  }

  private void await(Future<?> work, AtomicReference<Call> current, Session session) {
    while (true) {
      Call call = requireNonNull(current.get());
      try {
        work.get(call.startedNanos + deadline.toNanos() - System.nanoTime(), TimeUnit.NANOSECONDS);
        return;
      } catch (ExecutionException e) {
        throw e.getCause() instanceof Failure failure ? failure : new IllegalStateException(e);
      } catch (TimeoutException | InterruptedException e) {
        if (current.compareAndSet(call, null)) {
          session.abort();
          work.cancel(true);
          throw new Failure(
              call.effect.getClass().getName()
                  + " did not return within "
                  + deadline.toMillis()
                  + " ms",
              call.event);
        }
      }
    }
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
