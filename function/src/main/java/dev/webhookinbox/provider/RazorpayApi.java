package dev.webhookinbox.provider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.text.Secret;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Razorpay's payments, refunds and disputes. They are listed by when they were made, and by offset.
 */
record RazorpayApi(Secret key) implements Api {
  private static final int PAGE = 100;

  /** The event that tells of an object in each status. */
  private static final Map<String, String> TYPES =
      Map.of(
          "payment captured", "payment.captured",
          "payment refunded", "payment.captured",
          "refund processed", "refund.processed",
          "refund failed", "refund.failed",
          "dispute lost", "payment.dispute.lost",
          "dispute won", "payment.dispute.won");

  /** For how many days a payment may yet be captured. Even a failure can be authorised late. */
  private static final Map<String, Integer> OPEN_DAYS =
      Map.of("payment created", 3, "payment failed", 3, "payment authorized", 14);

  /** A bank may take weeks to answer a debit under a mandate. */
  private static final int OPEN_DAYS_OF_A_MANDATE = 45;

  /**
   * A refund can be processed, or fail, this long after it was made, so each run lists it again.
   */
  private static final Duration REFUND_IS_OPEN = Duration.ofDays(45);

  /** The API refuses any earlier time than the start of 2000. */
  private static final long EARLIEST = 946_684_800;

  @Override
  public String url(boolean sandbox) {
    return "https://api.razorpay.com";
  }

  @Override
  public Map<String, String> headers() {
    return Map.of(
        "Authorization",
        "Basic " + Base64.getEncoder().encodeToString(key.reveal().getBytes(UTF_8)));
  }

  @Override
  public Boolean isLive() {
    return !key.reveal().startsWith("rzp_test_");
  }

  @Override
  public int callsPerMinute() {
    return 1200;
  }

  @Override
  public @Nullable String accountOf(Json event) {
    return event.at("/account_id").idIfAny();
  }

  /** The API does not name the account, so it is the one that deliveries name. */
  @Override
  public List<Listing> objects(@Nullable String account, Predicate<String> isKnown, Client client) {
    return Stream.of("payment", "refund", "dispute")
        .map(
            kind ->
                new Listing(
                    kind + "s",
                    account,
                    Duration.ZERO,
                    range -> request(kind, range),
                    new Pages(kind, account, isKnown, client)))
        .toList();
  }

  private static Request request(String kind, Range range) {
    Request request =
        new Request("/v1/" + kind + "s")
            .with("count", range.limit(PAGE))
            .with("skip", range.cursor());
    Instant from = kind.equals("refund") ? range.from().minus(REFUND_IS_OPEN) : range.from();
    return kind.equals("dispute")
        ? request
        : request
            .with("from", Math.max(EARLIEST, from.getEpochSecond() - 1))
            .with("to", range.to().getEpochSecond());
  }

  private record Pages(
      String kind, @Nullable String account, Predicate<String> isKnown, Client client)
      implements Reader {
    @Override
    public Page read(Json answer, Range range) throws Refusal {
      List<Json> items = answer.at("/items").array();
      List<byte[]> events = new ArrayList<>();
      Instant openSince = null;
      for (Json object : items) {
        String state = kind + " " + object.at("/status").name();
        Instant created = object.at("/created_at").time();
        if (TYPES.containsKey(state)) {
          addUncapturedPayment(object, events);
          events.add(event(TYPES.get(state), kind, object));
        } else if (created.plus(Duration.ofDays(openDays(state, object))).isAfter(range.to())
            && (openSince == null || created.isBefore(openSince))) {
          openSince = created;
        }
      }
      int skip = Integer.parseInt(requireNonNullElse(range.cursor(), "0")) + items.size();
      return new Page(
          events, items.size() < range.limit(PAGE) ? null : Integer.toString(skip), openSince);
    }

    /** A payment that is never captured is refunded too, and only the payment shows that. */
    private void addUncapturedPayment(Json object, List<byte[]> events) throws Refusal {
      String id = kind.equals("refund") ? object.at("/payment_id").optionalId() : null;
      if (id != null && !isKnown.test(id)) {
        Json payment = client.get(new Request("/v1/payments/" + URLEncoder.encode(id, UTF_8)));
        if (!payment.at("/captured").bool()) {
          events.add(event("payment.captured", "payment", payment));
        }
      }
    }

    private byte[] event(String type, String entity, Json object) throws Refusal {
      ObjectNode event =
          JsonText.object()
              .put("entity", "event")
              .put("account_id", account)
              .put("event", type)
              .put("created_at", object.at("/created_at").time().getEpochSecond());
      event.putObject("payload").putObject(entity).set("entity", object.object());
      return JsonText.bytes(event);
    }

    private static int openDays(String state, Json object) {
      boolean mandate =
          object.at("/token_id").isPresent()
              || Stream.of("emandate", "nach").anyMatch(object.at("/method")::is);
      return mandate && state.equals("payment created")
          ? OPEN_DAYS_OF_A_MANDATE
          : OPEN_DAYS.getOrDefault(state, 0);
    }
  }
}
