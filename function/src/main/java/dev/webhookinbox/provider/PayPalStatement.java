package dev.webhookinbox.provider;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.webhookinbox.event.Entry.Kind;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.provider.StatementRow.Category;
import dev.webhookinbox.provider.StatementRow.Entered;
import dev.webhookinbox.provider.StatementRow.Movement;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * PayPal's Transaction Search and balances. It lists the rows that move the available balance, so a
 * hold is one of them.
 */
final class PayPalStatement implements StatementApi {
  /** How long a row may take to be listed. A search that begins within that time is refused. */
  private static final Duration LAG = Duration.ofHours(3);

  /** One search may span 31 days. */
  private static final Duration WINDOW = Duration.ofDays(30);

  private static final Duration KEPT = Duration.ofDays(3 * 365 - 1);

  /** PayPal may write a time's offset with no colon. */
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss[.SSS][XXX][XX]", Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  /** Mass payments, rebates and other people's payouts come in, but are not sales. */
  private static final List<String> NO_SALES = List.of("T0001", "T0014", "T0015");

  @Override
  public String permissions() {
    return "Turn on Transaction Search for the app, which can take nine hours to apply";
  }

  @Override
  public Instant oldest(Instant now) {
    return now.minus(KEPT);
  }

  @Override
  public Duration balanceLag() {
    return LAG;
  }

  @Override
  public Balance balance(Api.Client client, @Nullable String seller, Instant at) throws Refusal {
    Instant asked = at.truncatedTo(ChronoUnit.SECONDS);
    Json answer = client.get(new Api.Request("/v1/reporting/balances").with("as_of_time", asked));
    Map<String, Long> amounts = new TreeMap<>();
    for (Json each : answer.at("/balances").elements()) {
      Money money = money(Json.first(each.at("/available_balance"), each.at("/total_balance")));
      amounts.put(requireNonNull(money.currency()), money.minorUnits());
    }
    Instant given = time(answer.at("/as_of_time"), asked);
    Instant known = earlier(given, time(answer.at("/last_refresh_time"), given));
    return new Balance(amounts, known.minusSeconds(1), known);
  }

