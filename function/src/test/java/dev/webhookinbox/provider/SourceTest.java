package dev.webhookinbox.provider;

import static dev.webhookinbox.provider.Sources.NOW;
import static dev.webhookinbox.provider.Sources.delivery;
import static dev.webhookinbox.provider.Sources.source;
import static dev.webhookinbox.provider.Sources.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.webhookinbox.event.Delivery;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a source says of itself. */
class SourceTest {
  @Test
  void idIsSentInAHeaderOnlyByThoseWhoDo() {
    assertThat(Stream.of("github", "stripe"))
        .map(name -> source(name).sendsIdInHeader())
        .containsExactly(true, false);
    assertThat(source("github").headers("7", null))
        .containsExactly(Map.entry("X-GitHub-Delivery", List.of("7")));
  }

  @Test
  void headersThatAHandlerWouldReadAreKeptAndNoOthers() throws Exception {
    for (Source source : List.of(source("github"), source("custom", "HEADER=Sig"))) {
      Delivery delivery =
          with(
              source.sign("{}".getBytes(UTF_8), NOW, "id", "push"),
              "Content-Type: text/plain",
              "Cookie: secret");

      assertThat(source.read(delivery).events().get(0).context().headers().values())
          .contains(List.of("text/plain"))
          .doesNotContain(List.of("secret"));
    }
  }

  @Test
  void mostSendersTakeOurJsonAndMakeNoHandshake() {
    assertThat(source("stripe").answer(200)).isNull();
    assertThat(source("custom", "HEADER=Sig").answer(200)).isNull();
    assertThat(
            source("stripe")
                .challenge(delivery("{\"type\":\"url_verification\",\"challenge\":\"c\"}")))
        .isNull();
  }

  @Test
  void silenceNeedsAttentionOnlyIfHoursAreSet() {
    assertThat(source("stripe").quietAfter()).isNull();
    assertThat(source("stripe", "QUIET_HOURS=6").quietAfter()).hasHours(6);
  }

  @Test
  void certificateThatCannotBeReadStopsTheStart() {
    assertThatThrownBy(() -> source("paypal", "CERTIFICATE=no-such.pem"))
        .hasMessageContaining("a readable PEM certificate");
  }
}
