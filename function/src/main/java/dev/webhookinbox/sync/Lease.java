package dev.webhookinbox.sync;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.provider.ApiAccess;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One process's exclusive right to sync a source, which lapses unless it is renewed. */
final class Lease {
  private final Database database;
  private final String source;
  private final Clock clock;
  private final Duration term;
  private final String owner = UUID.randomUUID().toString();

  Lease(Database database, String source, Clock clock, Duration term) {
    this.database = database;
    this.source = source;
    this.clock = clock;
    this.term = term;
  }

  /** Adds a source's row if it has none. The row records when the source was first set up. */
  static void addRow(Session session, String source, Clock clock) throws SQLException {
    session.update(
        "INSERT INTO @sync (source, state, leased_until, due_at, set_up_at) VALUES (?, '', 0, 0, ?)"
            + " ON CONFLICT DO NOTHING",
        source,
        clock.millis());
  }

  /** Whether the last run had another key or host than the source has now. */
  static boolean hadOtherAccess(Session session, Source source) throws SQLException {
    String sql = "SELECT 1 FROM @sync WHERE source = ? AND last_access <> ?";
    return session.number(sql, source.name(), requireNonNull(source.api()).fingerprint()) > 0;
  }

  /**
   * Returns false if another process holds the lease or, with {@code onlyIfDue}, if no sync is due.
   */
  boolean take(boolean onlyIfDue) {
    return database.write(
        session -> {
          addRow(session, source, clock);
          return session.update(
                  "UPDATE @sync SET owner = ?, leased_until = ? WHERE source = ? AND leased_until"
                      + " <= ? AND due_at <= ?",
                  owner,
                  until(),
                  source,
                  clock.millis(),
                  onlyIfDue ? clock.millis() : Long.MAX_VALUE)
              > 0;
        });
  }

  /**
   * Commits a change and renews the lease in one transaction, which fails if the lease was lost.
   */
  void save(Database.Change change) {
    database.change(
        session -> {
          String renew = "UPDATE @sync SET leased_until = ? WHERE source = ? AND owner = ?";
          if (session.update(renew, until(), source, owner) == 0) {
            throw new Interruption(
                Interruption.Reason.STOPPED, "another process has taken it over");
          }
          change.run(session);
        });
  }

  void release(ApiAccess access, @Nullable String error, Duration rest) {
    database.change(
        session ->
            session.update(
                "UPDATE @sync SET owner = NULL, leased_until = 0, due_at = ?, last_access = ?,"
                    + " error = ?, complete_at = coalesce(CAST(? AS {INT}), complete_at) WHERE"
                    + " source = ? AND owner = ?",
                clock.millis() + rest.toMillis(),
                access.fingerprint(),
                error,
                error == null ? clock.millis() : null,
                source,
                owner));
  }

  private long until() {
    return clock.millis() + term.toMillis();
  }
}
