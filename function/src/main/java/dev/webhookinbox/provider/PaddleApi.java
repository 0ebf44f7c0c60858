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
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lists Paddle's events and, for older times, its transactions and adjustments, all newest first.
 */
record PaddleApi(Secret key) implements Api {
  /** Makes an event of a listed item. */
  private interface Wrapper {
    ObjectNode wrap(Json item) throws Refusal;
  }

  @Override
  public String url(boolean sandbox) {
    return sandbox ? "https://sandbox-api.paddle.com" : "https://api.paddle.com";
  }

  @Override
  public Map<String, String> headers() {
    return Map.of("Authorization", "Bearer " + key.reveal(), "Paddle-Version", "1");
  }

  @Override
  public @Nullable Boolean isLive() {
    return key.reveal().startsWith("pdl_") ? key.reveal().startsWith("pdl_live_") : null;
  }

  /** Paddle allows 240 calls a minute from one address. Some are left for the user's own calls. */
  @Override
  public int callsPerMinute() {
    return 200;
  }

  @Override
  public Duration keepsEventsFor() {
    return Duration.ofDays(90);
  }

  @Override
  public List<Endpoint> endpoints(Client client) throws Refusal {
    Json settings = client.get(new Request("/notification-settings").with("per_page", 200));
    return Endpoint.readAll(
        settings.at("/data").array(), "/destination", "/active", "/subscribed_events", "/name");
  }

  @Override
  public Listing events(@Nullable String account, List<String> types) {
    return new Listing(
        "events",
        range ->
            page("/events", 200, range)
                .with("event_type", types.isEmpty() ? null : String.join(",", types)),
        reader("/event_id", "/occurred_at", Json::object));
  }

  @Override
  public Listing undelivered(@Nullable String account) {
    return new Listing(
        "notifications",
        range -> page("/notifications", 200, range).with("status", "failed,needs_retry"),
        reader("/id", "/occurred_at", item -> item.at("/payload").object()));
  }

  @Override
  public List<Listing> objects(@Nullable String account, Predicate<String> isKnown, Client client) {
    return List.of(
        new Listing(
            "transactions",
            range ->
                page("/transactions", 30, range)
                    .with("status", "completed")
                    .with("updated_at[GTE]", range.from()),
            reader("/id", "/updated_at", item -> event("transaction.completed", item))),
        new Listing(
            "adjustments",
            null,
            Duration.ofDays(365),
            range -> page("/adjustments", 50, range),
            reader("/id", "/created_at", item -> event("adjustment.updated", item))));
  }

  private static Request page(String path, int size, Range range) {
    return new Request(path)
        .with("per_page", range.limit(size))
        .with("order_by", "id[DESC]")
        .with("after", range.cursor());
  }

  /** Not every list has a filter by time, so each ends at its first item from before the range. */
  private static Reader reader(String id, String time, Wrapper wrapper) {
    return (answer, range) -> {
      List<byte[]> events = new ArrayList<>();
      List<Json> items = answer.at("/data").array();
      for (Json item : items) {
        if (item.at(time).time().isBefore(range.from())) {
          return new Page(events, null, null);
        }
        events.add(JsonText.bytes(wrapper.wrap(item)));
      }
      return new Page(
          events,
          answer.at("/meta/pagination/has_more").bool()
              ? answer.at("/data/" + (items.size() - 1) + id).name()
              : null,
          null);
    };
  }

  private static ObjectNode event(String type, Json object) throws Refusal {
    return JsonText.object()
        .put("event_id", "sync_" + object.at("/id").name() + "_" + object.at("/status").name())
        .put("event_type", type)
        .put("occurred_at", Json.first(object.at("/updated_at"), object.at("/created_at")).name())
        .set("data", object.object());
  }
}
