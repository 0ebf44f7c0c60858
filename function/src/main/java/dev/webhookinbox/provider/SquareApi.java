package dev.webhookinbox.provider;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.text.Secret;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Square's payments, for each location, and its refunds and disputes. It lists events only for an
 * application's own token, and only for the times when that application had the list turned on.
 */
record SquareApi(Secret key) implements Api {
  @Override
  public String url(boolean sandbox) {
    return sandbox ? "https://connect.squareupsandbox.com" : "https://connect.squareup.com";
  }

  @Override
  public Map<String, String> headers() {
    return Map.of("Authorization", "Bearer " + key.reveal(), "Square-Version", "2025-08-20");
  }

  @Override
  public int callsPerMinute() {
    return 1200;
  }

  @Override
  public @Nullable String accountOf(Json event) {
    return event.at("/merchant_id").idIfAny();
  }

  @Override
  public Duration keepsEventsFor() {
    return Duration.ofDays(28);
  }

  @Override
  public boolean listsEveryEvent() {
    return false;
  }

  @Override
  public List<Endpoint> endpoints(Client client) throws Refusal {
    Request all = new Request("/v2/webhooks/subscriptions").with("include_disabled", true);
    List<Json> subscriptions = client.get(all).at("/subscriptions").elements();
    return Endpoint.readAll(subscriptions, "/notification_url", "/enabled", "/event_types", "");
  }

  @Override
  public Listing events(@Nullable String account, List<String> types) {
    return new Listing(
        "events",
        SquareApi::search,
        (answer, range) ->
            new Page(
                items(answer, "/events").stream().map(Json::bytes).toList(),
                answer.at("/cursor").textIfAny(),
                null));
  }

  private static Request search(Range range) {
    ObjectNode search = JsonText.object().put("limit", range.limit(100));
    if (range.cursor() != null) {
      search.put("cursor", range.cursor());
    }
    ObjectNode query = search.putObject("query");
    query.putObject("sort").put("field", "DEFAULT").put("order", "DESC");
    query
        .putObject("filter")
        .putObject("created_at")
        .put("start_at", range.from().toString())
        .put("end_at", range.to().toString());
    return new Request(
        "/v2/events",
        List.of(),
        Map.of("Content-Type", "application/json"),
        JsonText.write(search));
  }

  /** Square omits an empty list, so without this check a failure would look like no items. */
  private static List<Json> items(Json answer, String pointer) throws Refusal {
    if (answer.at("/errors/0").isPresent()) {
      throw answer.at("/errors").expected("no errors");
    }
    return answer.at(pointer).elements();
  }

  @Override
  public List<Listing> objects(@Nullable String account, Predicate<String> isKnown, Client client)
      throws Refusal {
    Json locations = client.get(new Request("/v2/locations")).at("/locations");
    String merchant = locations.at("/0/merchant_id").name();
    List<Listing> listings = new ArrayList<>();
    for (Json location : locations.array()) {
      String id = location.at("/id").name();
      listings.add(
          listing(
              "payment",
              " " + id,
              merchant,
              range -> changed("/v2/payments", range).with("location_id", id)));
    }
    listings.add(listing("refund", "", merchant, range -> changed("/v2/refunds", range)));
    listings.add(
        listing(
            "dispute",
            "",
            merchant,
            range -> new Request("/v2/disputes").with("cursor", range.cursor())));
    return listings;
  }

  /** Without {@code begin_time}, what was made over a year ago would be left out. */
  private static Request changed(String path, Range range) {
    return new Request(path)
        .with("begin_time", "2009-01-01T00:00:00Z")
        .with("updated_at_begin_time", range.from())
        .with("sort_field", "UPDATED_AT")
        .with("sort_order", "ASC")
        .with("limit", range.limit(100))
        .with("cursor", range.cursor());
  }

  private static Listing listing(
      String kind, String suffix, String merchant, Function<Range, Request> request) {
    return new Listing(
        kind + "s" + suffix,
        merchant,
        Duration.ZERO,
        request,
        (answer, range) -> {
          List<byte[]> events = new ArrayList<>();
          for (Json object : items(answer, "/" + kind + "s")) {
            events.add(event(kind, merchant, object));
          }
          return new Page(events, answer.at("/cursor").textIfAny(), null);
        });
  }

  private static byte[] event(String kind, String merchant, Json object) throws Refusal {
    String state = Json.first(object.at("/status"), object.at("/state")).name();
    String id = object.at("/id").name();
    boolean undone = List.of("WON", "FAILED", "REJECTED").contains(state);
    Json time =
        Json.first(undone ? object.at("/updated_at") : Json.NOTHING, object.at("/created_at"));
    ObjectNode event =
        JsonText.object()
            .put("merchant_id", merchant)
            .put("type", kind.equals("dispute") ? "dispute.state.updated" : kind + ".updated")
            .put("event_id", "sync_" + id + "_" + state)
            .put("created_at", time.name());
    ObjectNode data = event.putObject("data").put("type", kind).put("id", id);
    data.putObject("object").set(kind, object.object());
    return JsonText.bytes(event);
  }
}
