package dev.webhookinbox.ledger;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Labels;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.store.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A row of the ledger: an entry as the latest settlement of its payment left it.
 *
 * @param seq the event that announced it or, until one has, the event that booked it
 * @param announced how much of it effects and apps heard under its key, which never changes; null
 *     if they have not heard of it, as with history
 * @param note why it is void
 */
public record Line(
    long seq,
    Entry entry,
    @Nullable Long announced,
    Standing standing,
    @Nullable String note,
    Labels labels) {

  /** Whether it is in the totals. */
  enum Standing {
    COUNTED,
    /** The operator took it out. */
    VOID,
    /** It is not due: it proved not to be money, or to be another entry's. */
    WITHDRAWN;

    private final String label = name().toLowerCase(Locale.ROOT);

    String label() {
      return label;
    }
  }

  public static final String SELECT =
      "SELECT seq, source, kind, reference, payment, amount, currency, live, at, account, told,"
          + " standing, note, order_id, customer, invoice, version FROM @ledger";

  public static Line read(ResultSet row) throws SQLException {
    return new Line(
        row.getLong("seq"),
        new Entry(
            row.getString("source"),
            kind(row.getString("kind")),
            row.getString("reference"),
            row.getString("payment"),
            new Money(row.getLong("amount"), row.getString("currency")),
            row.getLong("live") != 0,
            Instant.ofEpochMilli(row.getLong("at")),
            row.getString("account")),
        Session.optionalNumber(row, "told"),
        Standing.valueOf(row.getString("standing").toUpperCase(Locale.ROOT)),
        row.getString("note"),
        labels(row));
  }

  public static Entry.Kind kind(String label) {
    return Entry.Kind.valueOf(label.toUpperCase(Locale.ROOT));
  }

  static Labels labels(ResultSet row) throws SQLException {
    return new Labels(
        row.getString("order_id"), row.getString("customer"), row.getString("invoice"));
  }

  /** The reference of its payment. An entry that names none stands for a payment of its own. */
  public String payment() {
    return Payment.of(entry);
  }

  public boolean counts() {
    return standing == Standing.COUNTED;
  }

  /** Whether it counts, or would if it were not void. */
  public boolean isDue() {
    return standing != Standing.WITHDRAWN;
  }

  /** What it adds to its total. */
  public Amounts amounts() {
    return counts() ? Amounts.of(entry) : Amounts.ZERO;
  }

  /** The line with the amount that was announced, or empty if none of it was announced. */
  public Optional<Line> asAnnounced() {
    return announced == null || (announced == 0 && entry.money().minorUnits() > 0)
        ? Optional.empty()
        : Optional.of(
            new Line(seq, entry.withAmount(announced), announced, standing, note, labels));
  }

  long dueAmount() {
    return isDue() ? entry.money().minorUnits() : 0;
  }

  Line announcedBy(long seq, long amount) {
    return new Line(seq, entry, amount, standing, note, labels);
  }

  Line with(Labels labels) {
    return new Line(seq, entry, announced, standing, note, labels);
  }

  /** The same line, void for this reason or, if {@code why} is null, counted. */
  Line voided(@Nullable String why) {
    return new Line(
        seq, entry, announced, why == null ? Standing.COUNTED : Standing.VOID, why, labels);
  }

  Line withdrawn() {
    return new Line(seq, entry, announced, Standing.WITHDRAWN, null, Labels.NONE);
  }
}
