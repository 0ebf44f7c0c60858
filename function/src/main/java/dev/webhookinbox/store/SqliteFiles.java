package dev.webhookinbox.store;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Problem.Code;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.SyncFailedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Watches a database's file, its log and the log's index. SQLite goes on committing to a file that
 * has been deleted, replaced or overwritten, though no one can read those commits again.
 */
final class SqliteFiles {
  private static final String RESTORE =
      "to restore a backup, stop, and delete the -wal and -shm files before you start";

  /**
   * Closing a descriptor of a file would drop all of this process's locks on it, so none ever is.
   */
  private static final Map<Object, RandomAccessFile> KEPT_OPEN = new HashMap<>();

  /** Links in this path are resolved, since SQLite keeps the other two beside the real file. */
  private final Path file;

  private final Path log;
  private final Path index;
  private final Path given;
  private final Map<Path, Object> identities = new HashMap<>();
  private int connections;
  private @Nullable FileTime modified;
  private int stamp;

  /**
   * Why the files can never be trusted again, if so. Even closing a connection would then do harm.
   */
  private @Nullable String ruined;

  /** Refuses a log that belongs to another file, before any connection can play it in. */
  SqliteFiles(Path path) throws SQLException {
    try {
      given = path;
      file = path.toRealPath();
    } catch (IOException e) {
      throw new StoreException("there is no such file");
    }
    log = Path.of(file + "-wal");
    index = Path.of(file + "-shm");
    if (file.toFile().length() > 0 && !SqliteStamp.belong(log, file)) {
      throw new StoreException(
          "its log, "
              + log.getFileName()
              + ", belongs to another file, and would destroy this one. If this is a backup, delete"
              + " that log and "
              + index.getFileName()
              + "; if not, put the original file back");
    }
  }

  /** Bodies name customers, so the file is its owner's alone. SQLite's other files follow suit. */
  static void create(Path path) {
    try {
      if (path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
        Files.createFile(
            path,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      } else {
        Files.createFile(path);
      }
    } catch (NoSuchFileException e) {
      throw new StoreException("its folder does not exist");
    } catch (IOException e) {
      if (!Files.isRegularFile(path)) {
        throw new StoreException(
            Files.isDirectory(path)
                ? "it is a folder, not a file"
                : "the file cannot be made there: " + e);
      }
    }
  }

  /** Whether it has no log and none can be made, as with a backup on a read-only disk. */
  boolean isReadOnlyCopy() {
    return !Files.exists(log)
        && !(Files.isWritable(file) && Files.isWritable(requireNonNull(file.getParent())));
  }

  /**
   * Syncs the file ahead of SQLite, which puts that off while commits go on, and then makes one of
   * them wait for all of it.
   */
  void flush() {
    try {
      Object identity = Files.readAttributes(file, BasicFileAttributes.class).fileKey();
      if (identity != null) { // Windows has none, and cannot sync through a reader's descriptor.
        descriptor(identity).sync();
      }
    } catch (SyncFailedException e) {
      // The system may not tell SQLite of this failure too. The log is whole, and a restart plays
      // it again.
      synchronized (this) {
        ruined = "the disk failed to write the database's file: mend it, and restart";
      }
    } catch (IOException e) {
      // The file has gone, which the next check reports.
    }
  }

  private FileDescriptor descriptor(Object identity) throws IOException {
    synchronized (KEPT_OPEN) {
      if (!KEPT_OPEN.containsKey(identity)) {
        KEPT_OPEN.put(identity, new RandomAccessFile(file.toFile(), "r"));
      }
      return KEPT_OPEN.get(identity).getFD();
    }
  }

  synchronized void opened() {
    connections++;
  }

  /** Whether a connection may be closed. The last to close deletes the log and its index. */
  synchronized boolean mayClose() {
    try {
      check();
    } catch (SQLException | StoreException e) {
      // Only what sets ruined matters here.
    }
    if (ruined == null && --connections == 0) {
      identities.keySet().retainAll(Set.of(given));
    }
    return ruined == null;
  }

  synchronized void check() throws SQLException {
    if (ruined == null) {
      BasicFileAttributes now = same(given, "file", "put it back or, " + RESTORE);
      if (connections > 0) {
        same(log, "write-ahead log", "try again");
        checkIndex();
      }
      if (now != null && !now.lastModifiedTime().equals(modified)) {
        checkStamp();
        modified = now.lastModifiedTime();
      }
    }
    if (ruined != null) {
      throw new StoreException(ruined);
    }
  }

  /**
   * Refuses a file that has been made read-only. SQLite would go on writing to it while it is open,
   * and would give its mode to the log.
   */
  void checkWritable() {
    if (!Files.isWritable(file)) {
      throw new StoreException(
          new Problem(
              Code.DATABASE_READ_ONLY, "the database's file is read-only: make it writable"),
          null);
    }
  }

  /** The index holds the locks, so another process may have written beside us since it went. */
  private void checkIndex() {
    try {
      same(index, "-shm file", "restart");
    } catch (StoreException e) {
      ruined = e.getMessage();
    }
  }

  private void checkStamp() throws SQLException {
    int now = SqliteStamp.ofFile(file);
    if ((stamp != 0 && (now == 0 || now - stamp < 0)) || !SqliteStamp.belong(log, file)) {
      ruined = "the database's file was overwritten while in use: " + RESTORE;
    }
    stamp = now;
  }

  /**
   * A file is known from the first call that finds it. Windows has no keys, and lets no one delete
   * an open file.
   */
  private @Nullable BasicFileAttributes same(Path path, String role, String advice) {
    BasicFileAttributes now = null;
    try {
      now = Files.readAttributes(path, BasicFileAttributes.class);
      Object identity = requireNonNullElse(now.fileKey(), path);
      if (identities.computeIfAbsent(path, unknown -> identity).equals(identity)) {
        return now;
      }
    } catch (IOException e) {
      if (!identities.containsKey(path)) {
        return null;
      }
    }
    throw new StoreException(
        "the database's "
            + role
            + " was "
            + (now == null ? "deleted or moved" : "replaced")
            + " while in use: "
            + advice);
  }
}
