package dev.webhookinbox.provider;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.text.Secret;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lists Stripe's events and, for older times, its charges, refunds and disputes. Each seller is
 * listed separately.
 */
record StripeApi(Secret key) implements Api {
  private static final int MAX_TYPES = 20;

  /** Makes an event of a listed item; null if it has moved no money. */
  private interface Wrapper {
    @Nullable ObjectNode wrap(Json item) throws Refusal;
  }

  private interface Visitor {
    void visit(Json item) throws Refusal;
  }

  @Override
  public String url(boolean sandbox) {
    return "https://api.stripe.com";
  }

  @Override
  public Map<String, String> headers() {
    return Map.of("Authorization", "Bearer " + key.reveal(), "Stripe-Version", "2025-09-30.clover");
  }

  @Override
  public Boolean isLive() {
    return !key.reveal().contains("_test_");
  }

  @Override
  public boolean marksItsMode() {
    return true;
  }

  @Override
  public boolean isInKeysMode(Json event) {
    try {
      return event.at("/livemode").bool() == isLive();
    } catch (Refusal unmarked) {
      return false;
    }
  }

  @Override
  public @Nullable String accountOf(Json event) {
    return event.at("/account").idIfAny();
  }

  @Override
  public boolean hasSellers() {
    return true;
  }

  @Override
  public Map<String, Instant> sellers(Client client) throws Refusal {
    Map<String, Instant> sellers = new HashMap<>();
    readAll(
        "/v1/accounts",
        client,
        account -> {
          Json created = account.at("/created");
          sellers.put(
              account.at("/id").name(), created.isPresent() ? created.time() : Instant.EPOCH);
        });
    return sellers;
  }

  /**
   * Stripe allows 100 a second, and 25 in a sandbox. The rest are left for the user's own calls.
   */
  @Override
  public int callsPerMinute() {
    return isLive() ? 4800 : 1200;
  }

  @Override
  public Duration keepsEventsFor() {
    return Duration.ofDays(30);
  }

  @Override
  public List<Endpoint> endpoints(Client client) throws Refusal {
    List<Endpoint> endpoints = new ArrayList<>();
    readAll("/v1/webhook_endpoints", client, item -> endpoints.add(endpoint(item)));
    return endpoints;
  }

  @Override
  public StatementApi statement() {
    return new StripeStatement();
  }

  @Override
  public Listing events(@Nullable String seller, List<String> types) {
    Request events = new Request("/v1/events");
    for (String type : types.size() > MAX_TYPES ? List.<String>of() : types) {
      events = events.with("types[]", type);
    }
    return listing(seller, events, 0, Json::object);
  }

  @Override
  public Listing undelivered(@Nullable String seller) {
    return listing(
        seller, new Request("/v1/events").with("delivery_success", false), 0, Json::object);
  }

  @Override
  public List<Listing> objects(@Nullable String seller, Predicate<String> isKnown, Client client) {
    Request charges = new Request("/v1/charges").with("expand[]", "data.balance_transaction");
    Request refunds =
        new Request("/v1/refunds").with("expand[]", "data.failure_balance_transaction");
    return List.of(
        listing(seller, charges, 30, StripeApi::charge),
        listing(seller, refunds, 365, StripeApi::refund),
        listing(seller, new Request("/v1/disputes"), 3650, StripeApi::dispute));
  }

  private static Endpoint endpoint(Json item) throws Refusal {
    return new Endpoint(
        requireNonNullElse(item.at("/url").textIfAny(), ""),
        false,
        !item.at("/status").is("disabled"),
        item.at("/enabled_events").names(""),
        item.at("/application").isPresent());
  }

  /** Goes through a list that is short enough to be read within one run. */
  private static void readAll(String path, Client client, Visitor visitor) throws Refusal {
    Set<String> cursors = new HashSet<>();
    String cursor = null;
    do {
      Json page = client.get(new Request(path).with("limit", 100).with("starting_after", cursor));
      cursor = next(page);
      if (cursor != null && !cursors.add(cursor)) {
        throw page.at("/data").expected("items that no earlier page had");
      }
      for (Json item : page.at("/data").array()) {
        visitor.visit(item);
      }
    } while (cursor != null);
  }

  private Listing listing(
      @Nullable String seller, Request list, int lookbackDays, Wrapper wrapper) {
    return new Listing(
        list.path().substring("/v1/".length()),
        seller,
        Duration.ofDays(lookbackDays),
        range ->
            page(
                about(seller, list)
                    .with("created[gte]", range.from().getEpochSecond())
                    .with("created[lte]", range.to().getEpochSecond()),
                range),
        (answer, range) -> {
          List<byte[]> events = new ArrayList<>();
          for (Json item : answer.at("/data").array()) {
            ObjectNode event = wrapper.wrap(item);
            if (event != null) {
              event.putIfAbsent("livemode", event.booleanNode(isLive())); // A refund does not say.
              events.add(JsonText.bytes(seller == null ? event : event.put("account", seller)));
            }
          }
          return new Page(events, next(answer), null);
        });
  }

  static Request about(@Nullable String seller, Request request) {
    return seller == null
        ? request
        : new Request(request.path(), request.query(), Map.of("Stripe-Account", seller), null);
  }

  static Request page(Request list, Range range) {
    return list.with("limit", range.limit(100)).with("starting_after", range.cursor());
  }

  static @Nullable String next(Json page) throws Refusal {
    return page.at("/has_more").bool()
        ? page.at("/data/" + (page.at("/data").array().size() - 1) + "/id").name()
        : null;
  }

  private static @Nullable ObjectNode charge(Json charge) throws Refusal {
    return charge.at("/status").is("succeeded") && charge.at("/captured").bool()
        ? event(
            "charge.succeeded",
            charge,
            "succeeded",
            Json.first(charge.at("/balance_transaction/created"), charge.at("/created")))
        : null;
  }

  private static ObjectNode refund(Json refund) throws Refusal {
    return event(
        "refund.updated",
        refund,
        refund.at("/status").name(),
        Json.first(refund.at("/failure_balance_transaction/created"), refund.at("/created")));
  }

  private static @Nullable ObjectNode dispute(Json dispute) throws Refusal {
    List<Json> movements = dispute.at("/balance_transactions").elements();
    String type = "charge.dispute.funds_withdrawn";
    for (Json movement : movements) {
      type = movement.at("/amount").integer() > 0 ? "charge.dispute.funds_reinstated" : type;
    }
    return movements.isEmpty()
        ? null
        : event(type, dispute, Integer.toString(movements.size()), dispute.at("/created"));
  }

  private static ObjectNode event(String type, Json object, String state, Json created)
      throws Refusal {
    ObjectNode event =
        JsonText.object()
            .put("id", "sync_" + object.at("/id").name() + "_" + state)
            .put("object", "event")
            .put("type", type)
            .put("created", created.integer())
            .put(StripeObjects.LISTED, true);
    event.putObject("data").set("object", object.object());
    return event;
  }
}
