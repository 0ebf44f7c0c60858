package dev.webhookinbox.provider;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Entry.Kind;
import dev.webhookinbox.event.Figure;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Observation.Attempted;
import dev.webhookinbox.event.Observation.Authorised;
import dev.webhookinbox.event.Observation.Cancelled;
import dev.webhookinbox.event.Observation.DisputeReturned;
import dev.webhookinbox.event.Observation.DisputeTookAgain;
import dev.webhookinbox.event.Observation.Moved;
import dev.webhookinbox.event.Observation.RefundCalledOff;
import dev.webhookinbox.event.Observation.RefundedIfCaptured;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.signature.Verifier;
import dev.webhookinbox.text.Secret;
import java.security.GeneralSecurityException;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Adyen's standard notifications. A payment's reference is that of its authorisation. An event's id
 * is made of signed fields alone, so a replay that alters the unsigned fields is not booked as a
 * new event.
 */
final class Adyen implements Provider {
  private static final String ITEM = AdyenSignature.ITEMS + "/0" + AdyenSignature.ITEM;

  /** The currencies for which Adyen's number of decimals differs from ISO 4217's. */
  private static final Map<String, Integer> DECIMALS =
      Map.of("CLP", 2, "ISK", 2, "CVE", 0, "IDR", 0);

  private static final List<String> MONEY_TYPES =
      List.of(
          "AUTHORISATION",
          "AUTHORISATION_ADJUSTMENT",
          "CAPTURE",
          "CAPTURE_FAILED",
          "CANCELLATION",
          "TECHNICAL_CANCEL",
          "EXPIRE",
          "CANCEL_OR_REFUND",
          "REFUND",
          "REFUND_WITH_DATA",
          "REFUND_FAILED",
          "REFUNDED_REVERSED",
          "VOID_PENDING_REFUND",
          "CHARGEBACK",
          "CHARGEBACK_REVERSED",
          "SECOND_CHARGEBACK");

  /** These event types carry a reference, but it is not a payment's. */
  private static final Pattern OTHER_TYPES =
      Pattern.compile("(REPORT|ORDER|OFFER|PAYOUT|PAIDOUT)_.*");

  /** The reason of a capture or refund that Adyen has made again, after it failed. */
  private static final Pattern AGAIN = Pattern.compile("(?i)recaptured|retried");

  private final boolean manual;

  Adyen(Options options) {
    options.require(
        "CAPTURE",
        "automatic or manual, as in your merchant account: it decides which event is the payment");
    manual = options.choose("CAPTURE", List.of("automatic", "manual")).equals("manual");
  }

  @Override
  public Verifier verifier(Secret secret) throws GeneralSecurityException {
    return AdyenSignature.keyedWith(secret);
  }

  @Override
  public boolean isSlowToVerify() {
    return true;
  }

  @Override
  public Envelope envelope() {
    return new Envelope(
        new Field.Joined(
            List.of(
                ITEM + "/eventCode",
                ITEM + "/pspReference",
                ITEM + "/success",
                ITEM + "/merchantAccountCode")),
        Field.inBody(ITEM + "/eventCode"),
        ITEM + "/eventDate",
        AdyenSignature.ITEMS);
  }

  @Override
  public @Nullable String answer(int status) {
    return status == 200 ? "[accepted]" : null;
  }

  @Override
  public List<String> moneyTypes() {
    return MONEY_TYPES;
  }

  /**
   * A modification may have a merchant reference of its own, so the authorisation's is preferred.
   */
  @Override
  public void relate(String type, Json event, Booking booking) throws Refusal {
    Json item = event.at(ITEM);
    Json order = item.at("/merchantReference");
    Json more = item.at("/additionalData");
    booking
        .about(OTHER_TYPES.matcher(type).matches() ? Json.NOTHING : payment(type, item), order)
        .currency(item.at("/amount/currency"))
        .belongsTo(
            type.equals("AUTHORISATION") ? order : Json.NOTHING,
            order,
            Json.first(
                more.at("/shopperReference"),
                more.at("/recurring.shopperReference"),
                more.at("/tokenization.shopperReference")),
            Json.NOTHING)
        .live(!event.at("/live").is("false"))
        .account(item.at("/merchantAccountCode").name())
        .at(item.at("/eventDate"));
  }

  @Override
  public void book(String type, Json event, Booking booking) throws Refusal {
    Json item = event.at(ITEM);
    if (item.at("/success").oneOf("true", "false").equals("false")) {
      return;
    }
    String payment = payment(type, item).name();
    switch (type) {
      case "CANCELLATION", "TECHNICAL_CANCEL", "EXPIRE", "CANCEL_OR_REFUND" ->
          cancel(type, item, payment, booking);
      case "VOID_PENDING_REFUND" ->
          booking.observe(payment, new RefundCalledOff(booking.figure(payment, moneyIfAny(item))));
      default -> {
        // An authorisation of nothing only checks a card.
        if (item.at("/amount/value").integer() != 0) {
          move(type, item, payment, booking);
        }
      }
    }
  }

