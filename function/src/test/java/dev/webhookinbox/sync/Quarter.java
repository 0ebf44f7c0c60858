package dev.webhookinbox.sync;

import static dev.webhookinbox.fixtures.StandIn.json;

import dev.webhookinbox.fixtures.StripeBalance.Row;
import dev.webhookinbox.fixtures.StripeStandIn;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Everything that puts a row on the statements of a platform and its sellers at Stripe. */
final class Quarter {
  /** An event for the endpoint of this source. */
  record Webhook(String source, byte[] body) {}

  /** {@code rate} turns its minor units into cents. */
  private record Sale(String id, String scope, long amount, String currency, double rate) {}

  private record Later(Instant due, Runnable action) {}

  static final List<String> SCOPES = List.of("", "acct_1", "acct_2");

  /** The ids of all rows, by what they stand for. */
  final Map<String, List<String>> rows = new TreeMap<>();

  final List<Webhook> webhooks = new ArrayList<>();

  private final StripeStandIn api;
  private final Random random;
  private final Clock clock;
  private final List<Sale> sales = new ArrayList<>();
  private final List<Later> later = new ArrayList<>();
  private int count;

  Quarter(StripeStandIn api, Random random, Clock clock) {
    this.api = api;
    this.random = random;
    this.clock = clock;
    for (String scope : SCOPES) {
      Instant longAgo = clock.instant().minus(Duration.ofDays(400));
      api.balance.add(new Row("txn_0" + scope, scope, longAgo, "topup", 5000, "null"));
      if (!scope.isEmpty()) {
        api.connect(scope, longAgo);
      }
    }
  }

  /** Lets what is due happen, and then something new. */
  void happen() {
    finishWhatIsDue();
    String scope = SCOPES.get(Math.max(0, random.nextInt(5) - 2));
    switch (sales.isEmpty() ? 0 : random.nextInt(18)) {
      case 1 -> sell("converted", new Sale(id("pi"), scope, 3000 + count, "jpy", 0.668213));
      case 2 -> sell("converted", new Sale(id("pi"), scope, 12_340, "kwd", 0.325741));
      case 3, 4 -> debit(new Sale(id("pi"), scope, 9000 + count, "usd", 1));
      case 5 -> captureAPart(new Sale(id("pi"), scope, 4000 + count, "usd", 1));
      case 6, 7, 8 -> refund(sales.remove(random.nextInt(sales.size())));
      case 9, 10 -> dispute(sales.remove(random.nextInt(sales.size())));
      case 11 -> lateFee(scope);
      case 12 -> add("unknown", new Row(id("txn"), scope, now(), "financing_paydown", -77, "null"));
      case 13 -> transfer();
      case 14 ->
          api.balance.add(
              new Row(
                  id("txn"),
                  scope,
                  now(),
                  "issuing_transaction",
                  -9,
                  json("null,'balance_type':'issuing'")));
      case 15 -> api.balance.payOutByHand(id("po"), scope, 500, now());
      default -> sell("charge", new Sale(id("pi"), scope, 1000 + random.nextInt(9000), "usd", 1));
    }
  }

  void finishWhatIsDue() {
    List<Later> due = later.stream().filter(each -> !each.due.isAfter(now())).toList();
    later.removeAll(due);
    due.forEach(each -> each.action.run());
  }

  /** It holds what is over two days old. That can be less than nothing, and it may fail later. */
  void payOut(String scope) {
    String id = id("po");
    if (api.balance.payOut(id, scope, now().minus(Duration.ofDays(2)), now()) != 0) {
      rows.computeIfAbsent("payout", any -> new ArrayList<>()).add("txn_" + id);
      if (random.nextInt(6) == 0) {
        after(Duration.ofDays(3), () -> api.balance.failPayout(id, now()));
      }
    }
  }

  /** The row of one in four is listed hours after the balance has it. */
  private void sell(String kind, Sale sale) {
    String row = chargeRow(kind, sale, "charge", sale.amount, "succeeded");
    if (random.nextInt(4) == 0) {
      api.balance.hidden.add(row);
      after(Duration.ofHours(1), () -> api.balance.hidden.remove(row));
    }
    succeed(sale, sale.amount);
  }

  private void debit(Sale sale) {
    chargeRow("debit", sale, "charge", sale.amount, "pending");
    after(
        Duration.ofDays(2 + random.nextInt(6)),
        random.nextInt(3) == 0
            ? () -> chargeRow("charge_failure", sale, "charge_failure", -sale.amount, "failed")
            : () -> succeed(sale, sale.amount));
  }

  private void captureAPart(Sale sale) {
    chargeRow("partial", sale, "charge", sale.amount + 700, "succeeded");
    String refund = refundJson(id("re"), sale, 700, now(), "succeeded");
    add("release", row(sale, "partial_capture_reversal", -700, 0, refund));
    succeed(sale, sale.amount + 700);
  }

