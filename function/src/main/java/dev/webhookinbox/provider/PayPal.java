package dev.webhookinbox.provider;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Fact;
import dev.webhookinbox.event.Money;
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

  private final Certificates certificates = new Certificates();
  private PayPalSignature.@Nullable Pinned pinned;

  PayPal(Options options) {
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
  public Verifier verifier(Secret webhookId) {
    return new PayPalSignature(webhookId, pinned, certificates);
  }

  /** It retries for three days, perhaps under the time of the first attempt. */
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
  public Field id() {
    return Field.inBody("/id");
  }

  @Override
  public Field type() {
    return Field.inBody("/event_type");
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
  public void relate(String type, Json event, Booking booking) {
    Json resource = event.at("/resource");
    Json disputed = resource.at("/disputed_transactions/0/seller_transaction_id");
    booking.about(
        type.startsWith("PAYMENT.") ? resource.at("/id") : disputed,
        Json.first(
            resource.at("/supplementary_data/related_ids/order_id"),
            resource.at("/billing_agreement_id")));
  }

  @Override
  public void book(String type, Json event, Booking booking) throws Refusal {
    Json resource = event.at("/resource");
    Json time = event.at("/create_time");
    booking
        .live(
            Stream.of(
                    booking.header(PayPalSignature.CERTIFICATE_URL),
                    event.at("/links/0/href").textIfAny())
                .noneMatch(url -> url != null && url.contains(".sandbox.paypal.com/")))
        .at(time);
    switch (type) {
      case "PAYMENT.CAPTURE.COMPLETED", "PAYMENT.SALE.COMPLETED" ->
          booking.payment(resource.at("/id").name(), money(resource.at("/amount"), false));
      // A sale's reversal names no payment, and has the sale's own id.
      case "PAYMENT.CAPTURE.REVERSED", "PAYMENT.SALE.REVERSED" -> {
        String id = resource.at("/id").name();
        booking.add(
            Entry.Kind.CHARGEBACK,
            id,
            requireNonNullElse(payment(resource), id),
            money(resource.at("/amount"), true));
      }
      // A dispute moves money only through a reversal, and no event of its own undoes that.
      case "CUSTOMER.DISPUTE.RESOLVED" -> {
        Json outcome = resource.at("/dispute_outcome/outcome_code");
        if (Stream.of(
                "RESOLVED_SELLER_FAVOUR", "RESOLVED_WITH_PAYOUT", "CANCELED_BY_BUYER", "DENIED")
            .anyMatch(outcome::is)) {
          booking.fact(
              Fact.Kind.DISPUTE_WON,
              resource.at("/dispute_id").name(),
              resource.at("/disputed_transactions/0/seller_transaction_id").name(),
              money(resource.at("/dispute_amount"), false));
        }
      }
      default -> {
        if (event.at("/resource_type").is("capture")) {
          throw new Refusal(
              Code.AMBIGUOUS_EVENT,
              "it holds the capture, and does not say how much of that was refunded");
        }
        booking
            .at(resource.at("/create_time"), time)
            .add(
                Entry.Kind.REFUND,
                resource.at("/id").name(),
                payment(resource),
                money(resource.at("/amount"), true));
        if (type.endsWith("FAILED")
            || resource.at("/status").is("FAILED")
            || resource.at("/status").is("CANCELLED")) {
          booking.at(time).undo();
        }
      }
    }
  }

  /** A refund of a capture names it only in a link. */
  private static @Nullable String payment(Json refund) throws Refusal {
    for (Json link : refund.at("/links").elements()) {
      Matcher href = PAYMENT_LINK.matcher(requireNonNullElse(link.at("/href").textIfAny(), ""));
      if (link.at("/rel").is("up") && href.matches()) {
        return href.group(1);
      }
    }
    return refund.at("/sale_id").optionalId();
  }

  /** What goes out comes with either sign. */
  private static Money money(Json amount, boolean outflow) throws Refusal {
    Json value = Json.first(amount.at("/total"), amount.at("/value"));
    Currency currency =
        Monies.currency(Json.first(amount.at("/currency"), amount.at("/currency_code")));
    return Monies.exact(
        (outflow ? value.decimal().abs() : value.decimal())
            .movePointRight(currency.getDefaultFractionDigits()),
        currency,
        value);
  }
}
