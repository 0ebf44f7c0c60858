package dev.webhookinbox.event;

import java.math.BigDecimal;
import java.util.Currency;
import org.jspecify.annotations.Nullable;

/**
 * An exact amount.
 *
 * @param minorUnits in the currency's ISO 4217 minor unit: cents, yen, fils
 * @param currency the ISO 4217 code, or null for the native protocol, which names none
 */
public record Money(long minorUnits, @Nullable String currency) {
  /** How many decimals a currency has. */
  public static int decimals(@Nullable String currency) {
    return currency == null ? 0 : Currency.getInstance(currency).getDefaultFractionDigits();
  }

  /** The amount in major units, with as many decimals as the currency has. */
  public BigDecimal majorUnits() {
    return BigDecimal.valueOf(minorUnits, decimals(currency));
  }

  /** As people write it: {@code 5.00 USD}, {@code 500 JPY}, {@code 0.500 KWD}. */
  @Override
  public String toString() {
    return majorUnits().toPlainString() + (currency == null ? "" : " " + currency);
  }
}
