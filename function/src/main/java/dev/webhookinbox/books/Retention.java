package dev.webhookinbox.books;

import dev.webhookinbox.store.Database;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Drops old bodies, and old records of forwarding. Ids, fingerprints, observations, entries and
 * held deliveries stay for good.
 */
public final class Retention {
  /** What was dropped. */
  public record Pruned(long bodies, long bytes) {}

  private record Body(long seq, long bytes) {}

  private static final int STEP_EVENTS = 2000;
  private static final long STEP_BYTES = 8 << 20;

  private static final String OLD =
      " FROM @body AS b WHERE seq > ? AND seq <= ?"
          + " AND (SELECT received_at FROM @inbox i WHERE i.seq = b.seq) < ? AND NOT "
          + Owed.CONDITION;

  private final Database database;

  public Retention(Database database) {
    this.database = database;
  }

  /** Works in small commits, so that deliveries go on and it can be stopped at any time. */
  public Pruned prune(Instant before, Progress progress) {
    long cutoff = before.toEpochMilli();
    long last =
        database.read(
            session ->
                session
                    .allowLongWork()
                    .number("SELECT max(seq + 0) FROM @inbox WHERE received_at < ?", cutoff));
    Pruned pruned = new Pruned(0, 0);
    for (List<Body> step = next(0, last, cutoff); !step.isEmpty(); ) {
      long after = step.get(0).seq() - 1;
      long upTo = step.get(step.size() - 1).seq();
      long started = System.nanoTime();
      int bodies = database.write(session -> session.update("DELETE" + OLD, after, upTo, cutoff));
      pruned =
          new Pruned(
              pruned.bodies() + bodies,
              pruned.bytes() + step.stream().mapToLong(Body::bytes).sum());
      progress.report("pruning", upTo, last);
      LockSupport.parkNanos(System.nanoTime() - started); // Leaves the lock free half of the time.
      step = next(upTo, last, cutoff);
    }
    dropRecords(last, cutoff);
    database.scrub();
    return pruned;
  }

  /**
   * Drops old records of forwarding. A record beyond its destination's cursor stays, because it
   * keeps that event from being sent again.
   */
  private void dropRecords(long last, long cutoff) {
    String sql =
"""
DELETE FROM @inbox_sent AS s WHERE seq >= ? AND seq < ? AND at < ? AND NOT EXISTS (
  SELECT 1 FROM @inbox i JOIN @destination d ON d.source = i.source
  WHERE i.seq = s.seq AND d.name = s.destination AND i.seq > d.last_seq)
""";
    long first = database.read(session -> session.number("SELECT min(seq) FROM @inbox_sent"));
    for (long from = first; from > 0 && from <= last; from += 5 * STEP_EVENTS) {
      long start = from;
      long end = Math.min(last + 1, from + 5 * STEP_EVENTS);
      database.change(
          session -> {
            session.update(sql, start, end, cutoff);
            session.update(
                "UPDATE @destination SET recorded_from = ? WHERE recorded_from < ?",
                end - 1,
                end - 1);
          });
    }
  }

  private List<Body> next(long after, long last, long cutoff) {
    String sql = "SELECT seq, length(bytes)" + OLD + " ORDER BY seq LIMIT " + STEP_EVENTS;
    List<Body> old =
        database.read(
            session ->
                session.list(
                    sql, row -> new Body(row.getLong(1), row.getLong(2)), after, last, cutoff));
    return BodyPage.within(STEP_BYTES, old, Body::bytes);
  }
}
