package dev.webhookinbox.statement;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Money;
import dev.webhookinbox.provider.Payout;
import dev.webhookinbox.statement.Statement.Owner;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Keeps one account's payouts, and what the rows of each were found to add up to. */
public final class PayoutStore {
  private final Session session;
  private final Owner owner;

  public PayoutStore(Session session, Owner owner) {
    this.session = session;
    this.owner = owner;
  }

  /**
   * Stores payouts. Each whose rows do not yet add up to it is marked to have its rows read again.
   */
  public void put(List<Payout> payouts) {
    Map<String, Payout> byId = new LinkedHashMap<>();
    payouts.forEach(payout -> byId.put(payout.id(), payout));
    session.queue(
        """
        INSERT INTO @inbox_payout AS p {VALUES} ON CONFLICT (id, source) DO UPDATE SET amount = excluded.amount,
          status = excluded.status, day = excluded.day, arrival = excluded.arrival, trace = excluded.trace,
          contents = excluded.contents, due = CASE WHEN p.rows_net = excluded.amount THEN p.due ELSE excluded.due END
        """,
        Owner.columns(byId.values(), payout -> owner)
            .text("id", Payout::id)
            .number("amount", payout -> payout.amount().minorUnits())
            .text("currency", payout -> payout.amount().currency())
            .text("status", Payout::status)
            .number("created", payout -> payout.created().toEpochMilli())
            .text("day", payout -> day(payout).toString())
            .text("arrival", payout -> Objects.toString(payout.arrival(), null))
            .text("trace", Payout::trace)
            .text("contents", payout -> payout.contents().name())
            .flag("due", payout -> payout.contents() == Payout.Contents.LISTED));
  }

  /** Returns the ids of the payouts whose rows are to be read. */
  public List<String> due() throws SQLException {
    return session.texts(
        "SELECT id FROM @inbox_payout WHERE " + Owner.IS + " AND due = 1", owner.and());
  }

  /** Marks the payouts from this time on to have their rows read again. */
  public void readAgain(long from) throws SQLException {
    session.update(
        "UPDATE @inbox_payout SET due = 1 WHERE "
            + Owner.IS
            + " AND contents = 'LISTED' AND created >= ?",
        owner.and(from));
  }

  /** Marks the payouts that differ from their rows to have those rows read again. */
  public void readAgainWhereDiffering() throws SQLException {
    session.update(
        "UPDATE @inbox_payout SET due = 1 WHERE " + Owner.IS + " AND rows_net <> amount",
        owner.and());
  }

  public void clear() throws SQLException {
    session.update("DELETE FROM @inbox_payout WHERE " + Owner.IS, owner.and());
  }

  /** Records what a payout's rows add up to, and returns a mismatch if that is not its amount. */
  public Optional<Mismatch> explain(String id, long net) throws SQLException {
    String which = " WHERE id = ? AND source = ?";
    session.update(
        "UPDATE @inbox_payout SET rows_net = ?, due = 0" + which, net, id, owner.source());
    return session.first(
        "SELECT amount, currency, created, day FROM @inbox_payout"
            + which
            + " AND amount <> rows_net",
        row -> {
          Instant created = Instant.ofEpochMilli(row.getLong(3));
          return new Mismatch(
              owner,
              id,
              owner.source() + ":payout:" + id,
              Mismatch.PAYOUT_DIFFERS,
              "the payout is "
                  + new Money(row.getLong(1), row.getString(2))
                  + ", and its rows add up to "
                  + new Money(net, row.getString(2)),
              created,
              created);
        },
        id,
        owner.source());
  }

  private static LocalDate day(Payout payout) {
    return requireNonNullElse(
        payout.arrival(), LocalDate.ofInstant(payout.created(), ZoneOffset.UTC));
  }
}
