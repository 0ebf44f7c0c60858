package dev.webhookinbox.forward;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.webhookinbox.books.Events;
import dev.webhookinbox.books.Owed;
import dev.webhookinbox.books.StoredEvent;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The operator's view of forwarding: what waits or has failed, and what can be done about it. */
public final class Forwards {
  /**
   * One event that a destination does not have.
   *
   * @param state {@code queued} before its first attempt; {@code waiting} for a retry; or {@code
   *     failed} for good
   * @param answer the start of the app's last answer, or why there was none
   */
  public record Item(
      String source,
      String destination,
      String id,
      String type,
      @JsonProperty("cursor") @JsonFormat(shape = JsonFormat.Shape.STRING) long seq,
      String state,
      long attempts,
      @Nullable Long status,
      @Nullable String answer,
      @Nullable Instant nextAttemptAt) {
    public static Item queued(StoredEvent event, String destination) {
      return new Item(
          event.source(),
          destination,
          event.id(),
          event.type(),
          event.seq(),
          Debt.State.QUEUED.label(),
          0,
          null,
          null,
          null);
    }

    @JsonIgnore
    public boolean isUntried() {
      return attempts == 0;
    }
  }

  /**
   * One source's forwarding to one destination.
   *
   * @param refused how many of those that wait have been tried, and were not taken
   * @param withheld what sync has found from before the destination was set up
   * @param oldest when the oldest event that is queued or waiting was received
   */
  public record Summary(
      String source,
      String destination,
      State state,
      @Nullable String answer,
      long queued,
      long waiting,
      long refused,
      long failed,
      long withheld,
      @Nullable Instant oldest) {}

  /** The states of a destination. */
  public enum State {
    UP,
    /** It gets one event at a time, as a probe. */
    DOWN,
    /** It has answered 410, and gets nothing until the operator retries. */
    PAUSED;

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Some events in commit order, and the summaries. */
  public record Page(
      List<Item> forwards,
      List<Summary> destinations,
      @JsonFormat(shape = JsonFormat.Shape.STRING) long next) {}

  /** A name in a destination's types that matches nothing, and the type that was likely meant. */
  public record NearMiss(String destination, String name, String type) {}

  /** Whether the event {@code i} is past the cursor of the destination {@code d}, and untried. */
  private static final String UNTRIED = Outbox.AFTER + " AND " + Outbox.notTried("d.name");

  private static final String SUMMARIES =
      """
      SELECT d.*,
        (SELECT count(*) FROM @inbox i WHERE %1$s) AS queued,
        (SELECT count(*) FROM %2$s AND f.state <> 'failed') AS waiting,
        (SELECT count(*) FROM %2$s AND f.state = 'waiting') AS refused,
        (SELECT count(*) FROM %2$s AND f.state = 'failed') AS failed,
        (SELECT count(*) FROM @inbox_sent s WHERE s.state = 'withheld' AND s.destination = d.name
          AND d.source = (SELECT source FROM @inbox i WHERE i.seq = s.seq)) AS withheld,
        (SELECT received_at FROM @inbox
          WHERE seq = (SELECT min(f.seq + 0) FROM %2$s AND f.state <> 'failed')) AS oldest_row,
        (SELECT received_at FROM @inbox i WHERE %1$s ORDER BY i.source, i.seq LIMIT 1)
          AS oldest_fresh
      FROM @destination d ORDER BY source, name
      """
          .formatted(UNTRIED, Outbox.ROWS);

  private final Database database;

  public Forwards(Database database) {
    this.database = database;
  }

  /** From now on these sources' events are owed to their apps, whichever process applies them. */
  public static void register(Database database, List<Destination> destinations, Clock clock) {
    for (Destination each : destinations) {
      if (!database.read(session -> new Outbox(session, each).isRegistered())) {
        database.change(session -> new Outbox(session, each).register(clock.millis()));
      }
    }
  }

  /** A page lists its last event for every destination, so it may be longer than {@code limit}. */
  public Page list(long after, int limit, Predicate<Summary> wanted) {
    return database.read(
        session -> {
          List<Summary> summaries = summaries(session).stream().filter(wanted).toList();
          List<Item> items = new ArrayList<>();
          for (Summary each : summaries) {
            long cursor =
                session.number(
                    "SELECT last_seq FROM @destination WHERE name = ? AND source = ?",
                    each.destination,
                    each.source);
            session.scan(
                """
                SELECT i.source, d.name, id, type, seq, 'queued', 0, NULL, NULL, 0
                FROM @inbox i CROSS JOIN (SELECT CAST(? AS text) AS name) d
                WHERE (i.source, i.seq) > (?, ?) AND i.source <= ? AND %s
                ORDER BY i.source, seq LIMIT ?
                """
                    .formatted(Outbox.notTried("d.name")),
                row -> items.add(item(row)),
                each.destination,
                each.source,
                Math.max(after, cursor),
                each.source,
                limit);
            session.scan(
                """
                SELECT f.source, destination, id, type, f.seq, state, attempts, status, answer,
                  due_at FROM @forward f JOIN @inbox i ON i.seq = f.seq
                WHERE destination = ? AND f.source = ? AND f.seq > ? ORDER BY f.seq LIMIT ?
                """,
                row -> items.add(item(row)),
                each.destination,
                each.source,
                after,
                limit);
          }
          items.sort(Comparator.comparingLong(Item::seq));
          long last = items.isEmpty() ? after : items.get(Math.min(limit, items.size()) - 1).seq;
          return new Page(
              items.stream().filter(item -> item.seq <= last).toList(), summaries, last);
        });
  }

