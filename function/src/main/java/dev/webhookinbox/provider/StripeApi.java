package dev.webhookinbox.provider;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.text.Secret;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Stripe's events and, beyond those, its charges, refunds and disputes. Each seller is listed
 * apart.
 */
record StripeApi(Secret key) implements Api {
  private static final int MAX_TYPES = 20;

  /** Makes an event of a listed item; null if it has moved no money. */
  private interface Wrapper {
    @Nullable ObjectNode wrap(Json item) throws Refusal;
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
  public boolean hasSellersEndpoint() {
    return true;
  }

  @Override
  public int callsPerMinute() {
    return 1500;
  }

  @Override
  public List<Listing> listings(Survey survey, Client client) throws Refusal {
    List<Listing> listings = new ArrayList<>();
    for (String account : accounts(survey, client)) {
      for (int i = 0; i < survey.types().size(); i += MAX_TYPES) {
        Request events = new Request("/v1/events");
        for (String type :
            survey.types().subList(i, Math.min(survey.types().size(), i + MAX_TYPES))) {
          events = events.with("types[]", type);
        }
        listings.add(listing(account, events, "events " + i, 0, Json::object));
      }
      listings.add(
          listing(
              account,
              new Request("/v1/charges").with("expand[]", "data.balance_transaction"),
              "charges",
              30,
              StripeApi::charge));
      listings.add(
          listing(
              account,
              new Request("/v1/refunds").with("expand[]", "data.failure_balance_transaction"),
              "refunds",
              30,
              StripeApi::refund));
      listings.add(
          listing(account, new Request("/v1/disputes"), "disputes", 365, StripeApi::dispute));
    }
    return listings;
  }

  /**
   * Whose money this source takes; empty text is the key's own account. A platform's endpoint and
   * its sellers' are two sources, and neither may take the other's money.
   */
  private static Set<String> accounts(Survey survey, Client client) throws Refusal {
    Set<String> accounts = new TreeSet<>(survey.accounts());
    if (survey.latest().isPresent() || accounts.isEmpty()) {
      accounts.add(requireNonNullElse(survey.latest().at("/account").idIfAny(), ""));
    }
    if (accounts.equals(Set.of(""))) {
      return accounts;
    }
    Set<String> sellers = sellers(client);
    // Stripe refuses every request for a seller who has left, so no run would ever be complete. If
    // all seem to have left, the key is more likely another platform's, and the refusals say so.
    if (!Collections.disjoint(accounts, sellers)) {
      accounts.retainAll(Set.of(""));
    }
    accounts.addAll(sellers);
    return accounts;
  }

  private static Set<String> sellers(Client client) throws Refusal {
    Set<String> sellers = new HashSet<>();
    String cursor = null;
    do {
      Json page =
          client.get(new Request("/v1/accounts").with("limit", 100).with("starting_after", cursor));
      cursor = next(page);
      if (sellers.contains(cursor)) {
        throw page.at("/data").expected("accounts that no earlier page had");
      }
      for (Json account : page.at("/data").array()) {
        sellers.add(account.at("/id").name());
      }
    } while (cursor != null);
    return sellers;
  }

  private Listing listing(
      String account, Request list, String name, int lookbackDays, Wrapper wrapper) {
    Request request =
        account.isEmpty()
            ? list
            : new Request(list.path(), list.query(), Map.of("Stripe-Account", account));
    return new Listing(
        (name + " " + account).strip(),
        account.isEmpty() ? null : account,
        name.startsWith("events") ? Duration.ofDays(30) : null,
        Duration.ofDays(lookbackDays),
        range ->
            request
                .with("created[gte]", range.from().getEpochSecond())
                .with("created[lte]", range.to().getEpochSecond())
                .with("limit", 100)
                .with("starting_after", range.cursor()),
        (answer, range) -> {
          List<byte[]> events = new ArrayList<>();
          for (Json item : answer.at("/data").array()) {
            ObjectNode event = wrapper.wrap(item);
            if (event != null) {
              event.putIfAbsent("livemode", event.booleanNode(isLive())); // A refund does not say.
              events.add(JsonText.bytes(account.isEmpty() ? event : event.put("account", account)));
            }
          }
          return new Page(events, next(answer), null);
        });
  }

  private static @Nullable String next(Json page) throws Refusal {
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
