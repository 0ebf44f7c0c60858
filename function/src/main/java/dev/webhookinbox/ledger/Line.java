package dev.webhookinbox.ledger;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.store.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A row of the ledger. The books follow {@code entry}, which later events may correct. Effects, the
 * app and pollers follow {@code told}, which never changes.
 *
 * @param seq the event that told of it or, until one has, the event that booked it
 * @param told how much of it that event announced: less than all if a running sum came first; null
 *     if it has never been announced, as with history
 * @param note why it is void
 */
public record Line(
    long seq, Entry entry, @Nullable Long told, Standing standing, @Nullable String note) {
  /** Whether it is in the totals. */
  public enum Standing {
    COUNTED,
    /** The operator took it out. */
    VOID,
    /** It proved not to be money, or to be another entry's. */
    WITHDRAWN;

    private final String label = name().toLowerCase(Locale.ROOT);

    public String label() {
      return label;
    }
  }

  public static final String SELECT =
      "SELECT seq, source, kind, reference, payment, amount, currency, live, at, account, told,"
          + " standing, note FROM @ledger";

  public static Line read(ResultSet row) throws SQLException {
    return new Line(
        row.getLong("seq"),
        entry(row, Entry.Kind.valueOf(constant(row, "kind"))),
        Session.optionalNumber(row, "told"),
        Standing.valueOf(constant(row, "standing")),
        row.getString("note"));
  }

  static Entry entry(ResultSet row, Entry.Kind kind) throws SQLException {
    return new Entry(
        row.getString("source"),
        kind,
        row.getString("reference"),
        row.getString("payment"),
        new Money(row.getLong("amount"), row.getString("currency")),
        row.getLong("live") != 0,
        Instant.ofEpochMilli(row.getLong("at")),
        row.getString("account"));
  }

  static String constant(ResultSet row, String column) throws SQLException {
    return row.getString(column).toUpperCase(Locale.ROOT);
  }

  public boolean counts() {
    return standing == Standing.COUNTED;
  }

  /** What it adds to its total. */
  public Amounts amounts() {
    return counts() ? Amounts.of(entry) : Amounts.ZERO;
  }

  public Line with(Standing standing, @Nullable String note) {
    return new Line(seq, entry, told, standing, note);
  }

  /** As its event announced it; empty if that had nothing to announce of it. */
  public Optional<Line> asTold() {
    return told == null || (told == 0 && entry.money().minorUnits() > 0)
        ? Optional.empty()
        : Optional.of(with(entry.withAmount(told)));
  }

  Line with(Entry entry) {
    return new Line(seq, entry, told, standing, note);
  }

  Line toldBy(long seq, @Nullable Long told) {
    return new Line(seq, entry, told, standing, note);
  }

  boolean contradicts(Entry other) {
    return counts() && !(entry.money().equals(other.money()) && entry.live() == other.live());
  }
}
