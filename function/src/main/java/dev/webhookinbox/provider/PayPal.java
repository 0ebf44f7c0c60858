package dev.webhookinbox.provider;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.event.Seal;
import dev.webhookinbox.http.Certificates;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.signature.Verifier;
import dev.webhookinbox.text.Printable;
import dev.webhookinbox.text.Secret;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.Currency;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PayPal: captures of its Orders API, and the sales of subscriptions and of its older API. */
final class PayPal implements Provider {
  private static final Pattern PAYMENT_LINK =
      Pattern.compile(".*/payments/(?:captures?|sale)/([A-Za-z0-9-]{1,100})");

  private static final Pattern PAYMENT_TYPE =
      Pattern.compile("PAYMENT\\.(CAPTURE|SALE)\\.(?!REFUNDED|REVERSED).*");

  /** The outcomes in which the seller keeps the money. */
  private static final List<String> WON =
      List.of("RESOLVED_SELLER_FAVOUR", "RESOLVED_WITH_PAYOUT", "CANCELED_BY_BUYER", "DENIED");

  /** A payment that is updated within this time of its creation was never pending. */
  private static final Duration AT_ONCE = Duration.ofMinutes(10);

  private final Certificates certificates = new Certificates();
  private final Secret webhookId;
  private PayPalSignature.@Nullable Pinned pinned;

  PayPal(Options options) {
    webhookId = new Secret(options.get("SECRET", ""));
    String file = options.get("CERTIFICATE");
    try {
      pinned = file == null ? null : PayPalSignature.Pinned.read(Path.of(file));
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      options.reject(
          "CERTIFICATE",
          "set it to the path of a readable PEM certificate (" + Printable.firstLine(e) + ")");
    }
  }

  @Override
  public Verifier verifier(Secret secret) {
    return new PayPalSignature(secret, pinned, certificates);
  }

  /** PayPal retries for three days, and a retry may carry the time of the first attempt. */
  @Override
  public Duration window() {
    return Duration.ofDays(4);
  }

  @Override
  public @Nullable Seal seal(Delivery delivery) {
    return PayPalSignature.seal(delivery);
  }

  @Override
  public boolean isSlowToVerify() {
    return true;
  }

  @Override
  public Envelope envelope() {
    return new Envelope(Field.inBody("/id"), Field.inBody("/event_type"), "/create_time");
  }

  @Override
  public List<String> headers() {
    return List.of(PayPalSignature.CERTIFICATE_URL);
  }

  @Override
  public List<String> moneyTypes() {
    return List.of(
        "PAYMENT.CAPTURE.COMPLETED",
        "PAYMENT.CAPTURE.REFUNDED",
        "PAYMENT.CAPTURE.REVERSED",
        "PAYMENT.SALE.COMPLETED",
        "PAYMENT.SALE.REFUNDED",
        "PAYMENT.SALE.REVERSED",
        "PAYMENT.REFUND.FAILED",
        "CUSTOMER.DISPUTE.RESOLVED");
  }

  @Override
  public Api api(Secret key) {
    return new PayPalApi(key, webhookId);
  }

  /** A refund may have a custom id of its own, so only a payment's or an order's is taken. */
  @Override
  public void relate(String type, Json event, Booking booking) throws Refusal {
    Json resource = event.at("/resource");
    Json disputed = resource.at("/disputed_transactions/0");
    Json unit = resource.at("/purchase_units/0");

    boolean isPayment = PAYMENT_TYPE.matcher(type).matches();
    Json order =
        Json.first(resource.at("/custom_id"), resource.at("/custom"), unit.at("/custom_id"));
    Json invoice =
        Json.first(
            resource.at("/invoice_id"), resource.at("/invoice_number"), unit.at("/invoice_id"));
    booking
        .about(
            isPayment
                ? resource.at("/id")
                : Json.first(
                    disputed.at("/seller_transaction_id"), unit.at("/payments/captures/0/id")),
            Json.first(
                resource.at("/supplementary_data/related_ids/order_id"),
                resource.at("/billing_agreement_id"),
                resource.at("/id")))
        .currency(
            currency(
                Json.first(
                    resource.at("/amount"), resource.at("/dispute_amount"), unit.at("/amount"))));
    if (isPayment || unit.isPresent()) {
      booking.belongsTo(order, invoice, resource.at("/billing_agreement_id"), invoice);
    } else if (type.startsWith("PAYMENT.")) {
      booking.about(parent(resource));
    }
    booking
        .live(
            Stream.of(
                    booking.header(PayPalSignature.CERTIFICATE_URL),
                    event.at("/links/0/href").textIfAny())
                .noneMatch(url -> url != null && url.contains(".sandbox.paypal.com/")))
        .at(event.at("/create_time"));
  }

