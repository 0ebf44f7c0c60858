package dev.webhookinbox.sync;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.provider.StatementApi;
import dev.webhookinbox.statement.Matching;
import dev.webhookinbox.statement.Mismatch;
import dev.webhookinbox.statement.PayoutStore;
import dev.webhookinbox.statement.RowStore;
import dev.webhookinbox.statement.RunningBalance;
import dev.webhookinbox.statement.Statement;
import dev.webhookinbox.statement.Statement.Place;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.sync.Interruption.Reason;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Reads one account's rows and payouts, and saves its place with each page. */
final class StatementRun {
  /**
   * What the accounts of one run share.
   *
   * @param scheduled whether nobody is waiting for the result, so that a report can wait for late
   *     rows
   * @param afterPage reports progress
   */
  record Shared(
      StatementApi api,
      ApiClient client,
      Database database,
      Lease lease,
      Clock clock,
      boolean scheduled,
      Runnable afterPage) {
    /** Commits a change, and the statement's state with it. */
    void save(Statement statement, Database.Change change) {
      lease.save(
          session -> {
            change.run(session);
            statement.save(session);
          });
    }

    boolean lacksRows(Statement statement, long from, long until) {
      return database.read(session -> new RowStore(session, statement).lacksRows(from, until));
    }
  }

  /** How long a paid payout can still fail, and how long a missing row is searched for. */
  private static final long WATCHED = Duration.ofDays(30).toMillis();

  private static final int MAX_SHRINK = 4096;

  private static final long DAY = Duration.ofDays(1).toMillis();

  /** The notes on what is left unchecked. */
  final List<String> notes = new ArrayList<>();

  private final Shared shared;
  private final Statement statement;
  private final Consumer<List<byte[]>> history;

  /** {@code history} books the rows of times for which the provider lists no events. */
  StatementRun(Shared shared, Statement statement, Consumer<List<byte[]>> history) {
    this.shared = shared;
    this.statement = statement;
    this.history = history;
  }

  /** Rows can be dated before their entries, so they are read from before the ledger begins. */
  static long firstRow(StatementApi api, long ledgerFrom, Instant now) {
    return Math.max(ledgerFrom - Statement.EARLY, api.oldest(now).toEpochMilli());
  }

  /** The ledger should have every entry between these two times. */
  void run(long ledgerFrom, long ledgerUntil) throws Refusal {
    boolean resumed = statement.open != null;
    if (resumed) {
      resume(requireNonNull(statement.open));
    }
    long first = firstRow(shared.api, ledgerFrom, shared.clock.instant());
    if (first < statement.from) {
      statement.relist(first);
      statement.payoutsAt = 0;
    }
    searchDaily();
    BalanceCheck check = new BalanceCheck(shared, statement);
    int round = 0;
    do {
      StatementApi.Balance balance = check.ask();
      // What a run that was cut short has just listed need not be listed again.
      readRows(!resumed && !balance.amounts().equals(statement.balance.lastSeen));
      extendLedgerPeriod(Math.max(ledgerFrom, statement.from), ledgerUntil);
      check.judge(balance);
    } while (statement.relistFrom < Long.MAX_VALUE && ++round < 3);
    readPayouts();
  }

  /** Lists older rows once a day, since one of them may settle something that is still open. */
  private void searchDaily() {
    long now = shared.clock.millis();
    if (now - Math.max(statement.begunAt, statement.reviewedAt) < DAY) {
      return;
    }
    RunningBalance balance = statement.balance;
    long open =
        Math.min(
            shared.database.read(
                session -> new RowStore(session, statement).openSince(now - WATCHED)),
            balance.doubtedAt > 0 ? Math.max(balance.provedAt, now - WATCHED) : Long.MAX_VALUE);
    statement.reviewedAt = now;
    if (open < Long.MAX_VALUE) {
      statement.search(open, now);
    }
    shared.save(
        statement, session -> new PayoutStore(session, statement.owner).readAgainWhereDiffering());
  }

  /**
   * Lists the new rows. The recent past, where rows may have appeared late, is listed again when
   * the balance has moved or the last such listing is overdue. If an entry still has no row when
   * its wait ends, older rows are searched.
   */
  private void readRows(boolean balanceMoved) throws Refusal {
    long now = shared.clock.millis();
    long settled = statement.settled;
    long usual =
        balanceMoved || now - settled > 2 * Statement.LATE
            ? settled
            : statement.until - Schedule.OVERLAP;
    long from = Math.min(statement.relistFrom, Math.max(statement.from, usual));
    long oldest = shared.api.oldest(shared.clock.instant()).toEpochMilli();
    statement.relistFrom = Long.MAX_VALUE;
    statement.listings++;
    read(Place.top(Place.Kind.ROWS, Math.max(oldest, from), now, null));
    if (from == settled && shared.lacksRows(statement, settled, statement.settled - 1)) {
      statement.search(settled, now);
    }
  }

