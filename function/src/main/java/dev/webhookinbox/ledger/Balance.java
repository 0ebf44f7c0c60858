package dev.webhookinbox.ledger;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;

/** A row of the table {@code total}. */
public record Balance(long id, TotalKey key, Amounts amounts) {
  public static final String SELECT =
      "SELECT id, source, account, currency, live, gross, refunded, charged_back, returned FROM"
          + " @total";

  /** Totals are kept by the quarter of an hour too, since every time zone's days begin on one. */
  private static final long QUARTER_HOUR_MILLIS = 900_000;

  public static Balance read(ResultSet row) throws SQLException {
    return new Balance(row.getLong("id"), TotalKey.read(row), Amounts.read(row));
  }

  /** The start of the quarter of an hour that holds {@code at}, in Unix milliseconds. */
  public static long quarterHour(Instant at) {
    return at.toEpochMilli() - Math.floorMod(at.toEpochMilli(), QUARTER_HOUR_MILLIS);
  }
}
