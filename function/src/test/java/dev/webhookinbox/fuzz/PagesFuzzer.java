package dev.webhookinbox.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.config.Settings;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.provider.Api;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.provider.StatementApi;
import dev.webhookinbox.text.Printable;
import java.net.URI;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Whatever a provider's API answers is a page of events, or is refused with a reason. */
public final class PagesFuzzer {
  private static final Collection<Source> SOURCES =
      Settings.withoutDatabase(
              Fuzzed.variables(
                  """
                  WEBHOOK_STRIPE_SECRET=s
                  WEBHOOK_STRIPE_API_KEY=rk_live_k
                  WEBHOOK_PAYPAL_SECRET=s
                  WEBHOOK_PAYPAL_API_KEY=id:s
                  WEBHOOK_PADDLE_SECRET=s
                  WEBHOOK_PADDLE_API_KEY=pdl_live_k
                  WEBHOOK_SQUARE_SECRET=s
                  WEBHOOK_SQUARE_URL=u
                  WEBHOOK_SQUARE_API_KEY=k
                  WEBHOOK_RAZORPAY_SECRET=s
                  WEBHOOK_RAZORPAY_API_KEY=rzp_live_k:s
                  """))
          .sources()
          .values();

  /** Where the sample webhooks, which are the first inputs, have an object that an API lists. */
  private static final List<String> OBJECTS =
      List.of(
          "/data/object/payment",
          "/data/object/refund",
          "/data/object/dispute",
          "/data/object",
          "/data",
          "/payload/dispute/entity",
          "/payload/refund/entity",
          "/payload/payment/entity",
          "");

  private static final String PAGE =
      """
      {"has_more":false,"meta":{"pagination":{"has_more":true}},"data":[$],"items":[$],"payments":[$],"refunds":[$],
       "disputes":[$],"events":[$],"locations":[{"id":"L","merchant_id":"M"}]}
      """;

  private static final String ROWS =
      """
      {"has_more":false,"available":[$],"pending":[],"balances":[{"total_balance":$}],"transaction_details":[{"transaction_info":$}],
       "data":[{"id":"t","reporting_category":"charge","created":1,"amount":9,"fee":0,"currency":"kwd","exchange_rate":0.3,"source":$},$]}
      """;

  private static final Api.Range RANGE = new Api.Range(Instant.EPOCH, Fuzzed.NOW, null, 1);

  private PagesFuzzer() {}

  /** Loads and instruments the classes before the clock starts. */
  public static void fuzzerInitialize() {
    fuzzerTestOneInput("{}".getBytes(UTF_8));
  }

  public static void fuzzerTestOneInput(byte[] input) {
    try {
      Json whole = Json.parse(input);
      Json object = Json.first(OBJECTS.stream().map(whole::at).toArray(Json[]::new));
      Json page = Json.parse(PAGE.replace("$", new String(object.bytes(), UTF_8)).getBytes(UTF_8));
      for (Source source : SOURCES) {
        read(source, whole);
        read(source, page);
        readStatement(source, whole);
        readStatement(
            source,
            Json.parse(ROWS.replace("$", new String(object.bytes(), UTF_8)).getBytes(UTF_8)));
      }
    } catch (Refusal notJson) {
      checkMessage(notJson);
    }
  }

  private static void read(Source source, Json answer) {
    try {
      Api api = source.api().api();
      Stream.concat(
              Stream.of(api.events(null, List.of()), api.undelivered(null)),
              api.objects(null, payment -> false, request -> answer).stream())
          .filter(Objects::nonNull)
          .forEach(listing -> read(source, listing, answer));
      api.endpoints(request -> answer);
    } catch (Refusal refusal) {
      checkMessage(refusal);
    }
  }

  private static void read(Source source, Api.Listing listing, Json answer) {
    try {
      Api.Page page = listing.reader().read(answer, RANGE);
      page.events()
          .forEach(body -> source.read(new Delivery(Map.of(), body, Fuzzed.NOW), Origin.SYNC));
      Api.Request next =
          listing.request().apply(new Api.Range(RANGE.from(), RANGE.to(), page.next(), 1));
      URI url = URI.create(next.path() + "?" + String.join("&", next.query()));
      Fuzzed.require(url.getHost() == null && url.getFragment() == null, url);
    } catch (Refusal refusal) {
      checkMessage(refusal);
    }
  }

  private static void readStatement(Source source, Json answer) {
    StatementApi api = source.api().api().statement();
    for (int list = 0; api != null && list < 3; list++) {
      try {
        switch (list) {
          case 0 ->
              api.rows(request -> answer, null, RANGE)
                  .history()
                  .forEach(
                      body -> source.read(new Delivery(Map.of(), body, Fuzzed.NOW), Origin.SYNC));
          case 1 -> api.payouts(request -> answer, null, RANGE);
          default -> api.balance(request -> answer, null, Fuzzed.NOW);
        }
      } catch (Refusal refusal) {
        checkMessage(refusal);
      }
    }
  }

  private static void checkMessage(Refusal refusal) {
    String message = refusal.problem().message();
    Fuzzed.require(Printable.of(message).equals(message), refusal);
  }
}
