package dev.webhookinbox.store;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.text.Daemons;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** PostgreSQL, with our tables in the schema {@code webhook_inbox}. */
final class Postgres implements Dialect {
  /** The key of the advisory lock that writers share: "webhook" in ASCII. */
  private static final long LOCK = 0x776562686f6f6bL;

  /** How long a writer may keep the lock while saying nothing, as a frozen instance does. */
  private static final int SILENCE_MILLIS = 3000;

  /**
   * Keeps a plan that was cached while the tables were small from scanning them when they are
   * large.
   */
  private static final String USE_INDEXES =
      "SELECT set_config('plan_cache_mode', 'force_generic_plan', true),"
          + " set_config('enable_seqscan', 'off', true), set_config('enable_hashjoin', 'off',"
          + " true), set_config('enable_mergejoin', 'off', true), set_config('jit', 'off', true)";

  private static final List<String> PLAN_AS_USUAL =
      Stream.of(
              "plan_cache_mode",
              "enable_seqscan",
              "enable_hashjoin",
              "enable_mergejoin",
              "enable_sort")
          .map(name -> "SET LOCAL " + name + " TO DEFAULT")
          .toList();

  /** Every setting ends with the transaction. */
  private static final String BEGIN_WRITE =
      USE_INDEXES
          + ", set_config('synchronous_commit', replace(current_setting('synchronous_commit'),"
          + " 'off', 'on'), true),"
          + (" set_config('idle_in_transaction_session_timeout', '" + SILENCE_MILLIS + "', true),")
          + (" set_config('lock_timeout', '" + LOCK_WAIT_MILLIS + "', true),")
          + (" set_config('statement_timeout', '" + LOCK_WAIT_MILLIS + "', true),")
          + (" pg_advisory_xact_lock(" + LOCK + ")");

  /**
   * Makes every listing walk an index, which the planner would not do while its statistics lag
   * behind a burst.
   */
  private static final String BEGIN_READ =
      "SELECT set_config(name, 'off', true) FROM unnest(ARRAY['enable_seqscan',"
          + " 'enable_bitmapscan', 'enable_sort', 'jit']) AS name";

  /**
   * No timeout covers a client that froze halfway through sending, so whoever waits ends it. The
   * age of its statement tells that, where the age of its transaction would not.
   */
  private static final String EVICT =
      "SELECT pg_terminate_backend(pid) FROM pg_locks l JOIN pg_stat_activity a USING (pid)"
          + " WHERE locktype = 'advisory' AND granted AND datname = current_database()"
          + (" AND (classid::bigint << 32 | objid::bigint) = " + LOCK)
          + (" AND wait_event_type = 'Client' AND state_change < now() - interval '"
              + SILENCE_MILLIS
              + " ms'");

  private static final int PING_MILLIS = 500;

  private final String url;
  private final Properties properties = new Properties();

  Postgres(String url, Properties given) {
    this.url = url;
    properties.put("ApplicationName", "webhook-inbox");
    properties.put("connectTimeout", "3");
    properties.put("socketTimeout", "5");
    properties.put("cancelSignalTimeout", "1");
    properties.put("targetServerType", url.contains(",") ? "preferPrimary" : "any");
    properties.put("tcpKeepAlive", "true");
    properties.put("logServerErrorDetail", "false");
    properties.put("cloudSqlRefreshStrategy", "lazy");
    properties.putAll(given);
  }

  @Override
  public String name() {
    return "postgres";
  }