  /**
   * Goes through windows of time, oldest first. A cursor is a start, a page and the window's end.
   */
  @Override
  public Page rows(Api.Client client, @Nullable String seller, Api.Range range) throws Refusal {
    Instant now = range.to().truncatedTo(ChronoUnit.SECONDS);
    Instant first = earlier(range.from(), now.minus(LAG.multipliedBy(2)));
    String[] cursor = requireNonNullElse(range.cursor(), first + " 1").split(" ", -1);
    Instant start = Instant.parse(cursor[0]).truncatedTo(ChronoUnit.SECONDS);
    long page = Long.parseLong(cursor[1]);
    Instant end =
        page > 1
            ? Instant.parse(cursor[2])
            : earlier(now, start.plusSeconds(WINDOW.toSeconds() / range.shrink()));
    Json answer =
        client.get(
            new Api.Request("/v1/reporting/transactions")
                .with("start_date", start)
                .with("end_date", end)
                .with("page_size", 500)
                .with("page", page));
    Instant refreshed = time(answer.at("/last_refreshed_datetime"), now.minus(LAG));
    Instant until = earlier(earlier(end, refreshed), time(answer.at("/end_date"), end));
    String next = null;
    if (answer.at("/total_pages").isPresent() && page < answer.at("/total_pages").integer()) {
      next = start + " " + (page + 1) + " " + end;
    } else if (until.isAfter(start) && until.isBefore(earlier(refreshed, now.minus(LAG)))) {
      next = until + " 1";
    }
    Page listed = new Page(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), next, until);
    for (Json detail : answer.at("/transaction_details").elements()) {
      add(detail.at("/transaction_info"), listed);
    }
    return listed;
  }

  private static void add(Json info, Page page) throws Refusal {
    String id = info.at("/transaction_id").name();
    String code = info.at("/transaction_event_code").name();
    String earlier = requireNonNullElse(info.at("/paypal_reference_id").idIfAny(), id);
    Money amount = money(info.at("/transaction_amount"));
    Kind kind = kind(code, amount.minorUnits() > 0);
    StatementRow row =
        new StatementRow(
            id,
            code,
            kind != null ? Category.of(kind) : category(code),
            time(info.at("/transaction_initiation_date")),
            amount,
            info.at("/fee_amount").isPresent() ? -money(info.at("/fee_amount")).minorUnits() : 0,
            code.equals("T1101") ? earlier : id,
            kind == null
                ? null
                : new Movement(
                    kind, kind == Kind.PAYMENT ? id : earlier, amount, entered(code, kind, info)),
            false);
    page.rows().add(row);
    if (code.startsWith("T04")) {
      page.payouts().add(withdrawal(row, info));
    } else if (row.movement() != null && row.movement().entered() == Entered.NOW) {
      page.history().add(event(row, row.movement(), info));
    }
  }

  /** Null for what the ledger does not book, such as a payment that the user sent. */
  private static @Nullable Kind kind(String code, boolean comesIn) {
    return switch (code) {
      case "T1107" -> comesIn ? Kind.REFUND_REVERSAL : Kind.REFUND;
      case "T1106", "T1201", "T1202" -> comesIn ? Kind.CHARGEBACK_REVERSAL : Kind.CHARGEBACK;
      default ->
          comesIn && code.startsWith("T00") && !NO_SALES.contains(code) ? Kind.PAYMENT : null;
    };
  }

  private static Category category(String code) {
    if (code.startsWith("T01") || code.equals("T1108") || code.equals("T1109")) {
      return Category.FEE;
    }
    return code.startsWith("T04") || code.equals("T1101") ? Category.PAYOUT : Category.OTHER;
  }

  /** A refund or a reversal that comes in may be that of a payment which the user sent. */
  private static Entered entered(String code, Kind kind, Json info) {
    Json status = info.at("/transaction_status");
    boolean comesBack = kind == Kind.REFUND_REVERSAL || kind == Kind.CHARGEBACK_REVERSAL;
    if (status.is("D") || (comesBack && !code.equals("T1202"))) {
      return Entered.PERHAPS;
    }
    return status.is("P") ? Entered.LATER : Entered.NOW;
  }

  private static Payout withdrawal(StatementRow row, Json info) {
    Json status = info.at("/transaction_status");
    return new Payout(
        row.id(),
        new Money(-row.amount().minorUnits(), row.amount().currency()),
        status.is("P") ? "pending" : status.is("S") ? "paid" : "failed",
        row.at(),
        null,
        info.at("/bank_reference_id").idIfAny(),
        Payout.Contents.NEVER);
  }

  /** Builds the webhook that PayPal would have sent for this row. */
  private static byte[] event(StatementRow row, Movement movement, Json info) throws Refusal {
    ObjectNode event =
        JsonText.object()
            .put("id", "sync_" + row.id() + "_" + row.type())
            .put("create_time", row.at().toString());
    ObjectNode resource = event.putObject("resource").put("id", row.id());
    JsonNode amount = info.at("/transaction_amount").object();
    switch (movement.kind()) {
      case PAYMENT -> {
        event.put("event_type", "PAYMENT.CAPTURE.COMPLETED");
        resource
            .put("custom_id", info.at("/custom_field").idIfAny())
            .put("invoice_id", info.at("/invoice_id").idIfAny())
            .set("amount", amount);
      }
      case REFUND, CHARGEBACK -> {
        boolean refund = movement.kind() == Kind.REFUND;
        event.put("event_type", refund ? "PAYMENT.CAPTURE.REFUNDED" : "PAYMENT.CAPTURE.REVERSED");
        resource.put("capture_id", movement.payment()).set("amount", amount);
      }
      default -> {
        event.put("event_type", "CUSTOMER.DISPUTE.RESOLVED");
        resource.put("dispute_id", row.id()).set("dispute_amount", amount);
        resource.putObject("dispute_outcome").put("outcome_code", "RESOLVED_SELLER_FAVOUR");
        resource
            .putArray("disputed_transactions")
            .addObject()
            .put("seller_transaction_id", movement.payment());
      }
    }
    return JsonText.bytes(event);
  }

  private static Money money(Json amount) throws Refusal {
    long size = PayPal.money(amount, true).minorUnits();
    return new Money(
        size * amount.at("/value").decimal().signum(),
        Monies.currency(amount.at("/currency_code")).getCurrencyCode());
  }

  private static Instant time(Json time, Instant otherwise) throws Refusal {
    return time.isPresent() ? time(time) : otherwise;
  }

  private static Instant time(Json time) throws Refusal {
    try {
      return TIME.parse(time.name(), Instant::from);
    } catch (DateTimeParseException e) {
      return time.time();
    }
  }

  private static Instant earlier(Instant one, Instant other) {
    return one.isBefore(other) ? one : other;
  }
}
