package dev.webhookinbox.provider;

import static dev.webhookinbox.provider.Sources.SECRET;
import static dev.webhookinbox.provider.Sources.booking;
import static dev.webhookinbox.provider.Sources.bytes;
import static dev.webhookinbox.provider.Sources.delivery;
import static dev.webhookinbox.provider.Sources.hex;
import static dev.webhookinbox.provider.Sources.sample;
import static dev.webhookinbox.provider.Sources.signed;
import static dev.webhookinbox.provider.Sources.source;
import static dev.webhookinbox.provider.Sources.verdict;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.adyen.model.notification.NotificationRequestItem;
import com.adyen.notification.WebhookHandler;
import com.adyen.util.HMACValidator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.webhookinbox.books.Ledger;
import dev.webhookinbox.books.Queries;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.fixtures.Samples;
import dev.webhookinbox.json.JsonText;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdyenTest {
  static final String ITEM = "/notificationItems/0/NotificationRequestItem";

  private static final String KEY = hex(bytes(SECRET));

  private final Source source = source("adyen");

  @ParameterizedTest
  @ValueSource(strings = {"order-1", "", "a:b\\c \u20ac"})
  void adyensLibraryVerifiesOursAndWeVerifyIts(String reference) throws Exception {
    String ours =
        text(sample(source, "REFUND", ITEM + "/merchantReference=" + JsonText.quote(reference)));
    NotificationRequestItem item =
        new WebhookHandler().handleNotificationJson(ours).getNotificationItems().get(0);
    assertThat(new HMACValidator().validateHMAC(item, KEY)).isTrue();

    item.setPspReference("ANOTHER");
    String changed = ours.replace("SAMPLEREFUND0001", "ANOTHER");
    assertThat(verdict(source, delivery(changed))).isEqualTo("signature_mismatch");
    assertThat(
            verdict(
                source,
                delivery(
                    changed.replace(
                        item.getAdditionalData().get("hmacSignature"),
                        new HMACValidator().calculateHMAC(item, KEY)))))
        .isEqualTo("current");
  }

  @Test
  void whatIsNotSignedBooksNothingTwice() throws Exception {
    String body = text(sample(source, "AUTHORISATION", ITEM + "/merchantReference=a:b"));
    try (Desk desk = new Desk()) {
      desk.receive(source, delivery(body));

      assertThat(
              desk.receive(
                  source,
                  delivery(
                      body.replace("\"live\":\"false\"", "\"live\":\"true\"")
                          .replace("2027-01", "2027-02"))))
          .isEqualTo("duplicate");
      assertThat(desk.totals()).containsExactly("EUR|0|2500|0|0|2500");
    }
    String shifted = body.replace("SampleShopECOM", "SampleShopECOM:a").replace("\"a:b\"", "\"b\"");
    String repeated = body.replace("\"success\"", "\"success\":\"false\",\"success\"");
    assertThat(
            Stream.of(
                    shifted,
                    repeated,
                    "[",
                    body.replace("\"reason\"", "\"originalReference\":7,\"reason\""))
                .map(each -> verdict(source, delivery(each))))
        .containsOnly("signature_malformed");
    assertThat(verdict(source, delivery("{\"notificationItems\":[]}")))
        .isEqualTo("signature_missing");
    assertThat(verdict(source, delivery(body + " ".repeat(4 << 20)))).isEqualTo("body_too_large");
  }

  @Test
  void thousandItemsAreAppliedWholeOrNotAtAll() throws Exception {
    JsonNode one =
        new ObjectMapper()
            .readTree(Samples.of("adyen").get("AUTHORISATION"))
            .at("/notificationItems/0");
    String body =
        IntStream.range(0, 1000)
            .mapToObj(i -> one.toString().replace("SAMPLEPAY0001042", "P" + i))
            .collect(Collectors.joining(",", "{\"notificationItems\":[", "]}"));
    try (Desk desk = new Desk()) {
      assertThat(
              verdict(
                  source, delivery(text(signed(source, body)).replace("\"P999\"", "\"P1000\""))))
          .isEqualTo("signature_mismatch");
      assertThat(desk.receive(source, signed(source, body.replaceFirst("(.*)EUR", "$1???"))))
          .isEqualTo("held");
      assertThat(desk.database.count("inbox")).isZero();

      assertThat(
              desk.receive(
                  source, sample(source, "AUTHORISATION", "/live", ITEM + "/pspReference=P7")))
          .isEqualTo("accepted");
      assertThat(desk.receive(source, signed(source, body))).isEqualTo("accepted");
      assertThat(desk.totals()).containsExactly("EUR|1|2500000|0|0|2500000");
      desk.assertHeardOfEachCentOnce();
    }
  }

  @ParameterizedTest
  @CsvSource({"automatic, AUTHORISATION", "manual, CAPTURE"})
  void paymentWhoseCaptureFailedAndThatIsThenCancelledIsDeductedOnce(String capture, String paid)
      throws Exception {
    Source adyen = source("adyen", "CAPTURE=" + capture);
    List<Delivery> life =
        new ArrayList<>(
            List.of(
                sample(adyen, paid),
                sample(adyen, "CAPTURE", ITEM + "/eventCode=CAPTURE_FAILED"),
                sample(
                    adyen,
                    "REFUND",
                    ITEM + "/eventCode=CANCEL_OR_REFUND",
                    ITEM + "/amount/value=2500")));
    for (int order = 0; order < 6; order++) {
      Collections.swap(life, order % 2, order % 2 + 1);
      try (Desk desk = new Desk()) {
        for (Delivery delivery : life) {
          desk.receive(adyen, delivery);
        }
        assertThat(desk.totals()).containsExactly("EUR|0|2500|2500|0|0");
        desk.assertHeardOfEachCentOnce();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"automatic, AUTHORISATION", "manual, CAPTURE"})
  void failedRefundOfAFailedCaptureReturnsNothing(String capture, String paid) throws Exception {
    Source adyen = source("adyen", "CAPTURE=" + capture);
    try (Desk desk = new Desk()) {
      desk.receive(adyen, sample(adyen, paid));
      desk.receive(adyen, sample(adyen, "CAPTURE", ITEM + "/eventCode=CAPTURE_FAILED"));
      for (String code : List.of("CANCEL_OR_REFUND", "REFUND_FAILED")) {
        desk.receive(
            adyen,
            sample(adyen, "REFUND", ITEM + "/eventCode=" + code, ITEM + "/amount/value=2500"));
      }
      assertThat(desk.totals()).containsExactly("EUR|0|2500|2500|0|0");
      desk.assertHeardOfEachCentOnce();
    }
  }

  @Test
  void returnOfAnotherAmountUnderAKnownIdIsHeldAndNotTakenForARetry() throws Exception {
    try (Desk desk = new Desk()) {
      desk.receive(source, sample(source, "CHARGEBACK"));
      Delivery first = sample(source, "CHARGEBACK_REVERSED", ITEM + "/amount/value=100");
      desk.receive(source, first);

      assertThat(desk.receive(source, first)).isEqualTo("duplicate");
      assertThat(
              desk.receive(
                  source, sample(source, "CHARGEBACK_REVERSED", ITEM + "/amount/value=200")))
          .isEqualTo("held");
      assertThat(desk.database.rows("SELECT reason FROM held")).containsExactly("possible_repeat");
    }
  }

  @Test
  void cancelOrRefundIsARefundAtOnceUnderAutomaticCapture() throws Exception {
    assertThat(booking(source.read(sample(source, "REFUND", ITEM + "/eventCode=CANCEL_OR_REFUND"))))
        .isEqualTo("refund 5.00 EUR");
  }

  @Test
  void onlyASuccessIsAnsweredAccepted() {
    assertThat(Stream.of(200, 503).map(source::answer)).containsExactly("[accepted]", null);
  }

  @Test
  void failureThatTheOperatorHasMadeVoidLeavesThePaymentToBeRefunded() throws Exception {
    try (Desk desk = new Desk()) {
      desk.receive(source, sample(source, "AUTHORISATION"));
      desk.receive(source, sample(source, "CAPTURE", ITEM + "/eventCode=CAPTURE_FAILED"));
      new Ledger(desk.inbox.database())
          .setVoid("adyen:refund:SAMPLEPAY0001042", "captured after all", Clock.systemUTC())
          .orElseThrow();

      desk.receive(source, sample(source, "REFUND", ITEM + "/eventCode=CANCEL_OR_REFUND"));

      assertThat(desk.totals()).containsExactly("EUR|0|2500|500|0|2000");
    }
  }

  @Test
  void manualCaptureIsFoundWithItsRefundByTheAuthorisation() throws Exception {
    Source manual = source("adyen", "CAPTURE=manual");
    try (Desk desk = new Desk()) {
      desk.receive(manual, sample(manual, "CAPTURE"));
      desk.receive(manual, sample(manual, "REFUND"));

      assertThat(JsonText.write(Queries.list(desk.inbox, null, "SAMPLEPAY0001042")))
          .contains("\"gross\":2500", "\"left\":2000");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "CLP, 150000, payment 1500 CLP",
    "ISK, 150, invalid_event",
    "IDR, 15, payment 15.00 IDR",
    "KWD, 1500, payment 1.500 KWD",
    "EUR, 0, nothing"
  })
  void amountsBecomeIsoMinorUnits(String currency, String value, String booked) throws Exception {
    assertThat(
            booking(
                source.read(
                    sample(
                        source,
                        "AUTHORISATION",
                        ITEM + "/amount/currency=" + currency,
                        ITEM + "/amount/value=" + value))))
        .isEqualTo(booked);
  }

  @Test
  void captureMustBeSetAndExplainNamesAKeyUsedAsText() throws Exception {
    assertThatThrownBy(() -> source("adyen", "CAPTURE="))
        .hasMessageContaining("automatic or manual");
    Delivery mistaken = sample(source("adyen", "SECRET=" + hex(bytes(KEY))), "REFUND");
    assertThat(source.diagnose(mistaken, List.of(source)).findings())
        .singleElement()
        .asString()
        .contains("text");
  }

  private static String text(Delivery delivery) {
    return new String(delivery.body(), UTF_8);
  }
}