  private void move(String type, Json item, String payment, Booking booking) throws Refusal {
    String own = item.at("/pspReference").name();
    Money money = money(item.at("/amount"));
    Figure figure = booking.figure(own, money);
    String original = own.equals(payment) ? null : payment;
    switch (type) {
      case "AUTHORISATION" -> {
        if (!manual || isCapturedAtOnce(item)) {
          booking.payment(own, money);
        }
      }
      case "AUTHORISATION_ADJUSTMENT" -> {
        if (!manual) {
          booking.observe(payment, new Authorised(figure));
        }
      }
      case "CAPTURE" -> capture(figure, payment, booking, Kind.PAYMENT);
      case "CAPTURE_FAILED" -> capture(figure, payment, booking, Kind.PAYMENT, Kind.REFUND);
      case "CHARGEBACK" -> booking.add(Kind.CHARGEBACK, own, original, money);
      case "CHARGEBACK_REVERSED" -> booking.observe(payment, new DisputeReturned(figure));
      case "SECOND_CHARGEBACK" -> booking.observe(payment, new DisputeTookAgain(figure));
      case "REFUND_FAILED", "REFUNDED_REVERSED" -> {
        booking.add(Kind.REFUND, own, original, money);
        booking.undo();
      }
      default -> booking.add(Kind.REFUND, own, original, money);
    }
    if (List.of("CAPTURE", "REFUND", "REFUND_WITH_DATA").contains(type)) {
      String reason = requireNonNullElse(item.at("/reason").textIfAny(), "");
      booking.observe(payment, new Attempted(figure, AGAIN.matcher(reason).find()));
    }
  }

  /**
   * In a manual account each capture is a payment entry of its own. In an automatic one it corrects
   * the authorisation's, so its own key is never in the ledger.
   */
  private void capture(Figure capture, String payment, Booking booking, Kind... kinds) {
    for (Kind kind : kinds) {
      if (manual) {
        booking.add(kind, capture.reference(), payment, capture.money());
      } else {
        booking.observe(
            payment, new Moved(booking.entry(kind, capture.reference(), payment, capture.money())));
      }
    }
    if (!manual) {
      booking.observe(payment, new Authorised(capture));
    }
  }

  /**
   * A cancellation takes back what the authorisation booked, once, under the payment's reference.
   */
  private void cancel(String type, Json item, String payment, Booking booking) throws Refusal {
    Money money = moneyIfAny(item);
    boolean mayBeRefund = type.equals("CANCEL_OR_REFUND");
    String reference = mayBeRefund ? item.at("/pspReference").name() : payment;
    if (!mayBeRefund || item.at("/additionalData/modification.action").is("cancel")) {
      // What expires was not captured automatically, and so may never have counted anywhere.
      boolean counted = !manual && !type.equals("EXPIRE");
      booking.observe(
          payment,
          new Cancelled(
              booking.figure(reference, counted ? money : new Money(0, money.currency()))));
      return;
    }
    booking.observe(payment, new RefundedIfCaptured(booking.figure(reference, money)));
    if (!manual && money.minorUnits() > 0) {
      booking.add(Kind.REFUND, reference, payment, money);
    }
  }

  /** Some events name only the payment or only their own dispute, with no original reference. */
  private static Json payment(String type, Json item) {
    Json original = item.at("/originalReference");
    return original.textIfAny() == null || type.equals("AUTHORISATION")
        ? item.at("/pspReference")
        : original;
  }

  /** A method such as iDEAL offers other operations, and no capture. */
  private static boolean isCapturedAtOnce(Json authorisation) throws Refusal {
    List<Json> operations = authorisation.at("/operations").elements();
    return !operations.isEmpty() && operations.stream().noneMatch(each -> each.is("CAPTURE"));
  }

  private static Money moneyIfAny(Json item) throws Refusal {
    Json value = item.at("/amount/value");
    return value.isPresent() && value.integer() != 0
        ? money(item.at("/amount"))
        : new Money(0, Monies.codeIfAny(item.at("/amount/currency")));
  }

  private static Money money(Json amount) throws Refusal {
    Currency currency = Monies.currency(amount.at("/currency"));
    int iso = currency.getDefaultFractionDigits();
    Json value = amount.at("/value");
    return Monies.shifted(
        value, currency, iso - DECIMALS.getOrDefault(currency.getCurrencyCode(), iso));
  }
}
