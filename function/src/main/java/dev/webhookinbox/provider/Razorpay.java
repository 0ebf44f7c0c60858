package dev.webhookinbox.provider;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Entry.Kind;
import dev.webhookinbox.event.Figure;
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
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Razorpay. Its refund and dispute events embed the payment too, which they do not book. */
final class Razorpay implements Provider {
  private final String orderKey;

  Razorpay(Options options) {
    orderKey = "/notes" + options.orderKey();
  }

  @Override
  public Verifier verifier(Secret secret) throws GeneralSecurityException {
    return Recipe.hmac(Header.named("X-Razorpay-Signature"), Encoding.HEX).keyedWith(secret);
  }

  @Override
  public Envelope envelope() {
    return new Envelope(
        Field.inHeader("X-Razorpay-Event-Id"), Field.inBody("/event"), "/created_at");
  }

  @Override
  public List<String> moneyTypes() {
    return List.of(
        "payment.captured",
        "order.paid",
        "refund.processed",
        "refund.failed",
        "payment.dispute.lost",
        "payment.dispute.won");
  }

  @Override
  public Api api(Secret key) {
    return new RazorpayApi(key);
  }

  @Override
  public void relate(String type, Json event, Booking booking) throws Refusal {
    Json payment = event.at("/payload/payment/entity");
    booking
        .about(
            payment.at("/id"),
            Json.first(event.at("/payload/subscription/entity/id"), payment.at("/order_id")))
        .currency(payment.at("/currency"))
        .belongsTo(
            Json.first(payment.at(orderKey), event.at("/payload/order/entity" + orderKey)),
            payment.at("/order_id"),
            payment.at("/customer_id"),
            payment.at("/invoice_id"))
        .account(event.at("/account_id").optionalId())
        .at(event.at("/created_at"));
  }

  @Override
  public void book(String type, Json event, Booking booking) throws Refusal {
    Json payment = event.at("/payload/payment/entity");
    Json refund = event.at("/payload/refund/entity");
    Json dispute = event.at("/payload/dispute/entity");
    Json time = event.at("/created_at");

    switch (type) {
      case "refund.processed", "refund.failed" -> {
        // An authorisation that is never captured is refunded, though it was never booked.
        if (isCaptured(payment)) {
          outflow(Kind.REFUND, refund, "/amount", booking.at(refund.at("/created_at"), time));
          if (type.equals("refund.failed")) {
            booking.at(time).undo();
          }
        }
      }
      // Nothing is deducted while a dispute is open. A loss may take only a part, and so may a win.
      case "payment.dispute.lost", "payment.dispute.won" -> {
        boolean deducted =
            dispute.at("/amount_deducted").isPresent()
                && dispute.at("/amount_deducted").integer() != 0;
        if (deducted || type.endsWith("lost")) {
          outflow(Kind.CHARGEBACK, dispute, deducted ? "/amount_deducted" : "/amount", booking);
          lost(dispute, booking);
        }
      }
      default -> {
        String id = payment.at("/id").name();
        Money money = Monies.minor(payment.at("/amount"), payment.at("/currency"));
        if (isCaptured(payment)) {
          booking.payment(id, money);
        } else {
          // Only the API lists a payment that was never captured, and its refund does not say so.
          booking.observe(id, new Observation.NoMoney(booking.figure(id, money)));
        }
      }
    }
  }

  /**
   * Records a lost dispute. Razorpay says that it then refunds the customer, but not whether it
   * also sends an event for that refund.
   */
  private static void lost(Json dispute, Booking booking) throws Refusal {
    Entry taken = booking.entries().get(0);
    Json created = dispute.at("/created_at");
    Instant opened = created.isPresent() ? created.time() : taken.at().minus(Duration.ofDays(1));
    booking.observe(
        requireNonNullElse(taken.payment(), taken.reference()),
        new Observation.DisputeDecided(Figure.of(taken), opened, false));
  }

  private static boolean isCaptured(Json payment) throws Refusal {
    return !payment.at("/captured").isPresent() || payment.at("/captured").bool();
  }

  private static void outflow(Kind kind, Json entity, String amount, Booking booking)
      throws Refusal {
    booking.add(
        kind,
        entity.at("/id").name(),
        entity.at("/payment_id").optionalId(),
        Monies.minor(entity.at(amount), entity.at("/currency")));
  }
}
