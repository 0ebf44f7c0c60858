package dev.webhookinbox.provider;

import dev.webhookinbox.event.Money;
import java.time.Instant;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * Money that a provider sends to the bank.
 *
 * @param amount negative if it is taken from the bank
 * @param arrival the day on which the bank is expected to have it, if the provider says
 * @param trace the bank's reference for it, if the provider has one
 */
public record Payout(
    String id,
    Money amount,
    String status,
    Instant created,
    @Nullable LocalDate arrival,
    @Nullable String trace,
    Contents contents) {

  /** Whether the provider tells which rows it holds. */
  public enum Contents {
    LISTED,
    NOT_YET,
    NEVER
  }
}
