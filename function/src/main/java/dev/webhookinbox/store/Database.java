package dev.webhookinbox.store;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.text.Printable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Runs transactions. Writers take turns, in this process and across all others, so what one reads
 * stays true until it commits, none deadlocks, and sequence order is commit order.
 */
public final class Database implements AutoCloseable {
  /** The body of a transaction. */
  public interface Work<T> {
    T run(Session session) throws SQLException;
  }

  /** The body of a transaction that has no result. */
  public interface Change {
    void run(Session session) throws SQLException;
  }

  /** However many operators are reading, the writer still gets a connection. */
  static final int MAX_READERS = 2;

  private static final Duration SHORTEST_REST = Duration.ofSeconds(1);

  private final Dialect dialect;
  private final Pool readers;
  private final Pool writer;
  private final Semaphore longRead = new Semaphore(1, true);
  private final long format;
  private @Nullable Session adopted;

  /** Each write fails unless the database has this {@code format}. */
  Database(Dialect dialect, long format) {
    this.dialect = dialect;
    this.format = format;
    readers = new Pool(dialect, MAX_READERS);
    writer = new Pool(dialect, 1);
  }

  /** Opens it for {@code use}. A database that is refused is left untouched. */
  public static Database open(Location location, Format.Use use) {
    Database database = null;
    try {
      database =
          new Database(
              location.dialect(use.creates()),
              use == Format.Use.COPY_TARGET ? Format.UNFINISHED : Format.VERSION);
      Format.prepare(database, use);
      return database;
    } catch (SQLException | StoreException e) {
      if (database != null) {
        database.close();
      }
      throw new StoreException(
          new Problem(
              Code.DATABASE_UNAVAILABLE,
              "cannot use the database "
                  + location
                  + ": "
                  + Printable.firstLine(
                      e.getCause() instanceof SQLException cause && e instanceof StoreException
                          ? cause
                          : e)),
          e);
    }
  }

  /** Runs {@code work} on one snapshot. */
  public <T> T read(Work<T> work) {
    return read(readers, work);
  }

  /** Like {@link #read}, for work of many seconds. One runs at a time, so a reader stays free. */
  public <T> T readAtLength(Work<T> work) {
    Pool.awaitTurn(longRead);
    try {
      return read(work);
    } finally {
      longRead.release();
    }
  }

  /** Runs {@code work} under the write lock, and returns once its commit is on disk. */
  public <T> T write(Work<T> work) {
    try {
      return tryWrite(work);
    } catch (SQLException e) {
      throw new StoreException(describe(e), e);
    }
  }

  /** Like {@link #write}, with no result. */
  public void change(Change change) {
    write(
        session -> {
          change.run(session);
          return true;
        });
  }

  /** Throws unless a write can be committed now. */
  public void checkWritable() {
    change(session -> session.update("UPDATE @inbox_format SET version = version"));
  }

  /** Like {@link #write}, for a caller that can do something about a failure. */
  public <T> T tryWrite(Work<T> work) throws SQLException {
    return writeAnyFormat(
        session -> {
          // The check shares the work's first round trip, unless that would be the commit's.
          AtomicBoolean checked = new AtomicBoolean();
          session.queue(
              Format.READ_VERSION,
              row -> {
                Format.check(row.getLong(1), format);
                checked.set(true);
              });
          T result = work.run(session);
          if (!checked.get()) {
            session.flush();
          }
          return result;
        });
  }

  <T> T writeAnyFormat(Work<T> work) throws SQLException {
    try {
      return writeOnce(work);
    } catch (SQLException e) {
      if (dialect.outage(e) != Code.DATABASE_READ_ONLY) {
        throw e;
      }
      // Nothing was written, and a new connection may lead to a new primary.
      return writeOnce(work);
    } catch (StoreException e) {
      readers.drain(); // SQLite finds its files anew only once every connection is closed.
      throw e;
    }
  }

  /** Takes deleted bodies out of the database's files, where it can. */
  public boolean scrub() {
    return dialect.scrub();
  }

  /**
   * How long a process that has had nothing to do for this long should wait, before it looks for
   * what others have written. A database server may bill for its time awake, and sleeps only if
   * left alone.
   */
  public Duration restAfter(Duration idle) {
    Duration longest = dialect instanceof Sqlite ? SHORTEST_REST : Duration.ofMinutes(15);
    return Collections.max(List.of(SHORTEST_REST, Collections.min(List.of(idle, longest))));
  }

  private <T> T writeOnce(Work<T> work) throws SQLException {
    return writer.lend(
        session -> {
          if (adopted != session) {
            dialect.adopt(session);
            adopted = session;
          }
          return transact(session, Moment.BEGIN_WRITE, work);
        });
  }

  /** Like {@link #read}, on the writer's connection, so that a cold start opens only one. */
  public <T> T readOnWriter(Work<T> work) {
    return read(writer, work);
  }

  private <T> T read(Pool pool, Work<T> work) {
    try {
      return pool.lend(session -> transact(session, Moment.BEGIN_READ, work));
    } catch (SQLException e) {
      throw new StoreException(describe(e), e);
    }
  }

  private static <T> T transact(Session session, Moment begin, Work<T> work) throws SQLException {
    session.queue(begin);
    T result = work.run(session);
    session.queue("COMMIT");
    session.flush();
    return result;
  }

  /** Whether the fault lies with what was written, so that other events may well succeed. */
  public boolean blamesContent(SQLException failure) {
    return dialect.outage(failure) == null;
  }

  public Problem describe(SQLException failure) {
    Code code = requireNonNullElse(dialect.outage(failure), Code.DATABASE_UNAVAILABLE);
    String state =
        switch (code) {
          case DATABASE_BUSY -> "is locked by another connection";
          case DATABASE_FULL -> "is full, or its disk refuses writes";
          case DATABASE_READ_ONLY -> "is read-only";
          default -> "cannot be reached, or failed";
        };
    return new Problem(
        code, "the database " + state + ": try again later", Printable.firstLine(failure));
  }

  Dialect dialect() {
    return dialect;
  }

  @Override
  public void close() {
    dialect.close();
    readers.close();
    writer.close();
  }
}
