package dev.webhookinbox.ledger;

import dev.webhookinbox.event.Entry;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * What some entries add up to, in minor units. Refunds and chargebacks are net of their reversals.
 *
 * @param returned the sum of those reversals
 */
public record Amounts(long gross, long refunded, long chargedBack, long returned) {
  public static final Amounts ZERO = new Amounts(0, 0, 0, 0);

  public static Amounts of(Entry entry) {
    return of(entry.kind(), entry.money().minorUnits());
  }

  /** A negative amount takes that much of an entry back. */
  public static Amounts of(Entry.Kind kind, long amount) {
    return switch (kind) {
      case PAYMENT -> new Amounts(amount, 0, 0, 0);
      case REFUND -> new Amounts(0, amount, 0, 0);
      case REFUND_REVERSAL -> new Amounts(0, -amount, 0, amount);
      case CHARGEBACK -> new Amounts(0, 0, amount, 0);
      case CHARGEBACK_REVERSAL -> new Amounts(0, 0, -amount, amount);
    };
  }

  public static Amounts read(ResultSet row) throws SQLException {
    return new Amounts(
        row.getLong("gross"),
        row.getLong("refunded"),
        row.getLong("charged_back"),
        row.getLong("returned"));
  }

  public long net() {
    return gross - refunded - chargedBack;
  }

  public Amounts plus(Amounts other) {
    return new Amounts(
        gross + other.gross,
        refunded + other.refunded,
        chargedBack + other.chargedBack,
        returned + other.returned);
  }

  public Amounts negated() {
    return new Amounts(-gross, -refunded, -chargedBack, -returned);
  }

  /**
   * Whether all that came in, and all that went out, each fit in 63 bits. If they do, so does the
   * sum of any period. The test is valid after one entry is added to amounts that fit, because an
   * overflow then wraps to a negative number.
   */
  boolean fits() {
    return gross + returned >= 0 && refunded + chargedBack + returned >= 0;
  }
}
