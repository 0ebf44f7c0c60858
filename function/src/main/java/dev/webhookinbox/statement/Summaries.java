package dev.webhookinbox.statement;

import dev.webhookinbox.books.Period;
import dev.webhookinbox.books.Totals;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.statement.Statement.Owner;
import dev.webhookinbox.statement.Sums.Figure;
import dev.webhookinbox.statement.Sums.Figures;
import dev.webhookinbox.statement.Sums.Holding;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Adds up the statements of a period. Amounts are signed, and in minor units. */
public final class Summaries {
  /**
   * One account's statement in one currency. The opening balance and the six lines after it add up
   * to the closing balance. A balance is null for a time before the rows were read.
   *
   * @param workedBack whether the opening balance follows from a later one and the rows since
   * @param balanceChecked whether the rows explain two of the provider's balances that lie on
   *     either side of the period
   */
  public record Summary(
      String source,
      @Nullable String account,
      String currency,
      boolean live,
      @Nullable Long opening,
      long payments,
      long refunds,
      long disputes,
      long fees,
      long other,
      long payouts,
      @Nullable Long closing,
      int decimals,
      boolean workedBack,
      boolean balanceChecked) {
    public long movement() {
      return payments + refunds + disputes + fees + other + payouts;
    }
  }

  /**
   * The step from the ledger's net to the statement's payments, refunds and disputes. The first six
   * amounts add up to the last.
   *
   * @param timing money that the two date in different periods, or that only one has so far
   * @param notBooked rows that the ledger does not book, or from before it began
   * @param notCompared entries and rows that sync has not compared
   * @param unexplained entries and rows in which sync has found a difference
   */
  public record Step(
      String source,
      @Nullable String account,
      String currency,
      boolean live,
      long ledger,
      long conversion,
      long timing,
      long notBooked,
      long notCompared,
      long unexplained,
      long statement,
      int decimals) {}

  /** {@code notes} says, by source, what the figures leave out and what has not been checked. */
  public record Report(List<Summary> statements, List<Step> steps, List<String> notes) {}

  private final Period period;
  private final Map<Owner, Statement> statements;
  private final Map<Holding, Figures> sinceStart;
  private final Map<Holding, Figures> sinceEnd;
  private final Map<Holding, Long> ledger = new HashMap<>();

  private final Set<String> withoutStatement = new TreeSet<>();

  /** The sources and accounts whose balance has differed from their rows in the period. */
  private final Set<List<String>> unexplained;

  private Summaries(Session session, Selection selection) throws SQLException {
    period = selection.period();
    statements = Statement.load(session, selection.source(), selection.account());
    statements
        .values()
        .removeIf(statement -> statement.listings == 0 || !selection.includes(statement.owner));
    unexplained =
        Set.copyOf(
            session.list(
                "SELECT source, account FROM @difference WHERE subject > '' AND problem ="
                    + " 'balance_differs' AND at < ? AND until >= ?",
                row -> List.of(row.getString(1), row.getString(2)),
                period.endMillis(),
                period.startMillis()));
    sinceStart = Sums.since(session, period.startMillis());
    sinceEnd = Sums.since(session, period.endMillis());
    for (Totals.Total total : Totals.over(session, period)) {
      Owner owner = Owner.of(total.source(), total.account(), total.live());
      if (statements.containsKey(owner) && total.currency() != null) {
        ledger.put(new Holding(owner, total.currency()), total.net());
      } else if (selection.includes(owner)) {
        boolean alone =
            statements.keySet().stream().noneMatch(each -> each.source().equals(owner.source()));
        withoutStatement.add(
            owner.source()
                + (alone
                    ? ": it has no statement here; sync reads one only for Stripe and PayPal, and"
                        + " only with a key that may read it"
                    : ": some of its money is of a mode or a seller that has no statement"));
      }
    }
  }

  public static Report of(Session session, Selection selection) throws SQLException {
    return new Summaries(session, selection).report();
  }

