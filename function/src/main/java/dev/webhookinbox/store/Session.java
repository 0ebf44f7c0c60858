package dev.webhookinbox.store;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A connection, and the statements that are queued or prepared on it. For one thread at a time. In
 * its SQL, {@code @} comes before each of our tables.
 */
public final class Session implements AutoCloseable {
  /** Takes each row of a result. */
  public interface Handler {
    void accept(ResultSet row) throws SQLException;
  }

  /** Makes a value of the current row. */
  public interface Mapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  /** A statement that waits for the next round trip. With no rows, it runs once. */
  record Queued(String sql, @Nullable Rows<?> rows, @Nullable Handler handler) {
    List<String> names() {
      return rows == null ? List.of() : rows.names;
    }

    List<Object[]> columns() {
      return rows == null ? List.of() : rows.columns;
    }
  }

  private static final int FETCH_ROWS = 1000;
  private static final int MAX_PREPARED = 200;
  private static final long TRUSTED_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final Dialect dialect;
  private final Connection connection;
  private final Map<String, PreparedStatement> prepared = new HashMap<>();
  private final List<Queued> queued = new ArrayList<>();
  private boolean unlimited;
  private long lastUsedNanos;

  Session(Dialect dialect) throws SQLException {
    this.dialect = dialect;
    this.connection = dialect.connect();
  }

  public Connection connection() {
    return connection;
  }

  /** Keeps a statement until something needs a result, so that many can share a round trip. */
  public void queue(String sql) {
    queued.add(new Queued(sql, null, null));
  }

  public void queue(String query, Handler handler) {
    queued.add(new Queued(query, null, handler));
  }

  public void queue(String sql, Rows<?> rows) {
    queue(sql, rows, null);
  }

  public void queue(String query, Rows<?> rows, @Nullable Handler handler) {
    if (rows.size() > 0) {
      queued.add(new Queued(query, rows, handler));
    }
  }

  public void queue(Moment moment) {
    dialect.statements(moment).forEach(this::queue);
  }

  public void flush() throws SQLException {
    if (!queued.isEmpty()) {
      List<Queued> statements = List.copyOf(queued);
      queued.clear();
      dialect.send(this, statements);
      lastUsedNanos = System.nanoTime();
    }
  }

  /** Lifts the time limits that suit a delivery. */
  public Session allowLongWork() throws SQLException {
    unlimited = true;
    connection.setNetworkTimeout(Runnable::run, 0);
    queue(Moment.BEFORE_LONG_WORK);
    return this;
  }

  /** Streams a query's rows, so that a table of any size fits in memory. */
  public void scan(String sql, Handler handler, @Nullable Object... arguments) throws SQLException {
    PreparedStatement query = bind(sql, arguments);
    query.setFetchSize(FETCH_ROWS);
    each(query.executeQuery(), handler);
  }

  public <T> List<T> list(String sql, Mapper<T> mapper, @Nullable Object... arguments)
      throws SQLException {
    List<T> values = new ArrayList<>();
    scan(sql, row -> values.add(mapper.map(row)), arguments);
    return values;
  }

  public <T> Optional<T> first(String sql, Mapper<T> mapper, @Nullable Object... arguments)
      throws SQLException {
    return list(sql, mapper, arguments).stream().findFirst();
  }

  /** The first column of each row of a query. */
  public List<String> texts(String sql, @Nullable Object... arguments) throws SQLException {
    return list(sql, row -> row.getString(1), arguments);
  }

  public List<Long> numbers(String sql, @Nullable Object... arguments) throws SQLException {
    return list(sql, row -> row.getLong(1), arguments);
  }

  /** The one number that a query gives; 0 for NULL, and for no row. */
  public long number(String sql, @Nullable Object... arguments) throws SQLException {
    return first(sql, row -> row.getLong(1), arguments).orElse(0L);
  }

  public int update(String sql, @Nullable Object... arguments) throws SQLException {
    return bind(sql, arguments).executeUpdate();
  }

  public static @Nullable Long optionalNumber(ResultSet row, String column) throws SQLException {
    long number = row.getLong(column);
    return row.wasNull() ? null : number;
  }

  static void each(ResultSet rows, Handler handler) throws SQLException {
    try (rows) {
      while (rows.next()) {
        handler.accept(rows);
      }
    }
  }

  /** The statement that {@code key} stands for; {@code sql} gives its text, the first time. */
  PreparedStatement prepare(String key, Supplier<String> sql) throws SQLException {
    PreparedStatement statement = prepared.get(key);
    if (statement == null) {
      statement = connection.prepareStatement(sql.get());
      prepared.put(key, statement);
    }
    return statement;
  }

  /** Ends a statement that another thread is stuck in. Only {@link #close} may follow. */
  public void abort() {
    try {
      dialect.abort(connection);
    } catch (SQLException e) {
      // The connection is gone already.
    }
  }

  /** A server or a NAT may have dropped it, in silence, while it was idle. */
  boolean isAlive() {
    return System.nanoTime() - lastUsedNanos < TRUSTED_NANOS || dialect.isAlive(connection);
  }

  boolean isReusable() {
    return !unlimited && prepared.size() < MAX_PREPARED;
  }

  private PreparedStatement bind(String sql, @Nullable Object... arguments) throws SQLException {
    flush();
    PreparedStatement statement = prepare(sql, () -> dialect.fill(sql, List.of()));
    for (int i = 0; i < arguments.length; i++) {
      statement.setObject(i + 1, arguments[i]);
    }
    return statement;
  }

  /** Rolls back whatever was not committed. */
  @Override
  public void close() {
    try (connection) {
      connection.rollback();
    } catch (SQLException e) {
      // No transaction was open, or the connection is gone and took it along.
    }
  }
}
