package dev.webhookinbox.store;

import static dev.webhookinbox.inbox.InboxSuite.apply;
import static dev.webhookinbox.inbox.Readings.payment;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.books.Check;
import dev.webhookinbox.books.Copy;
import dev.webhookinbox.books.Progress;
import dev.webhookinbox.books.Totals;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.inbox.Address;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.inbox.InboxException;
import dev.webhookinbox.inbox.Readings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** What only a database in a file has to get right. */
class SqliteTest {
  @TempDir Path folder;

  @Test
  void newFileIsItsOwnersAloneAndItsTablesAreStrict() throws IOException {
    assumeTrue(folder.getFileSystem().supportedFileAttributeViews().contains("posix"));

    try (Database database = Database.open(address("inbox.db").location(), Format.Use.SERVE)) {
      assertThatThrownBy(
              () -> database.write(session -> session.update("UPDATE total SET amount = 'x'")))
          .hasMessageContaining("cannot store TEXT");
    }

    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(folder.resolve("inbox.db"))))
        .isEqualTo("rw-------");
  }

  @ParameterizedTest
  @CsvSource({
    "missing/inbox.db, its folder does not exist",
    "., it is a folder",
    "notes.txt/inbox.db, cannot be made there",
    "notes.txt, not a database"
  })
  void unfitPathIsRefusedWithItsCause(String path, String cause) throws IOException {
    Path notes = Files.writeString(folder.resolve("notes.txt"), "someone's notes, and no database");

    assertThatThrownBy(() -> open(path))
        .isInstanceOf(InboxException.class)
        .hasMessageContaining(cause);
    assertThat(notes).hasContent("someone's notes, and no database");
    assertThat(folder.toFile().list()).containsExactly("notes.txt");
  }

  @Test
  @Timeout(120)
  void logIsMovedIntoTheFileBeforeACommitWouldHaveTo() throws Exception {
    byte[] body = new byte[100_000];
    try (Inbox inbox = Inbox.open(address("inbox.db"), List.of())) {
      for (int i = 0; i < 500; i++) { // Most of the way to a full log.
        inbox.apply(Readings.delivered(Readings.payment("e" + i, 1), body, Readings.NOW));
      }
      while (Files.size(folder.resolve("inbox.db")) < 30_000_000) {
        Thread.sleep(10);
      }

      assertThat(Files.size(folder.resolve("inbox.db-wal")))
          .isLessThan(2048L * Checkpointer.LOG_PAGES);
      assertThat(Check.of(inbox.database(), Progress.NONE).bodies()).isEqualTo(500);
    }
  }

  @Test
  void mistypedPathIsNoNewInbox() {
    assertThatThrownBy(() -> Inbox.openExisting(address("typo.db"), List.of()))
        .hasMessageContaining("there is no such file");
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({
    "inbox.db, false",
    "inbox.db, true",
    "inbox.db-wal, false",
    "inbox.db-wal, true",
    "inbox.db-shm, false",
    "inbox.db-shm, true"
  })
  void nothingIsAcceptedIntoAFileThatWasDeletedOrReplaced(String name, boolean replaced)
      throws IOException {
    try (Inbox inbox = open("inbox.db")) {
      assertThat(apply(inbox, payment("a", 1))).isEqualTo("accepted");

      Files.delete(folder.resolve(name));
      if (replaced) {
        Files.createFile(folder.resolve(name));
      }

      assertThat(apply(inbox, payment("b", 1))).isEqualTo("refused database_unavailable");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "SQLITE_IOERR_WRITE, DATABASE_FULL",
    "SQLITE_IOERR_SHMSIZE, DATABASE_FULL",
    "SQLITE_IOERR_FSYNC, DATABASE_UNAVAILABLE"
  })
  void diskThatRefusesWritesCountsAsFull(SQLiteErrorCode error, Code code) throws SQLException {
    assertThat(
            new Sqlite(folder.resolve("inbox.db"), true).outage(new SQLiteException("I/O", error)))
        .isEqualTo(code);
  }

  @Test
  void nothingIsReadFromAnotherFileUnderOurName() throws IOException {
    open("other.db").close();
    try (Inbox inbox = open("inbox.db")) {
      Files.move(
          folder.resolve("other.db"),
          folder.resolve("inbox.db"),
          StandardCopyOption.REPLACE_EXISTING);

      assertThatThrownBy(() -> new Totals(inbox.database()).allTime())
          .hasMessageContaining("was replaced");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a copy", "the file as it was"})
  void logIsNeverPlayedIntoABackup(String backup) throws Exception {
    try (Inbox inbox = open("inbox.db")) {
      apply(inbox, payment("a", 1));
      backUp(inbox, backup);
      apply(inbox, payment("b", 1));
      inbox.database().scrub();
      apply(inbox, payment("c", 1));
      Files.copy(folder.resolve("inbox.db"), folder.resolve("killed.db"));
      Files.copy(folder.resolve("inbox.db-wal"), folder.resolve("killed.db-wal"));
      Files.copy(folder.resolve("inbox.db-wal"), folder.resolve("backup.db-wal"));
    }
    byte[] before = Files.readAllBytes(folder.resolve("backup.db"));

    assertThatThrownBy(() -> open("backup.db"))
        .hasMessageContainingAll("backup.db-wal", "belongs to another file");

    assertThat(folder.resolve("backup.db")).hasBinaryContent(before);
    assertThat(eventsIn("killed.db")).isEqualTo(3);
    Files.delete(folder.resolve("backup.db-wal"));
    assertThat(eventsIn("backup.db")).isOne();
  }

  /** Such a backup has the file's stamp, and its rows on other pages. */
  @Test
  void logIsNeverPlayedIntoABackupThatSqliteVacuumed() throws Exception {
    try (Inbox inbox = open("inbox.db");
        Connection other =
            DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("inbox.db"));
        Statement statement = other.createStatement()) {
      apply(inbox, payment("a", 1));
      statement.execute("CREATE TABLE orders (id)");
      statement.execute("VACUUM INTO '" + folder.resolve("backup.db") + "'");
      statement.execute("PRAGMA wal_checkpoint(PASSIVE)");
      open("inbox.db").close(); // A change of schema that the log holds is no sign of a backup.
      apply(inbox, payment("b", 1));
      Files.copy(folder.resolve("inbox.db-wal"), folder.resolve("backup.db-wal"));
    }

    assertThatThrownBy(() -> open("backup.db")).hasMessageContaining("belongs to another file");
    Files.delete(folder.resolve("backup.db-wal"));
    assertThat(eventsIn("backup.db")).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"a copy", "the file as it was"})
  void backupThatIsWrittenOverTheLiveFileGetsNoEventAndStaysWhole(String backup) throws Exception {
    try (Inbox inbox = open("inbox.db")) {
      apply(inbox, payment("a", 1));
      backUp(inbox, backup);
      apply(inbox, payment("b", 1));
      inbox.database().scrub();
      apply(inbox, payment("c", 1));
      Files.write(folder.resolve("inbox.db"), Files.readAllBytes(folder.resolve("backup.db")));

      assertThat(inbox.apply(payment("d", 1)).problem().message()).contains("overwritten");
      assertThat(apply(inbox, payment("d", 1))).isEqualTo("refused database_unavailable");
    }
    assertThat(folder.resolve("inbox.db")).hasSameBinaryContentAs(folder.resolve("backup.db"));
  }

  @Test
  @Timeout(60)
  void fileOfAnIdleServerIsWholeByItself() throws Exception {
    try (Inbox inbox = open("inbox.db")) {
      inbox.applyAll(IntStream.range(0, 300).mapToObj(i -> payment("e" + i, 1)).toList());
      int last =
          inbox.database().read(session -> session.number("PRAGMA application_id")).intValue();
      while (SqliteStamp.ofFile(folder.resolve("inbox.db")) != last) {
        Thread.sleep(50);
      }
      inbox.database().dialect().close(); // Waits for the checkpoint to end.
      Files.copy(folder.resolve("inbox.db"), folder.resolve("cp.db"));
    }

    assertThat(eventsIn("cp.db")).isEqualTo(300);
  }

  @Test
  void prunedAndDismissedBodiesCannotBeReadInAnyFile() throws Exception {
    try (Inbox inbox = open("inbox.db")) {
      Operations operations =
          new Operations(
              inbox,
              Settings.withoutSources(Map.of()),
              Clock.offset(Clock.systemUTC(), Duration.ofDays(9000)),
              Progress.NONE);
      List<Reading> readings = new ArrayList<>();
      for (int i = 0; i < 500; i++) {
        Event event =
            Readings.delivered(
                payment("e" + i, 1),
                (" ".repeat(i * 7) + "buyer@example.com").getBytes(UTF_8),
                Readings.NOW);
        readings.add(i % 25 == 0 ? event.failed(new Problem(Code.INVALID_EVENT, "?")) : event);
      }
      inbox.applyAll(readings);

      operations.prune(new Arguments().with("days", 0));
      operations
          .listings()
          .held(new Arguments())
          .held()
          .forEach(item -> operations.dismiss(new Arguments().with("id", item.id())));

      for (String name : List.of("inbox.db", "inbox.db-wal")) {
        assertThat(Files.readString(folder.resolve(name), ISO_8859_1).contains("example.com"))
            .as(name)
            .isFalse();
      }
    }
  }

  private void backUp(Inbox inbox, String kind) throws IOException {
    if (kind.equals("a copy")) {
      Copy.of(inbox.database(), address("backup.db").location(), Progress.NONE);
    } else {
      inbox.database().scrub();
      Files.copy(folder.resolve("inbox.db"), folder.resolve("backup.db"));
    }
  }

  private long eventsIn(String name) {
    try (Inbox inbox = open(name)) {
      Check.Report report = Check.of(inbox.database(), Progress.NONE);
      assertThat(report.faults()).isEmpty();
      return report.events();
    }
  }

  @Test
  void syncingTheFileAheadOfSqliteKeepsItsLock() throws Exception {
    Path locks = Path.of("/proc/locks");
    assumeTrue(Files.exists(locks));
    Path file = folder.resolve("inbox.db");

    try (Database database = Database.open(address("inbox.db").location(), Format.Use.SERVE)) {
      database.checkWritable();
      new SqliteFiles(file).flush();

      assertThat(Files.readString(locks))
          .contains(":" + Files.getAttribute(file, "unix:ino") + " ");
    }
  }

  @Test
  void setUpWaitsForAnotherConnectionsLock() throws SQLException {
    CompletableFuture<Inbox> opening;
    try (Connection other =
            DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("inbox.db"));
        Statement statement = other.createStatement()) {
      statement.execute("BEGIN IMMEDIATE");
      opening = CompletableFuture.supplyAsync(() -> open("inbox.db"));

      assertThatThrownBy(() -> opening.get(300, TimeUnit.MILLISECONDS))
          .isInstanceOf(TimeoutException.class);
    }

    try (Inbox inbox = opening.join()) {
      assertThat(apply(inbox, payment("a", 1))).isEqualTo("accepted");
    }
  }

  private Inbox open(String path) {
    return Inbox.open(address(path), List.of());
  }

  private Address address(String path) {
    return Address.parse(folder.resolve(path).toString(), null);
  }
}
