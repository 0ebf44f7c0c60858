package dev.webhookinbox.forward;

import dev.webhookinbox.books.Conditions;
import dev.webhookinbox.books.StoredEvent;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.text.TypeList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Selects the events that the operator wants sent again, whether or not their app has had them. A
 * null {@code id} or {@code types} matches all.
 *
 * @param since when they were received, in Unix milliseconds; {@code until} is not included
 * @param generation 0 to keep each one's {@code webhook-id}
 */
public record Resend(
    @Nullable String id, @Nullable TypeList types, long since, long until, long generation) {
  private static final int STEP_EVENTS = 2000;

  /**
   * Passes each event of the destination's types to {@code found}, and makes it due unless this is
   * a dry run.
   */
  public void run(
      Database database, Destination destination, boolean dryRun, Consumer<StoredEvent> found) {
    for (List<StoredEvent> step = next(database, destination, first(database) - 1);
        !step.isEmpty();
        step = next(database, destination, step.get(step.size() - 1).seq())) {
      List<StoredEvent> wanted =
          step.stream()
              .filter(
                  event ->
                      (types == null || types.matches(event.type()))
                          && destination.filter().wants(event, destination.source()))
              .toList();
      wanted.forEach(found);
      if (!dryRun && !wanted.isEmpty()) {
        database.change(
            session ->
                session.queue(
                    """
                    INSERT INTO @forward AS f {VALUES} ON CONFLICT (seq, destination) DO UPDATE SET due_at = 0, failing_since = NULL,
                      state = CASE f.state WHEN 'queued' THEN 'queued' ELSE 'waiting' END,
                      generation = CASE excluded.generation WHEN 0 THEN f.generation ELSE excluded.generation END
                    """,
                    Rows.of(wanted)
                        .number("seq", StoredEvent::seq)
                        .text("destination", event -> destination.name())
                        .text("source", StoredEvent::source)
                        .number("generation", event -> generation)));
      }
    }
  }

  private long first(Database database) {
    return id != null || since == Long.MIN_VALUE
        ? 1
        : database.read(
            session ->
                session.number(
                    "SELECT coalesce(min(seq + 0), ?) FROM @inbox WHERE received_at >= ?",
                    Long.MAX_VALUE,
                    since));
  }

  private List<StoredEvent> next(Database database, Destination destination, long after) {
    Conditions where =
        new Conditions()
            .and(
                "source = ? AND seq > ? AND origin <> 'history'",
                destination.source().name(),
                after)
            .and("id = ?", id)
            .and("received_at + 0 >= ? AND received_at + 0 < ?", id == null ? since : null, until);
    String sql =
        "SELECT seq FROM @inbox" + where + (id == null ? " ORDER BY seq LIMIT " + STEP_EVENTS : "");
    return database.read(
        session -> StoredEvent.load(session, session.numbers(sql, where.arguments())));
  }
}
