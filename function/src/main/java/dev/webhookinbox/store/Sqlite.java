package dev.webhookinbox.store;

import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.json.JsonText;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;
import org.sqlite.SQLiteOpenMode;

/** A SQLite file in WAL mode, synced at every commit. */
final class Sqlite implements Dialect {
  private static final List<String> PRAGMAS =
      List.of(
          "synchronous = FULL",
          "fullfsync = ON", // On macOS, a plain fsync stops at the drive's cache.
          "foreign_keys = ON",
          "secure_delete = ON",
          // Ids come in no order, so each rewrites a page of its own: small pages sync sooner, and
          // a long log lets one checkpoint serve many rewrites.
          "page_size = 2048",
          "wal_autocheckpoint = " + Checkpointer.LOG_PAGES,
          "journal_size_limit = 134217728",
          // A commit that split a page walks the whole cache, so a larger one is slower.
          "cache_size = -4000");

  private static final String BEGIN_WRITE = "BEGIN IMMEDIATE";

  /** Rows that share an INSERT. With many more, SQLite spills the statement's journal to a file. */
  private static final int GROUP_ROWS = 4;

  /** How SQLite reports a quota, a limit on a file's size, and no room for its log's index. */
  private static final Set<SQLiteErrorCode> NO_ROOM =
      Set.of(
          SQLiteErrorCode.SQLITE_IOERR_WRITE,
          SQLiteErrorCode.SQLITE_IOERR_SHMOPEN,
          SQLiteErrorCode.SQLITE_IOERR_SHMSIZE);

  private final Path path;
  private final SqliteFiles files;
  private final boolean immutable;
  private final Checkpointer checkpointer;

  Sqlite(Path path, boolean create) throws SQLException {
    SqliteLibrary.load();
    if (create) {
      SqliteFiles.create(path);
    }
    this.path = path;
    files = new SqliteFiles(path);
    immutable = !create && files.isReadOnlyCopy();
    checkpointer = new Checkpointer(this, files);
  }

  /**
   * The mode lacks CREATE, so that a file that has gone missing is an error and not a new, empty
   * inbox.
   */
  static Properties mode(SQLiteOpenMode mode) {
    Properties properties = new Properties();
    properties.setProperty("jdbc.get_generated_keys", "false");
    properties.setProperty(
        "open_mode",
        Integer.toString(mode.flag | SQLiteOpenMode.NOMUTEX.flag | SQLiteOpenMode.OPEN_URI.flag));
    return properties;
  }

  @Override
  public String name() {
    return "sqlite";
  }

