package dev.webhookinbox.admin;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.event.Outcome;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.fixtures.App;
import dev.webhookinbox.http.Activity;
import dev.webhookinbox.inbox.StockedInbox;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A notice comes once when something begins to need attention, and once when it ends. */
class NoticesTest extends StockedInbox {
  private final App slack = new App();
  private final Settings settings =
      Settings.withoutDatabase(
          Map.of("WEBHOOK_SECRET", "s", "WEBHOOK_NOTIFY_TO", slack.url() + "/hunter2"));
  private final List<String> warnings = new ArrayList<>();

  NoticesTest() throws IOException {}

  @AfterEach
  void stop() {
    slack.close();
  }

  @Test
  void instancesShareWhatTheyHaveTold() throws Exception {
    List<Notices> instances = List.of(instance(new Activity()), instance(new Activity()));
    instances.forEach(Notices::check);
    stock(payment("a", 1, NOON).failed(new Problem(Problem.Code.INVALID_EVENT, "bad")));

    instances.parallelStream().forEach(Notices::check);
    instances.forEach(Notices::check);
    database.execute("DELETE FROM held");
    instances.forEach(Notices::check);

    assertThat(texts())
        .containsExactly(
            "Webhook Inbox needs attention (held). 1 delivery is held, and not applied.",
            "Webhook Inbox no longer needs attention for held.");
    assertThat(slack.taken.get(0).body()).contains("\"attention\":[{\"kind\":\"held\"");
  }

  @Test
  void whatOnlyOneInstanceKnowsIsToldByItAsTextAndTriedAgainIfThePostFails() throws Exception {
    Activity activity = new Activity();
    Notices notices = instance(activity);
    IntStream.range(0, 5)
        .forEach(
            i ->
                activity.add(
                    Instant.now(),
                    "default",
                    new Outcome.Refused(new Problem(Problem.Code.SIGNATURE_MISMATCH, "<!channel>")),
                    1));
    slack.behaviour = slack.answering(call -> 500);
    notices.check();
    slack.behaviour = slack.answering(call -> 200);

    List.of(notices, instance(new Activity()), notices).forEach(Notices::check);

    assertThat(texts())
        .singleElement()
        .asString()
        .contains("(refused, source default)", "&lt;!channel&gt;");
    assertThat(warnings)
        .singleElement()
        .asString()
        .contains("answered 500")
        .doesNotContain("hunter2");
  }

  private Notices instance(Activity activity) {
    return new Notices(inbox, settings, activity, Clock.systemUTC(), warnings::add);
  }

  private List<String> texts() throws IOException {
    List<String> texts = new ArrayList<>();
    for (App.Call call : slack.taken) {
      texts.add(new ObjectMapper().readTree(call.body()).get("text").asText());
    }
    return texts;
  }
}
