package dev.webhookinbox.forward;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.books.Events;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One destination's cursor, lease and rows for one source, within one transaction. The cursor runs
 * over the commit order, so a delivery writes nothing here. Only an event that has failed, or that
 * the operator has asked for, has a row in {@code forward}.
 */
final class Outbox {
  /**
   * A destination's row.
   *
   * @param cursor every event up to here has been tried, or is not owed
   * @param since when the destination was set up
   * @param earlier what earlier settings let through, up to the event {@code earlierUntil}
   * @param dismissals grows whenever the operator gives an event up
   */
  record Position(
      long cursor,
      Standing standing,
      long since,
      @Nullable Filter earlier,
      long earlierUntil,
      long dismissals) {}

  /**
   * When there is something to send.
   *
   * @param at {@link Long#MAX_VALUE} if there is nothing
   * @param taken whether another process has the lease
   * @param slow whether the app takes longer than a delivery can wait
   */
  record NextDue(long at, boolean taken, boolean slow) {}

  /**
   * Selects the events {@code i} after the cursor of the destination {@code d}. It is written this
   * way so that both databases use the index on source and sequence number.
   */
  static final String AFTER = "(i.source, i.seq) > (d.source, d.last_seq) AND i.source <= d.source";

  /** The rows of {@code forward} that belong to the destination {@code d}. */
  static final String ROWS = "@forward f WHERE f.destination = d.name AND f.source = d.source";

  private static final String NEXT_DUE =
      """
      SELECT d.*,
        (SELECT seq FROM @inbox i WHERE %1$s ORDER BY i.source, i.seq LIMIT 1) AS next,
        (SELECT min(due_at) FROM %2$s) AS due_at,
        CASE WHEN state = 'down'
          THEN (SELECT 1 FROM %2$s AND f.state = 'waiting' AND blame = 'app' LIMIT 1) END AS suspect
      FROM @destination d
      """
          .formatted(AFTER, ROWS);

  private static final String OURS = " WHERE name = ? AND source = ?";

  private final Session session;
  private final Destination destination;
  private final String name;
  private final String source;

  Outbox(Session session, Destination destination) {
    this.session = session;
    this.destination = destination;
    this.name = destination.name();
    this.source = destination.source().name();
  }

  /** SQL for whether the event {@code i} is untried at the destination that {@code name} gives. */
  static String notTried(String name) {
    return """
    origin <> 'history'
    AND NOT EXISTS (SELECT 1 FROM @forward f WHERE f.seq = i.seq AND f.destination = %1$s)
    AND NOT EXISTS (SELECT 1 FROM @inbox_sent s WHERE s.seq = i.seq AND s.destination = %1$s)
    """
        .formatted(name);
  }

  boolean isRegistered() throws SQLException {
    return session.number(
            "SELECT 1 FROM @destination" + OURS + " AND types = ?",
            name,
            source,
            destination.filter().text())
        > 0;
  }

  /**
   * Adds the destination, which is owed events from now on. If it exists with other types, the new
   * types apply from now on, and the events that are already owed stay owed.
   */
  void register(long now) throws SQLException {
    long last = Events.lastSeq(session);
    session.update(
        """
        INSERT INTO @destination AS d (name, source, types, last_seq, recorded_from, since) VALUES (?, ?, ?, ?, ?, ?)
        ON CONFLICT (name, source) DO UPDATE SET types = excluded.types, earlier_until = excluded.last_seq,
          earlier_types = CASE WHEN d.earlier_until > d.last_seq THEN coalesce(d.earlier_types || ' ', '') || d.types ELSE d.types END
        WHERE coalesce(d.types, '') <> excluded.types
        """,
        name,
        source,
        destination.filter().text(),
        last,
        last,
        now);
  }

  /** Empty if the destination has been stopped. Events after {@code upTo} do not count. */
  Optional<NextDue> nextDue(String owner, long upTo, long now) throws SQLException {
    return session.first(
        NEXT_DUE + OURS,
        row -> {
          Standing standing = Standing.read(row);
          boolean fresh = row.getLong("next") > 0 && row.getLong("next") <= upTo;
          long due =
              fresh || row.getLong("suspect") > 0
                  ? 0
                  : requireNonNullElse(Session.optionalNumber(row, "due_at"), Long.MAX_VALUE);
          return new NextDue(
              standing.state() == Forwards.State.PAUSED
                  ? Long.MAX_VALUE
                  : Math.max(due, standing.probeAt()),
              row.getLong("leased_until") > now && !owner.equals(row.getString("owner")),
              row.getLong("slow") != 0);
        },
        name,
        source);
  }

