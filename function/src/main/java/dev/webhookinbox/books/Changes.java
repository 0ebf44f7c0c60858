package dev.webhookinbox.books;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.ledger.Amounts;
import dev.webhookinbox.ledger.Line;
import dev.webhookinbox.store.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists the changes that have moved the totals, in the order in which they were recorded. */
public final class Changes {
  /**
   * One change, in minor units.
   *
   * @param net how far it moved its total's net
   * @param at when the money moved
   */
  public record Item(
      String key,
      String source,
      @Nullable String account,
      long net,
      @Nullable String currency,
      boolean live,
      Instant at,
      Instant recordedAt,
      String cause,
      int decimals,
      @JsonFormat(shape = JsonFormat.Shape.STRING) long cursor) {}

  /**
   * Some changes, and the cursor after them.
   *
   * @param closing only for a month that is closed: what was recorded then
   */
  public record Page(
      List<Item> changes,
      @JsonFormat(shape = JsonFormat.Shape.STRING) long next,
      @JsonInclude(JsonInclude.Include.NON_NULL) Closings.@Nullable Closing closing) {}

  /**
   * Which changes to list. A null matches all.
   *
   * @param month the period's name, if it is a month. For a closed one, only later changes are
   *     listed.
   */
  public record Query(
      Period period,
      @Nullable String month,
      @Nullable String source,
      @Nullable String account,
      long after,
      int limit) {}

  private final Database database;

  public Changes(Database database) {
    this.database = database;
  }

  /** Changes are indexed only by their order, so paging through a period scans the table once. */
  public Page list(Query query) {
    return database.read(
        session -> {
          Closings.Closing closing =
              query.month == null ? null : Closings.latest(session, query.month).orElse(null);
          Period period = closing == null ? query.period : closing.period();
          long after = Math.max(query.after, closing == null ? 0 : closing.lastChange());
          Conditions where =
              new Conditions()
                  .and("t.id = c.total_id AND c.id > ?", after)
                  .and("at >= ? AND at < ?", period.startMillis(), period.endMillis())
                  .and("source = ?", query.source)
                  .and("coalesce(account, '') = ?", query.account);
          List<Item> changes =
              session
                  .allowLongWork()
                  .list(
                      "SELECT c.*, source, account, currency, live FROM @inbox_change c CROSS JOIN"
                          + " @total t"
                          + where
                          + " ORDER BY c.id LIMIT ?",
                      Changes::item,
                      where.arguments(query.limit));
          return new Page(
              changes, changes.isEmpty() ? after : changes.get(changes.size() - 1).cursor, closing);
        });
  }

  private static Item item(ResultSet row) throws SQLException {
    String source = row.getString("source");
    String kind = row.getString("kind");
    return new Item(
        source + ':' + kind + ':' + row.getString("reference"),
        source,
        row.getString("account"),
        Amounts.of(Line.kind(kind), row.getLong("amount")).net(),
        row.getString("currency"),
        row.getLong("live") != 0,
        Instant.ofEpochMilli(row.getLong("at")),
        Instant.ofEpochMilli(row.getLong("recorded_at")),
        row.getString("cause"),
        Money.decimals(row.getString("currency")),
        row.getLong("id"));
  }
}
