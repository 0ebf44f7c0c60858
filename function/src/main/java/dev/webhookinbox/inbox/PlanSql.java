package dev.webhookinbox.inbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.event.Unusable;
import dev.webhookinbox.ledger.JournalSql;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.text.HeaderLines;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link Plan} as SQL. */
final class PlanSql {
  private PlanSql() {}

  /**
   * The inserts allow no conflict, so that the unique indexes stop the commit should the lock ever
   * fail.
   */
  static void writeEvents(Session session, Plan plan) {
    session.queue(
        "INSERT INTO @inbox {VALUES}",
        Rows.of(plan.accepted)
            .number("seq", Plan.Accepted::seq)
            .text("source", row -> row.event().source())
            .text("id", row -> row.event().id())
            .text("type", row -> row.event().type())
            .text("fingerprint", row -> row.event().fingerprint())
            .number("received_at", row -> row.event().delivery().receivedAt().toEpochMilli())
            .text("sender_id", row -> row.event().senderId())
            .text("concerns", PlanSql::concerns)
            .text("alias", row -> row.event().context().alias())
            .number("changed", row -> row.changed() && row.entries().isEmpty() ? 1L : null)
            .text("origin", row -> row.event().context().origin().label())
            .text("headers", row -> HeaderLines.write(row.event().context().headers())));
    session.queue(
        "INSERT INTO @body {VALUES}",
        Rows.of(plan.accepted)
            .number("seq", Plan.Accepted::seq)
            .bytes("bytes", row -> row.event().delivery().body()));
    session.queue(
        "INSERT INTO @seal {VALUES}",
        Rows.of(plan.sealed)
            .text("source", Plan.Sealed::source)
            .text("name", row -> row.seal().name())
            .text("content", row -> row.seal().content()));
    JournalSql.writePayments(session, plan.journal);
  }

  /**
   * The payment that an event speaks of. It is null if the event booked that payment, since the
   * ledger then links the two.
   */
  private static @Nullable String concerns(Plan.Accepted row) {
    for (Entry entry : row.entries()) {
      if (entry.kind() == Entry.Kind.PAYMENT && entry.reference().equals(row.payment())) {
        return null;
      }
    }
    return row.payment();
  }

  static void writeHolds(Session session, Plan plan) {
    session.queue(
        "DELETE FROM @held WHERE id {IN}",
        Rows.texts(plan.released.stream().map(HeldId::of).toList()));
    // Format 1 may have held it under a fingerprint of what it booked.
    session.queue(
        "DELETE FROM @held WHERE id IN (SELECT h.id FROM {ROWS} JOIN @held h USING (event_id,"
            + " source, type) WHERE h.id <> r.id)",
        Rows.of(
                Stream.concat(plan.released.stream(), plan.holds.values().stream())
                    .filter(KnownEvent::isByTypeAlone)
                    .toList())
            .text("id", HeldId::of)
            .text("source", Reading::source)
            .text("event_id", Reading::id)
            .text("type", Reading::type));
    if (!plan.holds.isEmpty()) {
      session.queue(
          "INSERT INTO @held {VALUES} ON CONFLICT (id) DO UPDATE SET reason = excluded.reason,"
              + " message = excluded.message, body = excluded.body",
          Rows.of(plan.holds.values())
              .text("id", HeldId::of)
              .text("source", Unusable::source)
              .text("event_id", Unusable::id)
              .text("type", Unusable::type)
              .text("origin", hold -> hold.origin().label())
              .text("reason", hold -> hold.problem().code().label())
              .text("message", hold -> hold.problem().inFull())
              .number("received_at", hold -> hold.delivery().receivedAt().toEpochMilli())
              .bytes(
                  "headers", hold -> HeaderLines.write(hold.delivery().headers()).getBytes(UTF_8))
              .bytes("body", hold -> hold.delivery().body()));
    }
  }
}
