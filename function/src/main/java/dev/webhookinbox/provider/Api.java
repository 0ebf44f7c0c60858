package dev.webhookinbox.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a provider's API lists what happened. It only says what to ask and how to read the answer.
 */
public interface Api {
  /** Asks the API, with retries. */
  interface Client {
    Json get(Request request) throws Refusal;
  }

  /**
   * What the inbox has had from this source.
   *
   * @param types those that move money, and those that it has received
   * @param accounts those that it has totals for; empty text stands for no account
   * @param latest the body of its latest delivery, if that is at hand
   */
  record Survey(List<String> types, Set<String> accounts, Json latest) {}

  /** A GET. */
  record Request(String path, List<String> query, Map<String, String> headers) {
    Request(String path) {
      this(path, List.of(), Map.of());
    }

    /** Leaves out a parameter whose value is null. */
    Request with(String name, @Nullable Object value) {
      return value == null
          ? this
          : new Request(
              path,
              Stream.concat(
                      query.stream(),
                      Stream.of(
                          URLEncoder.encode(name, UTF_8)
                              + "="
                              + URLEncoder.encode(value.toString(), UTF_8)))
                  .toList(),
              headers);
    }
  }

  /** Which page to ask for. The cursor is null for the first. */
  record Range(Instant from, Instant to, @Nullable String cursor) {}

  /**
   * One page.
   *
   * @param events each as the body of a webhook: the real one, or one made around an object
   * @param openSince when the oldest object was made that may yet move money, and that a later
   *     listing of what is new would not show
   */
  record Page(List<byte[]> events, @Nullable String next, @Nullable Instant openSince) {}

  /** Reads the answer to a request for {@code range}. */
  interface Reader {
    Page read(Json answer, Range range) throws Refusal;
  }

  /**
   * Something that can be paged through.
   *
   * @param name the same in every run, and unlike any other's
   * @param kept for events, how long the provider keeps them; null for objects
   * @param lookback how long after it was made an object may still move money
   */
  record Listing(
      String name,
      @Nullable String account,
      @Nullable Duration kept,
      Duration lookback,
      Function<Range, Request> request,
      Reader reader) {}

  /** The scheme and host, unless a setting names another. */
  String url(boolean sandbox);

  /** Those of every request, the key among them. */
  Map<String, String> headers();

  /** Whether the key is for live mode; null if it does not show. */
  @Nullable Boolean isLive();

  /** Whether each event says which mode it is in, so that a sandbox needs no setting. */
  default boolean marksItsMode() {
    return false;
  }

  /**
   * Whether one key serves two endpoints, a platform's and its sellers', each with its own money.
   */
  default boolean hasSellersEndpoint() {
    return false;
  }

  int callsPerMinute();

  /** Events come before objects, and payments before their refunds. */
  List<Listing> listings(Survey survey, Client client) throws Refusal;
}
