package dev.webhookinbox.provider;

import dev.webhookinbox.event.Entry.Kind;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.signature.Encoding;
import dev.webhookinbox.signature.Header;
import dev.webhookinbox.signature.Recipe;
import dev.webhookinbox.signature.Verifier;
import dev.webhookinbox.text.Secret;
import java.security.GeneralSecurityException;
import java.util.List;

/** Square, which signs the URL that was registered with it. */
final class Square implements Provider {
  private static final String ENVIRONMENT = "square-environment";

  private final String url;

  Square(Options options) {
    url = options.require("URL", "the notification URL, exactly as it is registered with Square");
  }

  @Override
  public Verifier verifier(Secret secret) throws GeneralSecurityException {
    return Recipe.hmac(Header.named("x-square-hmacsha256-signature"), Encoding.BASE64)
        .over("{url}{body}", null)
        .withUrl(url)
        .keyedWith(secret);
  }

  @Override
  public Envelope envelope() {
    return new Envelope(Field.inBody("/event_id"), Field.inBody("/type"), "/created_at");
  }

  @Override
  public List<String> moneyTypes() {
    return List.of(
        "payment.created",
        "payment.updated",
        "refund.created",
        "refund.updated",
        "dispute.created",
        "dispute.state.updated",
        "dispute.state.changed");
  }

  @Override
  public List<String> headers() {
    return List.of(ENVIRONMENT);
  }

  @Override
  public Api api(Secret key) {
    return new SquareApi(key);
  }

  @Override
  public void relate(String type, Json event, Booking booking) throws Refusal {
    Json object = object(type, event);
    if (type.startsWith("payment.")) {
      booking
          .about(object.at("/id"), object.at("/order_id"))
          .belongsTo(
              object.at("/reference_id"),
              object.at("/order_id"),
              object.at("/customer_id"),
              Json.NOTHING);
    } else {
      // A refund's order_id is that of the return, and not of the sale.
      booking.about(
          Json.first(object.at("/payment_id"), object.at("/disputed_payment/payment_id")),
          object.at("/id"));
    }
    booking
        .currency(object.at("/amount_money/currency"))
        .live(!"sandbox".equals(booking.header(ENVIRONMENT)))
        .account(event.at("/merchant_id").optionalId())
        .at(event.at("/created_at"));
  }

  @Override
  public void book(String type, Json event, Booking booking) throws Refusal {
    Json time = event.at("/created_at");
    if (type.startsWith("payment.")) {
      payment(object(type, event), time, booking);
    } else if (type.startsWith("refund.")) {
      refund(object(type, event), time, booking);
    } else {
      dispute(object(type, event), time, booking);
    }
  }

  private static Json object(String type, Json event) {
    return event.at("/data/object/" + type.split("\\.", 2)[0]);
  }

  private static void payment(Json payment, Json eventTime, Booking booking) throws Refusal {
    if (payment
        .at("/status")
        .oneOf("COMPLETED", "APPROVED", "PENDING", "CANCELED", "FAILED")
        .equals("COMPLETED")) {
      String id = payment.at("/id").name();
      booking.at(payment.at("/card_details/card_payment_timeline/captured_at"), eventTime);
      if (isGiftCard(payment)) {
        // Its refunds do not say that they go to a gift card.
        booking.observe(
            id, new Observation.NoMoney(booking.figure(id, money(payment.at("/total_money")))));
      } else {
        booking.payment(id, money(payment.at("/total_money")));
      }
    }
  }

  private static void refund(Json refund, Json eventTime, Booking booking) throws Refusal {
    String status = refund.at("/status").oneOf("COMPLETED", "PENDING", "FAILED", "REJECTED");
    if (!status.equals("PENDING") && !isGiftCard(refund.at("/destination_details"))) {
      booking
          .at(refund.at("/created_at"), eventTime)
          .add(
              Kind.REFUND,
              refund.at("/id").name(),
              refund.at("/payment_id").optionalId(),
              money(refund.at("/amount_money")));
      if (!status.equals("COMPLETED")) {
        booking.at(eventTime).undo();
      }
    }
  }

  /** Square withholds the money as soon as a dispute is more than an inquiry. */
  private static void dispute(Json dispute, Json eventTime, Booking booking) throws Refusal {
    String state =
        dispute
            .at("/state")
            .oneOf(
                "EVIDENCE_REQUIRED",
                "PROCESSING",
                "LOST",
                "ACCEPTED",
                "WON",
                "INQUIRY_EVIDENCE_REQUIRED",
                "INQUIRY_PROCESSING",
                "INQUIRY_CLOSED");
    if (!state.startsWith("INQUIRY")) {
      booking
          .at(state.equals("WON") ? dispute.at("/created_at") : Json.NOTHING, eventTime)
          .add(
              Kind.CHARGEBACK,
              Json.first(dispute.at("/id"), dispute.at("/dispute_id")).name(),
              dispute.at("/disputed_payment/payment_id").optionalId(),
              money(dispute.at("/amount_money")));
      if (state.equals("WON")) {
        booking.at(eventTime).undo();
      }
    }
  }

  /** A gift card was counted when it was bought. */
  private static boolean isGiftCard(Json tender) {
    return tender.at("/card_details/card/card_brand").is("SQUARE_GIFT_CARD");
  }

  private static Money money(Json money) throws Refusal {
    return Monies.minor(money.at("/amount"), money.at("/currency"));
  }
}
