package dev.webhookinbox.books;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.ledger.Amounts;
import dev.webhookinbox.ledger.Balance;
import dev.webhookinbox.ledger.Line;
import dev.webhookinbox.ledger.Payment;
import dev.webhookinbox.ledger.Payments;
import dev.webhookinbox.ledger.TotalKey;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.text.Printable;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Proves three things: the ledger adds up to each total and each quarter of an hour, the changes
 * add up to each total, and settling every payment again would change nothing.
 */
public final class Check {
  /**
   * What it found.
   *
   * @param outdated payments that are as an earlier version booked them, and whose observations
   *     settle otherwise today
   * @param outdatedPayments the keys of the first of those
   * @param faults the first disagreements, each in a sentence
   */
  public record Report(
      boolean ok,
      long events,
      long entries,
      long totals,
      long bodies,
      long bodyBytes,
      long outdated,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> outdatedPayments,
      List<String> faults) {}

  private static final int MAX_FAULTS = 100;
  private static final int STEP_PAYMENTS = 1000;

  /**
   * The ledger is read in order of time, and the sums so far are compared and dropped whenever this
   * many are in memory.
   */
  private static final int STRETCH = 20_000;

  private final Session session;
  private final List<String> faults = new ArrayList<>();
  private final List<String> outdatedPayments = new ArrayList<>();
  private final Map<String, Amounts> allTime = new HashMap<>();
  private final Map<String, Amounts> stretch = new HashMap<>();
  private long comparedUntil = Long.MIN_VALUE;
  private long lastStart;
  private long entries;
  private long outdated;

  private Check(Session session) {
    this.session = session;
  }

  public static Report of(Database database, Progress progress) {
    return database.readAtLength(session -> new Check(session).run(progress));
  }

  private Report run(Progress progress) throws SQLException {
    // This comes first because its many small queries need indexes, which the planner may pass over
    // once long work is allowed.
    settleAgain();
    long lastSeq = Events.lastSeq(session.allowLongWork());
    session.scan(
        Line.SELECT + " WHERE standing = 'counted' ORDER BY at",
        row -> {
          add(Line.read(row).entry());
          progress.report("checking", ++entries, lastSeq);
        });
    Map<String, Amounts> totals = new HashMap<>();
    session.scan(
        "SELECT * FROM @total",
        row -> {
          totals.merge(TotalKey.read(row).toString(), Amounts.read(row), Amounts::plus);
          if (row.getLong("amount") != Amounts.read(row).net() && faults.size() < MAX_FAULTS) {
            faults.add(
                "the total "
                    + TotalKey.read(row)
                    + " says net "
                    + row.getLong("amount")
                    + "; its parts say "
                    + describe(Amounts.read(row)));
          }
        });
    compare(totals, allTime, "its ledger says");
    compareStretch(Long.MAX_VALUE);
    compare(totals, sumOfChanges(), "its changes say");
    long events = session.number("SELECT count(*) FROM @inbox");
    if (events != lastSeq) {
      faults.add("the inbox has lost " + (lastSeq - events) + " of its " + lastSeq + " events");
    }
    return session
        .list(
            "SELECT count(*), sum(length(bytes)) FROM @body",
            row ->
                new Report(
                    faults.isEmpty(),
                    events,
                    entries,
                    totals.size(),
                    row.getLong(1),
                    row.getLong(2),
                    outdated,
                    outdatedPayments,
                    faults))
        .get(0);
  }

  private Map<String, Amounts> sumOfChanges() throws SQLException {
    Map<Long, Amounts> byId = new HashMap<>();
    session.scan(
        "SELECT total_id, kind, amount FROM @inbox_change",
        row ->
            byId.merge(
                row.getLong(1),
                Amounts.of(Line.kind(row.getString(2)), row.getLong(3)),
                Amounts::plus));
    Map<Long, String> names = new HashMap<>();
    session.scan(
        "SELECT * FROM @total", row -> names.put(row.getLong("id"), TotalKey.read(row).toString()));
    Map<String, Amounts> sums = new HashMap<>();
    byId.forEach(
        (id, sum) -> sums.merge(names.getOrDefault(id, "number " + id), sum, Amounts::plus));
    return sums;
  }

  /**
   * Settles every payment that has a row of its own. Any other payment is just its one entry, so it
   * cannot differ.
   */
  private void settleAgain() throws SQLException {
    String sql =
        "SELECT DISTINCT reference FROM @inbox_payment WHERE reference > ?"
            + " ORDER BY reference LIMIT "
            + STEP_PAYMENTS;
    for (List<String> page = session.texts(sql, "");
        !page.isEmpty();
        page = session.texts(sql, page.get(page.size() - 1))) {
      Set<String> references = Set.copyOf(page);
      for (Payment payment : new Payments(session).withIds(page).read().values()) {
        boolean differs = references.contains(payment.reference()) && !payment.isSettled();
        if (differs && payment.form() == Payment.Form.MIGRATED) {
          if (++outdated <= MAX_FAULTS) {
            outdatedPayments.add(payment.source() + ":payment:" + payment.reference());
          }
        } else if (differs && faults.size() < MAX_FAULTS) {
          faults.add(
              "the entries of the payment "
                  + Printable.quoted(payment.reference())
                  + " of "
                  + payment.source()
                  + " are not those that its observations settle to");
        }
      }
    }
  }

  private void add(Entry entry) throws SQLException {
    long start = Balance.quarterHour(entry.at());
    if (start != lastStart && stretch.size() >= STRETCH) {
      compareStretch(start);
    }
    lastStart = start;
    allTime.merge(TotalKey.of(entry).toString(), Amounts.of(entry), Amounts::plus);
    stretch.merge(name(TotalKey.of(entry), start), Amounts.of(entry), Amounts::plus);
  }

  private void compareStretch(long until) throws SQLException {
    Map<String, Amounts> stored = new HashMap<>();
    session.scan(
        """
        SELECT start, source, account, currency, live, q.gross, q.refunded, q.charged_back, q.returned
        FROM @quarter_hour q JOIN @total t ON t.id = q.total_id WHERE start >= ? AND start < ?
        """,
        row ->
            stored.merge(
                name(TotalKey.read(row), row.getLong("start")), Amounts.read(row), Amounts::plus),
        comparedUntil,
        until);
    compare(stored, stretch, "its ledger says");
    stretch.clear();
    comparedUntil = until;
  }

  private void compare(Map<String, Amounts> stored, Map<String, Amounts> added, String addedSay) {
    Set<String> names = new TreeSet<>(stored.keySet());
    names.addAll(added.keySet());
    for (String name : names) {
      Amounts says = stored.getOrDefault(name, Amounts.ZERO);
      Amounts is = added.getOrDefault(name, Amounts.ZERO);
      if (!says.equals(is) && faults.size() < MAX_FAULTS) {
        faults.add(
            "the total " + name + " says " + describe(says) + "; " + addedSay + " " + describe(is));
      }
    }
  }

  private static String name(TotalKey key, long start) {
    return key + " at " + LocalDateTime.ofEpochSecond(start / 1000, 0, ZoneOffset.UTC) + "Z";
  }

  private static String describe(Amounts sum) {
    return "net "
        + sum.net()
        + ", gross "
        + sum.gross()
        + ", refunded "
        + sum.refunded()
        + ", charged back "
        + sum.chargedBack()
        + (sum.returned() == 0 ? "" : ", returned " + sum.returned());
  }
}
