package dev.webhookinbox.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.cloud.functions.HttpRequest;
import com.google.cloud.functions.HttpResponse;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.fixtures.SettableClock;
import dev.webhookinbox.http.Activity;
import dev.webhookinbox.http.Answer;
import dev.webhookinbox.http.Bodies;
import dev.webhookinbox.inbox.StockedInbox;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The base of tests that call the routes. */
abstract class RoutesSuite extends StockedInbox {
  static final String TOKEN = "a-token-of-some-length";

  final Map<String, String> variables =
      new HashMap<>(Map.of("WEBHOOK_SECRET", "secret", "WEBHOOK_ADMIN_TOKEN", TOKEN));
  final Activity activity = new Activity();

  record Reply(int status, Map<String, String> headers, String text) {
    JsonNode json() throws IOException {
      return new ObjectMapper().readTree(text);
    }
  }

  void assertAnswer(String route, String expected) throws IOException {
    assertThat(call(route).text()).as(route).isEqualTo(expected.replace('\'', '"'));
  }

  Reply call(String route) throws IOException {
    return call(route, "Bearer " + TOKEN);
  }

  /** Two days after the stock arrived. */
  Reply call(String route, String authorization) throws IOException {
    String[] parts = route.split("[ ?]", 3);
    HttpRequest request = mock(HttpRequest.class);
    when(request.getMethod()).thenReturn(parts[0]);
    when(request.getQuery()).thenReturn(Stream.of(parts).skip(2).findFirst());
    when(request.getFirstHeader("Authorization")).thenReturn(Optional.ofNullable(authorization));
    when(request.getInputStream()).thenReturn(InputStream.nullInputStream());
    Map<String, String> headers = new HashMap<>();
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    HttpResponse response = mock(HttpResponse.class);
    when(response.getOutputStream()).thenReturn(body);
    doAnswer(call -> headers.put(call.getArgument(0), call.getArgument(1)))
        .when(response)
        .appendHeader(any(), any());
    Clock clock = new SettableClock(NOON.plus(Duration.ofDays(2)));

    Answer answer =
        new Admin(
                Settings.withoutDatabase(variables),
                clock,
                inbox,
                activity,
                new Bodies(1000, 1 << 28),
                new Tick(
                    new Notices(
                        inbox, Settings.withoutDatabase(variables), activity, clock, warning -> {}),
                    warning -> {},
                    synced -> {}))
            .answer("/" + parts[1], request);

    answer.writeTo(response);
    return new Reply(answer.status(), headers, body.toString(UTF_8));
  }
}
