package dev.webhookinbox.statement;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Money;
import dev.webhookinbox.ledger.Line;
import dev.webhookinbox.provider.StatementRow;
import dev.webhookinbox.provider.StatementRow.Movement;
import dev.webhookinbox.statement.Statement.Owner;
import dev.webhookinbox.store.Rows;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A row as it is stored.
 *
 * @param seq its number in the order in which rows were stored or altered
 * @param payout the payout that includes it, once the provider has said so
 */
record StoredRow(long seq, Owner owner, StatementRow row, @Nullable String payout) {
  static final String SELECT =
      "SELECT seq, source, account, live, id, type, category, at, amount, currency, fee, reference,"
          + " kind, payment, paid, paid_currency, entered, aside, payout FROM @inbox_statement_row";

  static StoredRow read(ResultSet row) throws SQLException {
    String kind = row.getString("kind");
    String reference = row.getString("reference");
    return new StoredRow(
        row.getLong("seq"),
        Owner.read(row),
        new StatementRow(
            row.getString("id"),
            row.getString("type"),
            StatementRow.Category.valueOf(row.getString("category").toUpperCase(Locale.ROOT)),
            Instant.ofEpochMilli(row.getLong("at")),
            new Money(row.getLong("amount"), row.getString("currency")),
            row.getLong("fee"),
            reference,
            kind == null
                ? null
                : new Movement(
                    Line.kind(kind),
                    requireNonNullElse(row.getString("payment"), reference),
                    new Money(row.getLong("paid"), row.getString("paid_currency")),
                    StatementRow.Entered.valueOf(row.getString("entered"))),
            row.getLong("aside") != 0),
        row.getString("payout"));
  }

  /** The column {@code payment} is null where it would repeat the reference. */
  static Rows<StoredRow> columns(List<StoredRow> rows) {
    return Owner.columns(rows, StoredRow::owner)
        .number("seq", StoredRow::seq)
        .text("id", each -> each.row.id())
        .text("type", each -> each.row.type())
        .text("category", each -> each.row.category().label())
        .number("at", each -> each.row.at().toEpochMilli())
        .number("amount", each -> each.row.amount().minorUnits())
        .text("currency", each -> each.row.amount().currency())
        .number("fee", each -> each.row.fee())
        .text("reference", each -> each.row.reference())
        .text("kind", each -> each.ifBooked(movement -> movement.kind().label()))
        .text("payment", StoredRow::otherPayment)
        .number("paid", each -> each.ifBooked(movement -> movement.paid().minorUnits()))
        .text("paid_currency", each -> each.ifBooked(movement -> movement.paid().currency()))
        .text("entered", each -> each.ifBooked(movement -> movement.entered().name()))
        .flag("aside", each -> each.row.aside())
        .text("payout", StoredRow::payout);
  }

  /** Only for a row that the ledger books. */
  Movement movement() {
    return requireNonNull(row.movement());
  }

  /** The key that its entry would have. Only for a row that the ledger books. */
  String key() {
    return owner.source() + ':' + movement().kind().label() + ':' + row.reference();
  }

  private @Nullable String otherPayment() {
    String payment = ifBooked(Movement::payment);
    return row.reference().equals(payment) ? null : payment;
  }

  private <T> @Nullable T ifBooked(Function<Movement, @Nullable T> value) {
    return row.movement() == null ? null : value.apply(row.movement());
  }
}
