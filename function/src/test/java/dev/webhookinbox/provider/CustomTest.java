package dev.webhookinbox.provider;

import static dev.webhookinbox.provider.Sources.NOW;
import static dev.webhookinbox.provider.Sources.URL;
import static dev.webhookinbox.provider.Sources.base64;
import static dev.webhookinbox.provider.Sources.bytes;
import static dev.webhookinbox.provider.Sources.delivery;
import static dev.webhookinbox.provider.Sources.hex;
import static dev.webhookinbox.provider.Sources.hmac;
import static dev.webhookinbox.provider.Sources.source;
import static dev.webhookinbox.provider.Sources.verdict;
import static dev.webhookinbox.provider.Sources.withBody;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.webhookinbox.config.SettingsException;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.text.Sha256;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CustomTest {
  private static final long TIME = NOW.getEpochSecond();

  private static Source custom(String settings) {
    return source("custom", settings.split(" "));
  }

  /** The event that {@code delivery} tells, once it is known to be what we would sign too. */
  private static Event receive(Source source, Delivery delivery) throws Exception {
    assertThat(verdict(source, delivery)).isEqualTo("current");
    assertThat(verdict(source, withBody(delivery, bytes("{}")))).isEqualTo("signature_mismatch");
    assertThat(verdict(source, source.sign(delivery.body(), NOW, "1", "t"))).isEqualTo("current");
    return (Event) source.read(delivery);
  }

  @Test
  void describesMollieWithItsHeaderRepeatedOrJoined() throws Exception {
    Source mollie = custom("HEADER=X-Mollie-Signature PREFIX=sha256= ID=/id TYPE=/type");
    String body = "{\"id\":\"event_1\",\"type\":\"payment-link.paid\"}";
    String wrong = "X-Mollie-Signature: sha256=" + hex(hmac("other"));
    String right = "sha256=" + hex(hmac(body));

    assertThat(receive(mollie, delivery(body, wrong, "X-Mollie-Signature: " + right)).id())
        .isEqualTo("event_1");
    assertThat(receive(mollie, delivery(body, wrong + ", " + right)).type())
        .isEqualTo("payment-link.paid");
  }

  @Test
  void describesASenderWithTimeAndSignatureInOneHeader() throws Exception {
    Source source =
        custom(
            "HEADER=Sig PREFIX=v1= TIMESTAMP_HEADER=Sig TIMESTAMP_PREFIX=t="
                + " SIGNED={timestamp}.{body} ID=/id");
    String body = "{\"id\":9007199254740993}";
    Delivery delivery = delivery(body, "Sig: t=" + TIME + ",v1=" + hex(hmac(TIME + "." + body)));

    assertThat(receive(source, delivery).id()).isEqualTo("9007199254740993");
    assertThat(
            verdict(
                source, new Delivery(delivery.headers(), delivery.body(), NOW.plusSeconds(301))))
        .isEqualTo("timestamp_too_old");
  }

  @Test
  void describesASenderThatSignsItsIdAndUrlAndSendsNoJson() throws Exception {
    Source source =
        custom(
            "HEADER=Sig PREFIX=v1, ENCODING=base64 ALGORITHM=SHA1 KEY_ENCODING=hex SECRET=0aff"
                + " SIGNED={url}\\n{id}\\n{body} ID=Id TYPE=Kind");
    String mac = base64(hmac("HmacSHA1", new byte[] {10, -1}, URL + "\n7\nplain text"));
    Event event = receive(source, delivery("plain text", "Sig: v1," + mac, "Id: 7", "Kind: note"));

    assertThat(event).returns("7", Event::id).returns("note", Event::type);
    assertThat(source.sendsTypeInHeader()).isTrue();
  }

  @Test
  void handshakeIsEchoedOnlyIfItIsSmallAndSaysSo() {
    Source source = custom("HEADER=Sig ANSWER=empty");
    String handshake = "{\"type\":\"url_verification\",\"challenge\":\"c\"}";

    assertThat(source.challenge(delivery(String.format("%-1024s", handshake)))).isEqualTo("c");
    assertThat(
            Stream.of(String.format("%-1025s", handshake), handshake.replace("url_", ""), "text"))
        .map(body -> source.challenge(delivery(body)))
        .containsOnlyNulls();
    assertThat(source.answer(401)).isEmpty();
  }

  @Test
  void idInAnUnsignedHeaderIsOnlyForSearch() throws Exception {
    Source source = custom("HEADER=Sig ID=Id");
    Event event = receive(source, delivery("text", "Sig: " + hex(hmac("text")), "Id: 7"));

    assertThat(event).returns(Sha256.of("event\0text"), Event::id).returns("7", Event::senderId);
    assertThat(source.sendsTypeInHeader()).isFalse();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TYPE=/type | HEADER: set it to the name of the header
          HEADER=X:Y | HEADER: set it to the name of the header
          HEADER=S ALGORITHM=md5 | ALGORITHM: set it to one of [sha256, sha512, sha1]
          HEADER=S ENCODING=text | ENCODING: set it to one of [hex, base64]
          HEADER=S KEY_ENCODING=hex | SECRET: it is not hex
          HEADER=S SIGNED=body | SIGNED: write it with {body}
          HEADER=S SIGNED={time}{body} | SIGNED: write it with {body}
          HEADER=S SIGNED={timestamp}{body} | TIMESTAMP_HEADER: set it to
          HEADER=S TIMESTAMP_HEADER=T | SIGNED: put {timestamp} in it
          HEADER=S SIGNED={id}{body} ID=/id | ID: set it to the name of the header
          HEADER=S SIGNED={url}{body} URL= | URL: set it to the URL that is signed
          HEADER=S ID=Kind TYPE=kind | TYPE: it names the same header as ID
          HEADER=S EVENTS=events | EVENTS: set it to a JSON Pointer
          HEADER=S TYPE=data.type | TYPE: set it to a JSON Pointer
          HEADER=S ID=X-Auth-Nonce | ID: it would be stored, and is named like a credential
          """)
  void descriptionThatCannotWorkStopsTheStart(String settings, String message) {
    assertThatThrownBy(() -> custom(settings))
        .isInstanceOf(SettingsException.class)
        .hasMessageStartingWith("WEBHOOK_CUSTOM_" + message);
  }
}
