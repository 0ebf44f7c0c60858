package dev.webhookinbox.provider;

import dev.webhookinbox.event.Entry.Kind;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.signature.Encoding;
import dev.webhookinbox.signature.Header;
import dev.webhookinbox.signature.Recipe;
import dev.webhookinbox.signature.Verifier;
import dev.webhookinbox.text.Secret;
import java.security.GeneralSecurityException;
import java.util.List;

/**
 * Shopify, whose amounts are decimals in major units. The topic is not signed, so a body is booked
 * only if it has the fields that this topic alone has.
 */
final class Shopify implements Provider {
  private static final String TRANSACTION = "order_transactions/create";

  /**
   * Payments through these gateways are not booked, since any money was counted when the card or
   * credit was bought.
   */
  private static final List<String> PREPAID =
      List.of("gift_card", "shopify_store_credit", "store_credit");

  @Override
  public Verifier verifier(Secret secret) throws GeneralSecurityException {
    return Recipe.hmac(Header.named("X-Shopify-Hmac-Sha256"), Encoding.BASE64).keyedWith(secret);
  }

  @Override
  public Envelope envelope() {
    return new Envelope(
        Field.inHeader("X-Shopify-Webhook-Id", "X-Shopify-Event-Id"),
        Field.inHeader("X-Shopify-Topic"),
        "");
  }

  @Override
  public List<String> moneyTypes() {
    return List.of(TRANSACTION, "disputes/create", "disputes/update");
  }

  @Override
  public List<String> headers() {
    return List.of(
        "X-Shopify-Test",
        "X-Shopify-Shop-Domain",
        "X-Shopify-API-Version",
        "X-Shopify-Triggered-At");
  }

  @Override
  public void relate(String type, Json event, Booking booking) throws Refusal {
    // A dispute names its order and not its payment, so it stands for a payment of its own.
    boolean isRefund = event.at("/kind").is("refund") || event.at("/kind").is("change");
    boolean isSale = event.at("/kind").is("sale") || event.at("/kind").is("capture");
    Json payment = isRefund ? event.at("/parent_id") : isSale ? event.at("/id") : Json.NOTHING;
    booking
        .about(
            type.equals(TRANSACTION) ? payment : Json.NOTHING,
            Json.first(event.at("/order_id"), event.at("/id")))
        .currency(event.at("/currency"))
        .belongsTo(event.at("/order_id"), Json.NOTHING, Json.NOTHING, Json.NOTHING)
        .account(booking.header("X-Shopify-Shop-Domain"));
  }

  @Override
  public void book(String type, Json event, Booking booking) throws Refusal {
    if (type.equals(TRANSACTION)) {
      transaction(
          event,
          booking
              .live(!event.at("/test").bool())
              .at(event.at("/processed_at"), event.at("/created_at")));
    } else if (event.at("/type").oneOf("chargeback", "inquiry").equals("chargeback")) {
      // A dispute's body has no test flag.
      chargeback(event, booking.live(!"true".equals(booking.header("X-Shopify-Test"))));
    }
  }

  private static void transaction(Json transaction, Booking booking) throws Refusal {
    if (PREPAID.stream().anyMatch(transaction.at("/gateway")::is)) {
      return;
    }
    String id = transaction.at("/id").id();
    String kind =
        transaction
            .at("/kind")
            .oneOf(
                "sale",
                "capture",
                "refund",
                "authorization",
                "emv_authorization",
                "void",
                "change",
                "suggested_refund");
    String status =
        transaction
            .at("/status")
            .oneOf("success", "failure", "error", "pending", "awaiting_response", "unknown");
    switch (kind + " " + status) {
      case "sale success", "capture success" -> booking.payment(id, money(transaction));
      // Change is what a buyer who paid too much gets back.
      case "refund success", "change success", "refund failure", "refund error" -> {
        booking.add(Kind.REFUND, id, transaction.at("/parent_id").optionalId(), money(transaction));
        if (!status.equals("success")) {
          booking.undo();
        }
      }
      default -> {}
    }
  }

  private static void chargeback(Json dispute, Booking booking) throws Refusal {
    String status =
        dispute
            .at("/status")
            .oneOf(
                "needs_response",
                "under_review",
                "accepted",
                "lost",
                "won",
                "prevented",
                "charge_refunded");
    if (!status.equals("prevented") && !status.equals("charge_refunded")) {
      booking
          .at(dispute.at("/initiated_at"))
          .add(Kind.CHARGEBACK, dispute.at("/id").id(), null, money(dispute));
    }
    if (status.equals("won")) {
      booking.at(dispute.at("/finalized_on")).undo();
    }
  }

  private static Money money(Json object) throws Refusal {
    return Monies.major(object.at("/amount"), object.at("/currency"));
  }
}
