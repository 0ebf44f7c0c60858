package dev.webhookinbox.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Settings as people really type them. */
class TypedSettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SECRET | ${WEBHOOK_KEY} | placeholder",
        "SECRET | $WEBHOOK_KEY | placeholder",
        "STRIPE_SECRET | whsec_... | placeholder",
        "SECRET | <your secret> | placeholder",
        "STRIPE_SECRET | whsec_${KEY:-} | placeholder",
        "GITHUB_SECRET | $(SECRET) | placeholder",
        "GITHUB_SECRET | ${{ secrets.HOOK }} | placeholder",
        "GITHUB_SECRET | %HOOK_SECRET% | placeholder",
        "ADMIN_TOKEN | {{ vault_admin_token }} | placeholder",
        "STRIPE_SECRET | whsec_abc # live | comment",
        "PADDLE_SECRET | pdl_ntfset_abc#live | comment",
        "STRIPE_SECRET | sk_live_abc | API key",
        "STRIPE_SECRET | rk_test_abc | API key",
        "RAZORPAY_SECRET | rzp_live_1DP5mmOlF5G5ag | API key"
      })
  void aSecretThatCannotBeMeantStopsTheStartAndIsNotShown(String name, String value, String cause) {
    Map<String, String> variables = new HashMap<>(Map.of("WEBHOOK_SECRET", "s"));
    variables.put("WEBHOOK_" + name, value);

    assertThatThrownBy(() -> Settings.withoutDatabase(variables))
        .hasMessageContainingAll("WEBHOOK_" + name, cause)
        .hasMessageNotContaining(value);
  }

  @Test
  void aSecretOfFreeTextMayHoldADollarOrAHash() {
    for (String own :
        List.of(
            "$pa$$#word", "x8${mZ!7v}r4", "<k3J9!xq2>", "whsec_Ab#9x", "rzp_live_webhook_secret")) {
      assertThat(Settings.withoutDatabase(Map.of("WEBHOOK_RAZORPAY_SECRET", own)).warnings())
          .isEmpty();
    }
    assertThat(Settings.withoutDatabase(Map.of("WEBHOOK_GITHUB_SECRET", "word # note")).warnings())
        .singleElement()
        .asString()
        .contains("WEBHOOK_GITHUB_SECRET", "comment")
        .doesNotContain("word");
  }

  @ParameterizedTest
  @CsvSource({
    "TIMEZONE, TIME_ZONE", "STRIPE_APIKEY, STRIPE_API_KEY", "STRIPE_KEY, STRIPE_API_KEY",
    "PADDLE_SECRT, PADDLE_SECRET", "DATABASE_URL, DATABASE", "FORWARD_T0, FORWARD_TO"
  })
  void aVariableThatNothingReadsIsNamedWithItsNeighbourAndNoFileIsOpened(
      String typed, String meant) {
    assertThat(
            Settings.warningsAbout(
                Map.of("WEBHOOK_STRIPE_SECRET_FILE", "no-such-file", "WEBHOOK_" + typed, "x")))
        .containsExactly("WEBHOOK_" + typed + " is ignored: did you mean WEBHOOK_" + meant + "?");
  }

  @Test
  void theVariablesThatKubernetesSetsForAServiceCauseNoWarning() {
    Map<String, String> variables =
        Map.of(
            "WEBHOOK_INBOX_PORT", "tcp://10.0.0.1:8080",
            "WEBHOOK_INBOX_PORT_8080_TCP", "tcp://10.0.0.1:8080",
            "WEBHOOK_INBOX_PORT_8080_TCP_ADDR", "10.0.0.1",
            "WEBHOOK_INBOX_SERVICE_HOST", "10.0.0.1",
            "WEBHOOK_INBOX_SERVICE_PORT_HTTP", "8080",
            "WEBHOOK_PORT", "9000");

    assertThat(Settings.warningsAbout(variables))
        .singleElement()
        .asString()
        .startsWith("WEBHOOK_PORT ");
  }

  @ParameterizedTest
  @CsvSource({
    "utc+2, +02:00",
    "UTC+5:30, +05:30",
    "GMT -3, -03:00",
    "+545, +05:45",
    "UTC 02:00, +02:00",
    "utc, Z",
    "asia/tokyo, +09:00"
  })
  void anOffsetIsTakenAsItIsMeant(String typed, String offset) {
    ZoneId zone = Settings.withoutSources(Map.of("WEBHOOK_TIME_ZONE", typed)).zone();

    assertThat(zone.getRules().getOffset(Instant.parse("2027-01-01T00:00:00Z")))
        .hasToString(offset);
  }
}
