package dev.webhookinbox.store;

import static dev.webhookinbox.inbox.Readings.payment;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Outcome;
import dev.webhookinbox.fixtures.TestDatabase.Engine;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.inbox.InboxException;
import dev.webhookinbox.inbox.InboxSuite;
import dev.webhookinbox.inbox.Readings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Opening a database: an empty one, our own, and one that is not ours to use. */
class SetUpTest extends InboxSuite {
  @Test
  void newInboxIsEmptyAndItsTotalIsZero() throws SQLException {
    open();

    assertThat(database.rows("SELECT id, fingerprint FROM inbox")).isEmpty();
    assertThat(database.rows("SELECT amount FROM total WHERE id = 1")).containsExactly("0");
  }

  @Test
  void inboxThatIsOpenedAgainKnowsItsEvents() throws SQLException {
    Inbox first = open();
    first.apply(payment("a", 5));
    first.close();

    assertThat(apply(first, payment("b", 5))).isEqualTo("refused overloaded");
    try (Inbox second = Inbox.openExisting(address(), List.of())) {
      assertThat(apply(second, payment("a", 5))).isEqualTo("duplicate");
    }
    assertThat(database.total()).isEqualTo(5);
  }

  @Test
  void inboxesThatStartAtOnceSetUpOnce() throws SQLException {
    List<Inbox> inboxes = atOnce(6, i -> open());

    assertThat(inboxes.stream().map(inbox -> apply(inbox, payment("a", 5))))
        .containsOnly("accepted", "duplicate")
        .containsOnlyOnce("accepted");
    assertThat(database.rows("SELECT version FROM inbox_format")).containsExactly("3");
    assertThat(database.rows("SELECT id, amount FROM total")).containsExactly("1|5");
  }

  @Test
  void keysHoldAgainstAWriterThatIgnoresTheLock() throws SQLException {
    open().apply(Readings.event("shop", "a", Readings.usd(Entry.Kind.PAYMENT, "pay_1", 5)));

    assertThatThrownBy(
            () ->
                database.execute(
                    "INSERT INTO inbox (seq, source, id, type, fingerprint, received_at) VALUES (2,"
                        + " 'shop', 'a', 't', 'f', 0)"))
        .message()
        .containsIgnoringCase("unique");
    assertThatThrownBy(
            () ->
                database.execute(
                    "INSERT INTO ledger (seq, kind, source, reference, payment, currency, live,"
                        + " amount, at) VALUES (2, 'payment', 'shop', 'pay_1', NULL, 'USD', 1, 5,"
                        + " 0)"))
        .message()
        .containsIgnoringCase("unique");
  }

  @Test
  void openExistingMakesNoInbox() throws SQLException {
    database.execute("CREATE TABLE scrap (id int)");
    database.execute("DROP TABLE scrap");

    assertRefusedUntouched(
        () -> Inbox.openExisting(address(), List.of()), "there is no inbox in it");
  }

  @Test
  void theTablesThatLitestreamAddsAreNoObstacle() throws SQLException {
    database.execute("CREATE TABLE _litestream_seq (id int)");

    open().close();
    assertThat(database.total()).isZero();
  }

  @Test
  void someoneElsesDatabaseIsRefusedUntouched() throws SQLException {
    database.execute(
        engine == Engine.SQLITE
            ? "CREATE TABLE orders (id int)"
            : "CREATE SCHEMA webhook_inbox CREATE TABLE orders (id int)");

    assertRefusedUntouched(
        this::open, "it is not an inbox, and was left untouched: it holds the table \"orders\"");
  }

  @ParameterizedTest
  @CsvSource({
    "4, 'it has format 4, and this program knows format 3'",
    "0, it is an unfinished copy"
  })
  void otherFormatIsRefusedUntouched(int version, String message) throws SQLException {
    open().close();
    database.execute("UPDATE inbox_format SET version = " + version);

    assertRefusedUntouched(this::open, message);
  }

  @Test
  void runningInboxStopsWritingOnceTheFormatIsNewer() throws SQLException {
    Inbox inbox = open();
    database.execute("UPDATE inbox_format SET version = 4");

    Outcome outcome = inbox.apply(payment("a", 5));

    assertThat(Readings.label(outcome)).isEqualTo("refused database_unavailable");
    assertThat(outcome.problem().message()).contains("upgrade Webhook Inbox");
    assertThat(database.count("inbox")).isZero();
  }

  /** The private PostgreSQL cluster has {@code synchronous_commit} off by default. */
  @Test
  void everyCommitWaitsForTheDisk() {
    Map<String, String> expected =
        engine == Engine.SQLITE
            ? Map.of("PRAGMA synchronous", "2", "PRAGMA journal_mode", "wal")
            : Map.of(
                "SHOW synchronous_commit",
                "on",
                "SELECT reset_val FROM pg_settings WHERE name = 'synchronous_commit'",
                "off");
    Map<String, String> seen = new ConcurrentHashMap<>();
    Inbox inbox =
        open(
            (event, newEntries, transaction) -> {
              for (String query : expected.keySet()) {
                try (Statement statement = transaction.createStatement();
                    ResultSet row = statement.executeQuery(query)) {
                  row.next();
                  seen.put(query, row.getString(1));
                }
              }
            });

    for (String id : List.of("first", "second")) {
      seen.clear();
      inbox.apply(payment(id, 1));
      assertThat(seen).isEqualTo(expected);
    }
  }

  private void assertRefusedUntouched(Runnable open, String message) {
    Object before = contents();

    assertThatThrownBy(open::run)
        .isInstanceOf(InboxException.class)
        .hasMessageContainingAll(address().toString(), message);
    assertThat(contents()).isEqualTo(before);
  }

  /** The file's bytes, or the schema's relations with the transaction that last changed each. */
  private Object contents() {
    try {
      return engine == Engine.SQLITE
          ? Files.readAllBytes(Path.of(database.address()))
          : database.rows(
              "SELECT relname, xmin FROM pg_class WHERE relnamespace ="
                  + " to_regnamespace('webhook_inbox') ORDER BY 1");
    } catch (IOException | SQLException e) {
      throw new AssertionError(e);
    }
  }
}
