package dev.webhookinbox.forward;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.webhookinbox.books.StoredEvent;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What became of each event at each destination. */
public final class Records {
  /**
   * One event at one destination.
   *
   * @param lastAnswer the status, with the start of the answer if it failed; or why there was none
   */
  public record Item(
      String destination,
      String state,
      long attempts,
      @Nullable String lastAnswer,
      @Nullable Instant deliveredAt,
      @JsonIgnore StoredEvent event) {
    /** Whether the app has had the event, or the record is too short to rule that out. */
    public boolean mayHaveIt() {
      return deliveredAt != null || state.equals(Debt.State.NO_RECORD.label());
    }

    @JsonIgnore
    public boolean isOwed() {
      return Debt.State.valueOf(state.toUpperCase(Locale.ROOT)).compareTo(Debt.State.FAILED) <= 0;
    }
  }

  /** An event that is no longer owed. The row has no free text, so it never needs erasing. */
  record Row(
      long seq,
      String destination,
      Debt.State state,
      long attempts,
      @Nullable Long status,
      long at) {}

  private Records() {}

  static void add(Session session, List<Row> rows) {
    session.queue(
        """
        INSERT INTO @inbox_sent AS s {VALUES} ON CONFLICT (seq, destination) DO UPDATE
        SET state = excluded.state, attempts = s.attempts + excluded.attempts, status = excluded.status, at = excluded.at
        """,
        Rows.of(rows)
            .number("seq", Row::seq)
            .text("destination", Row::destination)
            .text("state", row -> row.state.label())
            .number("attempts", Row::attempts)
            .number("status", Row::status)
            .number("at", Row::at));
  }

  /**
   * Lists an event's state at each destination, in order of their names. An event that is being
   * sent again shows as owed, with the time of its earlier delivery.
   */
  public static List<Item> of(Session session, StoredEvent event) throws SQLException {
    Map<String, Item> items = new TreeMap<>();
    Consumer<Item> put = item -> items.put(item.destination, item);
    session.scan(
        "SELECT name, last_seq, recorded_from FROM @destination WHERE source = ?",
        row -> {
          String state = unrecorded(event, row.getLong(2), row.getLong(3)).label();
          put.accept(new Item(row.getString(1), state, 0, null, null, event));
        },
        event.source());
    session.scan(
        "SELECT destination, state, attempts, status, at FROM @inbox_sent WHERE seq = ?",
        row -> {
          String state = row.getString(2);
          boolean delivered = state.equals(Debt.State.DELIVERED.label());
          Instant at = delivered ? Instant.ofEpochMilli(row.getLong(5)) : null;
          put.accept(
              new Item(row.getString(1), state, row.getLong(3), row.getString(4), at, event));
        },
        event.seq());
    session.scan(
        "SELECT destination, state, attempts, status, answer FROM @forward WHERE seq = ?",
        row -> {
          String name = row.getString(1);
          Item earlier = items.getOrDefault(name, new Item("", "", 0, null, null, event));
          long attempts = earlier.attempts + row.getLong(3);
          String status = requireNonNullElse(row.getString(4), "");
          String answer = (status + " " + requireNonNullElse(row.getString(5), "")).strip();
          String last = answer.isEmpty() ? earlier.lastAnswer : answer;
          put.accept(new Item(name, row.getString(2), attempts, last, earlier.deliveredAt, event));
        },
        event.seq());
    return List.copyOf(items.values());
  }

  private static Debt.State unrecorded(StoredEvent event, long cursor, long recordedFrom) {
    if (event.origin().equals(Origin.HISTORY.label())) {
      return Debt.State.NOT_SENT;
    } else if (event.seq() > cursor) {
      return Debt.State.QUEUED;
    }
    return event.seq() <= recordedFrom ? Debt.State.NO_RECORD : Debt.State.NOT_SENT;
  }
}
