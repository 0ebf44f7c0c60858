package dev.webhookinbox.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CapturedHeadersTest {
  private static final String VALUE = "t=1798761600,v1=ab/+c==";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFFPOST /webhook HTTP/1.1\r\nHost: shop.example:8080\r\nStripe-Signature: %s \r\n",
        "> Host: shop.example\n> stripe-signature: %s\n>",
        "curl https://shop.example -H 'Accept: */*' -H \"Stripe-Signature: %s\" --data-raw '{}'",
        "curl https://shop.example \\\n  --header $'stripe-signature: %s' \\\n",
        "accept\n*/*\nstripe-signature\n%s\nhost\nshop.example",
        "Accept:\n*/*\nStripe-Signature:\n%s",
        "Stripe-Signature\t%s",
        "{\"host\":\"shop.example\",\"stripe-signature\":\"%s\",\"accept\":\"*/*\"}",
        "{\n  \"Stripe-Signature\": [\n    \"%s\"\n  ]\n}",
        "{\n  \"name\": \"Stripe-Signature\",\n  \"value\": \"%s\"\n}",
        "{\"message\":\"got {\\\"stripe-signature\\\": \\\"%s\\\"}\"}",
        "{ host: 'shop.example', 'stripe-signature': '%s' }",
        "Headers({'host': 'shop.example', 'stripe-signature': '%s'})",
        "[(b'host', b'shop.example'), (b'stripe-signature', b'%s')]",
        "{\"HTTP_HOST\"=>\"shop.example\", \"HTTP_STRIPE_SIGNATURE\"=>\"%s\"}",
        "HTTP_STRIPE_SIGNATURE=%s",
        "map[Accept:[*/*] Stripe-Signature:[%s]]",
        "2027-01-04 09:30:00 INFO Stripe-Signature: %s",
        "[\n  \"Stripe-Signature: %s\",\n]"
      })
  void eachWayOfPrintingGivesTheSameHeader(String form) {
    assertThat(CapturedHeaders.read(form.formatted(VALUE)).get("Stripe-Signature"))
        .containsExactly(VALUE);
  }
}
