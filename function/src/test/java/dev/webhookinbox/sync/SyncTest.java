package dev.webhookinbox.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.books.Ledger;
import dev.webhookinbox.books.Progress;
import dev.webhookinbox.books.Queries;
import dev.webhookinbox.books.StoredEntry;
import dev.webhookinbox.fixtures.StandIn;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sync against a stand-in for each provider's API. */
class SyncTest extends SyncedInbox {
  private static final String PROVIDERS = "providers";

  static List<String> providers() {
    return List.of("stripe", "paddle", "square", "razorpay");
  }

  @ParameterizedTest
  @MethodSource(PROVIDERS)
  void lostWebhooksAreRecoveredOnceWhetherOrNotTheirEventsAreStillKept(String provider)
      throws Exception {
    start(provider);
    api.pay("before", "", 7, daysAgo(500));
    deliver(api.pay("first", "", 1000, daysAgo(400)), daysAgo(400));
    api.pay("old", "", 200, daysAgo(399));
    api.chargeBack("dp", "old", "", 200, daysAgo(2));
    byte[] late = api.pay("lost", provider.equals("square") ? "L_2" : "", 30, daysAgo(1));
    api.refund("re", "first", "", 4, daysAgo(1));

    assertThat(sync(null, true).differences())
        .map(Difference::problem)
        .containsExactly("missing", "missing", "missing", "missing");
    assertThat(net()).isEqualTo(1000);
    assertThat(sync(null, false))
        .returns(4L, Sync.Result::recovered)
        .returns(List.of(), Sync.Result::differences)
        .returns(true, Sync.Result::complete);
    deliver(late, now);

    assertThat(net()).isEqualTo(api.net() - 7);
    assertThat(heard()).containsExactly("dp", "first", "lost", "old", "re");
    assertQuiet(sync(null, true));
    api.calls.clear();
    clock.advance(Sync.INTERVAL);
    assertQuiet(tick());
    assertThat(api.calls)
        .hasSize(Map.of("stripe", 4, "square", 5, "razorpay", 3).getOrDefault(provider, 1));
  }

  @ParameterizedTest
  @MethodSource(PROVIDERS)
  void historyIsInTheBooksOnItsOwnDayAndIsHeardOfOnlyIfAWebhookTellsOfIt(String provider)
      throws Exception {
    start(provider);
    api.pay("too-old", "", 1, daysAgo(101));
    api.pay("old", "", 20, daysAgo(100));
    byte[] inFlight = api.pay("recent", "", 300, now.minusSeconds(90));

    assertThat(sync(daysAgo(100), false).imported()).isEqualTo(2);

    assertThat(database.rows("SELECT reference, at FROM ledger ORDER BY at"))
        .startsWith("old|" + daysAgo(100).toEpochMilli());
    assertThat(heard()).isEmpty();
    assertThat(listed(null)).isEmpty();
    assertThat(listed("history")).containsExactlyInAnyOrder("old", "recent");
    deliver(inFlight, now);
    deliver(inFlight, now);
    assertThat(heard()).containsExactly("recent");
    assertThat(listed(null)).containsExactly("recent");
    assertThat(net()).isEqualTo(320);
  }

  @ParameterizedTest
  @MethodSource(PROVIDERS)
  void whatDiffersIsReportedAndNotOverwritten(String provider) throws Exception {
    start(provider);
    try (StandIn other = StandIn.of(provider)) {
      deliver(other.pay("unknown", "", 5, daysAgo(100)), daysAgo(100));
      deliver(other.pay("a", "", 10, daysAgo(99)), daysAgo(99));
    }
    api.pay("a", "", 11, daysAgo(99));

    for (boolean dryRun : List.of(true, false)) {
      assertThat(sync(dryRun ? now : null, dryRun).differences())
          .map(difference -> difference.key() + " " + difference.problem())
          .containsExactly(
              provider + ":payment:unknown not_at_provider", provider + ":payment:a other_amount");
    }
    sync(null, false);

    assertThat(net()).isEqualTo(15);
    assertThat(differences()).hasSize(2);
    new Ledger(inbox.database())
        .setVoid(provider + ":payment:unknown", "a test", Clock.systemUTC());
    assertThat(differences()).hasSize(1);
  }

