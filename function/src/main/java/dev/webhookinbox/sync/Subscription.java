package dev.webhookinbox.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.provider.Api;
import dev.webhookinbox.provider.ApiAccess;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.sync.Feed.Keep;
import dev.webhookinbox.sync.Feed.Kind;
import dev.webhookinbox.text.TypeList;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The event types that one source subscribes to, and so the feeds of events that sync reads. */
final class Subscription {
  private final Source source;
  private final ApiAccess access;
  private final SourceState state;

  /** The subscribed types, or null if neither the settings nor the provider gave them. */
  private final @Nullable TypeList types;

  Subscription(Source source, SourceState state) {
    this.source = source;
    this.access = requireNonNull(source.api());
    this.state = state;
    TypeList set = access.settings().types();
    types = set != null || state.endpoint == null ? set : new TypeList(state.endpoint.types());
  }

  /** Notes in {@code state} what the provider says of our endpoint, or why it does not. */
  static void ask(Source source, SourceState state, Api.Client client) {
    ApiAccess access = requireNonNull(source.api());
    List<Api.Endpoint> ours;
    try {
      ours = ours(access.api().endpoints(client), access.settings().url(), source.path());
      state.whyNoEndpoint = ours.size() == 1 ? null : whyNotOne(ours.size(), source);
    } catch (Refusal unreadable) {
      ours = List.of();
      state.whyNoEndpoint =
          "the list of endpoints cannot be read: " + unreadable.problem().message();
    } catch (Interruption e) {
      if (!e.isRefusal()) {
        throw e;
      }
      ours = List.of();
      state.whyNoEndpoint = e.getMessage();
    }
    // The URL is not kept, since it may hold a password.
    state.endpoint =
        ours.size() == 1
            ? new Api.Endpoint(
                "", true, ours.get(0).enabled(), ours.get(0).types(), ours.get(0).forSellers())
            : null;
  }

  /**
   * Finds our endpoints. A disabled one is ignored if an enabled one has replaced it at its URL.
   */
  private static List<Api.Endpoint> ours(
      List<Api.Endpoint> all, @Nullable String url, String path) {
    boolean byId = all.stream().anyMatch(Api.Endpoint::isOurs);
    List<Api.Endpoint> matches =
        all.stream().filter(each -> byId ? each.isOurs() : hasUrl(each, url, path)).toList();
    return matches.stream()
        .filter(
            each ->
                each.enabled()
                    || matches.stream()
                        .noneMatch(other -> other.enabled() && other.url().equals(each.url())))
        .toList();
  }

  private static boolean hasUrl(Api.Endpoint endpoint, @Nullable String url, String path) {
    String actual = plain(endpoint.url());
    return url != null ? actual.equals(plain(url)) : actual.endsWith(path);
  }

  private static String plain(String url) {
    return url.replaceFirst("/*([?#].*)?$", "")
        .replaceFirst("//[^/]*@", "//")
        .toLowerCase(Locale.ROOT);
  }

  private static String whyNotOne(int count, Source source) {
    String endpoints = count == 0 ? "no endpoint has" : count + " endpoints have";
    return requireNonNull(source.api()).settings().url() != null
        ? endpoints + " the URL in " + source.variable("URL")
        : endpoints
            + " a URL that ends in "
            + source.path()
            + " (set "
            + source.variable("URL")
            + " to pick ours)";
  }

  boolean isKnown() {
    return types != null;
  }

  /** Whether this subscription is known to have a type that the other lacks. */
  boolean goesBeyond(Subscription other) {
    return types != null
        && (other.types == null || !types.names().stream().allMatch(other.types::matches));
  }

  /**
   * Returns the feeds, with the subscribed types first. Money is then announced by the event that
   * the webhook would have brought, and not by another event about the same money.
   */
  List<Feed> feeds(@Nullable String account) {
    Api api = access.api();
    List<Feed> feeds = new ArrayList<>();
    if (!api.listsEveryEvent()) {
      TypeList known = requireNonNullElse(types, new TypeList(List.of()));
      add(feeds, "events", Kind.EXTRA, Keep.SUBSCRIBED, known, account);
      return feeds;
    }
    TypeList first = types != null ? types : new TypeList(state.received);
    add(
        feeds,
        "events",
        Kind.EVENTS,
        types != null ? Keep.SUBSCRIBED : Keep.MAYBE_SUBSCRIBED,
        first,
        account);
    Api.Listing undelivered = types != null ? null : api.undelivered(account);
    if (undelivered != null) {
      Duration kept = api.keepsEventsFor();
      feeds.add(
          new Feed(
              "undelivered events",
              Kind.EXTRA,
              Keep.MAYBE_SUBSCRIBED,
              kept,
              type -> true,
              undelivered));
    }
    Keep keep = types != null ? Keep.MONEY : Keep.MAYBE_SUBSCRIBED;
    add(feeds, "money events", Kind.EVENTS, keep, new TypeList(moneyBeyond(first)), account);
    return feeds;
  }

  /** Returns the notes on what these feeds leave unchecked. */
  List<String> notes(boolean listsObjects) {
    Api api = access.api();
    if (api.keepsEventsFor().isZero()) {
      return List.of("only its money is checked, since the provider lists no events");
    } else if (types == null) {
      return List.of(
          (api.listsEveryEvent()
                  ? "events of other types than money's and those that it has received were not"
                      + " checked"
                      + (api.undelivered(null) == null ? "" : ", unless their delivery failed")
                  : "events that move no money were not checked")
              + ", since "
              + state.whyNoEndpoint);
    } else if (!api.listsEveryEvent()) {
      return List.of(
          "events that move no money are checked only while the provider's list of events is turned"
              + " on");
    }
    List<String> unsubscribed =
        state.endpoint == null ? List.of() : moneyBeyond(new TypeList(state.endpoint.types()));
    return listsObjects || unsubscribed.isEmpty()
        ? List.of()
        : List.of(
            "the provider may not list "
                + String.join(", ", unsubscribed)
                + ", since the endpoint does not subscribe to them");
  }

  private List<String> moneyBeyond(TypeList some) {
    return source.moneyTypes().stream().filter(type -> !some.matches(type)).toList();
  }

  private void add(
      List<Feed> feeds,
      String name,
      Kind kind,
      Keep keep,
      TypeList wanted,
      @Nullable String account) {
    Api.Listing listing =
        wanted.names().isEmpty() ? null : access.api().events(account, wanted.exactNames());
    if (listing != null) {
      feeds.add(
          new Feed(name, kind, keep, access.api().keepsEventsFor(), wanted::matches, listing));
    }
  }
}
