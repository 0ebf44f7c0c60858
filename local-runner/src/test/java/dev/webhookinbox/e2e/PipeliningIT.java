package dev.webhookinbox.e2e;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.fixtures.TestDatabase;
import dev.webhookinbox.fixtures.TestDatabase.Engine;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The thread that sends an answer goes on with its connection, where the next request may wait. */
class PipeliningIT {
  @Test
  void requestsThatAreSentTogetherAreAllAnsweredInOrder() throws Exception {
    StringBuilder requests = new StringBuilder();
    List<String> expected = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      byte[] body = Sender.event("order-" + i, 1);
      boolean isForged = i % 3 == 1;
      requests
          .append(
              "POST /webhook HTTP/1.1\r\nHost: localhost\r\nContent-Length: "
                  + body.length
                  + "\r\n")
          .append(
              String.join("\r\n", RawRequest.signed(isForged ? "another" : Product.SECRET, body)))
          .append("\r\n\r\n" + new String(body, US_ASCII));
      expected.add(isForged ? "401" : "200");
    }
    requests.append("GET /nothing HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
    expected.add("404");

    try (TestDatabase database = TestDatabase.create(Engine.SQLITE);
        RunningServer server = RunningServer.serve(Product.settings(database.address()));
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      socket.setSoTimeout(60_000);
      socket.getOutputStream().write(requests.toString().getBytes(US_ASCII));
      String answers = new String(socket.getInputStream().readAllBytes(), US_ASCII);

      assertThat(
              Pattern.compile("HTTP/1.1 (\\d+)")
                  .matcher(answers)
                  .results()
                  .map(status -> status.group(1)))
          .isEqualTo(expected);
      assertThat(database.total()).isEqualTo(200);
    }
  }
}