  private Report report() {
    Set<Holding> keys = new TreeSet<>(Holding.ORDER);
    keys.addAll(sinceStart.keySet());
    keys.addAll(ledger.keySet());
    for (Statement statement : statements.values()) {
      for (String currency : statement.balance.afterRows.keySet()) {
        keys.add(new Holding(statement.owner, currency));
      }
    }
    Report report = new Report(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (Holding key : keys) {
      Statement statement = statements.get(key.owner());
      if (statement != null) {
        Figures after = sinceEnd.getOrDefault(key, new Figures());
        Figures within = sinceStart.getOrDefault(key, new Figures()).minus(after);
        summary(key, statement, within, after).ifPresent(report.statements::add);
        step(key, within).ifPresent(report.steps::add);
      }
    }
    statements.values().stream()
        .collect(
            Collectors.groupingBy(each -> each.owner.source(), TreeMap::new, Collectors.toList()))
        .forEach(
            (source, own) -> notes(own).forEach(note -> report.notes.add(source + ": " + note)));
    report.notes.addAll(withoutStatement);
    return report;
  }

  /** Returns nothing if the account had no money in this currency in the period. */
  private Optional<Summary> summary(
      Holding key, Statement statement, Figures within, Figures after) {
    RunningBalance balance = statement.balance;
    long closing = balance.afterRows.getOrDefault(key.currency(), 0L) - after.sum(Figure.LINES);
    boolean opens = balance.isStarted() && period.startMillis() >= statement.from;
    boolean closes = balance.isStarted() && period.endMillis() >= statement.from;
    return Optional.of(
            new Summary(
                key.owner().source(),
                key.owner().seller(),
                key.currency(),
                key.owner().live(),
                opens ? closing - within.sum(Figure.LINES) : null,
                within.get(Figure.PAYMENTS),
                within.get(Figure.REFUNDS),
                within.get(Figure.DISPUTES),
                within.get(Figure.FEES),
                within.get(Figure.OTHER),
                within.get(Figure.PAYOUTS),
                closes ? closing : null,
                Money.decimals(key.currency()),
                opens && period.startMillis() < balance.startedAt,
                isChecked(statement)))
        .filter(any -> closing != 0 || within.any(Figure.LINES));
  }

  private Optional<Step> step(Holding key, Figures within) {
    long net = ledger.getOrDefault(key, 0L);
    long listed = within.sum(Figure.MONEY);
    return Optional.of(
            new Step(
                key.owner().source(),
                key.owner().seller(),
                key.currency(),
                key.owner().live(),
                net,
                within.get(Figure.CONVERSION),
                within.get(Figure.TIMING),
                within.get(Figure.NOT_BOOKED),
                listed - net - within.sum(Figure.STEPS),
                within.get(Figure.UNEXPLAINED),
                listed,
                Money.decimals(key.currency())))
        .filter(any -> net != 0 || listed != 0 || within.any(Figure.STEPS));
  }

  private boolean isChecked(Statement statement) {
    RunningBalance balance = statement.balance;
    return balance.isStarted()
        && balance.startedAt <= period.startMillis()
        && balance.provedAt >= period.endMillis()
        && !isUnexplained(statement);
  }

  private boolean isUnexplained(Statement statement) {
    return unexplained.contains(List.of(statement.owner.source(), statement.owner.account()));
  }

  /** Returns the notes for all of one source's accounts together. */
  private List<String> notes(List<Statement> own) {
    List<String> notes = new ArrayList<>();
    long from = own.stream().mapToLong(each -> each.from).max().orElseThrow();
    long until = own.stream().mapToLong(each -> each.until).min().orElseThrow();
    if (own.stream().anyMatch(Statement::isImporting)) {
      notes.add("its rows have not all been read yet; run sync");
    } else if (from > period.startMillis()) {
      notes.add(
          "its rows are complete only from "
              + time(from)
              + "; a sync from an earlier day reads more");
    }
    if (until > 0 && until < period.endMillis()) {
      notes.add("its rows and its closing balance are as of " + time(until));
    }
    long started = own.stream().mapToLong(each -> each.balance.startedAt).max().orElseThrow();
    long proved = own.stream().mapToLong(each -> each.balance.provedAt).min().orElseThrow();
    if (started > period.startMillis()) {
      notes.add(
          "its balances are worked back from the one that it gave at "
              + time(started)
              + ", and it gives no earlier one to check them against");
    }
    if (own.stream().anyMatch(this::isUnexplained)) {
      notes.add("its rows do not explain its balance, which sync lists as a difference");
    } else if (proved / 60_000 > Math.max(started, period.startMillis()) / 60_000
        && started < period.endMillis()) {
      notes.add("its rows explain its balance from " + time(started) + " until " + time(proved));
    }
    return notes;
  }

  private String time(long millis) {
    return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
        Instant.ofEpochSecond(millis / 1000).atZone(period.zone()));
  }
}
