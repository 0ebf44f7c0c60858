package dev.webhookinbox.sync;

import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.provider.StatementApi;
import dev.webhookinbox.statement.Mismatch;
import dev.webhookinbox.statement.RowStore;
import dev.webhookinbox.statement.RunningBalance;
import dev.webhookinbox.statement.RunningBalance.Excess;
import dev.webhookinbox.statement.Statement;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.text.Printable;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Checks that one account's rows explain how its balance has moved. The balance is fetched before
 * the rows are listed, and again if they do not explain it. A difference is reported only when the
 * two balances are equal, since otherwise money was moving during the check.
 */
final class BalanceCheck {
  private static final long LONGEST_UNPROVED = Duration.ofDays(2).toMillis();

  /** Older rows that were searched this recently are not searched again before a report. */
  private static final long RECENT_SEARCH = Duration.ofHours(1).toMillis();

  private final StatementRun.Shared shared;
  private final Statement statement;
  private final RunningBalance running;
  private Instant askedFor = Instant.EPOCH;

  BalanceCheck(StatementRun.Shared shared, Statement statement) {
    this.shared = shared;
    this.statement = statement;
    running = statement.balance;
  }

  StatementApi.Balance ask() throws Refusal {
    askedFor = shared.clock().instant().minus(shared.api().balanceLag());
    return ask(askedFor);
  }

  /**
   * Compares the balance with the rows. If older rows must be listed again before it can decide, it
   * sets {@link Statement#relistFrom}.
   */
  void judge(StatementApi.Balance balance) throws Refusal {
    running.lastSeen = balance.amounts();
    long at = Math.min(askedFor.toEpochMilli(), balance.latest().toEpochMilli());
    if (balance.earliest().toEpochMilli() > statement.until) {
      return; // The rows have not been listed that far.
    }
    if (!running.isStarted() && !shared.api().balanceLag().isZero()) {
      startFromThePast();
    }
    Excess excess = excess(balance);
    if (running.firm && excess.amounts().isEmpty()) {
      running.prove(at);
      return;
    }
    boolean steady = ask(askedFor).amounts().equals(balance.amounts());
    // The balance may include a payment whose row is not listed yet.
    boolean sure = steady && !shared.lacksRows(statement, at - Statement.LATE, at);
    if (running.isStarted() && (steady ? excess.amounts().isEmpty() : excess.fitsSomeMoment())) {
      running.prove(at);
      running.firm |= sure;
    } else if (!running.firm) {
      running.start(excess, at, statement.from, sure);
    } else {
      running.doubtedAt = running.doubtedAt > 0 ? running.doubtedAt : at;
      if (sure) {
        shared.save(statement, session -> investigate(session, excess, at));
      }
    }
  }

  /** Describes a balance that has gone unproved for too long, or else returns null. */
  static @Nullable String problem(Statement statement, long now) {
    RunningBalance running = statement.balance;
    return running.doubtedAt > 0 && now - running.doubtedAt > LONGEST_UNPROVED
        ? "its rows have not explained its balance since "
            + toTheSecond(running.provedAt)
            + ", though that has never stood still long enough to tell by how much"
        : null;
  }

  private void startFromThePast() throws Refusal {
    try {
      StatementApi.Balance first = ask(Instant.ofEpochMilli(statement.from));
      running.start(excess(first), first.latest().toEpochMilli(), statement.from, true);
    } catch (Interruption e) {
      if (!e.isRefusal()) {
        throw e;
      }
      // The account may be younger than that. The latest balance will do.
    }
  }

  /**
   * Decides whether to report an excess. Older rows are searched when the excess is first seen, and
   * again just before it is reported. A scheduled run waits between the two, in case a row is late.
   */
  private void investigate(Session session, Excess excess, long at) throws SQLException {
    Map<String, Long> missing = stillUnexplained(session, excess);
    boolean isNew = !missing.equals(running.missing);
    running.missing = missing;
    running.missingAt = isNew ? at : running.missingAt;
    boolean isDue = !shared.scheduled() || at - running.missingAt >= Statement.LATE;
    long now = shared.clock().millis();
    if (missing.isEmpty()) {
      running.prove(at);
    } else if (isNew || (isDue && now - statement.searchedAt > RECENT_SEARCH)) {
      statement.search(running.provedAt, now);
    } else if (isDue) {
      for (Map.Entry<String, Long> each : missing.entrySet()) {
        report(session, new Money(each.getValue(), each.getKey()), at);
      }
      running.prove(at);
    }
  }

  /**
   * Returns the part of the excess that is still unexplained. A late row may cancel an earlier
   * difference, or may turn out to have been included in the first balance.
   */
  private Map<String, Long> stillUnexplained(Session session, Excess excess) throws SQLException {
    RowStore rows = new RowStore(session, statement);
    Map<String, Long> missing = new TreeMap<>();
    for (Map.Entry<String, Long> each : excess.amounts().entrySet()) {
      List<String> madeUp = rows.dropUnexplained(new Money(each.getValue(), each.getKey()));
      Differences.replace(session, statement.owner.source(), madeUp, List.of());
      if (madeUp.isEmpty() && !running.resolveDoubt(each.getKey(), each.getValue())) {
        missing.put(each.getKey(), each.getValue());
      }
    }
    return missing;
  }

  private void report(Session session, Money excess, long at) throws SQLException {
    long given = running.lastSeen.getOrDefault(excess.currency(), 0L);
    String id = new RowStore(session, statement).addUnexplained(excess, Instant.ofEpochMilli(at));
    String seller = statement.owner.seller();
    Mismatch mismatch =
        new Mismatch(
            statement.owner,
            id,
            statement.owner.source() + ":balance:" + id,
            Mismatch.BALANCE_DIFFERS,
            ("the balance " + (seller == null ? "" : "of " + Printable.of(seller) + " "))
                + ("was " + new Money(given, excess.currency()) + " at " + toTheSecond(at))
                + (", and the rows since " + toTheSecond(running.provedAt))
                + (" lead to " + new Money(given - excess.minorUnits(), excess.currency())),
            Instant.ofEpochMilli(running.provedAt),
            Instant.ofEpochMilli(at));
    Differences.replace(session, statement.owner.source(), List.of(id), List.of(mismatch));
  }

  private Excess excess(StatementApi.Balance balance) {
    return shared.database().read(session -> running.excess(session, statement.owner, balance));
  }

  private StatementApi.Balance ask(Instant at) throws Refusal {
    return shared.api().balance(shared.client(), statement.owner.seller(), at);
  }

  private static Instant toTheSecond(long millis) {
    return Instant.ofEpochSecond(millis / 1000);
  }
}
