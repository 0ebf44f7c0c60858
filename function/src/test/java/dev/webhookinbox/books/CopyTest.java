package dev.webhookinbox.books;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Outcome;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.fixtures.TestDatabase;
import dev.webhookinbox.fixtures.TestDatabase.Engine;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.inbox.Readings;
import dev.webhookinbox.inbox.StockedInbox;
import dev.webhookinbox.store.Format;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CopyTest extends StockedInbox {
  private static final String ENGINES = "dev.webhookinbox.fixtures.TestDatabase#engines";

  @ParameterizedTest
  @MethodSource(ENGINES)
  void everyRowArrivesAndTheCopyCarriesOn(Engine to) throws Exception {
    List<Reading> readings = new ArrayList<>();
    readings.add(
        event(
            "default",
            "native",
            "payment",
            NOON,
            Readings.entry(Entry.Kind.PAYMENT, "native", null, new Money(3, null), true)));
    readings.add(payment("größe", Long.MAX_VALUE - 1, NOON));
    readings.add(
        new Event(
            "hub",
            "h",
            "t",
            "f",
            List.of(),
            "theirs",
            delivery(new byte[1], NOON),
            Readings.PLAIN));
    for (int size : List.of(0, 16_384, 16_385, 300_000)) {
      byte[] body = new byte[size];
      new Random(size).nextBytes(body);
      readings.add(withBody("b" + size, body, NOON));
      readings.add(unusable("h" + size, delivery(body, NOON)));
    }
    stock(readings);

    try (TestDatabase target = TestDatabase.create(to)) {
      Copy.Done done = copy(target, Progress.NONE);

      assertThat(done)
          .isEqualTo(
              new Copy.Done(
                  new Check.Report(true, 7, 2, 2, 7, 332_783, 0, List.of(), List.of()), List.of()));
      assertSameRows(target);
      assertThatThrownBy(
              () ->
                  target.execute(
                      "INSERT INTO inbox (seq, source, id, type, fingerprint, received_at) VALUES"
                          + " (99, 'hub', 'h', 't', 'f', 0)"))
          .hasMessageMatching("(?is).*unique.*");
      try (Inbox moved = Inbox.openExisting(address(target), List.of())) {
        assertThat(moved.apply(readings.get(1))).isEqualTo(new Outcome.Duplicate());
        assertThat(moved.apply(payment("next", 1, NOON))).isEqualTo(new Outcome.Accepted());
      }
    }
  }

  @Test
  void smallRowsAreWrittenFiveThousandAtATime() throws Exception {
    stock(IntStream.range(0, 5001).mapToObj(i -> withBody("e" + i, new byte[0], NOON)).toList());

    assertThat(writtenAsTheLastThreeAreRead("inbox")).containsExactly(0L, 5000L, 5000L);
  }

  @Test
  void largeBodiesAreWrittenEveryFourMebibytes() throws Exception {
    stock(IntStream.range(0, 3).mapToObj(i -> withBody("e" + i, new byte[2 << 20], NOON)).toList());

    assertThat(writtenAsTheLastThreeAreRead("body")).containsExactly(0L, 2L, 2L);
  }

  @Test
  void itIsOneSnapshotWhileDeliveriesGoOn() throws Exception {
    stock(payment("before", 5, NOON));
    List<String> stages = new ArrayList<>();

    try (TestDatabase target = TestDatabase.create(engine)) {
      copy(
          target,
          (stage, done, of) -> {
            stages.add(stage + " " + done);
            assertThat(inbox.apply(payment("during" + stages.size(), 7, NOON)).problem()).isNull();
          });

      assertThat(stages).contains("copying inbox 1", "copying total 2", "indexing 0", "checking 1");
      assertThat(database.count("inbox")).isEqualTo(1 + stages.size());
      assertThat(target.rows("SELECT id FROM inbox")).containsExactly("before");
      assertThat(target.number("SELECT sum(amount) FROM total")).isEqualTo(5);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"copying inbox", "checking"})
  void anInterruptedCopyIsRefusedByEverything(String lastStage) throws Exception {
    stock(payment("a", 5, NOON));
    try (TestDatabase target = TestDatabase.create(engine)) {
      Progress interrupt = (stage, done, of) -> assertThat(stage).isNotEqualTo(lastStage);
      assertThatThrownBy(() -> copy(target, interrupt)).isInstanceOf(AssertionError.class);

      assertUnfinished(target);
    }
  }

  @Test
  void wrongBooksAreNotPassedOffAsACopy() throws Exception {
    database.execute("UPDATE total SET amount = 1");
    try (TestDatabase target = TestDatabase.create(engine)) {
      assertThatThrownBy(() -> copy(target, Progress.NONE))
          .hasMessageContainingAll("fails its check", "the total default live");

      assertUnfinished(target);
    }
  }

  @Test
  void anInboxThatWasNeverUsedIsATargetAndOneThatHoldsAnythingIsNot() throws Exception {
    stock(unusable("held", delivery(new byte[1], NOON)));
    try (TestDatabase target = TestDatabase.create(engine)) {
      Inbox.open(address(target), List.of()).close();
      copy(target, Progress.NONE);

      assertThatThrownBy(() -> copy(target, Progress.NONE)).hasMessageContaining("it is not empty");
      assertSameRows(target);
      assertThat(target.number("SELECT version FROM inbox_format")).isEqualTo(Format.VERSION);
    }
  }

  @Test
  void anInboxIsNeverCopiedOntoItselfEvenWhenEmpty() throws Exception {
    assertThatThrownBy(() -> copy(database, Progress.NONE)).hasMessageContaining("onto itself");
    assertThat(database.total()).isZero();
    stock(payment("a", 5, NOON));

    assertThatThrownBy(() -> copy(database, Progress.NONE)).hasMessageContaining("it is not empty");
    assertThat(inbox.apply(payment("a", 5, NOON))).isEqualTo(new Outcome.Duplicate());
  }

  @Test
  void theUsersTablesBesideOursAreNamedAsLeftOut() throws Exception {
    database.execute(
        "CREATE TABLE " + (engine == Engine.POSTGRES ? "webhook_inbox." : "") + "orders (id int)");
    try (TestDatabase target = TestDatabase.create(engine)) {
      assertThat(copy(target, Progress.NONE).leftOut()).containsExactly("orders");
    }
  }

  private List<Long> writtenAsTheLastThreeAreRead(String table) throws Exception {
    List<Long> written = new ArrayList<>();
    try (TestDatabase target = TestDatabase.create(engine)) {
      copy(
          target,
          (stage, done, of) -> {
            if (stage.equals("copying " + table) && done > of - 3) {
              assertThatCode(() -> written.add(target.count(table))).doesNotThrowAnyException();
            }
          });
    }
    return written;
  }

  private void assertUnfinished(TestDatabase target) {
    String message = "it is an unfinished copy";
    assertThatThrownBy(() -> Inbox.open(address(target), List.of())).hasMessageContaining(message);
    assertThatThrownBy(() -> Inbox.openExisting(address(target), List.of()))
        .hasMessageContaining(message);
    assertThatThrownBy(() -> copy(target, Progress.NONE)).hasMessageContaining(message);
  }

  private void assertSameRows(TestDatabase target) throws SQLException {
    for (String table : Format.tables()) {
      String all = "SELECT * FROM " + table + " ORDER BY 1";
      assertThat(target.rows(all))
          .as(table)
          .containsExactlyInAnyOrderElementsOf(database.rows(all));
    }
  }

  private Copy.Done copy(TestDatabase target, Progress progress) {
    return Copy.of(inbox.database(), address(target).location(), progress);
  }
}
