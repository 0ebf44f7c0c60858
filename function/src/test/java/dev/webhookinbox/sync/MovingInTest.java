package dev.webhookinbox.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.fixtures.App;
import dev.webhookinbox.fixtures.Samples;
import dev.webhookinbox.fixtures.StandIn;
import dev.webhookinbox.fixtures.StripeStandIn;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where history ends, and who hears of what sync finds. */
class MovingInTest extends SyncedInbox {
  private static final Duration DAY = Duration.ofDays(1);

  @ParameterizedTest
  @ValueSource(strings = {"stripe", "paypal", "paddle", "square", "razorpay"})
  void paymentsBetweenARehearsalAndTheSwitchAreHistoryAndCountedAsNotSent(String provider)
      throws Exception {
    start(provider);
    rehearseAndSell();
    assertThat(attention()).containsExactly("ENDPOINT 2");

    Instant friday = switchOver();
    api.pay("lost", "", 1, clock.instant());
    sync(null, false);

    assertThat(heard()).containsExactly("friday", "lost");
    assertThat(net()).isEqualTo(api.net());
    assertThat(attention()).containsExactly("NOT_SENT 2");
    configure(provider, "HISTORY_BEFORE=" + friday);
    assertThat(attention()).isEmpty();
    assertQuiet(sync(null, false));
  }

  @ParameterizedTest
  @CsvSource({
    "stripe, 0",
    "stripe, 40",
    "paypal, 0",
    "paddle, 0",
    "paddle, 100",
    "square, 0",
    "razorpay, 0"
  })
  void earlierEndOfHistoryAnnouncesThePaymentsAfterItOnce(String provider, int daysLater)
      throws Exception {
    start(provider);
    rehearseAndSell();
    switchOver();
    clock.advance(DAY.multipliedBy(daysLater));
    sync(null, false);

    configure(provider, "HISTORY_BEFORE=" + now.plus(DAY).plusSeconds(60));
    assertThat(attention()).containsExactly("NOT_SENT 1");

    assertThat(sync(null, false).recovered()).isOne();
    assertQuiet(sync(daysAgo(20), false));
    assertThat(heard()).containsExactly("friday", "wednesday");
    assertThat(net()).isEqualTo(api.net());
    assertThat(attention()).isEmpty();
  }

  @Test
  void settingEndsTheAttentionToAWebhookThatNeverCame() throws Exception {
    start("stripe");
    rehearseAndSell();

    configure("stripe", "HISTORY_BEFORE=2099-01-01");

    assertThat(attention()).isEmpty();
  }

  @Test
  void endOfHistoryThatIsStillAheadIsNamedOnceWebhooksArrive() throws Exception {
    start("stripe", "HISTORY_BEFORE=2099-01-01");
    rehearseAndSell();
    assertThat(sync(null, false).notes()).isEmpty();

    switchOver();

    assertThat(sync(null, false).notes())
        .singleElement()
        .asString()
        .contains("HISTORY_BEFORE is 2099-01-01", "reaches no app");
    assertThat(status().notes()).hasSize(1);
  }

  @Test
  void dayInTheSettingBeginsInTheConfiguredZone() throws Exception {
    start("stripe", "HISTORY_BEFORE=2026-12-04", "WEBHOOK_TIME_ZONE=Asia/Tokyo");

    assertThat(source.api().settings().historyBefore()).isEqualTo("2026-12-03T15:00:00Z");
  }

  @ParameterizedTest
  @CsvSource({
    "stripe, payment_intent.succeeded",
    "paypal, PAYMENT.CAPTURE.COMPLETED",
    "paddle, transaction.completed",
    "square, payment.updated",
    "razorpay, payment.captured"
  })
  void sampleDoesNotEndHistory(String provider, String sample) throws Exception {
    start(provider);
    deliver(Samples.of(provider).get(sample), daysAgo(5));
    database.execute("DELETE FROM heard");
    api.pay("elsewhere", "", 20, daysAgo(4));

    assertThat(sync(daysAgo(10), false).imported()).isOne();
    assertThat(heard()).isEmpty();
  }

  @Test
  void deliveryOfAnotherModeDoesNotEndHistory() throws Exception {
    start("stripe");
    try (StandIn trial = StandIn.of("stripe")) {
      String body =
          new String(trial.pay("test", "", 1, daysAgo(9)), UTF_8).replace("evt_", "test_");
      deliver(body.replace("\"livemode\":true", "\"livemode\":false").getBytes(UTF_8), daysAgo(9));
    }
    api.pay("elsewhere", "", 20, daysAgo(5));
    deliver(api.pay("first", "", 300, daysAgo(2)), daysAgo(2));

    assertThat(sync(daysAgo(10), false).imported()).isOne();
    assertThat(heard()).containsExactly("first", "test");
  }

  @Test
  void inboxThatWasOpenedBeforeItHadAKeyCountsFromThen() throws Exception {
    start("stripe", "API_KEY=");
    Sync.noteSetUp(inbox, settings.sources().values(), clock);
    clock.advance(DAY);
    api.pay("unheard", "", 1, clock.instant());
    switchOver();

    configure("stripe");
    sync(null, false);

    assertThat(attention()).containsExactly("NOT_SENT 1");
  }

  @Test
  void whatSyncFindsFromBeforeADestinationIsSentOnlyOnRequest() throws Exception {
    try (App app = new App()) {
      start("stripe", "WEBHOOK_FORWARD_TO=" + app.url(), "WEBHOOK_FORWARD_KEY=" + App.KEY);
      deliver(api.pay("first", "", 1, daysAgo(4)), daysAgo(4));
      api.pay("older", "", 1, daysAgo(3));
      api.pay("old", "", 1, daysAgo(2));
      api.pay("new", "", 1, now);
      operations().syncing().run(new Arguments(), DAY);

      assertThat(retry(app, new Arguments())).containsExactly("evt_4");
      assertThat(retry(app, new Arguments().with("id", "evt_3"))).containsExactly("evt_3");
      assertThat(retry(app, new Arguments().with("since", daysAgo(3))))
          .containsExactly("evt_2", "evt_3", "evt_4");
    }
  }

  @Test
  void bankDebitHasTheTimeOfItsSuccessByImportAsByWebhook() throws Exception {
    start("stripe");
    ((StripeStandIn) api).debit("debit", 500, daysAgo(12), daysAgo(6));

    assertThat(sync(daysAgo(20), false).imported()).isOne();

    assertThat(database.number("SELECT at FROM ledger")).isEqualTo(daysAgo(6).toEpochMilli());
  }

  private List<String> retry(App app, Arguments arguments) {
    app.calls.clear();
    operations().forwarding().retry(arguments, DAY);
    return app.calls.stream()
        .map(call -> call.body().replaceFirst(".*?\"id\":\"(\\w+)\".*", "$1"))
        .sorted()
        .toList();
  }

  /** The old handler takes two payments after the rehearsal. */
  private void rehearseAndSell() {
    api.pay("before", "", 1, daysAgo(5));
    sync(daysAgo(10), false);
    assertThat(attention()).isEmpty();
    for (String day : List.of("tuesday", "wednesday")) {
      clock.advance(DAY);
      api.pay(day, "", 1, clock.instant());
      assertThat(tick().imported()).isOne();
    }
  }

  private Instant switchOver() {
    clock.advance(DAY);
    deliver(api.pay("friday", "", 1, clock.instant()), clock.instant());
    return clock.instant();
  }
}