  @Override
  public SqliteConnection connect() throws SQLException {
    files.check();
    if (!immutable) {
      files.checkWritable();
    }
    SqliteConnection connection =
        immutable
            ? new SqliteConnection(path.toUri() + "?immutable=1", SQLiteOpenMode.READONLY, null)
            : new SqliteConnection(path.toString(), SQLiteOpenMode.READWRITE, files);
    try (Statement statement = connection.createStatement()) {
      connection.waitForLocks(LOCK_WAIT_MILLIS);
      for (String pragma : PRAGMAS) {
        statement.execute("PRAGMA " + pragma);
      }
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
    // The usual setAutoCommit would begin a transaction now, and another after each commit.
    connection.getConnectionConfig().setAutoCommit(false);
    return connection;
  }

  @Override
  public void adopt(Session session) throws SQLException {
    files.checkWritable();
    // Changing the journal mode does not wait for a lock by itself, and others may be starting too.
    for (Instant deadline = Instant.now().plusMillis(LOCK_WAIT_MILLIS);
        ;
        LockSupport.parkNanos(1_000_000)) {
      try (Statement statement = session.connection().createStatement()) {
        statement.execute("PRAGMA journal_mode = WAL");
        // A process killed in mid-commit leaves events that are visible but not yet synced. This
        // syncs them, before we answer 200 for a duplicate of one.
        statement.execute("PRAGMA wal_checkpoint(PASSIVE)");
        break;
      } catch (SQLException e) {
        if (outage(e) != Code.DATABASE_BUSY || Instant.now().isAfter(deadline)) {
          throw e;
        }
      }
    }
    session.connection().unwrap(SqliteConnection.class).haltAtRollback();
  }

  @Override
  public void abort(Connection connection) throws SQLException {
    connection.unwrap(SqliteConnection.class).halt();
  }

  @Override
  public List<String> usersOwnOnLedger(Session session) throws SQLException {
    return session.texts(
        "SELECT sql FROM sqlite_schema WHERE tbl_name = 'ledger' AND name NOT IN ('ledger',"
            + " 'ledger_key')");
  }

  @Override
  public boolean scrub() {
    return checkpointer.emptyLog();
  }

  /** The statement runs for each of the {@link Rows}, or once for all if it has {@code {IN}}. */
  @Override
  public String fill(String sql, List<String> columns) {

    return sql.replace("@", "")
        .replace("{VALUES}", "(" + String.join(", ", columns) + ") VALUES " + marks(columns))
        .replace("{ROWS}", "(SELECT ? AS " + String.join(", ? AS ", columns) + ") AS r")
        .replace("{IN}", "IN (SELECT value FROM json_each(?))")
        .replace("{INT}", "INTEGER")
        .replace("{TEXT}", "TEXT")
        .replace("{BLOB}", "BLOB")
        .replace("{STRICT}", "STRICT")
        .replace("{CLUSTERED}", "STRICT, WITHOUT ROWID");
  }

  @Override
  public List<String> statements(Moment moment) {
    return switch (moment) {
      case BEGIN_READ -> List.of("BEGIN");
      case BEGIN_WRITE -> List.of(BEGIN_WRITE);
      default -> List.of();
    };
  }

  @Override
  public String listTables() {
    return "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB"
        + " 'sqlite_*' AND name NOT GLOB '_litestream_*'";
  }

  @Override
  public String listIndexes() {
    return "SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND tbl_name IN ('inbox',"
        + " 'ledger')";
  }

  @Override
  public void send(Session session, List<Session.Queued> statements) throws SQLException {
    SqliteConnection connection = session.connection().unwrap(SqliteConnection.class);
    for (Session.Queued queued : statements) {
      switch (queued.sql()) {
        case "BEGIN", BEGIN_WRITE -> {
          files.check();
          boolean write = queued.sql().equals(BEGIN_WRITE);
          if (write) {
            files.checkWritable();
          }
          connection.changesAtBegin = write ? connection.getDatabase().total_changes() : -1;
          run(session, queued);
        }
        case "COMMIT" -> {
          boolean changed =
              connection.changesAtBegin >= 0
                  && connection.changesAtBegin != connection.getDatabase().total_changes();
          if (changed) {
            SqliteStamp.advance(connection);
          }
          run(session, queued);
          files.check();
          if (changed) {
            checkpointer.afterCommit(session);
          }
        }
        default -> run(session, queued);
      }
    }
  }

  private void run(Session session, Session.Queued queued) throws SQLException {
    PreparedStatement statement =
        session.prepare(queued.sql(), () -> fill(queued.sql(), queued.names()));
    List<Object[]> columns = queued.columns();
    if (queued.sql().contains("{IN}")) {
      // The driver fetches a result's column names anew at each run, which costs more than a
      // lookup.
      columns = List.<Object[]>of(new String[] {jsonArray(columns.get(0))});
    }
    int first = queued.sql().contains("{VALUES}") ? insertInGroups(session, queued) : 0;
    for (int row = first; row < (columns.isEmpty() ? 1 : columns.get(0).length); row++) {
      for (int column = 0; column < columns.size(); column++) {
        statement.setObject(column + 1, columns.get(column)[row]);
      }
      if (queued.handler() != null) {
        Session.each(statement.executeQuery(), queued.handler());
      } else if (!columns.isEmpty()) {
        statement.executeUpdate();
      } else if (statement.execute()) {
        statement.getResultSet().close();
      }
    }
  }

  /** Inserts as many rows as make whole groups, and returns how many that was. */
  private int insertInGroups(Session session, Session.Queued insert) throws SQLException {
    List<Object[]> columns = insert.columns();
    int row = 0;
    while (row + GROUP_ROWS <= columns.get(0).length) {
      PreparedStatement statement =
          session.prepare(
              GROUP_ROWS + insert.sql(),
              () -> {
                String more = (", " + marks(insert.names())).repeat(GROUP_ROWS - 1);
                return fill(insert.sql().replace("{VALUES}", "{VALUES}" + more), insert.names());
              });
      for (int mark = 0; mark < GROUP_ROWS * columns.size(); row++) {
        for (Object[] column : columns) {
          statement.setObject(++mark, column[row]);
        }
      }
      statement.executeUpdate();
    }
    return row;
  }

  private static String marks(List<String> columns) {
    return "(" + String.join(", ", Collections.nCopies(columns.size(), "?")) + ")";
  }

  /** It uses no mapper, whose serializers would lengthen a cold start. */
  private static String jsonArray(Object[] values) {
    StringJoiner array = new StringJoiner(",", "[", "]");
    for (Object value : values) {
      array.add(value instanceof String text ? JsonText.quote(text) : String.valueOf(value));
    }
    return array.toString();
  }

  @Override
  public @Nullable Code outage(SQLException failure) {
    return switch (SQLiteErrorCode.getErrorCode(failure.getErrorCode() & 0xff)) {
      case SQLITE_ERROR, SQLITE_CONSTRAINT, SQLITE_TOOBIG, SQLITE_MISMATCH -> null;
      case SQLITE_BUSY -> Code.DATABASE_BUSY;
      case SQLITE_FULL -> Code.DATABASE_FULL;
      case SQLITE_IOERR ->
          failure instanceof SQLiteException e && NO_ROOM.contains(e.getResultCode())
              ? Code.DATABASE_FULL
              : Code.DATABASE_UNAVAILABLE;
      case SQLITE_READONLY -> Code.DATABASE_READ_ONLY;
      default -> Code.DATABASE_UNAVAILABLE;
    };
  }

  @Override
  public void close() {
    checkpointer.close();
  }
}
