package dev.webhookinbox.statement;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.webhookinbox.books.Conditions;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.provider.Payout;
import dev.webhookinbox.store.Session;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Lists what should be on the bank statement, and the rows that each payout holds. */
public final class Payouts {
  /**
   * A payout, in minor units.
   *
   * @param amount negative if it is taken from the bank
   * @param arrival the day on which the bank is expected to have it, if the provider says
   * @param trace the bank's reference for it, if the provider has one
   * @param explained whether its rows add up to it; null if they are not known
   * @param note where its money went if it failed; why its rows are not known, or how they differ
   */
  public record Item(
      String id,
      String source,
      @Nullable String account,
      long amount,
      String currency,
      int decimals,
      boolean live,
      String status,
      Instant created,
      @Nullable LocalDate arrival,
      @Nullable String trace,
      @Nullable Boolean explained,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String note,
      @JsonIgnore String cursor) {
    /** Whether the bank should have it, now or soon. */
    public boolean reachesTheBank() {
      return !status.equals("failed") && !status.equals("canceled");
    }
  }

  /** Some payouts, and the cursor after them. */
  public record Page(List<Item> payouts, String next) {}

  /** One payout, with the fees of all its rows, and some of those rows. */
  public record Contents(
      @JsonUnwrapped Item payout, long fees, @JsonUnwrapped ListedRows.Page rows) {}

  /** A cursor is a payout's day, source and id. */
  public static final String CURSOR = "(?s)[0-9-]*:[^:]*:.*";

  public static final String START = "::";

  /** A row that brings a payout back shows that it failed, whatever it was last listed as. */
  private static final String SELECT =
      """
      SELECT p.*, r.at AS returned_at, r.payout AS returned_in FROM @inbox_payout p
      LEFT JOIN (
        SELECT reference, source AS its_source, amount > 0 AS comes_in, at, payout FROM @inbox_statement_row WHERE category = 'payout'
      ) AS r ON reference = p.id AND its_source = p.source AND comes_in = (p.amount > 0)
      """;

  private Payouts() {}

  /**
   * Lists payouts by their day of arrival or, where that is not known, of creation.
   *
   * @param find an id, the bank's reference, or an amount as a bank statement prints it
   */
  public static Page list(
      Session session, Selection selection, @Nullable String find, String after, int limit)
      throws SQLException {
    String[] cursor = after.split(":", 3);
    Conditions where =
        new Conditions()
            .and("day >= ?", selection.period().from().toString())
            .and("day <= ?", selection.period().to().toString())
            .and("(day, source, id) > (?, ?, ?)", cursor[0], cursor[1], cursor[2])
            .and("source = ?", selection.source())
            .and("account = ?", selection.account())
            .and("live = ?", selection.live());
    if (find != null) {
      String text = find.strip();
      List<String> clauses = new ArrayList<>(List.of("? IN (lower(id), lower(trace))"));
      for (String currency : session.texts("SELECT DISTINCT currency FROM @inbox_payout")) {
        // Both parts are safe in SQL: an ISO 4217 code, and a number.
        amounts(text, currency)
            .forEach(
                each ->
                    clauses.add("(currency = '" + currency + "' AND abs(amount) = " + each + ")"));
      }
      where.and("(" + String.join(" OR ", clauses) + ")", text.toLowerCase(Locale.ROOT));
    }
    List<Item> payouts =
        session.list(
            SELECT + where + " ORDER BY day, source, id LIMIT ?",
            Payouts::read,
            where.arguments(limit));
    return new Page(payouts, payouts.isEmpty() ? after : payouts.get(payouts.size() - 1).cursor);
  }

  /** Returns a payout with a page of its rows. A null source matches any. */
  public static Optional<Contents> contents(
      Session session, @Nullable String source, String id, String after, int limit)
      throws SQLException {
    Item payout = get(session, source, id).orElse(null);
    return payout == null
        ? Optional.empty()
        : Optional.of(
            new Contents(
                payout,
                session.number(
                    "SELECT sum(fee) FROM @inbox_statement_row WHERE payout = ? AND source = ?",
                    id,
                    payout.source()),
                ListedRows.of(session, payout, after, limit)));
  }

  public static Optional<Item> get(Session session, @Nullable String source, String id)
      throws SQLException {
    Conditions where = new Conditions().and("id = ?", id).and("source = ?", source);
    return session.first(SELECT + where, Payouts::read, where.arguments());
  }

  /**
   * The amounts of a currency that this text may mean, whatever its signs and symbols. Its decimal
   * mark is a full stop or a comma, and plain digits may also be minor units.
   */
  static Set<Long> amounts(String text, String currency) {
    Matcher figure =
        Pattern.compile("[^0-9_]{0,6}?([0-9][0-9.,'\u2019\\h]{0,24})[^0-9_]{0,6}").matcher(text);
    Set<Long> amounts = new TreeSet<>();
    if (figure.matches()) {
      String number = figure.group(1).replaceAll("[^0-9.,]", "");
      int decimals = Money.decimals(currency);
      for (String plain :
          List.of(number.replace(",", ""), number.replace(".", "").replace(',', '.'))) {
        if (plain.matches("[0-9]{1,15}(\\.[0-9]{1,3})?") && isGrouped(number, plain)) {
          BigDecimal minor = new BigDecimal(plain).movePointRight(decimals).stripTrailingZeros();
          amounts.addAll(minor.scale() <= 0 ? Set.of(minor.longValueExact()) : Set.of());
        }
      }
      amounts.addAll(text.matches("-?[0-9]{1,18}") ? Set.of(Long.valueOf(number)) : Set.of());
    }
    return amounts;
  }

  /** A mark that was taken for a thousands' separator must have three digits after it. */
  private static boolean isGrouped(String number, String plain) {
    return plain.contains(".") || number.matches("[0-9]+|.*[.,][0-9]{3}");
  }

  private static Item read(ResultSet row) throws SQLException {
    Money amount = new Money(row.getLong("amount"), row.getString("currency"));
    Long net = Session.optionalNumber(row, "rows_net");
    String status = row.getString("status");
    String arrival = row.getString("arrival");
    return new Item(
        row.getString("id"),
        row.getString("source"),
        Statement.Owner.read(row).seller(),
        amount.minorUnits(),
        row.getString("currency"),
        amount.majorUnits().scale(),
        row.getLong("live") != 0,
        row.getObject("returned_at") != null && !status.equals("canceled") ? "failed" : status,
        Instant.ofEpochMilli(row.getLong("created")),
        arrival == null ? null : LocalDate.parse(arrival),
        row.getString("trace"),
        net == null ? null : net == amount.minorUnits(),
        note(row, net, amount),
        String.join(":", row.getString("day"), row.getString("source"), row.getString("id")));
  }

  private static @Nullable String note(ResultSet row, @Nullable Long net, Money amount)
      throws SQLException {
    List<String> notes = new ArrayList<>();
    Long returnedAt = Session.optionalNumber(row, "returned_at");
    if (returnedAt != null) {
      String holder = row.getString("returned_in");
      notes.add(
          "its money came back on "
              + LocalDate.ofInstant(Instant.ofEpochMilli(returnedAt), ZoneOffset.UTC)
              + (holder == null ? "" : ", and is a part of " + holder));
    }
    if (net == null) {
      notes.add(
          row.getString("contents").equals(Payout.Contents.NEVER.name())
              ? "the provider does not tell which rows it holds"
              : "its rows have not been listed yet");
    } else if (net != amount.minorUnits()) {
      notes.add("its rows add up to " + new Money(net, amount.currency()));
    }
    return notes.isEmpty() ? null : String.join("; ", notes);
  }
}
