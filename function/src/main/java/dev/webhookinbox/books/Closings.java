package dev.webhookinbox.books;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonRawValue;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** The record of the months that were closed. Closing a month again adds to it. */
public final class Closings {
  /**
   * One closing of a month.
   *
   * @param lastChange the last change that its totals include
   * @param report the JSON that the operator was given
   */
  public record Closing(
      String month,
      String zone,
      Instant closedAt,
      @JsonIgnore long lastChange,
      @JsonRawValue String report) {
    Period period() {
      return Period.of(YearMonth.parse(month), ZoneId.of(zone));
    }
  }

  private Closings() {}

  /** Closes the month at the latest change. The report must have been made in this transaction. */
  public static void add(Session session, YearMonth month, ZoneId zone, Instant now, String report)
      throws SQLException {
    Period period = Period.of(month, zone);
    session.update(
        "UPDATE @inbox_closing SET state = 'superseded' WHERE month = ?", month.toString());
    session.update(
        "INSERT INTO @inbox_closing (id, month, zone, start, until, closed_at, last_change, state,"
            + " report) VALUES (?, ?, ?, ?, ?, ?, ?, 'closed', ?)",
        session.number("SELECT max(id) FROM @inbox_closing") + 1,
        month.toString(),
        zone.getId(),
        period.startMillis(),
        period.endMillis(),
        now.toEpochMilli(),
        session.number("SELECT max(id) FROM @inbox_change"),
        report);
  }

  public static Optional<Closing> latest(Session session, String month) throws SQLException {
    return session.first(
        "SELECT zone, closed_at, last_change, report FROM @inbox_closing WHERE month = ? AND state"
            + " <> 'superseded'",
        row ->
            new Closing(
                month,
                row.getString(1),
                Instant.ofEpochMilli(row.getLong(2)),
                row.getLong(3),
                row.getString(4)),
        month);
  }

  /** The months in which live money has changed since they were last closed. */
  public static List<String> changed(Session session) throws SQLException {
    return session.texts("SELECT month FROM @inbox_closing WHERE state = 'changed' ORDER BY month");
  }
}