  private static Item item(ResultSet row) throws SQLException {
    long due = row.getLong(10);
    return new Item(
        row.getString(1),
        row.getString(2),
        row.getString(3),
        row.getString(4),
        row.getLong(5),
        row.getString(6),
        row.getLong(7),
        row.getObject(8) == null ? null : row.getLong(8),
        row.getString(9),
        due == 0 || due == Long.MAX_VALUE ? null : Instant.ofEpochMilli(due));
  }

  public static List<Summary> summaries(Session session) throws SQLException {
    return session.list(
        SUMMARIES,
        row -> {
          Standing standing = Standing.read(row);
          Optional<Long> oldest =
              Stream.of(
                      Session.optionalNumber(row, "oldest_row"),
                      Session.optionalNumber(row, "oldest_fresh"))
                  .filter(Objects::nonNull)
                  .min(Comparator.naturalOrder());
          return new Summary(
              row.getString("source"),
              row.getString("name"),
              standing.state(),
              standing.answer(),
              row.getLong("queued"),
              row.getLong("waiting"),
              row.getLong("refused"),
              row.getLong("failed"),
              row.getLong("withheld"),
              oldest.map(Instant::ofEpochMilli).orElse(null));
        });
  }

  /** Finds likely typos in the destinations' types, judging by the types that are known. */
  public static List<NearMiss> nearMisses(Session session, Collection<Source> sources)
      throws SQLException {
    List<List<String>> filters =
        session.list(
            "SELECT DISTINCT name, types FROM @destination WHERE types <> '*' ORDER BY 1, 2",
            row -> List.of(row.getString(1), row.getString(2)));
    List<String> known = new ArrayList<>(filters.isEmpty() ? List.of() : Events.types(session));
    sources.forEach(source -> known.addAll(source.moneyTypes()));
    List<NearMiss> misses = new ArrayList<>();
    for (List<String> filter : filters) {
      Filter.parse(filter.get(1))
          .nearMisses(known)
          .forEach((name, type) -> misses.add(new NearMiss(filter.get(0), name, type)));
    }
    return misses;
  }

  /** Ends a pause, or the wait for the next probe. */
  public void resume(Destination destination) {
    String sql =
        "UPDATE @destination SET state = 'up', failures = 0, probe_at = 0, answer = NULL WHERE name"
            + " = ? AND source = ?";
    database.change(
        session -> session.update(sql, destination.name(), destination.source().name()));
  }

  /** Makes every waiting or failed event due now, and gives it three more days of retries. */
  public void retry(Destination destination) {
    String sql =
        "UPDATE @forward SET state = 'waiting', due_at = 0, failing_since = NULL WHERE destination"
            + " = ? AND source = ? AND state <> 'queued'";
    database.change(
        session -> session.update(sql, destination.name(), destination.source().name()));
  }

  /**
   * Gives up an event that is owed, and returns the number of destinations that were owed it. A
   * null source or destination matches all.
   */
  public int dismiss(
      @Nullable String source, @Nullable String destination, String id, Clock clock) {
    return giveUp(
        session -> {
          List<Records.Row> rows =
              session.list(
                  """
                  SELECT i.seq, d.name, attempts, status
                  FROM @inbox i JOIN @destination d ON d.source = i.source
                  LEFT JOIN @forward r ON r.seq = i.seq AND r.destination = d.name
                  WHERE id = ? AND i.source = coalesce(CAST(? AS text), i.source)
                    AND d.name = coalesce(CAST(? AS text), d.name) AND (r.seq IS NOT NULL OR (%s))
                  """
                      .formatted(UNTRIED),
                  row ->
                      new Records.Row(
                          row.getLong(1),
                          row.getString(2),
                          Debt.State.DISMISSED,
                          row.getLong(3),
                          Session.optionalNumber(row, "status"),
                          clock.millis()),
                  id,
                  source,
                  destination);
          for (Records.Row row : rows) {
            session.update(
                "DELETE FROM @forward WHERE seq = ? AND destination = ?",
                row.seq(),
                row.destination());
            session.update(
                "UPDATE @destination SET dismissals = dismissals + 1 WHERE name = ? AND source ="
                    + " (SELECT source FROM @inbox WHERE seq = ?)",
                row.destination(),
                row.seq());
          }
          Records.add(session, rows);
          return rows.size();
        });
  }

  /**
   * Removes a destination and all that it is owed, for one source or, with null, for all. Returns
   * false if there was no such destination.
   */
  public boolean stop(@Nullable String source, String destination) {
    String ours = " = ? AND source = coalesce(CAST(? AS text), source)";
    return giveUp(
            session -> {
              session.update("DELETE FROM @forward WHERE destination" + ours, destination, source);
              return session.update(
                  "DELETE FROM @destination WHERE name" + ours, destination, source);
            })
        > 0;
  }

  /** Runs {@code work}, and then drops the erased bodies that are no longer owed. */
  private int giveUp(Database.Work<Integer> work) {
    int count = database.write(work);
    if (database.write(Owed::dropMarkedBodies)) {
      database.scrub();
    }
    return count;
  }
}
