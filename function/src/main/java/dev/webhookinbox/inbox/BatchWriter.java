package dev.webhookinbox.inbox;

import dev.webhookinbox.event.Outcome;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.ledger.JournalSql;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Writes one batch of deliveries in a transaction. Only the writer's thread may use it. */
final class BatchWriter {
  /**
   * Past this, a batch with effects commits what it has, and lets other processes have the lock.
   */
  private static final long BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private static final int MAX_STRIDE = 256;

  private final Effects effects;

  /**
   * How many deliveries share a savepoint. It doubles while effects are quick and succeed, and
   * falls to one when they are not, so the work that is undone never exceeds the work that is kept.
   */
  private int stride = 1;

  BatchWriter(Effects effects) {
    this.effects = effects;
  }

  /** Returns the outcomes of all the readings or, if effects are slow, of the first few. */
  List<Outcome> write(Session session, List<Reading> readings) throws SQLException {
    if (!effects.any()) {
      return apply(session, readings);
    }
    long started = System.nanoTime();
    List<Outcome> outcomes = new ArrayList<>();
    do {
      outcomes.addAll(
          step(
              session,
              readings.subList(
                  outcomes.size(), Math.min(readings.size(), outcomes.size() + stride))));
    } while (outcomes.isEmpty()
        || (outcomes.size() < readings.size() && System.nanoTime() - started < BATCH_NANOS));
    return outcomes;
  }

  /** It takes two round trips, counting the commit's, and two more if there are effects. */
  private List<Outcome> apply(Session session, List<Reading> readings) throws SQLException {
    BatchSnapshot snapshot = new BatchSnapshot(session, readings);
    Plan plan = new Plan(snapshot, readings, effects.any(), System.currentTimeMillis());
    PlanSql.writeEvents(session, plan);
    if (effects.any()) {
      effects.run(session, plan.announced(), readings.size() > 1);
    }
    JournalSql.writeTotals(session, plan.journal);
    PlanSql.writeHolds(session, plan);
    if (effects.any() && snapshot.effects == null) {
      session.update("INSERT INTO @effects (names) VALUES (?)", effects.names());
    }
    return plan.outcomes;
  }

  /**
   * Applies the readings under a savepoint. If an effect fails, a lone reading is held, and several
   * are left for smaller steps.
   */
  private List<Outcome> step(Session session, List<Reading> readings) throws SQLException {
    long started = System.nanoTime();
    session.queue("SAVEPOINT webhook_inbox_step");
    List<Outcome> outcomes;
    try {
      outcomes = apply(session, readings);
      if (System.nanoTime() - started < Effects.STEP_NANOS / 4) {
        stride = Math.min(MAX_STRIDE, 2 * stride);
      }
    } catch (Effects.Failure failure) {
      stride = 1;
      undoStep(session, failure);
      outcomes =
          readings.size() == 1
              ? apply(session, List.of(readings.get(0).failed(failure.problem)))
              : List.of();
    }
    session.queue("RELEASE SAVEPOINT webhook_inbox_step");
    return outcomes;
  }

  /** Throws {@code failure} if the whole transaction went with it. */
  private static void undoStep(Session session, Effects.Failure failure) {
    if (failure.hung != null) {
      throw failure;
    }
    try {
      session.queue("ROLLBACK TO SAVEPOINT webhook_inbox_step");
      session.flush();
    } catch (SQLException e) {
      throw failure;
    }
  }
}
