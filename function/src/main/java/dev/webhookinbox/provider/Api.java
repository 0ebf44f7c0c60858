package dev.webhookinbox.provider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a provider's API lists what happened. An implementation builds requests and reads answers,
 * and leaves sending and retrying to the {@link Client}.
 */
public interface Api {
  /** Asks the API, with retries. */
  interface Client {
    Json get(Request request) throws Refusal;
  }

  /** A GET or, if it has a body, a POST that changes nothing. */
  record Request(
      String path, List<String> query, Map<String, String> headers, @Nullable String body) {
    Request(String path) {
      this(path, List.of(), Map.of(), null);
    }

    /** Leaves out a parameter whose value is null. */
    Request with(String name, @Nullable Object value) {
      if (value == null) {
        return this;
      }
      String pair =
          URLEncoder.encode(name, UTF_8) + "=" + URLEncoder.encode(value.toString(), UTF_8);
      return new Request(
          path, Stream.concat(query.stream(), Stream.of(pair)).toList(), headers, body);
    }

    @Override
    public String toString() {
      return (body == null ? "GET " : "POST ") + path;
    }
  }

  /**
   * Which page to ask for.
   *
   * @param cursor null for the first
   * @param shrink the divisor of the page size, which is 1 unless a full page was too large
   */
  record Range(Instant from, Instant to, @Nullable String cursor, int shrink) {
    int limit(int most) {
      return Math.max(1, most / shrink);
    }
  }

  /**
   * One page.
   *
   * @param events each as the body of a webhook: the real one, or one made around an object
   * @param openSince the creation time of the oldest object that may still move money, and that a
   *     later listing of new objects would miss
   */
  record Page(List<byte[]> events, @Nullable String next, @Nullable Instant openSince) {}

  /** Reads the answer to a request for {@code range}. */
  interface Reader {
    Page read(Json answer, Range range) throws Refusal;
  }

  /**
   * Something that can be paged through. Events come newest first.
   *
   * @param name a name that is stable between runs, and unique among the account's listings
   * @param account the account that its entries belong to
   * @param lookback how long after it was made an object may still move money
   */
  record Listing(
      String name,
      @Nullable String account,
      Duration lookback,
      Function<Range, Request> request,
      Reader reader) {
    Listing(String name, Function<Range, Request> request, Reader reader) {
      this(name, null, Duration.ZERO, request, reader);
    }
  }

  /**
   * A webhook endpoint, as the provider has it.
   *
   * @param isOurs whether its id shows it to be this source's
   * @param types the event types that it subscribes to, in which {@code *} stands for any text
   * @param forSellers whether it gets the events of a platform's sellers, and not the platform's
   */
  record Endpoint(
      String url, boolean isOurs, boolean enabled, List<String> types, boolean forSellers) {
    /**
     * Reads endpoints that have a flag for being enabled. The other arguments are JSON pointers.
     */
    static List<Endpoint> readAll(
        List<Json> items, String url, String enabled, String types, String typeName)
        throws Refusal {
      List<Endpoint> endpoints = new ArrayList<>();
      for (Json item : items) {
        String address = requireNonNullElse(item.at(url).textIfAny(), "");
        boolean isEnabled = item.at(enabled).bool();
        endpoints.add(
            new Endpoint(address, false, isEnabled, item.at(types).names(typeName), false));
      }
      return endpoints;
    }
  }

  /** The scheme and host, unless a setting names another. */
  String url(boolean sandbox);

  /** The request whose answer has an {@code access_token}; null if the key itself is sent. */
  default @Nullable Request login() {
    return null;
  }

  /** The headers of every request. They include the key, unless there is a {@link #login}. */
  Map<String, String> headers();

  /** Whether the key is for live mode; null if it does not show. */
  default @Nullable Boolean isLive() {
    return null;
  }

  /** Whether each event says which mode it is in, so that a sandbox needs no setting. */
  default boolean marksItsMode() {
    return false;
  }

  /** Whether an event is of the mode that the key is for. */
  default boolean isInKeysMode(Json event) {
    return true;
  }

  /** The account that an event names, if it does. */
  default @Nullable String accountOf(Json event) {
    return null;
  }

  /** Whether one key serves a platform and its sellers, each of which is listed apart. */
  default boolean hasSellers() {
    return false;
  }

  /** Returns the sellers who are connected now, each with the time of joining. */
  default Map<String, Instant> sellers(Client client) throws Refusal {
    return Map.of();
  }

  int callsPerMinute();

  /** How long it lists an event; zero if it lists none. */
  default Duration keepsEventsFor() {
    return Duration.ZERO;
  }

  /** Whether the list of events is complete, so that an event that it lacks never happened. */
  default boolean listsEveryEvent() {
    return true;
  }

  /** Returns the webhook endpoints. It is called only for an API that keeps events. */
  default List<Endpoint> endpoints(Client client) throws Refusal {
    return List.of();
  }

  /** Returns null if the provider has no statement that we can read. */
  default @Nullable StatementApi statement() {
    return null;
  }

  /** The events of these types, and perhaps more; with no types, all. Null if it lists none. */
  default @Nullable Listing events(@Nullable String account, List<String> types) {
    return null;
  }

  /** The events whose delivery has failed; null if the API does not tell. */
  default @Nullable Listing undelivered(@Nullable String account) {
    return null;
  }

  /**
   * Returns the lists of objects, with payments before their refunds.
   *
   * @param account the seller to list or, where there are none, the account that deliveries name
   * @param isKnown whether the inbox knows if the payment with this reference was captured
   */
  List<Listing> objects(@Nullable String account, Predicate<String> isKnown, Client client)
      throws Refusal;
}
