package dev.webhookinbox.statement;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.webhookinbox.provider.StatementApi;
import dev.webhookinbox.provider.StatementRow;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/**
 * What one account's balance should be: a balance that the provider gave, plus the rows since.
 * Amounts are by currency, and times are in Unix milliseconds.
 */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
@JsonIgnoreProperties(ignoreUnknown = true)
public final class RunningBalance {
  /**
   * By how much the provider's balance exceeds the one that the rows lead to. The moment of the
   * provider's balance is known only to within an interval.
   *
   * @param amounts the excess at the end of that interval, for each currency that has one
   * @param fitsSomeMoment whether each currency has no excess at some moment of the interval
   */
  public record Excess(Map<String, Long> amounts, boolean fitsSomeMoment) {}

  /** The balance after all the rows that are stored. */
  final Map<String, Long> afterRows = new TreeMap<>();

  /** The time of the provider's balance that it starts from; 0 until there is one. */
  long startedAt;

  /** Rows from before this time are not added, since the starting balance already included them. */
  long listedFrom;

  /** False if money may have moved between fetching the starting balance and listing the rows. */
  public boolean firm;

  /** The sum of late rows from just before the start, which the starting balance may include. */
  private final Map<String, Long> doubtful = new TreeMap<>();

  /** The time of the last balance that the rows have explained. */
  public long provedAt;

  /** The provider's balance in the last run. */
  public Map<String, Long> lastSeen = Map.of();

  /** Since when no run has been able to prove the balance; 0 if the last one did. */
  public long doubtedAt;

  /** The part of a steady balance that the rows have left unexplained since {@link #missingAt}. */
  public Map<String, Long> missing = Map.of();

  public long missingAt;

  @JsonIgnore
  public boolean isStarted() {
    return startedAt > 0;
  }

  /** Adopts the provider's balance at this time as the starting balance. */
  public void start(Excess excess, long at, long listedFrom, boolean firm) {
    excess.amounts.forEach((currency, amount) -> afterRows.merge(currency, amount, Long::sum));
    doubtful.clear();
    startedAt = at;
    provedAt = at;
    this.listedFrom = listedFrom;
    this.firm = firm;
  }

  public void prove(long at) {
    doubtful.clear();
    doubtedAt = 0;
    missing = Map.of();
    provedAt = Math.max(provedAt, at);
  }

  /**
   * Cancels an excess that comes from counting a currency's late rows twice, and says if it did.
   */
  public boolean resolveDoubt(String currency, long excess) {
    boolean resolved = doubtful.remove(currency, -excess);
    afterRows.merge(currency, resolved ? excess : 0, Long::sum);
    return resolved;
  }

  /** Adds a row that was stored or, with a {@code sign} of -1, subtracts one that was removed. */
  void add(StatementRow row, int sign) {
    if (row.at().toEpochMilli() >= listedFrom) {
      afterRows.merge(requireNonNull(row.amount().currency()), sign * row.onBalance(), Long::sum);
    }
  }

  /** Notes a row that is listed for the first time, in case the starting balance included it. */
  void noteNew(StatementRow row) {
    long at = row.at().toEpochMilli();
    if (at >= Math.max(listedFrom, startedAt - Statement.LATE) && at < startedAt) {
      doubtful.merge(requireNonNull(row.amount().currency()), row.onBalance(), Long::sum);
    }
  }

  /** Compares a balance with the rows, by undoing them newest first as far as its earliest time. */
  public Excess excess(Session session, Statement.Owner owner, StatementApi.Balance given)
      throws SQLException {
    Map<String, Long> excess = new TreeMap<>(given.amounts());
    afterRows.forEach((currency, amount) -> excess.merge(currency, -amount, Long::sum));
    Map<String, Long> atTheLatest = new TreeMap<>();
    Set<String> fits = new HashSet<>();
    BiConsumer<String, Long> consider =
        (currency, amount) -> {
          atTheLatest.putIfAbsent(currency, amount);
          if (amount == 0) {
            fits.add(currency);
          }
        };
    session.scan(
        "SELECT currency, amount - fee, at FROM @inbox_statement_row WHERE "
            + Statement.Owner.IS
            + " AND at > ? AND aside = 0 ORDER BY at DESC",
        row -> {
          if (row.getLong(3) <= given.latest().toEpochMilli()) {
            consider.accept(row.getString(1), excess.getOrDefault(row.getString(1), 0L));
          }
          excess.merge(row.getString(1), row.getLong(2), Long::sum);
        },
        owner.and(given.earliest().toEpochMilli()));
    excess.forEach(consider);
    atTheLatest.values().removeIf(amount -> amount == 0);
    return new Excess(atTheLatest, fits.containsAll(excess.keySet()));
  }
}
