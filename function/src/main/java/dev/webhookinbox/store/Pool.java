package dev.webhookinbox.store;

import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Problem.Code;
import java.sql.SQLException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A few connections. Each is opened when it is first needed, and dropped at its first failure. */
final class Pool implements AutoCloseable {
  private final Dialect dialect;
  private final Semaphore turns;
  private final Deque<Session> idle = new ConcurrentLinkedDeque<>();
  private volatile boolean closed;

  Pool(Dialect dialect, int size) {
    this.dialect = dialect;
    turns = new Semaphore(size, true);
  }

  /** Lends a session to {@code work}, which must leave no transaction open when it returns. */
  <T> T lend(Database.Work<T> work) throws SQLException {
    awaitTurn(turns);
    Session session = idle.poll();
    try {
      if (session != null && !session.isAlive()) {
        session.close();
        session = null;
        drain();
      }
      session = session == null ? new Session(dialect) : session;
      T result = work.run(session);
      if (session.isReusable() && !closed) {
        idle.push(session);
        session = null;
      }
      return result;
    } finally {
      if (session != null) {
        session.close();
      }
      turns.release();
    }
  }

  static void awaitTurn(Semaphore turns) {
    try {
      if (turns.tryAcquire(Dialect.LOCK_WAIT_MILLIS, TimeUnit.MILLISECONDS)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new StoreException(
        new Problem(Code.DATABASE_BUSY, "the database is busy with other work: try again later"),
        null);
  }

  @Override
  public void close() {
    closed = true;
    drain();
  }

  /** Closes the idle connections. */
  void drain() {
    for (Session session = idle.poll(); session != null; session = idle.poll()) {
      session.close();
    }
  }
}
