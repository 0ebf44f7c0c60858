package dev.webhookinbox.provider;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Observation.LeftUncaptured;
import dev.webhookinbox.event.Observation.MayBeRelease;
import dev.webhookinbox.event.Observation.RefundedIfCaptured;
import dev.webhookinbox.event.Observation.RefundedSoFar;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Currency;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** What Stripe's objects book, as one event shows them. */
final class StripeObjects {
  /** Where Stripe's unit is not ISO's: the power of ten that turns its amounts into ISO's. */
  private static final Map<String, Integer> SHIFT = Map.of("ISK", -2, "UGX", -2, "MGA", 2);

  /** Before this API version, releasing money that was never captured makes a Refund too. */
  private static final String BASIL = "2025-03-31";

  /**
   * Marks an event that sync made from a listed object. The API version that created such an object
   * is unknown, so it is treated as an old one.
   */
  static final String LISTED = "listed";

  private final Booking booking;
  private final Json eventTime;
  private final boolean oldApi;

  StripeObjects(Json event, Booking booking) throws Refusal {
    this.booking = booking;
    eventTime = event.at("/created");
    oldApi =
        event.at("/" + LISTED).isPresent()
            || requireNonNullElse(event.at("/api_version").optionalId(), BASIL).compareTo(BASIL)
                < 0;
  }

  /**
   * Books a payment at the event's time, since the object's own time is when its checkout began.
   */
  void payment(Json object, Json reference, String captured) throws Refusal {
    booking.at(eventTime).payment(reference.name(), money(object, captured));
    uncaptured(object, reference.name(), captured);
  }

  void charge(Json charge) throws Refusal {
    if (isMoney(charge)) {
      payment(
          charge, Json.first(charge.at("/payment_intent"), charge.at("/id")), "/amount_captured");
    }
  }

  void runningSum(Json charge, Json previously) throws Refusal {
    if (!isMoney(charge)) {
      return;
    }
    Json payment = Json.first(charge.at("/payment_intent"), charge.at("/id"));
    long rest = uncaptured(charge, payment.name(), "/amount_captured");
    Money said = money(charge, "/amount_refunded");
    boolean hasRest = oldApi || said.minorUnits() > money(charge, "/amount_captured").minorUnits();
    long released = hasRest ? rest : 0;
    long sum = said.minorUnits() - released;
    if (sum > 0) {
      Json earlier = previously.at("/amount_refunded");
      long before = earlier.isPresent() ? money(earlier, charge).minorUnits() - released : 0;
      String reference = charge.at("/id").name() + "/" + sum + "/" + booking.at().getEpochSecond();
      booking.observe(
          payment.name(),
          new RefundedSoFar(
              booking.figure(reference, new Money(sum, said.currency())),
              Math.max(0, Math.min(sum, before))));
    }
    for (Json refund : charge.at("/refunds/data").elements()) { // Before API version 2022-11-15.
      refund(refund, payment);
    }
  }

  void refund(Json refund, Json payment) throws Refusal {
    // A refund with no payment returns a cash balance. The ledger never booked that balance, a
    // transfer to a seller or an expired authorisation, so it books no refund of them.
    if (!payment.isPresent()
        || refund.at("/source_transfer_reversal").isPresent()
        || refund.at("/reason").is("expired_uncaptured_charge")) {
      return;
    }
    String status =
        refund.at("/status").oneOf("pending", "requires_action", "succeeded", "failed", "canceled");
    if (status.equals("pending") || status.equals("requires_action")) {
      return;
    }
    String id = refund.at("/id").name();
    Money money = money(refund, "/amount");
    booking.at(refund.at("/created"), eventTime);
    if (!status.equals("succeeded")) {
      booking.add(Entry.Kind.REFUND, id, payment.name(), money);
      booking.at(refund.at("/failure_balance_transaction/created"), eventTime).undo();
      return;
    }
    // The rest of a partial capture, and a cancelled authorisation, look like refunds if the call
    // was made with an old API version. The event shows only the endpoint's version, so a card's
    // "reversal" is doubted under any.
    boolean reversal = refund.at("/destination_details/card/type").is("reversal");
    boolean mayBeRest = (oldApi || reversal) && !refund.at("/reason").isPresent();
    boolean mayBeCancellation =
        (oldApi || reversal) && !refund.at("/balance_transaction").isPresent();
    if (mayBeRest) {
      booking.observe(payment.name(), new MayBeRelease(booking.figure(id, money)));
    }
    if (mayBeCancellation || (mayBeRest && oldApi && reversal)) {
      booking.observe(payment.name(), new RefundedIfCaptured(booking.figure(id, money)));
    } else {
      booking.add(Entry.Kind.REFUND, id, payment.name(), money);
    }
  }

