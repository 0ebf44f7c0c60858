package dev.webhookinbox.provider;

import static dev.webhookinbox.provider.Sources.sample;
import static dev.webhookinbox.provider.Sources.source;
import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.event.Context;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.ledger.PaymentState;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ids by which people find an event, whether or not it books anything. */
class RelatingTest {
  @ParameterizedTest(name = "{0} {1}")
  @CsvSource(
      textBlock =
          """
          stripe, payment_intent.succeeded, pi_3SampleOrder1042, ch_3SampleOrder1042
          stripe, charge.captured, ch_3SampleOrder1043,
          stripe, checkout.session.completed, pi_3SampleOrder1042, cs_test_Sample
          stripe, customer.created, , cus_Sample
          paddle, transaction.paid, txn_01sampleorder0000000001042,
          paddle, adjustment.created, txn_01sampleorder0000000001042, adj_01sample000000000000000001
          square, payment.created, SamplePayment1042ZY, SampleOrder1042
          square, dispute.created, SamplePayment1042ZY, SampleDispute1042
          razorpay, payment.authorized, pay_Sample00001042, order_Sample00001042
          shopify, order_transactions/create, 9100000000000000001, 9100000000000001042
          shopify, disputes/create, 7100000001, 9100000000000001042
          paypal, PAYMENT.CAPTURE.COMPLETED, SAMPLECAPTURE1042, SAMPLEORDER001042
          paypal, CUSTOMER.DISPUTE.RESOLVED, SAMPLECAPTURE1042,
          adyen, AUTHORISATION, SAMPLEPAY0001042, order-1042
          adyen, CAPTURE, SAMPLEPAY0001042, order-1042
          adyen, REFUND, SAMPLEPAY0001042, order-1042
          """)
  void eventNamesItsPaymentAndOneMoreId(
      String provider, String sample, String payment, String alias) throws Exception {
    Source source = source(provider);

    assertThat(source.read(sample(source, sample)).events().get(0).context())
        .returns(payment, Context::payment)
        .returns(alias, Context::alias);
  }

  @Test
  void paymentIsNamedByItsAuthorisationUnderManualCaptureToo() throws Exception {
    Source source = source("adyen", "CAPTURE=manual");

    assertThat(source.read(sample(source, "CAPTURE")).events().get(0).context())
        .returns("SAMPLEPAY0001042", Context::payment)
        .returns("order-1042", Context::alias);
    assertThat(source.read(sample(source, "REFUND")).events().get(0).context())
        .returns("SAMPLEPAY0001042", Context::payment);
  }

  @ParameterizedTest(name = "{0} {1} {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          stripe | payment_intent.succeeded | /data/object/invoice=in_1 | 1042 | cus_Sample | in_1
          stripe | checkout.session.completed | /data/object/client_reference_id=cart | cart | |
          stripe | checkout.session.completed | /data/object/client_reference_id=cart /data/object/metadata={"order_id":7} | 7 | |
          stripe | refund.created | /data/object/metadata={"order_id":"return"} | | |
          stripe | payment_intent.succeeded | /data/object/metadata={"order_id":""} /data/object/customer={} | | |
          paypal | PAYMENT.CAPTURE.COMPLETED | /resource/custom_id=cart /resource/invoice_id=INV | cart | | INV
          paypal | PAYMENT.CAPTURE.COMPLETED | /resource/custom_id=null /resource/invoice_id=INV | INV | | INV
          paypal | PAYMENT.SALE.COMPLETED | /resource/custom=cart | cart | I-SAMPLE001043 |
          adyen | AUTHORISATION | /notificationItems/0/NotificationRequestItem/additionalData/shopperReference=anna | order-1042 | anna |
          paddle | transaction.completed | /data/invoice_number=A-1 | 1042 | ctm_01sample000000000000000001 | A-1
          square | payment.updated | /data/object/payment/customer_id=C | SampleOrder1042 | C |
          square | payment.updated | /data/object/payment/reference_id=cart | cart | |
          razorpay | payment.captured | /payload/payment/entity/notes=[] /payload/payment/entity/invoice_id=inv_1 | order_Sample00001042 | | inv_1
          razorpay | order.paid | /payload/order/entity/notes={"order_id":"cart"} | cart | |
          shopify | disputes/create | /reason=other | 9100000000000001042 | |
          """)
  void paymentHasItsOrderCustomerAndInvoiceAndIsFoundByEach(
      String provider, String sample, String edits, String order, String customer, String invoice)
      throws Exception {
    Source source = source(provider);
    Delivery delivery = sample(source, sample, edits.split(" "));
    String reference = source.read(delivery).events().get(0).context().payment();
    try (Desk desk = new Desk()) {
      desk.receive(source, delivery);

      for (String id :
          Stream.of(reference, order, customer, invoice).filter(Objects::nonNull).toList()) {
        assertThat(desk.find(id))
            .singleElement()
            .returns(order, PaymentState::order)
            .returns(customer, PaymentState::customer)
            .returns(invoice, PaymentState::invoice);
      }
    }
  }

  @Test
  void invoiceThatCameBeforeItsPaymentFindsIt() throws Exception {
    Source stripe = source("stripe");
    try (Desk desk = new Desk()) {
      desk.receive(
          stripe,
          sample(
              stripe,
              "customer.created",
              "/type=invoice.paid",
              "/data/object={\"object\":\"invoice\",\"id\":\"in_1\"}"));
      desk.receive(stripe, sample(stripe, "payment_intent.succeeded", "/data/object/invoice=in_1"));

      assertThat(desk.find("in_1")).map(PaymentState::gross).containsExactly(2500L);
    }
  }

  @Test
  void orderIsFoundBesideANativePaymentWithTheSameId() throws Exception {
    Source stripe = source("stripe");
    Source own = source("native");
    try (Desk desk = new Desk()) {
      desk.receive(stripe, sample(stripe, "payment_intent.succeeded"));
      desk.receive(own, Sources.signed(own, "{\"id\":\"1042\",\"amount\":5}"));

      assertThat(desk.find("1042")).map(PaymentState::gross).containsExactly(2500L, 5L);
    }
  }

  @Test
  void orderKeyIsTakenAsItIsWritten() throws Exception {
    Source stripe = source("stripe", "ORDER_KEY=shop/order~id");
    try (Desk desk = new Desk()) {
      desk.receive(
          stripe,
          sample(stripe, "charge.succeeded", "/data/object/metadata={\"shop/order~id\":\"7\"}"));

      assertThat(desk.find("7")).hasSize(1);
    }
  }

  @Test
  void paymentOfWhichOnlyASessionTellsIsNotYetPaid() throws Exception {
    Source stripe = source("stripe");
    try (Desk desk = new Desk()) {
      desk.receive(
          stripe,
          sample(stripe, "checkout.session.completed", "/data/object/client_reference_id=7"));

      assertThat(desk.find("7"))
          .singleElement()
          .returns(0L, PaymentState::gross)
          .returns("USD", PaymentState::currency)
          .returns(false, PaymentState::live);
    }
  }
}
