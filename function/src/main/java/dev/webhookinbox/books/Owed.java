package dev.webhookinbox.books;

import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.util.List;

/** The bodies that an app has yet to get. Pruning and erasing must leave them in place. */
public final class Owed {
  /** Whether the event of the row {@code b} is owed. */
  static final String CONDITION =
      """
      (EXISTS (SELECT 1 FROM @forward f WHERE f.seq = b.seq) OR EXISTS (
        SELECT 1 FROM @inbox i JOIN @destination d ON d.source = i.source
        WHERE i.seq = b.seq AND origin <> 'history' AND i.seq > d.last_seq
          AND NOT EXISTS (SELECT 1 FROM @inbox_sent s WHERE s.seq = i.seq AND s.destination = d.name)))
      """;

  private Owed() {}

  /**
   * Drops the bodies that {@code erase} has marked and that are no longer owed. Returns whether
   * there were any.
   */
  public static boolean dropMarkedBodies(Session session) throws SQLException {
    List<Long> free = session.numbers("SELECT seq FROM @inbox_marked b WHERE NOT " + CONDITION);
    session.queue("DELETE FROM @body WHERE seq {IN}", Rows.numbers(free));
    session.queue("DELETE FROM @inbox_marked WHERE seq {IN}", Rows.numbers(free));
    return !free.isEmpty();
  }
}
