package dev.webhookinbox.store;

import static dev.webhookinbox.store.Released.assertHolds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.books.Check;
import dev.webhookinbox.books.Progress;
import dev.webhookinbox.fixtures.TestDatabase;
import dev.webhookinbox.fixtures.TestDatabase.Engine;
import dev.webhookinbox.inbox.Address;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.inbox.InboxSuite;
import dev.webhookinbox.inbox.Readings;
import java.time.Clock;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What format 1 stored opens, whole. */
class MigrationTest extends InboxSuite {
  private static final List<String> SQLITE_SHAPE =
      List.of(
          "SELECT t.name, t.wr, t.strict, c.* FROM pragma_table_list t, pragma_table_xinfo(t.name)"
              + " c",
          "SELECT t.name, k.* FROM pragma_table_list t, pragma_foreign_key_list(t.name) k",
          "SELECT name, sql FROM sqlite_schema WHERE type = 'index'");

  private static final List<String> POSTGRES_SHAPE =
      List.of(
          """
          SELECT relname, reloptions, rank() OVER (PARTITION BY relname ORDER BY attnum), attname, atttypid,
            attnotnull, attcollation, attstorage, pg_get_expr(adbin, adrelid)
          FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
            LEFT JOIN pg_attrdef ON adrelid = c.oid AND adnum = attnum
          WHERE relnamespace = 'webhook_inbox'::regnamespace AND relkind = 'r' AND attnum > 0 AND NOT attisdropped
          """,
          "SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace ="
              + " 'webhook_inbox'::regnamespace",
          "SELECT indexdef FROM pg_indexes WHERE schemaname = 'webhook_inbox'");

  private JsonNode before;

  @BeforeEach
  void restore() throws Exception {
    before = Released.restore(1, database, engine);
  }

  @Test
  void everyEventBodyEntryTotalHeldDeliveryAndCursorIsTheSame() throws Exception {
    String bodies =
        "SELECT bytes FROM body UNION ALL SELECT body FROM held UNION ALL SELECT headers FROM held"
            + " ORDER BY 1";
    List<String> stored = database.rows(bodies);

    Operations operations =
        new Operations(open(), Released.settings(), Clock.systemUTC(), Progress.NONE);

    assertHolds(before.get("events"), operations.listings().events(new Arguments()));
    assertHolds(before.get("held"), operations.listings().held(new Arguments()));
    assertHolds(before.get("totals"), operations.listings().totals(new Arguments()));
    assertHolds(before.get("days"), operations.listings().days(new Arguments()));
    assertHolds(before.get("check"), operations.check(new Arguments()));
    assertThat(database.rows(bodies)).isNotEmpty().isEqualTo(stored);
  }

  @Test
  void itEndsWithTheTablesOfANewInbox() throws Exception {
    open();

    try (TestDatabase fresh = TestDatabase.create(engine)) {
      Inbox.open(Address.parse(fresh.address(), null), List.of()).close();
      for (String query : engine == Engine.SQLITE ? SQLITE_SHAPE : POSTGRES_SHAPE) {
        assertThat(database.rows(query))
            .isNotEmpty()
            .containsExactlyInAnyOrderElementsOf(fresh.rows(query));
      }
    }
  }

  @Test
  void everyRetryIsADuplicateAndNoneIsHeldTwice() throws Exception {
    long held = database.count("held");
    Inbox inbox = open();

    for (JsonNode delivery : before.get("deliveries")) {
      String outcome = inbox.apply(Released.retry(delivery)).label();
      if (!delivery.get("held").asBoolean()) {
        assertThat(outcome).as("%s", delivery).isEqualTo("duplicate");
      }
    }

    assertThat(database.count("held")).isBetween(1L, held);
  }

  @Test
  void manyThatStartAtOnceMigrateOnce() throws Exception {
    List<Inbox> inboxes = atOnce(6, i -> open());

    assertThat(inboxes).allMatch(inbox -> Check.of(inbox.database(), Progress.NONE).ok());
    assertThat(database.count("inbox")).isEqualTo(before.at("/events/events").size());
  }

  @Test
  void migrationThatFailsAtItsEndLeavesTheOldFormat() throws Exception {
    String obstacle = engine == Engine.SQLITE ? "forward" : "webhook_inbox.forward";
    database.execute("CREATE TABLE " + obstacle + " (id int)");

    assertThatThrownBy(this::open).hasMessageContaining("forward");

    assertThat(database.number("SELECT version FROM inbox_format")).isOne();
    assertThat(database.count("daily")).isPositive();
    database.execute("DROP TABLE " + obstacle);
    assertThat(Check.of(open().database(), Progress.NONE).ok()).isTrue();
  }

  @Test
  void usersViewAndIndexOfTheLedgerSurvive() throws Exception {
    database.execute("CREATE INDEX by_amount ON ledger (amount)");
    database.execute("CREATE VIEW payments AS SELECT reference, amount FROM ledger");
    List<String> rows = database.rows("SELECT * FROM payments ORDER BY 1, 2");

    open();

    assertThat(database.rows("SELECT * FROM payments ORDER BY 1, 2")).isEqualTo(rows);
    assertThatCode(() -> database.execute("DROP INDEX by_amount")).doesNotThrowAnyException();
  }

  @Test
  void usersTablesWithTheNamesOfOurIdeasSurvive() throws Exception {
    Released.assertUsersTablesSurvive(database, this::open);
  }

  @Test
  void newTablesBelongToTheOwnerOfTheOld() throws Exception {
    if (engine == Engine.POSTGRES) {
      database.execute("CREATE ROLE shop; GRANT ALL ON SCHEMA webhook_inbox TO shop");
      for (String table :
          database.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'webhook_inbox'")) {
        database.execute("ALTER TABLE " + table + " OWNER TO shop");
      }
      open();

      assertThat(
              database.rows(
                  "SELECT DISTINCT tableowner FROM pg_tables WHERE schemaname = 'webhook_inbox'"))
          .containsExactly("shop");
    }
  }

  @Test
  void deliveryThatWasHeldUnderEffectsIsNotAppliedWithoutThem() throws Exception {
    database.execute("UPDATE held SET had_effects = 1");

    assertThat(apply(open(), Readings.payment("new", 1))).isEqualTo("held effects_missing");
  }

  @Test
  void commandThatOnlyReadsSaysWhatToDo() throws Exception {
    assertThatThrownBy(() -> Inbox.openExisting(address(), List.of()))
        .hasMessageContainingAll("format 1", "webhook-inbox migrate");

    assertThat(database.number("SELECT version FROM inbox_format")).isOne();
  }
}
