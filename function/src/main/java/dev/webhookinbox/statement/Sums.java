package dev.webhookinbox.statement;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.event.Money;
import dev.webhookinbox.provider.StatementRow;
import dev.webhookinbox.statement.Statement.Owner;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The figures of the statements, by owner and currency. They are stored for spans of three lengths,
 * so that the sum since any quarter of an hour needs only a few hundred rows for each holding.
 */
final class Sums {
  /** A line of the statement, or a part of the step to it. */
  enum Figure {
    PAYMENTS,
    REFUNDS,
    DISPUTES,
    FEES,
    OTHER,
    PAYOUTS,
    CONVERSION,
    TIMING,
    NOT_BOOKED,
    UNEXPLAINED;

    /** The lines that the ledger books too. */
    static final Set<Figure> MONEY = EnumSet.range(PAYMENTS, DISPUTES);

    static final Set<Figure> LINES = EnumSet.range(PAYMENTS, PAYOUTS);

    /** These lead from the ledger's net to the statement. */
    static final Set<Figure> STEPS = EnumSet.range(CONVERSION, UNEXPLAINED);

    static Figure of(StatementRow.Category category) {
      return switch (category) {
        case PAYMENT -> PAYMENTS;
        case REFUND -> REFUNDS;
        case DISPUTE -> DISPUTES;
        case FEE -> FEES;
        case OTHER -> OTHER;
        case PAYOUT -> PAYOUTS;
      };
    }

    String column() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** One account's money in one currency. */
  record Holding(Owner owner, String currency) {
    static final Comparator<Holding> ORDER =
        Comparator.comparing(Holding::owner, Owner.ORDER).thenComparing(Holding::currency);
  }

  /** An amount for each {@link Figure}. */
  static final class Figures {
    private final Map<Figure, Long> amounts = new EnumMap<>(Figure.class);

    long get(Figure figure) {
      return amounts.getOrDefault(figure, 0L);
    }

    long sum(Set<Figure> figures) {
      return figures.stream().mapToLong(this::get).sum();
    }

    boolean any(Set<Figure> figures) {
      return figures.stream().anyMatch(figure -> get(figure) != 0);
    }

    Figures minus(Figures other) {
      Figures difference = new Figures();
      amounts.forEach(difference::add);
      other.amounts.forEach((figure, amount) -> difference.add(figure, -amount));
      return difference;
    }

    private void add(Figure figure, long amount) {
      amounts.merge(figure, amount, Long::sum);
    }
  }

  private record Span(long length, long start, Holding key) {}

  /** Each is a multiple of the one before it. */
  private static final List<Long> LENGTHS =
      Stream.of(Duration.ofMinutes(15), Duration.ofDays(1), Duration.ofDays(16))
          .map(Duration::toMillis)
          .toList();

  private static final String ADD =
      "INSERT INTO @inbox_statement_sum AS s {VALUES} ON CONFLICT (length, start, source, account,"
          + " live, currency) DO UPDATE SET "
          + eachColumn("# = s.# + excluded.#");

  private static final String SUM =
      "SELECT source, account, live, currency, "
          + eachColumn("sum(#) AS #")
          + " FROM @inbox_statement_sum WHERE length = ? AND start >= ? AND start < ? GROUP BY"
          + " source, account, live, currency";

  private final Map<Span, Figures> unsaved = new HashMap<>();

  void add(Owner owner, Instant at, Figure figure, Money money, int sign) {
    Holding key = new Holding(owner, requireNonNull(money.currency()));
    for (long length : LENGTHS) {
      Span span = new Span(length, Math.floorDiv(at.toEpochMilli(), length) * length, key);
      unsaved.computeIfAbsent(span, any -> new Figures()).add(figure, sign * money.minorUnits());
    }
  }

  /** Adds a row that was stored or, with a {@code sign} of -1, subtracts one that was removed. */
  void add(Owner owner, StatementRow row, int sign) {
    Figure line = Figure.of(row.category());
    String currency = row.amount().currency();
    add(owner, row.at(), line, row.amount(), sign);
    add(owner, row.at(), Figure.FEES, new Money(row.fee(), currency), -sign);
    if (row.aside()) {
      add(owner, row.at(), Figure.OTHER, new Money(row.net(), currency), -sign);
    }
    if (row.movement() == null && Figure.MONEY.contains(line)) {
      add(owner, row.at(), Figure.NOT_BOOKED, row.amount(), sign);
    } else if (row.movement() != null && !row.movement().paid().equals(row.amount())) {
      add(owner, row.at(), Figure.CONVERSION, row.amount(), sign);
      add(owner, row.at(), Figure.CONVERSION, row.movement().paid(), -sign);
    }
  }

  void save(Session session) {
    Rows<Map.Entry<Span, Figures>> rows =
        Owner.columns(unsaved.entrySet(), each -> each.getKey().key.owner)
            .text("currency", each -> each.getKey().key.currency)
            .number("length", each -> each.getKey().length)
            .number("start", each -> each.getKey().start);
    for (Figure figure : Figure.values()) {
      rows.number(figure.column(), each -> each.getValue().get(figure));
    }
    session.queue(ADD, rows);
  }

  /** Returns each holding's figures from this time on. */
  static Map<Holding, Figures> since(Session session, long time) throws SQLException {
    Map<Holding, Figures> sums = new HashMap<>();
    long from = time;
    for (int i = 0; i < LENGTHS.size(); i++) {
      long until =
          i + 1 == LENGTHS.size()
              ? Long.MAX_VALUE
              : from + Math.floorMod(-from, LENGTHS.get(i + 1));
      session.scan(
          SUM,
          row -> {
            Holding key = new Holding(Owner.read(row), row.getString("currency"));
            Figures sum = sums.computeIfAbsent(key, any -> new Figures());
            for (Figure figure : Figure.values()) {
              sum.add(figure, row.getLong(figure.column()));
            }
          },
          LENGTHS.get(i),
          from,
          until);
      from = until;
    }
    return sums;
  }

  private static String eachColumn(String template) {
    return Stream.of(Figure.values())
        .map(figure -> template.replace("#", figure.column()))
        .collect(Collectors.joining(", "));
  }
}
