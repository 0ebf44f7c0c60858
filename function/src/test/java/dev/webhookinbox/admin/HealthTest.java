package dev.webhookinbox.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.webhookinbox.books.Check;
import dev.webhookinbox.books.Progress;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.event.Outcome;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.http.Activity;
import dev.webhookinbox.inbox.StockedInbox;
import dev.webhookinbox.sync.Sync;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What needs attention. */
class HealthTest extends StockedInbox {
  private static final Outcome FORGED =
      new Outcome.Refused(new Problem(Problem.Code.SIGNATURE_MISMATCH, "why"));

  private final Activity activity = new Activity();
  private final Map<String, String> variables =
      new HashMap<>(Map.of("WEBHOOK_SHOP_SECRET", "s", "WEBHOOK_SHOP_PROVIDER", "stripe"));

  @Test
  void sourceIsQuietOnlyPastItsHours() {
    variables.put("WEBHOOK_SHOP_QUIET_HOURS", "2");
    assertThat(after(0)).containsExactly("quiet shop 1");
    stock(payment("a", 1, NOON));

    assertThat(after(120)).isEmpty();
    assertThat(after(121)).containsExactly("quiet shop 1");
  }

  @Test
  void runOfRefusalsEndsWithAnAuthenticDelivery() {
    for (int i = 0; i < 5; i++) {
      assertThat(after(0)).isEmpty();
      activity.add(NOON, "shop", FORGED, 0);
    }
    assertThat(after(60)).containsExactly("refused shop 5");
    activity.add(NOON, "shop", new Outcome.Duplicate(), 0);
    assertThat(after(60)).isEmpty();
  }

  @Test
  void heldLateFailedStaleAndDifferingAreEachNamed() throws Exception {
    variables.put("WEBHOOK_SHOP_API_KEY", "rk_test_1");
    database.execute("INSERT INTO destination (source, last_seq) VALUES ('shop', 1)");
    database.execute(
        "INSERT INTO sync (source, state, leased_until, due_at, complete_at, set_up_at) VALUES"
            + " ('shop', '{}', 0, 0, "
            + NOON.toEpochMilli()
            + ", 1)");
    stock(payment("sent", 1, NOON), payment("queued", 1, NOON));
    assertThat(after(15)).isEmpty();

    stock(unusable("held", delivery(new byte[1], NOON)));
    database.execute(
        "INSERT INTO forward (source, seq, state, due_at, attempts, status, answer) VALUES ('shop',"
            + " 1, 'failed', 9223372036854775807, 9, 500, '')");
    database.execute(
        "INSERT INTO difference (key, source, reference, at, problem, message) VALUES ('k', 'shop',"
            + " 'r', 0, 'missing', '')");
    assertThat(after(61))
        .containsExactly(
            "held null 1",
            "forward_failed shop 1",
            "forward_late shop 1",
            "sync_stale shop 1",
            "sync_differs shop 1");
  }

  @Test
  void whatFailsIsNamedAtOnceThoughItNeedsNobodyYet() throws Exception {
    variables.put("WEBHOOK_SHOP_API_KEY", "rk_test_1");
    stock(payment("refused", 1, NOON));
    database.execute("INSERT INTO destination (source, last_seq) VALUES ('shop', 1)");
    database.execute(
        "INSERT INTO forward (source, seq, state, attempts, status) VALUES ('shop', 1, 'waiting',"
            + " 1, 500)");
    database.execute(
        "INSERT INTO sync (source, state, leased_until, due_at, complete_at, error) VALUES ('shop',"
            + " '', 0, 0, "
            + NOON.toEpochMilli()
            + ", 'why')");
    activity.add(NOON, "shop", FORGED, 0);

    assertThat(after(1)).isEmpty();
    assertThat(status(1).failing())
        .extracting(each -> each.kind().label())
        .containsExactly("forward_late", "sync_stale", "refused");
  }

  @Test
  void anotherKeyIsNotBlamedForTheLastOnesErrorAndIsDueAtOnce() throws Exception {
    variables.put("WEBHOOK_SHOP_API_KEY", "rk_test_1");
    String first = Settings.withoutDatabase(variables).sources().get("shop").api().fingerprint();
    database.execute(
        "INSERT INTO sync (source, state, leased_until, due_at, error, last_access) VALUES ('shop',"
            + " '', 0, 9, 'wrong key', '"
            + first
            + "')");

    for (String key : List.of("rk_test_1", "rk_test_2")) {
      variables.put("WEBHOOK_SHOP_API_KEY", key);
      Sync.noteSetUp(
          inbox, Settings.withoutDatabase(variables).sources().values(), Clock.systemUTC());
      boolean isFirst = key.endsWith("1");
      assertThat(status(0).attention().get(0).message().contains("wrong key")).isEqualTo(isFirst);
      assertThat(database.number("SELECT due_at FROM sync")).isEqualTo(isFirst ? 9 : 0);
    }
  }

  @Test
  void longChecksLeaveAReaderForTheStatus() {
    List<String> meanwhile =
        inbox
            .database()
            .readAtLength(
                session -> {
                  assertThatThrownBy(() -> Check.of(inbox.database(), Progress.NONE))
                      .hasMessageContaining("busy with other work");
                  return after(0);
                });

    assertThat(meanwhile).isEmpty();
  }

  private Health.Status status(int minutes) {
    return Health.of(
            inbox,
            Settings.withoutDatabase(variables).sources(),
            activity,
            NOON.plusSeconds(60L * minutes))
        .status();
  }

  private List<String> after(int minutes) {
    Health.Status status = status(minutes);
    assertThat(status.ok()).isEqualTo(status.attention().isEmpty());
    return status.attention().stream()
        .map(each -> each.kind().label() + " " + each.source() + " " + each.count())
        .toList();
  }
}
