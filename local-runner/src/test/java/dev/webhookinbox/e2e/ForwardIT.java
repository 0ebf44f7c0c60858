package dev.webhookinbox.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.webhookinbox.fixtures.App;
import dev.webhookinbox.fixtures.Requirements;
import dev.webhookinbox.fixtures.Samples;
import dev.webhookinbox.fixtures.Scratch;
import dev.webhookinbox.fixtures.TestDatabase;
import dev.webhookinbox.fixtures.TestDatabase.Engine;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Forwarding by real processes. {@code -Dkills=50} asks for a long run. */
final class ForwardIT {
  private static final int KILLS = Integer.getInteger("kills", 2);
  private static final String OTHER_KEY = "whsec_" + "A".repeat(32);
  private static final String ENGINES = "dev.webhookinbox.fixtures.TestDatabase#engines";

  @ParameterizedTest
  @MethodSource(ENGINES)
  void twoInstancesThatAreKilledBringEachEventToAnAppThatFails(Engine engine) throws Exception {
    try (TestDatabase database = TestDatabase.create(engine);
        App app = new App()) {
      Map<String, String> settings = forwardingTo(app.url(), database);
      Random random = new Random(1);
      app.behaviour = app.answering(call -> random.nextInt(10) == 0 ? 500 : 200);
      AtomicInteger ids = new AtomicInteger();
      Faults.atOnce(
          2,
          instance -> {
            for (int kill = instance; kill < KILLS; kill += 2) {
              try (RunningServer server = RunningServer.serve(settings)) {
                Faults.atOnce(
                    8,
                    sender -> {
                      for (int i = 0; i < 25; i++) {
                        Faults.payUntilAnswered(server.sender(), "e" + ids.incrementAndGet(), 1);
                      }
                    });
              }
            }
          });

      app.behaviour = app.answering(call -> 200);
      database.execute("UPDATE destination SET leased_until = 0"); // Or it would wait for that.
      new Shell(Path.of("."), settings).out("forwards retry");

      Map<String, String> keysByWebhookId = new HashMap<>();
      for (App.Call call : app.taken) {
        keysByWebhookId.put(
            call.id(), new ObjectMapper().readTree(call.body()).at("/data/entries/0/key").asText());
      }
      assertThat(keysByWebhookId.values().stream().sorted().toList())
          .isEqualTo(
              IntStream.rangeClosed(1, ids.get())
                  .mapToObj(id -> "default:payment:e" + id)
                  .sorted()
                  .toList());
      System.out.printf(
          "%s: %d kills, %d events, %d sent again%n",
          engine, KILLS, ids.get(), app.taken.size() - ids.get());
    }
  }

  @Test
  void onCloudRunTheRequestMakesTheFirstAttemptAndTickTheRest() throws Exception {
    try (TestDatabase database = TestDatabase.create(Engine.SQLITE);
        App app = new App()) {
      Map<String, String> settings = forwardingTo(app.url(), database);
      settings.putAll(Map.of("K_SERVICE", "inbox", "WEBHOOK_ALLOW_SQLITE", "true"));
      app.behaviour = app.answering(call -> 400);
      try (RunningServer server = RunningServer.start(Product.staged("2.0.2"), settings)) {
        assertThat(server.sender().pay("a", 1).text()).isEqualTo(Sender.FIRST);
        Faults.await(
            "the attempt is recorded",
            () -> database.number("SELECT max(attempts) FROM forward") == 1);
        app.behaviour = app.answering(call -> 200);
        database.execute("UPDATE forward SET due_at = 0");

        assertThat(server.sender().admin("POST", "tick").status()).isEqualTo(200);

        assertThat(app.taken).hasSize(1);
        assertThat(database.count("forward")).isZero();
        assertThat(server.sender().admin("GET", "events/default/a").text())
            .contains(
                "\"forwards\":[{\"destination\":\"default\",\"state\":\"delivered\",\"attempts\":2");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noticeComesFromServeAndFromTickAndStrictStatusFails(boolean onCloudRun) throws Exception {
    try (TestDatabase database = TestDatabase.create(Engine.SQLITE);
        App slack = new App()) {
      Map<String, String> settings = Product.settings(database.address());
      settings.put("WEBHOOK_NOTIFY_TO", slack.url());
      settings.putAll(
          onCloudRun ? Map.of("K_SERVICE", "inbox", "WEBHOOK_ALLOW_SQLITE", "true") : Map.of());
      try (RunningServer server =
          onCloudRun
              ? RunningServer.start(Product.staged("2.0.2"), settings)
              : RunningServer.serve(settings)) {
        assertThat(server.sender().admin("GET", "status?strict=true").status()).isEqualTo(200);
        server.sender().pay("a", 1);
        server.sender().pay("a", 2);
        if (onCloudRun) {
          server.sender().admin("POST", "tick");
        }

        Faults.await("the notice has come", () -> !slack.taken.isEmpty());

        assertThat(slack.taken.get(0).body()).contains("needs attention (held)");
        assertThat(server.sender().admin("GET", "status?strict=true").status()).isEqualTo(503);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"node, app.mjs", "python3, app.py"})
  void exampleMarksALiveOrderPaidOnceAndTakesEitherOfTwoSignatures(
      String program, String file, @TempDir Path folder) throws Exception {
    assumeTrue(Requirements.program(program).isPresent());
    String port = Integer.toString(Scratch.port());
    try (TestDatabase database = TestDatabase.create(Engine.SQLITE);
        Shell.Job example =
            new Shell(folder, Map.of("WEBHOOK_FORWARD_KEY", App.KEY, "PORT", port))
                .start(
                    List.of(
                        program, Product.MODULE.resolveSibling("examples/" + file).toString()))) {
      example.await("listening");
      Shell shell = new Shell(folder, forwardingTo("http://127.0.0.1:" + port, database));
      try (RunningServer server = RunningServer.serve(shell.settings())) {
        server.sender().postStripe(Samples.of("stripe").get("charge.captured"));
        server.sender().postStripe(live("payment_intent.succeeded"));
        server.sender().postStripe(live("charge.succeeded"));
        example.await("paid");
      }
      database.execute("UPDATE destination SET leased_until = 0");
      shell
          .with("WEBHOOK_FORWARD_KEY", OTHER_KEY)
          .with("WEBHOOK_FORWARD_KEY_PREVIOUS", App.KEY)
          .out("forwards retry --since 2020-01-01 --as-new");

      assertThat(example.read("out").lines().skip(1).filter(line -> !line.contains("is a test")))
          .containsExactly("order 1042 is paid");
      assertThat(
              shell
                  .with("WEBHOOK_FORWARD_KEY", OTHER_KEY)
                  .with("WEBHOOK_FORWARD_KEY_PREVIOUS", "")
                  .expect(1, "forwards retry --since 2020-01-01")
                  .out())
          .contains("401");
    }
  }

  private static byte[] live(String sample) {
    return new String(Samples.of("stripe").get(sample), UTF_8)
        .replace("\"livemode\": false", "\"livemode\": true")
        .getBytes(UTF_8);
  }

  private static Map<String, String> forwardingTo(String url, TestDatabase database) {
    Map<String, String> settings = Product.settings(database.address());
    settings.putAll(Map.of("WEBHOOK_FORWARD_TO", url, "WEBHOOK_FORWARD_KEY", App.KEY));
    return settings;
  }
}