  /** It avoids {@code DriverManager}, which cannot see into a function's class loader. */
  @Override
  public Connection connect() throws SQLException {
    Connection connection = requireNonNull(new org.postgresql.Driver().connect(url, properties));
    try (Statement statement = connection.createStatement();
        ResultSet backend = statement.executeQuery("SELECT pg_backend_pid()")) {
      // A pooler gives its clients process ids of its own. It may hand each transaction to another
      // server connection, which has other statements under our names, so none is named.
      PGConnection driver = connection.unwrap(PGConnection.class);
      if (backend.next() && backend.getInt(1) != driver.getBackendPID()) {
        driver.setPrepareThreshold(0);
      }
      connection.setAutoCommit(false);
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  /** The limit is short, since closing a dead TLS connection waits for it a second time. */
  @Override
  public boolean isAlive(Connection connection) {
    try {
      int usual = connection.getNetworkTimeout();
      connection.setNetworkTimeout(Runnable::run, PING_MILLIS);
      boolean alive = connection.isValid(0);
      connection.setNetworkTimeout(Runnable::run, usual);
      return alive;
    } catch (SQLException e) {
      return false;
    }
  }

  /** Closing alone would leave the server running the statement, and holding the lock. */
  @Override
  public void abort(Connection connection) throws SQLException {
    try {
      connection.unwrap(PGConnection.class).cancelQuery();
    } finally {
      connection.abort(work -> Daemons.named("abort").newThread(work).start());
    }
  }

  @Override
  public void checkFitForNewInbox(Session session) throws SQLException {
    String encoding =
        session.connection().unwrap(PGConnection.class).getParameterStatus("server_encoding");
    if (!"UTF8".equals(encoding) && !"SQL_ASCII".equals(encoding)) {
      throw new StoreException(
          "its encoding is "
              + encoding
              + ", which cannot hold every id: make one with CREATE DATABASE ... ENCODING 'UTF8'"
              + " TEMPLATE template0");
    }
  }

  /**
   * Each column of {@link Rows} is one array. A select list unnests them without copying them
   * first.
   */
  @Override
  public String fill(String sql, List<String> columns) {
    String names = "(" + String.join(", ", columns) + ")";
    String arrays = "unnest(" + String.join(", ", Collections.nCopies(columns.size(), "?")) + ")";
    return sql.replace("@", "webhook_inbox.")
        .replace(
            "{VALUES}",
            names
                + " SELECT "
                + String.join(", ", Collections.nCopies(columns.size(), "unnest(?)")))
        .replace("{ROWS}", arrays + " AS r " + names)
        .replace("{IN}", "= ANY (?)")
        .replace("{INT}", "bigint")
        .replace("{TEXT}", "text COLLATE \"C\"")
        .replace("{BLOB}", "bytea")
        .replace("{STRICT}", "")
        .replace("{CLUSTERED}", "");
  }

  @Override
  public List<String> statements(Moment moment) {
    return switch (moment) {
      case BEGIN_READ ->
          List.of(
              "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY",
              BEGIN_READ,
              "SET LOCAL plan_cache_mode = force_custom_plan");
      case BEGIN_WRITE -> List.of("BEGIN ISOLATION LEVEL READ COMMITTED", BEGIN_WRITE);
      case BEFORE_EFFECTS -> PLAN_AS_USUAL;
      case AFTER_EFFECTS -> List.of(USE_INDEXES);
      case BEFORE_LONG_WORK ->
          Stream.concat(
                  PLAN_AS_USUAL.stream(),
                  Stream.of(
                      "SET LOCAL statement_timeout = 0",
                      "SET LOCAL idle_in_transaction_session_timeout = 0"))
              .toList();
    };
  }

  @Override
  public String listTables() {
    return "SELECT tablename FROM pg_tables WHERE schemaname = 'webhook_inbox'";
  }

  @Override
  public String listIndexes() {
    return "SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'webhook_inbox' AND"
        + " indexname !~ '_pkey$' AND tablename IN ('inbox', 'ledger')";
  }

  /** One round trip: the statements go as one script. */
  @Override
  public void send(Session session, List<Session.Queued> statements) throws SQLException {
    StringJoiner key = new StringJoiner(";");
    statements.forEach(queued -> key.add(queued.sql()));
    PreparedStatement script =
        session.prepare(
            key.toString(),
            () ->
                statements.stream()
                    .map(queued -> fill(queued.sql(), queued.names()))
                    .collect(Collectors.joining(";")));
    int parameter = 1;
    for (Session.Queued queued : statements) {
      for (Object[] column : queued.columns()) {
        script.setObject(parameter++, column);
      }
    }
    try {
      execute(script, session.connection(), statements.get(0).sql().startsWith("BEGIN"));
    } catch (SQLException e) {
      if (outage(e) == Code.DATABASE_BUSY) {
        session.connection().rollback();
        session.prepare(EVICT, () -> EVICT).execute();
      }
      throw e;
    }
    for (Session.Queued queued : statements) {
      if (queued.handler() != null) {
        Session.each(script.getResultSet(), queued.handler());
      }
      script.getMoreResults();
    }
    script.clearParameters(); // Or each script would keep its last bodies in memory.
  }

  /**
   * Keeps the driver from sending a {@code BEGIN} of its own, whose answer would wake this thread a
   * second time.
   */
  private static void execute(PreparedStatement script, Connection connection, boolean begins)
      throws SQLException {
    connection.setAutoCommit(begins);
    try {
      script.execute();
    } finally {
      if (!connection.isClosed()) {
        connection.setAutoCommit(false);
      }
    }
  }

  @Override
  public @Nullable Code outage(SQLException failure) {
    String state = requireNonNullElse(failure.getSQLState(), "08000");
    return switch (state) {
      case "55P03", "57014", "40P01" -> Code.DATABASE_BUSY;
      case "53100" -> Code.DATABASE_FULL;
      case "25006" -> Code.DATABASE_READ_ONLY;
      // Bad data, a constraint, a transaction that an effect spoilt, a limit, or a trigger.
      default -> state.matches("(22|23|25P0[12]|3B|54|P0).*") ? null : Code.DATABASE_UNAVAILABLE;
    };
  }
}
