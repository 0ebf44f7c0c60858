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

/** Paddle Billing, whose amounts are strings of minor units. */
final class Paddle implements Provider {
  private final String orderKey;

  Paddle(Options options) {
    orderKey = "/custom_data" + options.orderKey();
  }

  @Override
  public Verifier verifier(Secret secret) throws GeneralSecurityException {
    Header header = Header.named("Paddle-Signature");
    return Recipe.hmac(header.item("h1=", ";"), Encoding.HEX)
        .over("{timestamp}:{body}", header.item("ts=", ";"))
        .keyedWith(secret);
  }

  @Override
  public Envelope envelope() {
    return new Envelope(Field.inBody("/event_id"), Field.inBody("/event_type"), "/occurred_at");
  }

  @Override
  public List<String> moneyTypes() {
    return List.of("transaction.completed", "adjustment.created", "adjustment.updated");
  }

  @Override
  public Api api(Secret key) {
    return new PaddleApi(key);
  }

  @Override
  public void relate(String type, Json event, Booking booking) throws Refusal {
    Json data = event.at("/data");
    boolean isTransaction = type.startsWith("transaction.");
    booking
        .about(data.at(isTransaction ? "/id" : "/transaction_id"), data.at("/id"))
        .currency(data.at("/currency_code"))
        .belongsTo(
            data.at(orderKey), Json.NOTHING, data.at("/customer_id"), data.at("/invoice_number"))
        .live(!event.at("/event_id").name().startsWith("ntfsimevt_"))
        .at(event.at("/occurred_at"));
  }

  @Override
  public void book(String type, Json event, Booking booking) throws Refusal {
    if (type.equals("transaction.completed")) {
      transaction(event.at("/data"), booking);
    } else {
      adjustment(event.at("/data"), booking);
    }
  }

  private static void transaction(Json transaction, Booking booking) throws Refusal {
    for (Json attempt : transaction.at("/payments").elements()) {
      if (attempt.at("/captured_at").isPresent()) {
        booking.at(attempt.at("/captured_at"));
      }
    }
    Json total = transaction.at("/details/totals/grand_total");
    booking.payment(
        transaction.at("/id").name(),
        Monies.exact(total.decimal(), Monies.currency(transaction.at("/currency_code")), total));
  }

  /** The action gives the direction, whichever sign the total has. */
  private static void adjustment(Json adjustment, Booking booking) throws Refusal {
    String status =
        adjustment.at("/status").oneOf("pending_approval", "approved", "rejected", "reversed");
    Json action = adjustment.at("/action");
    if (status.equals("pending_approval")
        || status.equals("rejected")
        || action.is("credit")
        || action.is("credit_reverse")) {
      return;
    }
    Kind kind =
        switch (action.name()) {
          case "refund" -> Kind.REFUND;
          case "chargeback", "chargeback_warning" -> Kind.CHARGEBACK;
          case "chargeback_reverse", "chargeback_warning_reverse" -> Kind.CHARGEBACK_REVERSAL;
          default -> throw action.expected("a known kind of adjustment");
        };
    // A chargeback is dated by its creation, since the event may come from its reversal months
    // later.
    if (kind == Kind.CHARGEBACK && adjustment.at("/created_at").isPresent()) {
      booking.at(adjustment.at("/created_at"));
    }
    Json total = adjustment.at("/totals/total");
    Money money =
        Monies.exact(
            total.decimal().abs(), Monies.currency(adjustment.at("/currency_code")), total);
    booking.add(
        kind, adjustment.at("/id").name(), adjustment.at("/transaction_id").optionalId(), money);
    // A chargeback is undone by an adjustment of its own, so its status "reversed" undoes nothing.
    if (kind == Kind.REFUND && status.equals("reversed")) {
      booking.undo();
    }
  }
}
