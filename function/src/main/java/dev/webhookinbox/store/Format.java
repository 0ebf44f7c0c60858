package dev.webhookinbox.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.text.Printable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The version of the stored format, and the way to it. The resource {@code new.sql} makes a new
 * inbox, and {@code N.sql} migrates one to format {@code N}.
 */
public final class Format {
  /** What a database is opened for. */
  public enum Use {
    /** It must have the current format. */
    EXISTING,
    /** It must hold an inbox, which is migrated. */
    MIGRATE,
    /** It is made or migrated. */
    SERVE,
    /** It is made, or must be unused; and is marked as unfinished. */
    COPY_TARGET;

    boolean creates() {
      return this == SERVE || this == COPY_TARGET;
    }
  }

  public static final long VERSION = 3;

  /** The version of a copy that is still being made, which nothing will open. */
  public static final long UNFINISHED = 0;

  public static final String READ_VERSION = "SELECT version FROM @inbox_format";

  private static final List<String> BOOKKEEPING = List.of("inbox_format", "effect_guard");

  /** How long to wait for another process, which may be migrating a large inbox. */
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private Format() {}

  static void prepare(Database database, Use use) throws SQLException {
    long found = database.readOnWriter(session -> version(session, database.dialect()));
    if (found == 0 && !use.creates()) {
      throw new StoreException(
          "there is no inbox in it: check the address, or run serve to make one");
    } else if (use == Use.EXISTING) {
      check(found, VERSION);
      return;
    }
    if (found > 0 && found < VERSION) {
      System.err.println(
          "Migrating the inbox from format "
              + found
              + " to "
              + VERSION
              + ", or waiting for another process to.");
    }
    Instant deadline = Instant.now().plus(PATIENCE);
    while (found < VERSION || use == Use.COPY_TARGET) {
      try {
        database.writeAnyFormat(session -> migrate(session, database.dialect(), use));
        return;
      } catch (SQLException e) {
        if (database.describe(e).code() != Code.DATABASE_BUSY || Instant.now().isAfter(deadline)) {
          throw e;
        }
      }
    }
  }

  /** Looks again under the lock, since another process may have been first. */
  private static long migrate(Session session, Dialect dialect, Use use) throws SQLException {
    long found = version(session, dialect);
    if (use == Use.COPY_TARGET
        && found > 0
        && session.number("SELECT 1 FROM @inbox UNION ALL SELECT 1 FROM @held LIMIT 1") > 0) {
      throw new StoreException("it is not empty, and a copy never overwrites");
    }
    List<String> usersOwn = found == 1 ? dialect.usersOwnOnLedger(session) : List.of();
    if (found == 0) {
      dialect.checkFitForNewInbox(session);
      queue("new.sql", session, dialect);
    } else {
      session.allowLongWork();
      for (long next = found + 1; next <= VERSION; next++) {
        queue(next + ".sql", session, dialect);
      }
    }
    for (String sql : usersOwn) {
      session.flush();
      try (Statement statement = session.connection().createStatement()) {
        statement.execute(sql);
      }
    }
    mark(session, use == Use.COPY_TARGET ? UNFINISHED : VERSION);
    return found;
  }

  /** A statement ends with its line. One under {@code -- on NAME} is for that dialect alone. */
  private static void queue(String script, Session session, Dialect dialect) {
    for (String sql : read(script).split(";\n", -1)) {
      if (!sql.isBlank() && (!sql.contains("-- on ") || sql.contains("-- on " + dialect.name()))) {
        session.queue(sql.replace("{NOW}", Long.toString(System.currentTimeMillis())));
      }
    }
  }

  private static String read(String script) {
    try (InputStream in = requireNonNull(Format.class.getResourceAsStream(script))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns 0 if the database is empty. Refuses one that this program cannot migrate. */
  private static long version(Session session, Dialect dialect) throws SQLException {
    List<String> tables = session.texts(dialect.listTables());
    if (tables.isEmpty()) {
      return 0;
    } else if (!tables.contains("inbox_format")) {
      throw new StoreException(
          "it is not an inbox, and was left untouched: it holds the table "
              + Printable.quoted(tables.get(0)));
    }
    long version = session.number(READ_VERSION);
    if (version == UNFINISHED || version > VERSION) {
      check(version, VERSION);
    }
    return version;
  }

  static void check(long found, long wanted) {
    if (found == wanted) {
      return;
    } else if (found == UNFINISHED) {
      throw new StoreException("it is an unfinished copy: delete it, and copy again");
    }
    throw new StoreException(
        "it has format "
            + found
            + ", and this program knows format "
            + VERSION
            + (found > VERSION
                ? ": upgrade Webhook Inbox"
                : ": start serve or the function on it, or run webhook-inbox migrate"));
  }

  public static void mark(Session session, long version) {
    session.queue("UPDATE @inbox_format SET version = " + version);
  }

  /** The tables that hold data. */
  public static List<String> tables() {
    return Pattern.compile("CREATE TABLE @(\\w+)")
        .matcher(read("new.sql"))
        .results()
        .map(table -> table.group(1))
        .filter(table -> !BOOKKEEPING.contains(table))
        .toList();
  }

  /** The tables that the user keeps beside ours. */
  public static List<String> otherTables(Database database) {
    List<String> tables = database.read(session -> session.texts(database.dialect().listTables()));
    tables.removeAll(tables());
    tables.removeAll(BOOKKEEPING);
    return tables;
  }

  /** Drops the indexes, and returns the statements that make them again. */
  public static List<String> dropIndexes(Database database) {
    return database.write(
        session ->
            session.list(
                database.dialect().listIndexes(),
                row -> {
                  session.queue("DROP INDEX @" + row.getString(1));
                  return row.getString(2);
                }));
  }
}