  /** Takes the lease, unless another process has it or the app is not to be called now. */
  Optional<Position> take(String owner, long now, long until) throws SQLException {
    String take =
        "UPDATE @destination SET owner = ?, leased_until = ?"
            + OURS
            + " AND (owner = ? OR leased_until <= ?) AND state <> 'paused' AND probe_at <= ?";
    if (session.update(take, owner, until, name, source, owner, now, now) == 0) {
      return Optional.empty();
    }
    return session.first(
        "SELECT * FROM @destination" + OURS,
        row ->
            new Position(
                row.getLong("last_seq"),
                Standing.read(row),
                row.getLong("since"),
                row.getString("earlier_types") == null
                    ? null
                    : Filter.parse(row.getString("earlier_types")),
                row.getLong("earlier_until"),
                row.getLong("dismissals")),
        name,
        source);
  }

  /**
   * Saves the cursor and the app's state, and renews the lease or, with an {@code until} of 0, ends
   * it. Returns false, and saves nothing, if another process has the lease.
   *
   * @param slow null to leave that as it is
   */
  boolean save(String owner, long until, long cursor, Standing standing, @Nullable Boolean slow)
      throws SQLException {
    return session.update(
            "UPDATE @destination SET leased_until = ?, last_seq = ?, state = ?, failures = ?,"
                + " down_since = ?, probe_at = ?, answer = ?, slow = coalesce(CAST(? AS {INT}),"
                + " slow)"
                + OURS
                + " AND owner = ?",
            until,
            cursor,
            standing.state().label(),
            standing.failures(),
            standing.downSince(),
            standing.probeAt(),
            standing.answer(),
            slow == null ? null : slow ? 1L : 0L,
            name,
            source,
            owner)
        > 0;
  }

  /**
   * Records the outcomes of some attempts. An event that the operator has dismissed meanwhile stays
   * dismissed, and one that they have asked for under a new id stays owed.
   */
  void settle(List<Dispatch.Ended> ended) throws SQLException {
    record Settled(Parcel parcel, Attempt attempt, Debt debt) {}
    List<Settled> taken = new ArrayList<>();
    List<Settled> failed = new ArrayList<>();
    List<Records.Row> records = new ArrayList<>();
    for (Dispatch.Ended each : ended) {
      Parcel parcel = each.parcel();
      Attempt attempt = each.attempt();
      Debt debt = parcel.debt().after(attempt, ThreadLocalRandom.current().nextDouble());
      if (debt.state() == Debt.State.DELIVERED) {
        taken.add(new Settled(parcel, attempt, debt));
        records.add(
            new Records.Row(
                parcel.seq(), name, debt.state(), debt.attempts(), attempt.status(), attempt.at()));
      } else {
        failed.add(new Settled(parcel, attempt, debt));
      }
    }
    session.queue(
        "DELETE FROM @forward WHERE (seq, destination, generation) IN (SELECT seq, destination,"
            + " generation FROM {ROWS})",
        Rows.of(taken.stream().filter(each -> !each.parcel.isFresh()).toList())
            .number("seq", each -> each.parcel.seq())
            .text("destination", each -> name)
            .number("generation", each -> each.debt.generation()));
    Records.add(session, records);
    Set<Long> rows = new HashSet<>();
    session.queue(
        "SELECT seq, destination FROM @forward WHERE seq {IN}",
        Rows.numbers(failed.stream().map(each -> each.parcel.seq()).toList()),
        row -> rows.add(row.getString(2).equals(name) ? row.getLong(1) : 0));
    session.flush();
    failed.removeIf(each -> !each.parcel.isFresh() && !rows.contains(each.parcel.seq()));
    session.queue(
        """
        INSERT INTO @forward AS f {VALUES} ON CONFLICT (seq, destination) DO UPDATE SET state = excluded.state,
          blame = excluded.blame, due_at = excluded.due_at, attempts = excluded.attempts,
          failing_since = excluded.failing_since, status = excluded.status, answer = excluded.answer
        """,
        Rows.of(failed)
            .number("seq", each -> each.parcel.seq())
            .text("destination", each -> name)
            .text("source", each -> source)
            .text("state", each -> each.debt.state().label())
            .text("blame", each -> each.debt.blame().label())
            .number("due_at", each -> each.debt.dueAt())
            .number("attempts", each -> each.debt.attempts())
            .number("failing_since", each -> each.debt.failingSince())
            .number("generation", each -> each.debt.generation())
            .number("status", each -> each.attempt.status())
            .text("answer", each -> each.attempt.answer()));
  }

  /** Records that these events will not be sent, since they are older than the destination. */
  void withhold(List<Long> seqs, long now) {
    Records.add(
        session,
        seqs.stream()
            .map(seq -> new Records.Row(seq, name, Debt.State.WITHHELD, 0, null, now))
            .toList());
  }

  /** Makes all that failed during the app's outage due now, even if its retries had ended. */
  void retryAfterOutage(long now) throws SQLException {
    session.update(
        "UPDATE @forward SET state = 'waiting', blame = 'on_trial', due_at = ? WHERE destination ="
            + " ? AND source = ? AND blame = 'app' AND attempts > 0",
        now,
        name,
        source);
  }
}
