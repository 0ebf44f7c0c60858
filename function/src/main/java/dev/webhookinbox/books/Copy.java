package dev.webhookinbox.books;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Format;
import dev.webhookinbox.store.Location;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.store.StoreException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Copies one snapshot into an empty database of either kind, while deliveries go on. */
public final class Copy {
  /**
   * A finished copy.
   *
   * @param leftOut tables of the user's own that lie beside ours, and were not copied
   */
  public record Done(Check.Report report, List<String> leftOut) {}

  private static final int CHUNK_ROWS = 5000;
  private static final long CHUNK_BYTES = 4 << 20;

  private final Database target;
  private final String table;
  private final List<@Nullable Object[]> chunk = new ArrayList<>();
  private final Map<String, Integer> types = new LinkedHashMap<>();
  private long chunkBytes;
  private long copied;

  private Copy(Database target, String table) {
    this.target = target;
    this.table = table;
  }

  /** The target is marked as unfinished until the last commit, so that nothing opens it early. */
  public static Done of(Database source, Location to, Progress progress) {
    try (Database target = Database.open(to, Format.Use.COPY_TARGET)) {
      // Two addresses can name one database. If the source now bears the mark that was just put on
      // the target, they are the same.
      if (source.read(session -> session.number(Format.READ_VERSION)) == Format.UNFINISHED) {
        target.change(session -> Format.mark(session, Format.VERSION));
        throw new StoreException("an inbox cannot be copied onto itself: name another target");
      }
      List<String> indexes = Format.dropIndexes(target);
      source.read(
          session -> {
            for (String table : Format.tables()) {
              new Copy(target, table).from(session.allowLongWork(), progress);
            }
            return true;
          });
      for (int i = 0; i < indexes.size(); i++) {
        progress.report("indexing", i, indexes.size());
        run(target, indexes.get(i));
      }
      if (!to.isSqlite()) {
        Format.tables().forEach(table -> run(target, "ANALYZE @" + table));
      }
      Check.Report report = Check.of(target, progress);
      if (!report.ok()) {
        throw new StoreException(
            "the copy fails its check, and stays marked as unfinished: " + report.faults().get(0));
      }
      target.change(session -> Format.mark(session, Format.VERSION));
      return new Done(report, Format.otherTables(source));
    }
  }

  private static void run(Database target, String sql) {
    target.change(session -> session.allowLongWork().queue(sql));
  }

  private void from(Session source, Progress progress) throws SQLException {
    run(target, "DELETE FROM @" + table);
    String count = "SELECT count(*) FROM @" + table;
    long rows = source.number(count);
    Session.Handler add =
        row -> {
          add(row);
          progress.report("copying " + table, ++copied, rows);
        };
    String all = "SELECT * FROM @" + table;
    if (table.equals("body") || table.equals("held")) {
      // The driver fetches many rows at a time, and so large bodies are asked for one by one.
      String key = table.equals("body") ? "seq" : "id";
      String length = table.equals("body") ? " WHERE length(bytes)" : " WHERE length(body)";
      source.scan(all + length + " <= 16384", add);
      source.scan(
          "SELECT " + key + " FROM @" + table + length + " > 16384",
          row -> source.scan(all + " WHERE " + key + " = ?", add, row.getObject(1)));
    } else {
      source.scan(all, add);
    }
    write();
    long written = target.read(session -> session.allowLongWork().number(count));
    if (written != rows) {
      throw new StoreException(
          "the copy of " + table + " has " + written + " rows, and should have " + rows);
    }
  }

  private void add(ResultSet row) throws SQLException {
    if (types.isEmpty()) {
      ResultSetMetaData columns = row.getMetaData();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        types.put(columns.getColumnName(i), columns.getColumnType(i));
      }
    }
    @Nullable Object[] values = new Object[types.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = row.getObject(i + 1);
      chunkBytes +=
          values[i] instanceof byte[] blob
              ? blob.length
              : values[i] instanceof String text ? text.length() : 0;
    }
    chunk.add(values);
    if (chunk.size() >= CHUNK_ROWS || chunkBytes >= CHUNK_BYTES) {
      write();
    }
  }

  private void write() {
    Rows<@Nullable Object[]> rows = Rows.of(chunk);
    int next = 0;
    for (Map.Entry<String, Integer> column : types.entrySet()) {
      int i = next++;
      switch (column.getValue()) {
        case Types.INTEGER, Types.BIGINT ->
            rows.number(
                column.getKey(),
                row -> row[i] instanceof Number number ? number.longValue() : null);
        case Types.BLOB, Types.BINARY ->
            rows.bytes(column.getKey(), row -> (byte[]) requireNonNull(row[i]));
        default -> rows.text(column.getKey(), row -> (String) row[i]);
      }
    }
    target.change(session -> session.queue("INSERT INTO @" + table + " {VALUES}", rows));
    chunk.clear();
    chunkBytes = 0;
  }
}
