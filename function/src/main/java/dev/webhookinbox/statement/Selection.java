package dev.webhookinbox.statement;

import dev.webhookinbox.books.Period;
import org.jspecify.annotations.Nullable;

/** The statements and the days that a report covers. A null matches all. */
public record Selection(
    Period period, @Nullable String source, @Nullable String account, @Nullable Boolean live) {
  boolean includes(Statement.Owner owner) {
    return (source == null || source.equals(owner.source()))
        && (account == null || account.equals(owner.account()))
        && (live == null || live == owner.live());
  }
}