  private void extendLedgerPeriod(long ledgerFrom, long ledgerUntil) {
    long before = statement.ledgerFrom;
    statement.ledgerFrom = Math.min(before, ledgerFrom);
    // A row can stop being pending just before its event comes.
    statement.ledgerUntil =
        Math.min(
            ledgerUntil - Schedule.OVERLAP, shared.scheduled ? statement.settled : Long.MAX_VALUE);
    if (ledgerFrom < before && before < Long.MAX_VALUE) {
      shared.save(statement, session -> Matching.startAgain(session, statement.owner.source()));
    }
  }

  private void readPayouts() throws Refusal {
    long now = shared.clock.millis();
    long from = Math.max(statement.from, statement.payoutsAt - WATCHED);
    read(Place.top(Place.Kind.PAYOUTS, from, now, null));
    for (String id :
        shared.database.read(session -> new PayoutStore(session, statement.owner).due())) {
      try {
        read(Place.top(Place.Kind.CONTENTS, 0, now, id));
      } catch (Interruption e) {
        if (e.reason != Reason.REFUSED) {
          throw e;
        }
        statement.open = null;
        notes.add("the rows of some payouts were not checked, since " + e.getMessage());
      }
    }
  }

  /**
   * Resumes an earlier run's list. If that is refused, the cursor may have expired, so the list is
   * started afresh later in this run.
   */
  private void resume(Place place) throws Refusal {
    try {
      read(place);
    } catch (Interruption e) {
      if (!e.isRefusal()) {
        throw e;
      }
      statement.open = null;
      if (place.kind() == Place.Kind.ROWS) {
        statement.relist(place.from());
      }
    }
  }

  private void read(Place start) throws Refusal {
    Set<String> cursors = new HashSet<>();
    statement.open = start;
    while (statement.open != null) {
      Place place = statement.open;
      StatementApi.Page page;
      try {
        page = fetch(place);
      } catch (Interruption e) {
        if (e.reason != Reason.TOO_LARGE || place.shrink() >= MAX_SHRINK) {
          throw e;
        }
        statement.open = place.at(place.cursor(), 4 * place.shrink(), place.net());
        continue;
      }
      if (page.next() != null && !cursors.add(page.next())) {
        throw new Interruption(Reason.REFUSED, "one of its lists never ends");
      }
      history.accept(page.history());
      storePage(place, page);
      shared.afterPage.run();
    }
  }

  private StatementApi.Page fetch(Place place) throws Refusal {
    String seller = statement.owner.seller();
    return switch (place.kind()) {
      case ROWS -> shared.api.rows(shared.client, seller, place.range());
      case PAYOUTS -> shared.api.payouts(shared.client, seller, place.range());
      case CONTENTS ->
          shared.api.rowsOf(requireNonNull(place.payout()), shared.client, seller, place.range());
    };
  }

  private void storePage(Place place, StatementApi.Page page) {
    long net =
        place.net()
            + page.rows().stream().mapToLong(row -> row.asPartOf(place.payout()).net()).sum();
    shared.save(
        statement,
        session -> {
          new RowStore(session, statement).put(page.rows(), place.payout());
          new PayoutStore(session, statement.owner).put(page.payouts());
          if (page.next() != null) {
            statement.open = place.at(page.next(), Math.max(1, place.shrink() / 2), net);
          } else if (place.kind() != Place.Kind.ROWS) {
            finishPayouts(session, place, net);
          }
        });
    if (page.next() == null && place.kind() == Place.Kind.ROWS) {
      finishRows(place, page.until().toEpochMilli());
    }
  }

  private void finishPayouts(Session session, Place place, long net) throws SQLException {
    statement.open = null;
    if (place.payout() == null) {
      statement.payoutsAt = place.until();
    } else {
      Optional<Mismatch> mismatch =
          new PayoutStore(session, statement.owner).explain(place.payout(), net);
      Differences.replace(
          session, statement.owner.source(), Set.of(place.payout()), mismatch.stream().toList());
    }
  }

  private void finishRows(Place place, long until) {
    while (true) {
      List<Long> gone =
          shared.database.read(
              session -> new RowStore(session, statement).unlisted(place.from(), until));
      if (gone.isEmpty()) {
        break;
      }
      shared.save(statement, session -> new RowStore(session, statement).dropAt(gone));
    }
    if (place.from() <= Math.max(statement.settled, statement.from)) {
      statement.settled = Math.min(until, place.until() - Statement.LATE);
    }
    statement.from = Math.min(statement.from, place.from());
    statement.until = until;
    statement.open = null;
  }
}
