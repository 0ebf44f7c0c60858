package dev.webhookinbox.statement;

import java.time.Instant;

/**
 * A point on which the statement disagrees with the ledger, or with itself.
 *
 * @param subject the payment, payout or unexplained row whose next check will decide it again
 * @param until the end of its period, where it has one
 */
public record Mismatch(
    Statement.Owner owner,
    String subject,
    String key,
    String problem,
    String message,
    Instant at,
    Instant until) {
  public static final String MISSING = "missing";
  public static final String OTHER_AMOUNT = "other_amount";
  public static final String NOT_IN_STATEMENT = "not_in_statement";
  public static final String BALANCE_DIFFERS = "balance_differs";
  static final String PAYOUT_DIFFERS = "payout_differs";
}