  /**
   * Books a dispute. Whatever its status, only its balance transactions show how much was returned.
   */
  void dispute(Json dispute, boolean reinstated) throws Refusal {
    String id = dispute.at("/id").name();
    String payment = Json.first(dispute.at("/payment_intent"), dispute.at("/charge")).optionalId();
    Json withdrawn = Json.NOTHING;
    SortedMap<Long, Json> returns = new TreeMap<>();
    long balance = 0;
    for (Json movement : dispute.at("/balance_transactions").elements()) {
      long amount = movement.at("/amount").integer();
      balance += amount;
      if (amount > 0) {
        returns.put(
            booking.at(movement.at("/created"), eventTime).at().toEpochMilli() + returns.size(),
            movement);
      } else if (amount < 0) {
        withdrawn = movement;
      }
    }
    booking
        .at(withdrawn.at("/created"), eventTime)
        .add(Entry.Kind.CHARGEBACK, id, payment, money(dispute, "/amount"));
    if (!reinstated) {
      return;
    }
    String currency = dispute.at("/currency").name();
    Json last = returns.isEmpty() ? Json.NOTHING : returns.get(returns.lastKey());
    if (requireNonNull(last).at("/currency").is(currency)) {
      int count = 0;
      for (Json movement : returns.values()) {
        booking
            .at(movement.at("/created"), eventTime)
            .add(
                Entry.Kind.CHARGEBACK_REVERSAL,
                ++count == 1 ? id : id + "/" + count,
                payment,
                money(movement, "/amount"));
      }
    } else if (dispute.at("/status").is("won")
        || (returns.isEmpty() ? !dispute.at("/status").is("lost") : balance == 0)) {
      booking.at(last.at("/created"), eventTime).undo();
    } else {
      throw new Refusal(
          Code.AMBIGUOUS_EVENT,
          "a dispute returned a part, and does not say how much in the payment's currency");
    }
  }

  /** A seller's share of a platform's payment is a transfer, though it is listed as a charge. */
  private static boolean isMoney(Json charge) throws Refusal {
    return charge.at("/captured").bool() && !charge.at("/source_transfer").isPresent();
  }

  /** Notes what was authorised and not captured, and returns it. */
  private long uncaptured(Json object, String payment, String captured) throws Refusal {
    Money taken = money(object, captured);
    long rest =
        object.at("/amount").isPresent()
            ? money(object, "/amount").minorUnits() - taken.minorUnits()
            : 0;
    if (rest > 0) {
      booking.observe(
          payment, new LeftUncaptured(booking.figure(payment, new Money(rest, taken.currency()))));
    }
    return Math.max(0, rest);
  }

  private static Money money(Json object, String field) throws Refusal {
    return money(object.at(field), object);
  }

  private static Money money(Json amount, Json object) throws Refusal {
    Currency currency = Monies.currency(object.at("/currency"));
    return Monies.shifted(amount, currency, SHIFT.getOrDefault(currency.getCurrencyCode(), 0));
  }

  /** An amount of the statement, which may be negative. */
  static Money signed(long amount, Json currency) throws Refusal {
    String code = Monies.currency(currency).getCurrencyCode();
    BigDecimal minorUnits = BigDecimal.valueOf(amount, -SHIFT.getOrDefault(code, 0));
    return new Money(minorUnits.setScale(0, RoundingMode.HALF_UP).longValue(), code);
  }
}
