package dev.webhookinbox.books;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.ledger.Amounts;
import dev.webhookinbox.ledger.Balance;
import dev.webhookinbox.ledger.TotalKey;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads the totals. */
public final class Totals {
  /**
   * One total, in minor units.
   *
   * @param placeholder whether to leave it out for people: it is the default source's, which exists
   *     from the start, and it is unused while others are not
   */
  public record Total(
      String source,
      @Nullable String account,
      @Nullable String currency,
      boolean live,
      long net,
      long gross,
      long refunded,
      long chargedBack,
      int decimals,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean placeholder) {
    static Total of(TotalKey key, Amounts sum, boolean placeholder) {
      return new Total(
          key.source(),
          key.account(),
          key.currency(),
          key.live(),
          sum.net(),
          sum.gross(),
          sum.refunded(),
          sum.chargedBack(),
          Money.decimals(key.currency()),
          placeholder);
    }
  }

  /** How far a total moved on one day. */
  public record Day(LocalDate day, @JsonUnwrapped Total total) {}

  private static final String ORDER =
      " ORDER BY source, live DESC, currency, coalesce(account, '')";

  private final Database database;

  public Totals(Database database) {
    this.database = database;
  }

  public List<Total> allTime() {
    List<Balance> all =
        database.read(session -> session.list(Balance.SELECT + ORDER, Balance::read));
    return all.stream()
        .map(
            total ->
                Total.of(
                    total.key(),
                    total.amounts(),
                    total.id() == 1 && total.amounts().gross() == 0 && all.size() > 1))
        .toList();
  }

  /** How far each total moved in a period. A total that did not move is left out. */
  public static List<Total> over(Session session, Period period) throws SQLException {
    Map<Long, Amounts> sums = new HashMap<>();
    session.scan(
        """
        SELECT total_id, sum(gross) AS gross, sum(refunded) AS refunded, sum(charged_back) AS charged_back, sum(returned) AS returned
        FROM @quarter_hour WHERE start >= ? AND start < ? GROUP BY total_id
        """,
        row -> sums.put(row.getLong("total_id"), Amounts.read(row)),
        period.startMillis(),
        period.endMillis());
    return session.list(Balance.SELECT + ORDER, Balance::read).stream()
        .filter(total -> !sums.getOrDefault(total.id(), Amounts.ZERO).equals(Amounts.ZERO))
        .map(total -> Total.of(total.key(), sums.getOrDefault(total.id(), Amounts.ZERO), false))
        .toList();
  }

  /** A day on which a total did not move has no row. A null matches all. */
  public List<Day> days(Period period, @Nullable String source, @Nullable String account) {
    Conditions where =
        new Conditions()
            .and("id > 0")
            .and("source = ?", source)
            .and("coalesce(account, '') = ?", account);
    return database.read(
        session -> {
          List<Balance> totals =
              session.list(Balance.SELECT + where + ORDER, Balance::read, where.arguments());
          Map<Long, Integer> places = new HashMap<>();
          totals.forEach(total -> places.put(total.id(), places.size()));
          LongSummaryStatistics ids = totals.stream().mapToLong(Balance::id).summaryStatistics();
          Map<LocalDate, Map<Integer, Amounts>> sums = new TreeMap<>();
          session.scan(
              "SELECT * FROM @quarter_hour WHERE start >= ? AND start < ? AND total_id BETWEEN ?"
                  + " AND ?",
              row -> {
                Integer place = places.get(row.getLong("total_id"));
                if (place != null) {
                  sums.computeIfAbsent(period.dayOf(row.getLong("start")), day -> new TreeMap<>())
                      .merge(place, Amounts.read(row), Amounts::plus);
                }
              },
              period.startMillis(),
              period.endMillis(),
              ids.getMin(),
              ids.getMax());
          List<Day> days = new ArrayList<>();
          sums.forEach(
              (day, moved) ->
                  moved.forEach(
                      (place, sum) -> {
                        if (!sum.equals(Amounts.ZERO)) {
                          days.add(new Day(day, Total.of(totals.get(place).key(), sum, false)));
                        }
                      }));
          return days;
        });
  }
}
