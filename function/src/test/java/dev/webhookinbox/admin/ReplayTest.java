package dev.webhookinbox.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.books.Progress;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Effect;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.event.Unusable;
import dev.webhookinbox.inbox.HeldId;
import dev.webhookinbox.inbox.StockedInbox;
import dev.webhookinbox.provider.Source;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayTest extends StockedInbox {
  private static final Settings SOURCES =
      Settings.withoutDatabase(
          Map.of("WEBHOOK_SECRET", "secret", "WEBHOOK_GITHUB_SECRET", "secret"));
  private static final Effect BROKEN =
      (event, entries, transaction) -> {
        throw new SQLException("no table orders");
      };
  private static final Effect MENDED =
      (event, entries, transaction) -> {
        try (Statement statement = transaction.createStatement()) {
          statement.execute("INSERT INTO orders VALUES ('" + event.id() + "')");
        }
      };

  @Test
  void afterAFixEachIsAppliedOnceAndNeverWithoutTheEffects() throws Exception {
    reopen(BROKEN);
    stock(read("default", "{\"id\":\"a\",\"amount\":5}"));
    database.execute("CREATE TABLE orders (id text)");

    assertThat(replay(SOURCES).notes()).singleElement().asString().contains("no table orders");
    reopen();
    assertThat(replay(SOURCES).notes()).singleElement().asString().contains("use --effects");
    assertThat(database.total()).isZero();

    reopen(MENDED);
    assertThat(replay(SOURCES)).isEqualTo(new Replay.Summary(1, 0, 0, List.of()));
    assertThat(replay(SOURCES)).isEqualTo(new Replay.Summary(0, 0, 0, List.of()));
    assertThat(database.rows("SELECT id FROM orders")).containsExactly("a");
    assertThat(database.total()).isEqualTo(5);
  }

  @Test
  void eventThatSyncRecoveredIsStillNoDeliveryAfterAReplay() throws Exception {
    reopen(BROKEN);
    stock(((Event) read("default", "{\"id\":\"a\",\"amount\":5}")).from(Origin.SYNC));
    database.execute("CREATE TABLE orders (id text)");
    reopen(MENDED);

    replay(SOURCES);

    assertThat(database.rows("SELECT origin FROM inbox")).containsExactly("sync");
  }

  @Test
  void effectsCanBeGivenUpOnPurpose() throws Exception {
    reopen(BROKEN);
    stock(read("default", "{\"id\":\"a\",\"amount\":5}"));
    reopen();

    assertThat(operations(SOURCES).forgetEffects(new Arguments())).isTrue();

    assertThat(replay(SOURCES).applied()).isOne();
    assertThat(database.total()).isEqualTo(5);
  }

  @ParameterizedTest
  @CsvSource({"workflow_dispatch, second", "push, first"})
  void sameBytesUnderAnotherIdOrTypeAreHeldOnceUntilTheOperatorAppliesThem(String type, String id)
      throws Exception {
    Source github = SOURCES.sources().get("github");
    Reading doubtful = github.read(github.sign("{}".getBytes(UTF_8), NOON, id, type));
    stock(
        github.read(github.sign("{}".getBytes(UTF_8), NOON, "first", "workflow_dispatch")),
        doubtful,
        doubtful);

    assertThat(replay(SOURCES).stillHeld()).isOne();
    assertThat(database.rows("SELECT reason FROM held")).containsExactly("possible_repeat");
    assertThat(
            operations(SOURCES)
                .applyHeld(new Arguments().with("id", HeldId.of(doubtful)))
                .applied())
        .isOne();

    assertThat(inbox.apply(doubtful).label()).isEqualTo("duplicate");
    assertThat(database.rows("SELECT type, sender_id FROM inbox ORDER BY seq"))
        .containsExactly("workflow_dispatch|first", type + "|" + id);
    assertThat(database.count("held")).isZero();
  }

  @Test
  void oneThatWasAppliedMeanwhileIsADuplicateAndLeaves() throws Exception {
    Reading event = read("default", "{\"id\":\"a\",\"amount\":5}");
    stock(event, misread("x", event.delivery()));

    assertThat(replay(SOURCES)).isEqualTo(new Replay.Summary(0, 1, 0, List.of()));
    assertThat(database.total()).isEqualTo(5);
    assertThat(database.count("held")).isZero();
  }

  @Test
  void oneThatNowReadsDifferentlyIsHeldOnceUnderItsNewReason() throws Exception {
    stock(misread("x", read("default", "{").delivery()));

    assertThat(replay(SOURCES).stillHeld()).isEqualTo(1);
    assertThat(database.rows("SELECT reason FROM held")).containsExactly("not_json");
  }

  @Test
  void anIdReplaysThatOneAlone() throws Exception {
    Reading chosen = misread("x", read("default", "{\"id\":\"a\",\"amount\":5}").delivery());
    stock(chosen, misread("y", read("default", "{\"id\":\"b\",\"amount\":7}").delivery()));

    operations(SOURCES).replay(new Arguments().with("id", HeldId.of(chosen)));

    assertThat(database.total()).isEqualTo(5);
    assertThat(database.rows("SELECT event_id FROM held")).containsExactly("y");
  }

  @Test
  void allAreCountedAndTheFirstHundredExplained() throws Exception {
    stock(
        IntStream.range(0, 101)
            .mapToObj(i -> unusable("e" + i, delivery(new byte[1], NOON)))
            .toList());

    Replay.Summary summary = replay(SOURCES);

    assertThat(summary.stillHeld()).isEqualTo(101);
    assertThat(summary.notes()).hasSize(100).doesNotHaveDuplicates();
  }

  private Replay.Summary replay(Settings sources) throws Refusal {
    return operations(sources).replay(new Arguments());
  }

  private Operations operations(Settings sources) {
    return new Operations(inbox, sources, Clock.systemUTC(), Progress.NONE);
  }

  /** As a faulty reader would have held it. */
  private static Reading misread(String id, Delivery delivery) {
    return new Unusable(
        "default",
        id,
        "",
        "",
        new Problem(Problem.Code.INVALID_EVENT, "?"),
        delivery,
        Origin.WEBHOOK);
  }

  private static Reading read(String source, String body) {
    return SOURCES.sources().get(source).read(delivery(body.getBytes(UTF_8), NOON));
  }
}
