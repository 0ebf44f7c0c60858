package dev.webhookinbox.store;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.OptionalInt;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntPredicate;
import org.sqlite.SQLiteOpenMode;
import org.sqlite.jdbc4.JDBC4Connection;

/**
 * Ties a log to its file, which SQLite does not: it plays any log into whatever file has the name.
 * The header's application id is a counter, which starts at random and which each commit raises. So
 * each log holds a stamp, and its file has the one before or a slightly later one.
 */
final class SqliteStamp {
  /** A file's first stamp has these bits clear, and follows 0. */
  private static final int FIRST_MASK = 0xffff;

  private static final int LOG_HEADER_BYTES = 32;
  private static final int FRAME_HEADER_BYTES = 24;
  private static final int SCHEMA_OFFSET = 40;
  private static final int STAMP_OFFSET = 68;

  private SqliteStamp() {}

  static void advance(Connection writer) throws SQLException {
    try (Statement statement = writer.createStatement()) {
      int last = read(statement, "application_id");
      int next =
          last == 0 || last == -1 ? ThreadLocalRandom.current().nextInt(1, 0x7fff) << 16 : last + 1;
      statement.execute("PRAGMA application_id = " + next);
    }
  }

  /**
   * The stamp in the file itself, whatever its log says. SQLite reads it, since closing a
   * descriptor of our own would drop this process's locks on the file.
   */
  static int ofFile(Path file) throws SQLException {
    return ofFile(file, "application_id");
  }

  private static int ofFile(Path file, String field) throws SQLException {
    try (Connection connection =
            new JDBC4Connection(
                "", file.toUri() + "?immutable=1", Sqlite.mode(SQLiteOpenMode.READONLY));
        Statement statement = connection.createStatement()) {
      statement.execute("PRAGMA writable_schema = ON"); // Or half a checkpoint would look corrupt.
      return read(statement, field);
    }
  }

  /**
   * Whether {@code log} may be played into {@code file}. The log is read first, since the file's
   * stamp can only grow meanwhile.
   */
  static boolean belong(Path log, Path file) throws SQLException {
    try (RandomAccessFile frames = new RandomAccessFile(log.toFile(), "r")) {
      OptionalInt first = find(frames, STAMP_OFFSET, value -> value != 0);
      if (first.isEmpty()) {
        return true;
      }
      int stamp = ofFile(file);
      // VACUUM INTO keeps the stamp and moves the rows. It also raises the schema's version.
      int schema = ofFile(file, "schema_version");
      if (find(frames, SCHEMA_OFFSET, value -> value >= schema).orElse(schema) < schema) {
        return false;
      }
      int ahead = stamp - first.getAsInt();
      return stamp == 0
          ? (first.getAsInt() & FIRST_MASK) == 0
          : ahead >= -1 && ahead <= FIRST_MASK + frames.length() / 512;
    } catch (IOException noLog) {
      return true;
    }
  }

  /**
   * The first {@code wanted} value that the log gives a field of the header, or else its last. A
   * frame is a page's number, a size, the log's salt, a checksum, and the page. Page 1 has the
   * header.
   */
  private static OptionalInt find(RandomAccessFile log, int offset, IntPredicate wanted)
      throws IOException {
    ByteBuffer header = read(log, 0, LOG_HEADER_BYTES);
    long frameBytes = FRAME_HEADER_BYTES + Integer.toUnsignedLong(header.getInt(8));
    OptionalInt found = OptionalInt.empty();
    for (long at = LOG_HEADER_BYTES;
        at + frameBytes <= log.length() && found.stream().noneMatch(wanted);
        at += frameBytes) {
      ByteBuffer frame = read(log, at, FRAME_HEADER_BYTES + STAMP_OFFSET + Integer.BYTES);
      if (frame.getLong(8) != header.getLong(16)) {
        break; // Left from before the log began again.
      } else if (frame.getInt(0) == 1) {
        found = OptionalInt.of(frame.getInt(FRAME_HEADER_BYTES + offset));
      }
    }
    return found;
  }

  private static ByteBuffer read(RandomAccessFile file, long position, int length)
      throws IOException {
    byte[] bytes = new byte[length];
    file.seek(position);
    file.readFully(bytes);
    return ByteBuffer.wrap(bytes);
  }

  private static int read(Statement statement, String field) throws SQLException {
    try (ResultSet row = statement.executeQuery("PRAGMA " + field)) {
      row.next();
      return row.getInt(1);
    }
  }
}