  private void succeed(Sale sale, long authorised) {
    sales.add(sale);
    String charge =
        json(
            "{'id':'ch_%s','object':'charge','payment_intent':'%1$s','status':'succeeded','captured':true,'amount':%d,'amount_captured':%d,'currency':'%s','created':%d}",
            sale.id, authorised, sale.amount, sale.currency, now().getEpochSecond());
    api.listObject("/v1/charges", "ch_" + sale.id, sale.scope, now(), charge);
    tell(
        "payment_intent.succeeded",
        sale,
        json(
            "{'id':'%s','object':'payment_intent','amount':%d,'amount_received':%d,'currency':'%s','metadata':{'order_id':'order-%1$s'}}",
            sale.id, authorised, sale.amount, sale.currency));
  }

  private void refund(Sale sale) {
    String id = id("re");
    long amount = sale.amount / 20 * 10;
    Instant made = now();
    String refund = refundJson(id, sale, amount, made, "succeeded");
    add("refund", row(sale, "refund", -amount, 0, refund));
    tell("refund.created", sale, refund);
    api.listObject("/v1/refunds", id, sale.scope, made, refund);
    if (random.nextInt(3) == 0) {
      after(
          Duration.ofDays(4),
          () -> {
            String failed = refundJson(id, sale, amount, made, "failed");
            add("refund_failure", row(sale, "refund_failure", amount, 0, failed));
            tell("refund.failed", sale, failed);
          });
    }
  }

  private void dispute(Sale sale) {
    String start =
        json(
            "{'id':'%s','object':'dispute','payment_intent':'%s','amount':%d,'currency':'%s','created':%d,'balance_transactions':[%s",
            "dp_" + sale.id,
            sale.id,
            sale.amount,
            sale.currency,
            now().getEpochSecond(),
            movement(sale, -1));
    String open = start + json("],'status':'needs_response'}");
    add("dispute", row(sale, "dispute", -sale.amount, 15_00, open));
    tell("charge.dispute.funds_withdrawn", sale, open);
    api.listObject("/v1/disputes", "dp_" + sale.id, sale.scope, now(), open);
    if (random.nextBoolean()) {
      after(
          Duration.ofDays(9),
          () -> {
            String won = start + json(",%s],'status':'won'}", movement(sale, 1));
            add("dispute_reversal", row(sale, "dispute_reversal", sale.amount, -15_00, won));
            tell("charge.dispute.funds_reinstated", sale, won);
          });
    }
  }

  /** It comes into the balance and the list together, hours after its time. */
  private void lateFee(String scope) {
    Row row = new Row(id("txn"), scope, now(), "fee", -200 - count, "null");
    after(Duration.ofHours(3), () -> add("fee", row));
  }

  /** The seller's side is listed as a charge, though no event books it. */
  private void transfer() {
    String id = id("tr");
    add("transfer", new Row(id("txn"), "", now(), "transfer", -800, json("{'id':'%s'}", id)));
    String charge =
        json("{'id':'%s','object':'charge','source_transfer':'%s','amount':800}", id("py"), id);
    add("transfer in", new Row(id("txn"), "acct_1", now(), "charge", 800, charge));
  }

  private String chargeRow(String kind, Sale sale, String category, long amount, String status) {
    String charge =
        json(
            "{'id':'ch_%s','object':'charge','payment_intent':'%1$s','status':'%s','amount':%d,'amount_captured':%d,'currency':'%s'}",
            sale.id, status, Math.abs(amount), sale.amount, sale.currency);
    Row row = row(sale, category, amount, amount > 0 ? 30 + count : 0, charge);
    add(kind, row);
    return row.id();
  }

  private Row row(Sale sale, String category, long paid, long fee, String source) {
    String rate = sale.rate == 1 ? "" : json(",'exchange_rate':%s", sale.rate);
    return new Row(
        id("txn"),
        sale.scope,
        now(),
        category,
        Math.round(paid * sale.rate),
        fee,
        "usd",
        source + rate);
  }

  private String movement(Sale sale, int sign) {
    return json(
        "{'amount':%d,'currency':'usd','created':%d}",
        sign * Math.round(sale.amount * sale.rate), now().getEpochSecond());
  }

  private static String refundJson(String id, Sale sale, long amount, Instant at, String status) {
    return json(
        "{'id':'%s','object':'refund','payment_intent':'%s','amount':%d,'currency':'%s','created':%d,'status':'%s','balance_transaction':'txn'}",
        id, sale.id, amount, sale.currency, at.getEpochSecond(), status);
  }

  private void add(String kind, Row row) {
    api.balance.add(row);
    rows.computeIfAbsent(kind, any -> new ArrayList<>()).add(row.id());
  }

  private void tell(String type, Sale sale, String object) {
    String source = sale.scope.isEmpty() ? "stripe" : "sellers";
    webhooks.add(new Webhook(source, api.tell(type, sale.scope, now(), object)));
  }

  private void after(Duration pause, Runnable action) {
    later.add(new Later(now().plus(pause), action));
  }

  private String id(String prefix) {
    return prefix + "_" + ++count;
  }

  private Instant now() {
    return clock.instant();
  }
}
