package dev.webhookinbox.provider;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.signature.Encoding;
import dev.webhookinbox.signature.Header;
import dev.webhookinbox.signature.Recipe;
import dev.webhookinbox.signature.Verifier;
import dev.webhookinbox.text.Secret;
import java.security.GeneralSecurityException;
import java.util.List;

/** Stripe. A payment's reference is its PaymentIntent, or its Charge if it has none. */
final class Stripe implements Provider {
  private static final List<String> MONEY_TYPES =
      List.of(
          "payment_intent.succeeded",
          "charge.succeeded",
          "charge.captured",
          "charge.refunded",
          "refund.created",
          "refund.updated",
          "refund.failed",
          "charge.refund.updated",
          "charge.dispute.funds_withdrawn",
          "charge.dispute.funds_reinstated");

  /** The objects whose metadata is the payment's. A refund's or a dispute's is its own. */
  private static final List<String> PART_OF_A_PAYMENT =
      List.of("payment_intent", "charge", "checkout.session", "invoice", "invoice_payment");

  private final String orderKey;

  Stripe(Options options) {
    orderKey = "/metadata" + options.orderKey();
  }

  @Override
  public Verifier verifier(Secret secret) throws GeneralSecurityException {
    Header header = Header.named("Stripe-Signature");
    return Recipe.hmac(header.item("v1=", ","), Encoding.HEX)
        .over("{timestamp}.{body}", header.item("t=", ","))
        .keyedWith(secret);
  }

  @Override
  public List<String> orderTypes() {
    return List.of("checkout.session.completed", "invoice.paid", "invoice_payment.paid");
  }

  @Override
  public Envelope envelope() {
    return new Envelope(Field.inBody("/id"), Field.inBody("/type"), "/created");
  }

  @Override
  public List<String> moneyTypes() {
    return MONEY_TYPES;
  }

  @Override
  public Api api(Secret key) {
    return new StripeApi(key);
  }

  /**
   * A Checkout Session does not copy its metadata to its intent, so each of them may be the only
   * one to name the order. A subscription's session names just its invoice, which another event
   * ties to the intent.
   */
  @Override
  public void relate(String type, Json event, Booking booking) throws Refusal {
    Json object = event.at("/data/object");
    String kind = requireNonNullElse(object.at("/object").textIfAny(), "");
    Json invoice = object.at(kind.equals("invoice") ? "/id" : "/invoice");
    Json payment =
        switch (kind) {
          case "payment_intent", "charge" ->
              Json.first(object.at("/payment_intent"), object.at("/id"));
          case "invoice_payment" ->
              Json.first(object.at("/payment/payment_intent"), object.at("/payment/charge"));
          case "checkout.session", "invoice" ->
              Json.first(object.at("/payment_intent"), object.at("/charge"), invoice);
          default -> Json.first(object.at("/payment_intent"), object.at("/charge"));
        };
    booking
        .about(payment, Json.first(object.at("/latest_charge"), object.at("/id")))
        .currency(object.at("/currency"));
    if (PART_OF_A_PAYMENT.contains(kind)) {
      booking.belongsTo(
          object.at(orderKey), object.at("/client_reference_id"), object.at("/customer"), invoice);
    }
    booking
        .live(event.at("/livemode").bool())
        .account(event.at("/account").optionalId())
        .at(event.at("/created"));
  }

  @Override
  public void book(String type, Json event, Booking booking) throws Refusal {
    Json object = event.at("/data/object");
    StripeObjects rules = new StripeObjects(event, booking);
    switch (type) {
      case "payment_intent.succeeded" ->
          rules.payment(object, object.at("/id"), "/amount_received");
      case "charge.succeeded" -> rules.charge(object);
      case "charge.captured" -> {
        // An intent may be captured in several parts; its own event has their sum.
        if (!object.at("/payment_intent").isPresent()) {
          rules.charge(object);
        }
      }
      case "charge.refunded" -> rules.runningSum(object, event.at("/data/previous_attributes"));
      case "charge.dispute.funds_withdrawn" -> rules.dispute(object, false);
      case "charge.dispute.funds_reinstated" -> rules.dispute(object, true);
      default ->
          rules.refund(object, Json.first(object.at("/payment_intent"), object.at("/charge")));
    }
  }
}
