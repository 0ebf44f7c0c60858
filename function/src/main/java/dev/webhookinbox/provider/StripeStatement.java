package dev.webhookinbox.provider;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Entry.Kind;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.provider.StatementRow.Category;
import dev.webhookinbox.provider.StatementRow.Entered;
import dev.webhookinbox.provider.StatementRow.Movement;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stripe's balance transactions, payouts and balance. */
final class StripeStatement implements StatementApi {
  /** How far our clock may be from Stripe's. */
  private static final Duration SKEW = Duration.ofMinutes(2);

  /** The rate is rounded, so an amount times the rate may be off by this share. */
  private static final double ROUNDING = 0.005;

  /**
   * The kind of entry for each reporting category. A failed or partial capture has several rows,
   * which add up to its entry.
   */
  private static final Map<String, Kind> KINDS =
      Map.of(
          "charge", Kind.PAYMENT,
          "charge_failure", Kind.PAYMENT,
          "partial_capture_reversal", Kind.PAYMENT,
          "refund", Kind.REFUND,
          "refund_failure", Kind.REFUND_REVERSAL,
          "dispute", Kind.CHARGEBACK,
          "dispute_reversal", Kind.CHARGEBACK_REVERSAL);

  @Override
  public String permissions() {
    return "Let the key read Balance, Balance Transaction Sources and Payouts";
  }

  @Override
  public Duration balanceLag() {
    return Duration.ZERO;
  }

  @Override
  public Balance balance(Api.Client client, @Nullable String seller, Instant at) throws Refusal {
    Json answer = client.get(StripeApi.about(seller, new Api.Request("/v1/balance")));
    Map<String, Long> amounts = new TreeMap<>();
    for (String part : List.of("/available", "/pending")) {
      for (Json each : answer.at(part).array()) {
        Money money = money(each, "/amount");
        amounts.merge(requireNonNull(money.currency()), money.minorUnits(), Long::sum);
      }
    }
    return new Balance(amounts, at.minus(SKEW), at.plus(SKEW));
  }

  /**
   * The request has no end time, since the balance includes the newest row whatever our clock says.
   */
  @Override
  public Page rows(Api.Client client, @Nullable String seller, Api.Range range) throws Refusal {
    return rows("created[gte]", range.from().getEpochSecond(), client, seller, range);
  }

  @Override
  public Page rowsOf(String payout, Api.Client client, @Nullable String seller, Api.Range range)
      throws Refusal {
    return rows("payout", payout, client, seller, range);
  }

  @Override
  public Page payouts(Api.Client client, @Nullable String seller, Api.Range range) throws Refusal {
    Api.Request request =
        new Api.Request("/v1/payouts").with("created[gte]", range.from().getEpochSecond());
    Json answer = client.get(StripeApi.about(seller, StripeApi.page(request, range)));
    List<Payout> payouts = new ArrayList<>();
    for (Json payout : answer.at("/data").array()) {
      Json progress = payout.at("/reconciliation_status");
      payouts.add(
          new Payout(
              payout.at("/id").name(),
              money(payout, "/amount"),
              payout.at("/status").name(),
              payout.at("/created").time(),
              LocalDate.ofInstant(payout.at("/arrival_date").time(), ZoneOffset.UTC),
              payout.at("/trace_id/value").idIfAny(),
              !payout.at("/automatic").bool() || progress.is("not_applicable")
                  ? Payout.Contents.NEVER
                  : progress.is("in_progress") ? Payout.Contents.NOT_YET : Payout.Contents.LISTED));
    }
    return new Page(List.of(), payouts, List.of(), StripeApi.next(answer), range.to());
  }

  private static Page rows(
      String filter, Object value, Api.Client client, @Nullable String seller, Api.Range range)
      throws Refusal {
    Api.Request request =
        new Api.Request("/v1/balance_transactions")
            .with(filter, value)
            .with("expand[]", "data.source");
    Json answer = client.get(StripeApi.about(seller, StripeApi.page(request, range)));
    List<StatementRow> rows = new ArrayList<>();
    for (Json item : answer.at("/data").array()) {
      rows.add(row(item));
    }
    return new Page(rows, List.of(), List.of(), StripeApi.next(answer), range.to());
  }

  private static StatementRow row(Json item) throws Refusal {
    String type = Json.first(item.at("/reporting_category"), item.at("/type")).name();
    Kind kind = KINDS.get(type);
    Json source = item.at("/source");
    String about = Json.first(source.at("/id"), source, item.at("/id")).name();
    String payment = Json.first(source.at("/payment_intent"), source.at("/charge")).idIfAny();
    Json balance = item.at("/balance_type");
    return new StatementRow(
        item.at("/id").name(),
        type,
        kind != null ? Category.of(kind) : category(type),
        item.at("/created").time(),
        money(item, "/amount"),
        money(item, "/fee").minorUnits(),
        kind == Kind.PAYMENT && payment != null ? payment : about,
        kind == null || !isBooked(kind, source, payment)
            ? null
            : new Movement(
                kind,
                requireNonNullElse(payment, about),
                paid(item, source),
                isUnderWay(source) ? Entered.LATER : Entered.NOW),
        balance.isPresent() && !balance.is("payments"));
  }

  private static Category category(String type) {
    return switch (type) {
      case "fee", "tax", "network_cost" -> Category.FEE;
      case "payout", "payout_reversal" -> Category.PAYOUT;
      default -> Category.OTHER;
    };
  }

  /** The ledger leaves out a transfer to a seller, its reversal, and a cash balance's refund. */
  private static boolean isBooked(Kind kind, Json source, @Nullable String payment) {
    return !source.at("/source_transfer").isPresent()
        && !source.at("/source_transfer_reversal").isPresent()
        && !(Category.of(kind) == Category.REFUND
            && source.at("/object").is("refund")
            && payment == null);
  }

  /** A payment that is captured in several parts is booked after the last. */
  private static boolean isUnderWay(Json source) {
    return source.at("/status").is("pending")
        || source.at("/status").is("requires_action")
        || source.at("/payment_method_details/card/multicapture/status").is("available");
  }

  /**
   * Returns what the customer paid, which a row in a converted currency does not state. It is the
   * amount of the row's source that fits the exchange rate or, if none fits, the amount that the
   * rate gives.
   */
  private static Money paid(Json item, Json source) throws Refusal {
    Json currency = source.at("/currency");
    long settled = item.at("/amount").integer();
    if (!currency.isPresent() || currency.is(item.at("/currency").name())) {
      return money(item, "/amount");
    }
    long whole = source.at("/amount").integer();
    long captured = Json.first(source.at("/amount_captured"), source.at("/amount")).integer();
    long paid = captured > 0 ? captured : whole;
    if (item.at("/exchange_rate").isPresent()) {
      double rate = item.at("/exchange_rate").approximately();
      double size = Math.abs(settled) / rate;
      paid =
          Stream.of(paid, whole, whole - captured)
              .min(Comparator.comparing(each -> Math.abs(each - size)))
              .filter(each -> Math.abs(each - size) <= 1 / rate + size * ROUNDING)
              .orElse(Math.round(size));
    }
    return StripeObjects.signed(Long.signum(settled) * paid, currency);
  }

  private static Money money(Json object, String field) throws Refusal {
    return StripeObjects.signed(object.at(field).integer(), object.at("/currency"));
  }
}
