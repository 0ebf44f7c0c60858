package dev.webhookinbox.provider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.text.Secret;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PayPal's list of events. A source's secret is its webhook's id, which names our endpoint. */
record PayPalApi(Secret key, Secret webhookId) implements Api {
  private static final String EVENTS = "/v1/notifications/webhooks-events";
  private static final String PAGE_SIZE = "page_size";

  @Override
  public String url(boolean sandbox) {
    return sandbox ? "https://api-m.sandbox.paypal.com" : "https://api-m.paypal.com";
  }

  @Override
  public Request login() {
    return new Request(
        "/v1/oauth2/token",
        List.of(),
        Map.of(
            "Authorization",
            "Basic " + Base64.getEncoder().encodeToString(key.reveal().getBytes(UTF_8)),
            "Content-Type",
            "application/x-www-form-urlencoded"),
        "grant_type=client_credentials");
  }

  @Override
  public Map<String, String> headers() {
    return Map.of("Accept", "application/json");
  }

  @Override
  public int callsPerMinute() {
    return 300;
  }

  @Override
  public Duration keepsEventsFor() {
    return Duration.ofDays(30);
  }

  @Override
  public List<Endpoint> endpoints(Client client) throws Refusal {
    List<Endpoint> endpoints = new ArrayList<>();
    for (Json webhook :
        client.get(new Request("/v1/notifications/webhooks")).at("/webhooks").elements()) {
      endpoints.add(
          new Endpoint(
              requireNonNullElse(webhook.at("/url").textIfAny(), ""),
              webhook.at("/id").is(webhookId.reveal()),
              true,
              webhook.at("/event_types").names("/name"),
              false));
    }
    return endpoints;
  }

  @Override
  public StatementApi statement() {
    return new PayPalStatement();
  }

  /** The API can filter by only one type, so all types are listed. */
  @Override
  public Listing events(@Nullable String account, List<String> types) {
    return new Listing("events", PayPalApi::request, PayPalApi::read);
  }

  @Override
  public List<Listing> objects(@Nullable String account, Predicate<String> isKnown, Client client) {
    return List.of();
  }

  private static Request request(Range range) {
    String cursor = range.cursor();
    Request request =
        cursor != null
            ? new Request(EVENTS, List.of(cursor), Map.of(), null)
            : new Request(EVENTS)
                .with("start_time", range.from())
                .with("end_time", range.to().plusMillis(999).truncatedTo(ChronoUnit.SECONDS));
    return request.with(PAGE_SIZE, range.limit(300));
  }

  private static Page read(Json answer, Range range) throws Refusal {
    // When there is nothing to list, PayPal may send a count and no array.
    Json listed = answer.at("/events");
    List<Json> events = answer.at("/count").isPresent() ? listed.elements() : listed.array();
    String next = null;
    for (Json link : answer.at("/links").elements()) {
      next = link.at("/rel").is("next") ? query(link.at("/href")) : next;
    }
    return new Page(events.stream().map(Json::bytes).toList(), next, null);
  }

  /** Only a link's query is followed: its host may be another, to which the token must not go. */
  private static String query(Json href) throws Refusal {
    try {
      String query = new URI(requireNonNullElse(href.textIfAny(), "")).getRawQuery();
      if (query != null) {
        return Stream.of(query.split("&"))
            .filter(pair -> !pair.startsWith(PAGE_SIZE + "="))
            .collect(Collectors.joining("&"));
      }
    } catch (URISyntaxException e) {
      // Refused below.
    }
    throw href.expected("a URL with a query");
  }
}
