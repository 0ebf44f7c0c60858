package dev.webhookinbox.ledger;

import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The payments and totals that some work may change, from which a {@link Journal} starts. */
public final class LedgerSnapshot {
  /** By {@link Payment#key}. */
  public final Map<String, Payment> payments;

  /** By the string of their {@link TotalKey}. */
  final Map<String, Balance> balances = new HashMap<>();

  long lastTotalId;
  long lastChangeId;

  /** The end of the latest month that is closed. */
  long closedUntil;

  private final Session session;
  private final Set<String> accountsRead = new HashSet<>();

  /**
   * Reads the payments that are {@code wanted}, and those on which the events bear. It takes one
   * round trip, with whatever is queued, if all of them are new.
   */
  public LedgerSnapshot(Session session, Collection<Event> events, Payments wanted)
      throws SQLException {
    this.session = session;
    List<Observation> said = new ArrayList<>();
    List<String> ids = new ArrayList<>();
    List<String> invoices = new ArrayList<>();
    for (Event event : events) {
      said.addAll(event.observations());
      ids.addAll(Filing.ids(event));
      for (Observation observation : event.context().observations()) {
        if (observation instanceof Observation.BelongsTo belongs
            && belongs.figure().reference().equals(belongs.labels().invoice())) {
          invoices.add(belongs.labels().invoice());
        }
      }
    }
    // The default source's total is there from the start, so this has at least one row.
    session.queue(
        "SELECT *, (SELECT max(id) FROM @total) AS last_total, (SELECT max(id) FROM @inbox_change)"
            + " AS last_change, (SELECT max(until) FROM @inbox_closing) AS closed_until FROM @total"
            + " WHERE account IS NULL",
        row -> {
          readBalance(row);
          lastTotalId = row.getLong("last_total");
          lastChangeId = row.getLong("last_change");
          closedUntil = row.getLong("closed_until");
        });
    queueTotals(said);
    payments = wanted.withIds(ids).withLabel("invoice", invoices).read();
    said.clear();
    for (Payment payment : payments.values()) {
      said.addAll(payment.observations());
      payment.lines().forEach(line -> said.add(new Observation.Moved(line.entry())));
    }
    queueTotals(said);
    session.flush();
  }

  private void queueTotals(List<Observation> observations) {
    List<String> unread = new ArrayList<>();
    for (Observation observation : observations) {
      String account = observation.figure().account();
      if (account != null && accountsRead.add(account)) {
        unread.add(account);
      }
    }
    session.queue(Balance.SELECT + " WHERE account {IN}", Rows.texts(unread), this::readBalance);
  }

  private void readBalance(ResultSet row) throws SQLException {
    Balance balance = Balance.read(row);
    balances.put(balance.key().toString(), balance);
  }
}
