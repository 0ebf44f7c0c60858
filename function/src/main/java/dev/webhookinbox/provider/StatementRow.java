package dev.webhookinbox.provider;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Money;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One row of a provider's statement. It holds nothing about the payer.
 *
 * @param type the provider's own word or code for it
 * @param amount signed, before the fee, and in the currency in which it was settled
 * @param fee positive when it is charged
 * @param reference the provider's id for what it is about, as the ledger would have it
 * @param movement null unless it is money that the ledger books
 * @param aside whether it moves a balance other than the one that is paid out
 */
public record StatementRow(
    String id,
    String type,
    Category category,
    Instant at,
    Money amount,
    long fee,
    String reference,
    @Nullable Movement movement,
    boolean aside) {

  /** The line of the statement that it adds to. */
  public enum Category {
    PAYMENT,
    REFUND,
    DISPUTE,
    FEE,
    OTHER,
    PAYOUT;

    public static Category of(Entry.Kind kind) {
      return switch (kind) {
        case PAYMENT -> PAYMENT;
        case REFUND, REFUND_REVERSAL -> REFUND;
        case CHARGEBACK, CHARGEBACK_REVERSAL -> DISPUTE;
      };
    }

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * What the ledger should have for a row. Several rows may add up to one entry.
   *
   * @param payment the reference of its payment, or of another entry of that payment
   * @param paid signed, and in the currency in which the customer paid
   */
  public record Movement(Entry.Kind kind, String payment, Money paid, Entered entered) {}

  /** When the ledger is expected to have a row's entry. */
  public enum Entered {
    NOW,
    /** Once it has succeeded, which can take days, as with a bank debit. */
    LATER,
    /** The row does not show whether it is money that the ledger books. */
    PERHAPS
  }

  public long net() {
    return amount.minorUnits() - fee;
  }

  /**
   * Returns the row as it counts within a payout. The payout's own row counts only with its fee.
   */
  public StatementRow asPartOf(@Nullable String payout) {
    Money nothing = new Money(0, amount.currency());
    return reference.equals(payout)
        ? new StatementRow(id, type, Category.FEE, at, nothing, fee, reference, null, aside)
        : this;
  }

  /** How far it moves the balance that is paid out. */
  public long onBalance() {
    return aside ? 0 : net();
  }
}
