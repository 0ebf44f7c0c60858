package dev.webhookinbox.store;

import dev.webhookinbox.text.Daemons;
import java.sql.SQLException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Moves SQLite's log into its file, on a thread of its own: when the log is long, so that no
 * request waits for those scattered writes; and when commits pause, so that the file of an idle
 * server is whole. Durability does not depend on it: at {@link #LOG_PAGES}, a commit does whatever
 * is left.
 */
final class Checkpointer implements AutoCloseable {
  static final int LOG_PAGES = 32_000;
  private static final int START_AT_PAGES = LOG_PAGES * 3 / 4;
  private static final int COMMITS_BETWEEN_CHECKS = 16;
  private static final long IDLE_MILLIS = 300;

  /**
   * Emptying the log stops writers while it waits for readers, so it waits briefly, and tries
   * again.
   */
  private static final int TRUNCATE_WAIT_MILLIS = 100;

  private static final int TRUNCATE_ATTEMPTS = 20;

  /** What a checkpoint reports. */
  private record Log(boolean busy, int pages, int moved) {
    boolean isWhole() {
      return !busy && moved == pages;
    }

    boolean isLong() {
      return pages >= START_AT_PAGES && moved < pages;
    }
  }

  private final Sqlite dialect;
  private final SqliteFiles files;
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(
          1, Daemons.named("checkpointer"), new ThreadPoolExecutor.DiscardPolicy());
  private final AtomicLong commits = new AtomicLong();
  private final AtomicBoolean watching = new AtomicBoolean();
  private final AtomicBoolean shortening = new AtomicBoolean();

  Checkpointer(Sqlite dialect, SqliteFiles files) {
    this.dialect = dialect;
    this.files = files;
    thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  }

  /** Starts a checkpoint if the commit that {@code writer} has just made has left the log long. */
  void afterCommit(Session writer) {
    long count = commits.incrementAndGet();
    if (!watching.getAndSet(true)) {
      watch();
    }
    try {
      if (count % COMMITS_BETWEEN_CHECKS == 0
          && run(writer, "NOOP").isLong()
          && !shortening.getAndSet(true)) {
        thread.execute(
            () -> {
              checkpoint("PASSIVE", 1);
              files.flush();
              shortening.set(false);
            });
      }
    } catch (SQLException e) {
      // The commit stands, and the next will meet the fault if it lasts.
    }
  }

  /**
   * Truncates the log, which otherwise keeps old copies of pages. False if a reader prevents it.
   */
  boolean emptyLog() {
    return checkpoint("TRUNCATE", TRUNCATE_ATTEMPTS);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task throws nothing.
  private void watch() {
    long seen = commits.get();
    thread.schedule(
        () -> {
          watching.set(false);
          boolean done = commits.get() == seen && checkpoint("PASSIVE", 1);
          if (!done && !watching.getAndSet(true)) {
            watch();
          }
        },
        IDLE_MILLIS,
        TimeUnit.MILLISECONDS);
  }

  /** Returns whether the whole log is now in the file. */
  private boolean checkpoint(String mode, int attempts) {
    try (Session session = new Session(dialect)) {
      session.connection().unwrap(SqliteConnection.class).waitForLocks(TRUNCATE_WAIT_MILLIS);
      for (int i = 0; i < attempts; i++) {
        Log log = run(session, mode);
        files.check(); // Notes how far the file has come.
        if (log.isWhole()) {
          return true;
        }
        LockSupport.parkNanos(log.busy ? TimeUnit.MILLISECONDS.toNanos(TRUNCATE_WAIT_MILLIS) : 0);
      }
    } catch (SQLException | StoreException e) {
      // The log is whole, and the writer reports any fault that lasts.
    }
    return false;
  }

  private static Log run(Session session, String mode) throws SQLException {
    return session
        .list(
            "PRAGMA wal_checkpoint(" + mode + ")",
            row -> new Log(row.getInt(1) != 0, row.getInt(2), row.getInt(3)))
        .get(0);
  }

  @Override
  public void close() {
    thread.shutdown();
    try {
      thread.awaitTermination(Dialect.LOCK_WAIT_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
