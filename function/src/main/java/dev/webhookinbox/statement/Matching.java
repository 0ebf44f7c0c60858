package dev.webhookinbox.statement;

import dev.webhookinbox.event.Money;
import dev.webhookinbox.statement.Statement.Owner;
import dev.webhookinbox.statement.Verdicts.Step;
import dev.webhookinbox.statement.Verdicts.Verdict;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Compares one source's ledger with its rows, some payments at a time. It looks only at those that
 * have a new row or a new change, and at those that were waiting for one.
 */
public final class Matching {
  /**
   * The result of comparing one batch of payments.
   *
   * @param subjects the ids of those payments, whose earlier mismatches no longer hold
   * @param save stores their steps, and the position from which to go on
   */
  public record Outcome(Set<String> subjects, List<Mismatch> mismatches, Database.Change save) {}

  private static final int BATCH_SIZE = 1000;

  private static final String WAITS = "verdict IN ('AWAITED', 'PENDING')";

  /** The changes after the last that was compared, with their totals. */
  private static final String UNCOMPARED =
      " FROM @inbox_change c CROSS JOIN @total t WHERE t.id = c.total_id AND source = ? AND live ="
          + " ? AND c.id > ?";

  private final String source;
  private final boolean live;
  private final Map<Owner, Statement> statements;
  private final long firstRow;
  private final long lastChange;
  private long row;
  private long change;

  /** The last of the waiting payments that has been looked at. */
  private String waiting = "";

  public Matching(Session session, String source, boolean live, Map<Owner, Statement> statements)
      throws SQLException {
    this.source = source;
    this.live = live;
    this.statements = statements;
    firstRow = position(session, "last_row", source, live);
    row = firstRow;
    change = position(session, "last_change", source, live);
    lastChange = session.number("SELECT max(id) FROM @inbox_change");
  }

  /** Makes the next run compare every payment of a source again. */
  public static void startAgain(Session session, String source) throws SQLException {
    session.update("DELETE FROM @inbox_matched WHERE source = ?", source);
  }

  /**
   * Queues the payments of these rows for comparison, by adding a waiting step of zero for each.
   */
  static void compareAgain(Session session, List<StoredRow> rows) {
    List<Step> steps = new ArrayList<>();
    for (StoredRow each : rows) {
      if (each.row().movement() != null) {
        Money nothing = new Money(0, each.row().amount().currency());
        String payment = each.movement().payment();
        steps.add(new Step(each.owner(), payment, each.row().at(), Verdict.AWAITED, nothing));
      }
    }
    insert(session, steps);
  }

  /** The time of the earliest money that has changed since it was compared. */
  public static long changedFrom(Session session, String source, boolean live) throws SQLException {
    return session.number(
        "SELECT coalesce(min(at), " + Long.MAX_VALUE + ")" + UNCOMPARED,
        source,
        live ? 1L : 0L,
        position(session, "last_change", source, live));
  }

  /** For each owner, the time of the earliest row or entry that still waits for the other. */
  public Map<Owner, Long> awaitedFrom(Session session) throws SQLException {
    Map<Owner, Long> times = new HashMap<>();
    session.scan(
        "SELECT source, account, live, min(at) AS at FROM @inbox_statement_step WHERE source = ?"
            + " AND "
            + WAITS
            + " AND verdict = 'AWAITED' GROUP BY source, account, live",
        each -> times.put(Owner.read(each), each.getLong("at")),
        source);
    return times;
  }

  /** Compares the next few, and writes nothing. Empty when all have been compared. */
  public Optional<Outcome> next(Session session) throws SQLException {
    long before = row + change;
    Set<String> ids = nextIds(session);
    if (ids.isEmpty() && row + change == before) {
      return Optional.empty();
    }
    PairedPayments payments = new PairedPayments(session, source, live, ids);
    Verdicts verdicts = new Verdicts(payments, statements);
    List<Step> old = new ArrayList<>();
    session.queue(
        "SELECT * FROM @inbox_statement_step WHERE payment {IN}",
        Rows.texts(payments.ids),
        each -> old.add(readStep(each)));
    session.flush();
    old.removeIf(step -> !step.owner().source().equals(source) || step.owner().live() != live);
    return Optional.of(
        new Outcome(
            payments.ids, verdicts.mismatches, writer -> save(writer, old, verdicts.steps)));
  }

