package dev.webhookinbox.provider;

import static dev.webhookinbox.provider.Sources.NOW;
import static dev.webhookinbox.provider.Sources.OTHER_SECRET;
import static dev.webhookinbox.provider.Sources.SECRET;
import static dev.webhookinbox.provider.Sources.URL;
import static dev.webhookinbox.provider.Sources.base64;
import static dev.webhookinbox.provider.Sources.bytes;
import static dev.webhookinbox.provider.Sources.delivery;
import static dev.webhookinbox.provider.Sources.hex;
import static dev.webhookinbox.provider.Sources.hmac;
import static dev.webhookinbox.provider.Sources.signed;
import static dev.webhookinbox.provider.Sources.source;
import static dev.webhookinbox.provider.Sources.verdict;
import static dev.webhookinbox.provider.Sources.with;
import static dev.webhookinbox.provider.Sources.withBody;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.signature.Encoding;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SignatureTest {
  private static final String BODY = "{\"id\":\"a\"}";
  private static final long TIME = NOW.getEpochSecond();

  /** A provider's signature header as it documents it, with {@code %s} for the signature. */
  private record Scheme(
      String provider, String header, byte[] mac, Encoding encoding, String... others) {
    Delivery carrying(byte[] signature) {
      return with(delivery(BODY, others), header.formatted(encoding.encode(signature)));
    }

    @Override
    public String toString() {
      return provider;
    }
  }

  static List<Scheme> schemes() throws Exception {
    byte[] key = Base64.getDecoder().decode(SECRET.substring("whsec_".length()));
    return List.of(
        new Scheme(
            "native",
            "X-Signature: %s",
            hmac(TIME + "." + BODY),
            Encoding.HEX,
            "X-Timestamp: " + TIME),
        new Scheme(
            "stripe",
            "Stripe-Signature: t=" + TIME + ",v1=%s",
            hmac(TIME + "." + BODY),
            Encoding.HEX),
        new Scheme(
            "paddle",
            "Paddle-Signature: ts=" + TIME + ";h1=%s",
            hmac(TIME + ":" + BODY),
            Encoding.HEX),
        new Scheme(
            "square", "x-square-hmacsha256-signature: %s", hmac(URL + BODY), Encoding.BASE64),
        new Scheme("razorpay", "X-Razorpay-Signature: %s", hmac(BODY), Encoding.HEX),
        new Scheme("shopify", "X-Shopify-Hmac-Sha256: %s", hmac(BODY), Encoding.BASE64),
        new Scheme("github", "X-Hub-Signature-256: sha256=%s", hmac(BODY), Encoding.HEX),
        new Scheme(
            "standard",
            "webhook-signature: v1,%s",
            hmac("HmacSHA256", key, "msg_1." + TIME + "." + BODY),
            Encoding.BASE64,
            "webhook-id: msg_1",
            "webhook-timestamp: " + TIME));
  }

  @ParameterizedTest
  @MethodSource("schemes")
  void documentedRecipeIsWhatWeVerifyAndWhatWeSign(Scheme scheme) throws Exception {
    Source source = source(scheme.provider());
    Delivery documented = scheme.carrying(scheme.mac());

    assertThat(verdict(source, documented)).isEqualTo("current");
    assertThat(signed(source, BODY).headers()).containsAllEntriesOf(documented.headers());
  }

  @ParameterizedTest
  @MethodSource("schemes")
  void flippingAnyBitOfTheSignatureOrTheBodyIsAMismatch(Scheme scheme) {
    Source source = source(scheme.provider());
    Delivery good = scheme.carrying(scheme.mac());

    assertThat(flips(scheme.mac()).map(mac -> verdict(source, scheme.carrying(mac))))
        .containsOnly("signature_mismatch");
    assertThat(flips(good.body()).map(body -> verdict(source, withBody(good, body))))
        .containsOnly("signature_mismatch");
  }

  static Stream<byte[]> flips(byte[] bytes) {
    return IntStream.range(0, bytes.length * 8)
        .mapToObj(
            bit -> {
              byte[] flipped = bytes.clone();
              flipped[bit / 8] ^= (byte) (1 << bit % 8);
              return flipped;
            });
  }

  @ParameterizedTest
  @MethodSource("schemes")
  void signatureThatIsAbsentEmptyOrOfAnotherLengthIsRefused(Scheme scheme) {
    Source source = source(scheme.provider());

    assertThat(verdict(source, delivery(BODY, scheme.others()))).isEqualTo("signature_missing");
    for (int length : List.of(0, 1, 31, 33)) {
      assertThat(verdict(source, scheme.carrying(Arrays.copyOf(scheme.mac(), length))))
          .isEqualTo("signature_malformed");
    }
  }

  @ParameterizedTest
  @MethodSource("schemes")
  void previousSecretIsAcceptedOnlyDuringARotation(Scheme scheme) throws Exception {
    Source after = source(scheme.provider(), "SECRET=" + OTHER_SECRET);
    Source during =
        source(scheme.provider(), "SECRET=" + OTHER_SECRET, "SECRET_PREVIOUS=" + SECRET);
    Delivery old = scheme.carrying(scheme.mac());

    assertThat(verdict(during, old)).isEqualTo("previous");
    assertThat(verdict(during, signed(after, BODY))).isEqualTo("current");
    assertThat(verdict(after, old)).isEqualTo("signature_mismatch");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          t=TIME,v1=WRONG,v1=RIGHT | current
          t=TIME,v1=RIGHT,v1=WRONG | current
          t=TIME,v1=zz,v1=RIGHT | current
          v1=UPPER, t=TIME, v0=WRONG | current
          t=TIME,t=TIME,v1=RIGHT | current
          t=TIME,v1=WRONG,v0=RIGHT | signature_mismatch
          t=0TIME,v1=RIGHT | signature_mismatch
          t=TIME,v0=RIGHT | signature_malformed
          v1=RIGHT | timestamp_missing
          t=,v1=RIGHT | timestamp_malformed
          t=+TIME,v1=RIGHT | timestamp_malformed
          t=-1,v1=RIGHT | timestamp_malformed
          t=TIME.0,v1=RIGHT | timestamp_malformed
          t=1e9,v1=RIGHT | timestamp_malformed
          t=TIME,t=1,v1=RIGHT | timestamp_malformed
          t=9223372036854775807,v1=RIGHT | timestamp_malformed
          """)
  void anyOneOfSeveralSignaturesMayMatchUnderOneTimestamp(String header, String verdict)
      throws Exception {
    String right = hex(hmac(TIME + "." + BODY));
    String value =
        header
            .replace("TIME", Long.toString(TIME))
            .replace("WRONG", hex(hmac("other")))
            .replace("RIGHT", right)
            .replace("UPPER", right.toUpperCase(Locale.ROOT));

    assertThat(verdict(source("stripe"), delivery(BODY, "stripe-signature: " + value)))
        .isEqualTo(verdict);
  }

  @Test
  void spareBitsOfBase64CannotVary() throws Exception {
    char[] text = base64(hmac(BODY)).toCharArray();
    text[text.length - 2]++;

    assertThat(Base64.getDecoder().decode(new String(text))).isEqualTo(hmac(BODY));
    assertThat(
            verdict(
                source("shopify"), delivery(BODY, "X-Shopify-Hmac-Sha256: " + new String(text))))
        .isEqualTo("signature_malformed");
  }

  @Test
  void refusalSaysWhereTheSignatureGoes() {
    assertThatThrownBy(() -> source("stripe").authenticate(delivery(BODY)))
        .hasMessage("no signature: send it as \"v1=\" in the header Stripe-Signature");
    assertThatThrownBy(() -> source("native").authenticate(delivery(BODY, "X-Signature: x")))
        .hasMessage("expected 32 bytes in hex as the header X-Signature");
  }

  @ParameterizedTest(name = "{0} s from now, tolerance {1}")
  @CsvSource({
    "0, '', current",
    "-300, '', current",
    "300, '', current",
    "-301, '', timestamp_too_old",
    "301, '', timestamp_in_future",
    "-5, 5, current",
    "6, 5, timestamp_in_future",
    "-1800000000, '', timestamp_too_old"
  })
  void windowHoldsBothWaysWithItsBoundsIncluded(long offset, String tolerance, String verdict)
      throws Exception {
    for (String provider : List.of("native", "stripe", "paddle", "standard")) {
      Source source = source(provider, "TOLERANCE=" + tolerance);
      assertThat(verdict(source, signedAt(source, offset))).as(provider).isEqualTo(verdict);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"square", "razorpay", "shopify", "github"})
  void noWindowAppliesWhereNoTimeIsSigned(String provider) throws Exception {
    Source source = source(provider);
    assertThat(verdict(source, signedAt(source, -86_400))).isEqualTo("current");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1799999588 | signed 412 s ago, the window is 300 s: check both clocks
          1800000412 | signed 412 s in the future, the window is 300 s: check both clocks
          1800000000123 | the timestamp is in milliseconds: send Unix seconds or, for a custom source, set its TIMESTAMP_FORMAT
          999999999999999999 | signed 999999998199999999 s in the future, the window is 300 s: check both clocks
          """)
  void timeOutsideTheWindowIsExplained(String time, String message) throws Exception {
    Delivery delivery =
        delivery(BODY, "X-Timestamp: " + time, "X-Signature: " + hex(hmac(time + "." + BODY)));

    assertThatThrownBy(() -> source("native").authenticate(delivery)).hasMessage(message);
  }

  @Test
  void signatureIsCheckedBeforeTheWindow() throws Exception {
    Delivery forged = signedAt(source("native", "SECRET=" + OTHER_SECRET), -1000);
    assertThat(verdict(source("native"), forged)).isEqualTo("signature_mismatch");
  }

  private static Delivery signedAt(Source source, long offset) throws Exception {
    Delivery sent = source.sign(bytes(BODY), NOW.plusSeconds(offset), "msg_1", null);
    return new Delivery(sent.headers(), sent.body(), NOW);
  }

  @ParameterizedTest
  @CsvSource({"paypal, true", "adyen, true", "standard, true", "stripe, false"})
  void onlyAPlainHmacMayBeCheckedOnTheServersOwnThread(String provider, boolean slow) {
    assertThat(source(provider).isSlowToVerify()).isEqualTo(slow);
  }
}
