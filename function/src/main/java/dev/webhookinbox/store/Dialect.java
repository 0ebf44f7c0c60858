package dev.webhookinbox.store;

import dev.webhookinbox.event.Problem.Code;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that differs between the databases. Every other class is written once, for both. */
interface Dialect extends AutoCloseable {
  /** How long a transaction waits for the write lock. */
  int LOCK_WAIT_MILLIS = 3500;

  /** The name by which a migration marks a statement as being for this database alone. */
  String name();

  /** Opens a connection on which transactions begin and end only by the SQL that we send. */
  Connection connect() throws SQLException;

  /**
   * Readies a new connection for durable commits, once the database is known to be ours or empty.
   */
  default void adopt(Session session) throws SQLException {}

  /** Whether a connection that has been idle can still be used. Answers within a second. */
  default boolean isAlive(Connection connection) {
    return true;
  }

  /** Stops what another thread is running on {@code connection}, and all that it may try later. */
  void abort(Connection connection) throws SQLException;

  /** Refuses an empty database in which an inbox could not store every event. */
  default void checkFitForNewInbox(Session session) throws SQLException {}

  /** The SQL of the user's own indexes and triggers on the ledger, which migration 2 would lose. */
  default List<String> usersOwnOnLedger(Session session) throws SQLException {
    return List.of();
  }

  /**
   * Takes what has been deleted out of the database's files, as far as that is up to us. False if a
   * reader has kept it there.
   */
  default boolean scrub() {
    return true;
  }

  /**
   * Fills in {@code @}, the column types, and the placeholders for {@link Rows} with these names.
   */
  String fill(String sql, List<String> columns);

  /** The SQL that this database needs at {@code moment}. */
  List<String> statements(Moment moment);

  /** A query for the names of the tables that share a namespace with ours. */
  String listTables();

  /** A query for the name and definition of each of our indexes, less the primary keys. */
  String listIndexes();

  /** Runs statements in order, as cheaply as this database allows. */
  void send(Session session, List<Session.Queued> statements) throws SQLException;

  /** Why the database is of no use just now; null if what was written is at fault. */
  @Nullable Code outage(SQLException failure);

  @Override
  default void close() {}
}