  /**
   * Returns the next batch of ids. New rows come first, then new changes, then waiting payments.
   */
  private Set<String> nextIds(Session session) throws SQLException {
    Set<String> ids = new HashSet<>();
    long rowBefore = row;
    session.scan(
        "SELECT seq, reference, source, kind FROM @inbox_statement_row WHERE seq > ? ORDER BY seq"
            + " LIMIT "
            + BATCH_SIZE,
        each -> {
          row = each.getLong(1);
          if (each.getString(3).equals(source) && each.getString(4) != null) {
            ids.add(each.getString(2));
          }
        },
        row);
    if (row == rowBefore) {
      ids.addAll(change < lastChange ? nextChanged(session) : nextWaiting(session));
    }
    return ids;
  }

  /** Skips a change that has one of this run's rows, since it was compared along with that row. */
  private List<String> nextChanged(Session session) throws SQLException {
    long after = change;
    change = Math.min(lastChange, change + 5 * BATCH_SIZE);
    return session.list(
        "SELECT reference"
            + UNCOMPARED
            + " AND c.id <= ? AND NOT EXISTS (SELECT 1 FROM @inbox_statement_row r WHERE"
            + " r.reference = c.reference AND r.source = t.source AND r.kind IS NOT NULL AND r.seq"
            + " + 0 > ?)",
        each -> each.getString(1),
        source,
        live ? 1L : 0L,
        after,
        change,
        firstRow);
  }

  /**
   * Skips an account whose statement has never been read, since no row can have ended its waits.
   */
  private List<String> nextWaiting(Session session) throws SQLException {
    List<String> payments =
        session.list(
            "SELECT DISTINCT payment FROM @inbox_statement_step s WHERE source = ? AND payment > ?"
                + " AND "
                + WAITS
                + " AND live = ? AND EXISTS (SELECT 1 FROM @inbox_statement t WHERE t.source ="
                + " s.source AND t.account = s.account) ORDER BY payment LIMIT "
                + BATCH_SIZE,
            each -> each.getString(1),
            source,
            waiting,
            live ? 1L : 0L);
    waiting = payments.isEmpty() ? waiting : payments.get(payments.size() - 1);
    return payments;
  }

  private void save(Session session, List<Step> old, List<Step> steps) throws SQLException {
    Sums sums = new Sums();
    old.forEach(step -> sums.add(step.owner(), step.at(), step.figure(), step.amount(), -1));
    steps.forEach(step -> sums.add(step.owner(), step.at(), step.figure(), step.amount(), 1));
    sums.save(session);
    session.queue(
        "DELETE FROM @inbox_statement_step WHERE (payment, source, account, live) IN (SELECT"
            + " payment, source, account, live FROM {ROWS})",
        Owner.columns(old, Step::owner).text("payment", Step::payment));
    insert(session, steps);
    session.update(
        "INSERT INTO @inbox_matched (source, live, last_row, last_change) VALUES (?, ?, ?, ?) ON"
            + " CONFLICT (source, live) DO UPDATE SET last_row = excluded.last_row, last_change ="
            + " excluded.last_change",
        source,
        live ? 1L : 0L,
        row,
        change);
  }

  private static void insert(Session session, List<Step> steps) {
    session.queue(
        "INSERT INTO @inbox_statement_step {VALUES}",
        Owner.columns(steps, Step::owner)
            .text("payment", Step::payment)
            .number("at", step -> step.at().toEpochMilli())
            .text("verdict", step -> step.verdict().name())
            .number("amount", step -> step.amount().minorUnits())
            .text("currency", step -> step.amount().currency()));
  }

  private static long position(Session session, String column, String source, boolean live)
      throws SQLException {
    return session.number(
        "SELECT " + column + " FROM @inbox_matched WHERE source = ? AND live = ?",
        source,
        live ? 1L : 0L);
  }

  private static Step readStep(ResultSet row) throws SQLException {
    return new Step(
        Owner.read(row),
        row.getString("payment"),
        Instant.ofEpochMilli(row.getLong("at")),
        Verdict.valueOf(row.getString("verdict")),
        new Money(row.getLong("amount"), row.getString("currency")));
  }
}