  static List<Named<StandIn.Reply>> faults() {
    return List.of(
        Named.of("answered 429", new StandIn.Reply(429, "{}", Map.of("Retry-After", "3600"))),
        Named.of("answered 503", new StandIn.Reply(503, "{}")),
        Named.of("failed", new StandIn.Reply(0, "")),
        Named.of(
            "rak_event_read", new StandIn.Reply(403, "rk_live_standin lacks 'rak_event_read'")),
        Named.of("redirect", new StandIn.Reply(302, "{}", Map.of("Location", "/v1/charges"))),
        Named.of("cannot be read", new StandIn.Reply(200, "{\"data\":[]}")),
        Named.of("with over", new StandIn.Reply(200, " ".repeat(9 << 20))),
        Named.of(
            "never ends",
            new StandIn.Reply(
                200, "{\"has_more\":true,\"data\":[{\"id\":\"evt_151\",\"type\":\"x\"}]}")));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void runThatIsCutShortSaysWhyAndIsCompletedLater(StandIn.Reply fault, TestInfo test)
      throws Exception {
    start("stripe");
    deliver(api.pay("first", "", 1, daysAgo(3)), daysAgo(3));
    IntStream.range(1, 250).forEach(i -> api.pay("p" + i, "", 1, daysAgo(2).plusSeconds(i)));
    api.fault = call -> call.query().containsKey("starting_after") ? fault : null;

    Sync.Result cut = sync(null, false);

    assertThat(cut.complete()).isFalse();
    assertThat(cut.errors())
        .singleElement()
        .asString()
        .contains(test.getDisplayName().replaceFirst("^\\[\\d+] (\\w+ ?= ?)?", ""))
        .doesNotContain(api.key());
    assertThat(net()).as("newer events wait for older ones").isOne();
    assertThat(cut.checked()).containsExactly(Coverage.none("stripe"));
    assertThat(database.count("sync WHERE complete_at IS NULL")).isOne();
    api.fault = call -> null;
    assertThat(sync(null, false))
        .returns(true, Sync.Result::complete)
        .returns(249L, Sync.Result::recovered);
  }

  @Test
  void importThatRanOutOfTimeIsResumedAtItsPageByTheNextThatIsDue() throws Exception {
    start("stripe");
    IntStream.range(0, 350).forEach(i -> api.pay("p" + i, "", 1, daysAgo(60).plusSeconds(i)));
    api.fault =
        call ->
            call.query().getOrDefault("starting_after", List.of()).contains("ch_p150")
                ? new StandIn.Reply(500, "{}")
                : null;
    assertThat(sync(daysAgo(90), false).imported()).isEqualTo(200);
    api.fault = call -> null;
    api.calls.clear();
    Sync sync = new Sync(inbox, List.of(source), clock, Progress.NONE, QUICK);

    assertThat(sync.due(Instant.MAX)).isEqualTo(Sync.Result.NOTHING);
    clock.advance(Sync.INTERVAL);
    assertThat(tick().imported()).isEqualTo(150);

    assertThat(
            api.calls.stream()
                .filter(call -> call.path().equals("/v1/charges"))
                .findFirst()
                .orElseThrow()
                .query())
        .containsEntry("starting_after", List.of("ch_p150"));
  }

  @Test
  void scheduledRunGoesOnSoonAfterOneWhoseTimeRanOut() throws Exception {
    start("stripe");
    Sync sync = new Sync(inbox, List.of(source), clock, Progress.NONE, QUICK);
    assertThat(sync.now(List.of(source), null, Instant.EPOCH).errors())
        .containsExactly("stripe: its time ran out");
    clock.advance(Duration.ofMinutes(1));

    assertThat(sync.due(Instant.MAX).complete()).isTrue();

    assertThat(calls("/v1/events")).isOne();
    assertThat(database.number("SELECT complete_at FROM sync")).isPositive();
  }

  @Test
  void unreadableItemIsADifferenceUntilARunOverItsTimeFindsNone() throws Exception {
    start("stripe");
    deliver(api.pay("a", "", 1, daysAgo(2)), daysAgo(2));
    String page =
        "{\"has_more\":false,\"data\":[{\"id\":\"e\",\"type\":\"charge.succeeded\",\"created\":"
            + daysAgo(1).getEpochSecond()
            + "}]}";
    api.fault = call -> call.path().equals("/v1/events") ? new StandIn.Reply(200, page) : null;
    sync(null, false);
    api.fault = call -> null;

    sync(null, false);
    assertThat(differences()).map(Difference::problem).contains("unreadable");
    sync(daysAgo(2), false);
    assertThat(differences()).isEmpty();
  }

  @Test
  void sourceIsSyncedByOneProcessAtATimeUntilItsLeaseLapses() throws Exception {
    start("stripe");
    new Lease(inbox.database(), "stripe", clock, Duration.ofSeconds(30)).take(false);

    assertThat(sync(null, false).errors()).containsExactly("stripe: another process is syncing it");
    clock.advance(Duration.ofSeconds(30));
    assertThat(sync(null, false).complete()).isTrue();
  }

  /** A kill is an exception that sync does not catch, thrown between two pages. */
  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"stripe", "paypal", "paddle", "square", "razorpay"})
  void webhooksThatAreDroppedDelayedAndRepeatedRaceSyncThroughFaultsAndKills(String provider)
      throws Exception {
    start(provider);
    Random random = new Random(provider.hashCode());
    Random apiRandom = new Random(1);
    clock.advance(Duration.ofDays(-3));
    deliver(api.pay("p", "", 1, clock.instant()), clock.instant());
    List<String> movements = new ArrayList<>(List.of("p"));
    List<byte[]> underWay = new ArrayList<>();
    api.fault =
        call ->
            apiRandom.nextInt(3) > 0
                ? null
                : new StandIn.Reply(List.of(0, 429, 500, 403).get(apiRandom.nextInt(4)), "{}");
    for (int round = 0; round < 12; round++) {
      for (int i = random.nextInt(130); i > 0; i--) {
        String id = "m" + movements.size();
        movements.add(id);
        clock.advance(Duration.ofSeconds(random.nextInt(60)));
        byte[] body =
            random.nextInt(4) > 0
                ? api.pay(id, "", 1 + random.nextInt(999), clock.instant())
                : api.refund(id, "p", "", 1 + random.nextInt(9), clock.instant());
        underWay.addAll(Collections.nCopies(random.nextInt(3), body));
      }
      Collections.shuffle(underWay, random);
      List<byte[]> arriving = underWay.subList(0, underWay.size() * 2 / 3);
      CompletableFuture<Void> webhooks =
          CompletableFuture.runAsync(
              () -> arriving.forEach(body -> deliver(body, clock.instant())));
      syncUnlessKilledAfter(random.nextInt(6));
      webhooks.join();
      arriving.clear();
      clock.advance(Duration.ofSeconds(1));
    }
    api.fault = call -> null;

    assertThat(sync(null, false).complete()).isTrue();
    underWay.forEach(body -> deliver(body, clock.instant()));

    assertThat(net()).isEqualTo(api.net());
    assertThat(heard()).containsExactlyInAnyOrderElementsOf(movements);
  }

  private void syncUnlessKilledAfter(int pages) {
    AtomicInteger left = new AtomicInteger(pages);
    Progress killer =
        (stage, done, of) -> {
          if (left.getAndDecrement() == 0) {
            throw new CancellationException();
          }
        };
    try {
      assertThat(
              new Sync(inbox, List.of(source), clock, killer, QUICK)
                  .now(List.of(source), null, Instant.MAX)
                  .differences())
          .isEmpty();
    } catch (CancellationException killed) {
      // The next round finds the lease taken, and the place saved.
    }
  }

  private List<String> listed(String origin) {
    return Queries.list(inbox, origin, null).events().stream()
        .flatMap(event -> event.entries().stream())
        .map(StoredEntry::reference)
        .toList();
  }
}