  @Override
  public void book(String type, Json event, Booking booking) throws Refusal {
    Json resource = event.at("/resource");
    Json time = event.at("/create_time");
    switch (type) {
      case "PAYMENT.CAPTURE.COMPLETED", "PAYMENT.SALE.COMPLETED" ->
          booking
              .at(completion(resource), time)
              .payment(resource.at("/id").name(), money(resource.at("/amount"), false));
      // A reversal that names no payment may be the sale itself, whose own time is the sale's.
      case "PAYMENT.CAPTURE.REVERSED", "PAYMENT.SALE.REVERSED" -> {
        String id = resource.at("/id").name();
        String payment = requireNonNullElse(parent(resource), id);
        booking
            .at(payment.equals(id) ? Json.NOTHING : resource.at("/create_time"), time)
            .add(Entry.Kind.CHARGEBACK, id, payment, money(resource.at("/amount"), true));
      }
      case "CUSTOMER.DISPUTE.RESOLVED" -> verdict(resource, booking);
      default -> refund(type, event, booking);
    }
  }

  /** A payment that was pending, such as an eCheck, completes long after it was created. */
  private static Json completion(Json payment) throws Refusal {
    Json created = payment.at("/create_time");
    Json updated = payment.at("/update_time");
    return !created.isPresent()
            || (updated.isPresent() && updated.time().isAfter(created.time().plus(AT_ONCE)))
        ? updated
        : created;
  }

  /** A dispute moves money only through a reversal, which does not name it. */
  private static void verdict(Json dispute, Booking booking) throws Refusal {
    Json outcome = dispute.at("/dispute_outcome/outcome_code");
    Json opened = dispute.at("/create_time");
    booking.observe(
        dispute.at("/disputed_transactions/0/seller_transaction_id").name(),
        new Observation.DisputeDecided(
            booking.figure(
                dispute.at("/dispute_id").name(), money(dispute.at("/dispute_amount"), false)),
            opened.isPresent() ? opened.time() : Instant.EPOCH,
            WON.stream().anyMatch(outcome::is)));
  }

  private static void refund(String type, Json event, Booking booking) throws Refusal {
    Json refund = event.at("/resource");
    String id = refund.at("/id").name();
    String payment = parent(refund);
    if (event.at("/resource_type").is("capture") && (payment == null || payment.equals(id))) {
      throw new Refusal(
          Code.AMBIGUOUS_EVENT,
          "it holds the capture, and does not say how much of that was refunded");
    }
    booking
        .at(refund.at("/create_time"), event.at("/create_time"))
        .add(Entry.Kind.REFUND, id, payment, money(refund.at("/amount"), true));
    Json status = Json.first(refund.at("/status"), refund.at("/state"));
    if (type.endsWith("FAILED")
        || Stream.of("FAILED", "CANCELLED", "failed", "cancelled").anyMatch(status::is)) {
      booking.at(event.at("/create_time")).undo();
    }
  }

  /** The capture or sale of a refund or reversal. Version 2 of the API names it only in a link. */
  private static @Nullable String parent(Json refund) throws Refusal {
    for (Json link : refund.at("/links").elements()) {
      Matcher href = PAYMENT_LINK.matcher(requireNonNullElse(link.at("/href").textIfAny(), ""));
      if (!link.at("/rel").is("self") && href.matches()) {
        return href.group(1);
      }
    }
    return Json.first(refund.at("/sale_id"), refund.at("/capture_id")).optionalId();
  }

  private static Json currency(Json amount) {
    return Json.first(amount.at("/currency"), amount.at("/currency_code"));
  }

  /** PayPal gives an outflow either sign, so its absolute value is taken. */
  static Money money(Json amount, boolean outflow) throws Refusal {
    Json value = Json.first(amount.at("/total"), amount.at("/value"));
    Currency currency = Monies.currency(currency(amount));
    return Monies.exact(
        (outflow ? value.decimal().abs() : value.decimal())
            .movePointRight(currency.getDefaultFractionDigits()),
        currency,
        value);
  }
}
