package dev.webhookinbox.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.books.Progress;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.fixtures.SettableClock;
import dev.webhookinbox.fixtures.StandIn;
import dev.webhookinbox.inbox.StockedInbox;
import dev.webhookinbox.provider.Source;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;

/** An inbox with one source, a stand-in for its API, and an effect that notes what it hears. */
abstract class SyncedInbox extends StockedInbox {
  static final Sync.Limits QUICK =
      new Sync.Limits(Duration.ofSeconds(20), Duration.ofMillis(1), Duration.ofMillis(300));

  final Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
  final SettableClock clock = new SettableClock(now);
  StandIn api;
  Source source;

  @AfterEach
  void stopApi() {
    api.close();
  }

  void start(String provider) throws Exception {
    api = StandIn.of(provider);
    source = source(provider, api.key(), api.url());
    database.execute("CREATE TABLE heard (reference text)");
    reopen(
        (event, entries, transaction) -> {
          for (Entry entry : entries) {
            transaction
                .createStatement()
                .execute("INSERT INTO heard VALUES ('" + entry.reference() + "')");
          }
        });
  }

  static Source source(String provider, String key, String url) {
    String prefix = "WEBHOOK_" + provider.toUpperCase(Locale.ROOT);
    return Settings.withoutDatabase(
            Map.of(
                prefix + "_SECRET",
                "s",
                prefix + "_URL",
                "u",
                prefix + "_API_KEY",
                key,
                prefix + "_API_URL",
                url))
        .sources()
        .get(provider);
  }

  Sync.Result sync(Instant since, boolean dryRun) {
    return new Sync(inbox, List.of(source), clock, Progress.NONE, QUICK)
        .now(List.of(source), since, dryRun, Instant.now().plusSeconds(600));
  }

  void deliver(byte[] body, Instant at) {
    assertThat(inbox.apply(source.read(delivery(body, at))).problem()).isNull();
  }

  List<String> heard() throws SQLException {
    return database.rows("SELECT reference FROM heard ORDER BY 1");
  }

  long net() throws SQLException {
    return database.number("SELECT sum(amount) FROM total");
  }

  Instant daysAgo(int days) {
    return now.minus(Duration.ofDays(days));
  }
}
