package dev.webhookinbox.provider;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Fact;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.signature.Verifier;
import dev.webhookinbox.text.Secret;
import java.security.GeneralSecurityException;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adyen's standard notifications. Only signed fields decide whether, and how much, is booked. */
final class Adyen implements Provider {
  private static final String ITEM = AdyenSignature.ITEMS + "/0" + AdyenSignature.ITEM;

  /** Where its minor units are not ISO's. */
  private static final Map<String, Integer> DECIMALS =
      Map.of("CLP", 2, "ISK", 2, "CVE", 0, "IDR", 0);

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
  public String batch() {
    return AdyenSignature.ITEMS;
  }

  @Override
  public boolean isSlowToVerify() {
    return true;
  }

  @Override
  public Field id() {
    return new Field.Joined(
        List.of(
            ITEM + "/eventCode",
            ITEM + "/pspReference",
            ITEM + "/success",
            ITEM + "/merchantAccountCode"));
  }

  @Override
  public Field type() {
    return Field.inBody(ITEM + "/eventCode");
  }

  @Override
  public @Nullable String answer(int status) {
    return status == 200 ? "[accepted]" : null;
  }

  @Override
  public List<String> moneyTypes() {
    List<String> paying =
        manual ? List.of("CAPTURE") : List.of("AUTHORISATION", "CANCELLATION", "TECHNICAL_CANCEL");
    return Stream.concat(
            paying.stream(),
            Stream.of(
                "CAPTURE_FAILED",
                "CANCEL_OR_REFUND",
                "REFUND",
                "REFUND_WITH_DATA",
                "REFUND_FAILED",
                "REFUNDED_REVERSED",
                "CHARGEBACK",
                "CHARGEBACK_REVERSED",
                "SECOND_CHARGEBACK"))
        .toList();
  }

  @Override
  public void relate(String type, Json event, Booking booking) {
    Json own = event.at(ITEM + "/pspReference");
    Json original = event.at(ITEM + "/originalReference");
    boolean capture = manual && type.equals("CAPTURE");
    booking.about(
        capture || original.textIfAny() == null ? own : original,
        capture ? original : event.at(ITEM + "/merchantReference"));
  }

  @Override
  public void book(String type, Json event, Booking booking) throws Refusal {
    Json item = event.at(ITEM);
    // An authorisation of nothing only checks a card.
    if (item.at("/success").oneOf("true", "false").equals("false")
        || item.at("/amount/value").integer() == 0) {
      return;
    }
    String own = item.at("/pspReference").name();
    String original =
        item.at("/originalReference").textIfAny() == null
            ? null
            : item.at("/originalReference").name();
    String payment = requireNonNullElse(original, own);
    Money money = money(item.at("/amount"));
    booking
        .live(!event.at("/live").is("false"))
        .account(item.at("/merchantAccountCode").name())
        .at(item.at("/eventDate"));
    switch (type) {
      case "AUTHORISATION" -> booking.payment(own, money);
      case "CAPTURE" -> capture(own, payment, money, booking);
      // The money will not come. The refund has the payment's reference, so it is deducted once.
      case "CANCELLATION", "TECHNICAL_CANCEL", "CAPTURE_FAILED" -> {
        if (manual) {
          capture(own, payment, money, booking);
        }
        booking.add(Entry.Kind.REFUND, manual ? own : payment, payment, money);
      }
      // Which of the two it was is not signed, but only a refund can follow a capture.
      case "CANCEL_OR_REFUND" -> {
        booking.fact(Fact.Kind.AWAITS_CAPTURE, own, payment, money);
        if (!manual) {
          booking.add(Entry.Kind.REFUND, own, original, money);
        }
      }
      case "CHARGEBACK", "CHARGEBACK_REVERSED" ->
          booking.add(Entry.Kind.CHARGEBACK, own, original, money);
      case "SECOND_CHARGEBACK" ->
          booking.add(Entry.Kind.CHARGEBACK, own + "/second", original, money);
      default -> booking.add(Entry.Kind.REFUND, own, original, money);
    }
    if (type.equals("REFUND_FAILED") || type.endsWith("_REVERSED")) {
      booking.undo();
    }
  }

  /** One authorisation may be captured in parts, so each part is a payment of its own. */
  private static void capture(String capture, String authorisation, Money money, Booking booking) {
    booking.add(Entry.Kind.PAYMENT, capture, authorisation, money);
    booking.fact(Fact.Kind.UNCAPTURED, capture, authorisation, new Money(0, money.currency()));
  }

  private static Money money(Json amount) throws Refusal {
    Currency currency = Monies.currency(amount.at("/currency"));
    int iso = currency.getDefaultFractionDigits();
    Json value = amount.at("/value");
    return Monies.shifted(
        value, currency, iso - DECIMALS.getOrDefault(currency.getCurrencyCode(), iso));
  }
}
