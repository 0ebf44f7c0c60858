package dev.webhookinbox.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.fixtures.App;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OutboundTest {
  @Test
  void requestOnAConnectionThatTheServerHadDoneWithIsSentAgain() throws IOException {
    try (App app = new App()) {
      App.Behaviour taking = app.behaviour;
      app.behaviour = (call, exchange) -> app.behaviour = taking;

      Outbound.Reply reply =
          Outbound.send(URI.create(app.url()), Map.of(), new byte[1], 100, Duration.ofSeconds(30));

      assertThat(reply.status()).isEqualTo(204);
      assertThat(app.calls).hasSize(2);
    }
  }
}
