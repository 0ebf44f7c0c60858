package dev.webhookinbox.books;

import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Rows;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** Drops bodies. Ids, fingerprints, entries and held deliveries stay for good. */
public final class Retention {
  /** What was dropped. */
  public record Pruned(long bodies, long bytes) {}

  /** How many bodies had the text: of applied events, and of held deliveries. */
  public record Erased(long bodies, long held, boolean dryRun) {}

  private record Body(long seq, long bytes) {}

  private static final int STEP_EVENTS = 2000;
  private static final long STEP_BYTES = 8 << 20;

  /** A row in {@code forward} is for one event, or for a run that is being sent. */
  private static final String UNSENT =
      """
      SELECT 1 FROM @inbox i JOIN @destination d ON d.source = i.source
      WHERE i.seq = b.seq AND origin <> 'history' AND (i.seq > d.last_seq
        OR i.seq IN (SELECT seq FROM @forward f WHERE f.source = i.source AND f.seq = i.seq)
        OR i.source IN (SELECT source FROM @forward f WHERE f.seq < f.last_seq AND i.seq BETWEEN f.seq AND f.last_seq))
      """;

  private static final String OLD =
      " FROM @body AS b WHERE seq > ? AND seq <= ? AND (SELECT received_at FROM @inbox i WHERE"
          + " i.seq = b.seq) < ?"
          + " AND NOT EXISTS ("
          + UNSENT
          + ")";

  private final Database database;

  public Retention(Database database) {
    this.database = database;
  }

  /**
   * Works in small commits, so that deliveries go on, and so that it may be stopped at any time.
   */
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
    database.scrub();
    return pruned;
  }

  /** Drops each body that has {@code text}, in small commits. */
  public Erased erase(String text, boolean dryRun, Progress progress) {
    TextSearch search = new TextSearch(text);
    long last = database.read(Events::lastSeq);
    long bodies = 0;
    for (Portion portion = portionAfter(0);
        !portion.seqs().isEmpty();
        portion = portionAfter(portion.last())) {
      List<Long> found =
          portion.bodies().entrySet().stream()
              .filter(body -> search.isIn(body.getValue()))
              .map(Map.Entry::getKey)
              .toList();
      bodies += found.size();
      if (!dryRun && !found.isEmpty()) {
        database.change(
            session -> session.queue("DELETE FROM @body WHERE seq {IN}", Rows.numbers(found)));
      }
      progress.report("erasing", portion.last(), last);
    }
    List<String> held =
        database
            .read(
                session ->
                    HeldDeliveries.search(
                        session, Integer.MAX_VALUE, (item, body, headers) -> search.isIn(body)))
            .stream()
            .map(HeldDeliveries.Item::id)
            .toList();
    if (!dryRun) {
      // The row stays, since it may be a payment that was never applied.
      database.change(
          session ->
              session.queue(
                  "UPDATE @held SET body = r.body, reason = r.reason, message = r.message FROM"
                      + " {ROWS} WHERE held.id = r.id",
                  Rows.of(held)
                      .text("id", id -> id)
                      .bytes("body", id -> new byte[0])
                      .text("reason", id -> HeldDeliveries.ERASED)
                      .text(
                          "message",
                          id -> "its body was erased: have it sent again, or dismiss it")));
      database.scrub();
    }
    return new Erased(bodies, held.size(), dryRun);
  }

  private Portion portionAfter(long seq) {
    return database.read(session -> Portion.after(session, seq));
  }

  private List<Body> next(long after, long last, long cutoff) {
    String sql = "SELECT seq, length(bytes)" + OLD + " ORDER BY seq LIMIT " + STEP_EVENTS;
    List<Body> old =
        database.read(
            session ->
                session.list(
                    sql, row -> new Body(row.getLong(1), row.getLong(2)), after, last, cutoff));
    return Portion.within(STEP_BYTES, old, Body::bytes);
  }
}
