package dev.webhookinbox.store;

import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.sqlite.BusyHandler;
import org.sqlite.ProgressHandler;
import org.sqlite.SQLiteCommitListener;
import org.sqlite.SQLiteOpenMode;
import org.sqlite.jdbc4.JDBC4Connection;

/**
 * A connection that retries a lock at short intervals, that another thread can halt, and that stays
 * open if closing it would damage the file.
 */
final class SqliteConnection extends JDBC4Connection {
  /**
   * SQLite's own pauses grow to 100 ms, and would all but never hit the gaps between busy commits.
   */
  private static final long PAUSE_NANOS = 200_000;

  /** How many of SQLite's instructions may run between two looks at {@link #halted}. */
  private static final int STEPS_BETWEEN_LOOKS = 100_000;

  private final @Nullable SqliteFiles files;
  private volatile boolean halted;

  /** What {@code total_changes} was when the last write began; -1 in a read. */
  long changesAtBegin = -1;

  SqliteConnection(String name, SQLiteOpenMode mode, @Nullable SqliteFiles files)
      throws SQLException {
    super("jdbc:sqlite:" + name, name, Sqlite.mode(mode));
    this.files = files;
    if (files != null) {
      files.opened();
    }
  }

  void waitForLocks(long millis) throws SQLException {
    BusyHandler.setHandler(
        this,
        new BusyHandler() {
          private long deadline;

          @Override
          protected int callback(int earlierCalls) {
            if (earlierCalls == 0) {
              deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
            }
            LockSupport.parkNanos(PAUSE_NANOS);
            return System.nanoTime() - deadline < 0 ? 1 : 0;
          }
        });
  }

  /** After a rollback, SQLite would commit each further statement of an effect by itself. */
  void haltAtRollback() throws SQLException {
    lookEvery(STEPS_BETWEEN_LOOKS);
    addCommitListener(
        new SQLiteCommitListener() {
          @Override
          public void onCommit() {}

          @Override
          public void onRollback() {
            halt();
            try {
              lookEvery(1);
            } catch (SQLException closing) {
              // Nothing can run on a closed connection.
            }
          }
        });
  }

  void halt() {
    halted = true;
  }

  private void lookEvery(int steps) throws SQLException {
    ProgressHandler.setHandler(
        this,
        steps,
        new ProgressHandler() {
          @Override
          protected int progress() {
            return halted ? 1 : 0;
          }
        });
  }

  /** The last connection to close moves the log into the file, even into the wrong one. */
  @Override
  public void close() throws SQLException {
    if (!isClosed() && (files == null || files.mayClose())) {
      super.close();
    }
  }
}
