package dev.webhookinbox.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.provider.Api;
import dev.webhookinbox.provider.ApiAccess;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.text.Sha256;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What a run finds out before it lists anything: our endpoint, the accounts, and where each begins.
 */
final class Preparation {
  /** How long scheduled runs reuse the provider's description of our endpoint. */
  private static final Duration ENDPOINT_MAX_AGE = Duration.ofHours(1);

  /** A key that is replaced within this time may have been set by mistake. */
  static final Duration KEY_PROBATION = Duration.ofDays(28);

  final SourceState state;
  final Accounts accounts;
  final long floor;
  final long historyEnd;

  /**
   * Whether this is the first run with this state, so that any stored bookmarks are another key's.
   */
  final boolean isFirst;

  private final Source source;
  private final ApiAccess access;
  private final Sync.Request request;
  private final long now;
  private Subscription subscription;
  private boolean isNewKey;

  Preparation(Session session, Source source, Sync.Request request, long now) throws SQLException {
    this.source = source;
    this.access = requireNonNull(source.api());
    this.request = request;
    this.now = now;
    state = SourceState.of(session, source, now);
    isFirst = state.historyEnd == null;
    accounts = new Accounts(session, source, state, now);
    floor = state.floor(access.settings());
    historyEnd = state.historyEnd(access.settings());
    subscription = new Subscription(source, state);
    // A payment that arrives for a time already checked is either unknown to the provider or was
    // listed late. Listing that time again shows which.
    state
        .noteLateChanges(session, source.name())
        .forEach(
            (name, at) -> accounts.relistFrom(access.api().hasSellers() ? name : Account.OWN, at));
  }

  /**
   * Records what the user has asked for. It makes no API call, so no outage can lose the request.
   */
  void takeRequest() {
    Long before =
        state.historyEnd != null ? state.historyEnd : state.mark != null ? state.start : null;
    if (before != null && historyEnd < before) {
      rewind(historyEnd);
    }
    noteKey();
    state.historyEnd = historyEnd;
    state.historyIsSet = access.settings().historyBefore() != null;
    SourceState.Unfinished earlier =
        requireNonNullElse(state.unfinished, new SourceState.Unfinished(null, 0));
    Long since = request.since() == null ? null : request.since().toEpochMilli();
    if (request.dryRun()) {
      long from = Math.min(floor, requireNonNullElse(since, floor));
      state.unfinished = new SourceState.Unfinished(from, now);
      accounts.updateBookmarks(old -> Bookmark.at(floor).importing(from));
      return;
    }
    boolean isNew = since != null && (earlier.since() == null || since < earlier.since());
    if (isNew) {
      state.imports++;
      state.importedSince = requireNonNull(since);
      accounts.updateBookmarks(bookmark -> bookmark.importing(requireNonNull(since)));
    }
    boolean goesOn = request.scheduled() || now - earlier.to() < Sync.INTERVAL.toMillis();
    state.unfinished =
        new SourceState.Unfinished(isNew ? since : earlier.since(), goesOn ? earlier.to() : now);
  }

  /**
   * Records a change of API key. A key that was replaced soon may have belonged to another account,
   * so the time that it covered is listed again.
   */
  private void noteKey() {
    String key = Sha256.of(access.key().reveal()).substring(0, 12);
    isNewKey = !key.equals(state.key);
    if (isNewKey) {
      if (now - state.keyFrom < KEY_PROBATION.toMillis()) {
        rewind(state.keyFrom);
      }
      state.key = key;
      state.keyFrom =
          accounts.all().stream()
              .filter(account -> !account.gone)
              .mapToLong(account -> Math.max(floor, account.bookmark.mark()))
              .min()
              .orElse(0);
    }
  }

  /** Fetches our endpoint and the sellers, unless a scheduled run has recent enough answers. */
  void ask(Api.Client client, Collection<Source> sources) throws Refusal {
    Duration kept = access.api().keepsEventsFor();
    if (!kept.isZero()
        && (!request.scheduled()
            || isNewKey
            || now - state.endpointAskedAt >= ENDPOINT_MAX_AGE.toMillis())) {
      Subscription before = subscription;
      long askedBefore = state.endpointAskedAt;
      Subscription.ask(source, state, client);
      state.endpointAskedAt = now;
      subscription = new Subscription(source, state);
      if (askedBefore > 0 && subscription.goesBeyond(before) && !request.dryRun()) {
        // The endpoint has types that earlier runs did not look for.
        rewind(before.isKnown() ? askedBefore : now - kept.toMillis());
      }
    }
    accounts.limitTo(Scopes.of(source, state, sources));
    if (accounts.hasSellers()
        && (state.sellersAskedAt == 0
            || state.sellersAskedAt <= stale(Schedule.QUIETEST, callsForEvents()))) {
      accounts.connected(access.api().sellers(client));
      state.sellersAskedAt = now;
    }
    state.mark = null;
  }

  List<Feed> feeds(Account account, Predicate<String> isKnown, Api.Client client) throws Refusal {
    String name = access.api().hasSellers() ? account.name : state.account;
    name = Account.OWN.equals(name) ? null : name;
    List<Feed> feeds = new ArrayList<>(subscription.feeds(name));
    access
        .api()
        .objects(name, isKnown, client)
        .forEach(listing -> feeds.add(Feed.objects(listing)));
    return feeds;
  }

  /**
   * Returns the time at which an account's feeds are stale: one read no further than that is due.
   */
  long stale(Account account) {
    return stale(account, callsForEvents());
  }

  /** Returns that time for work that takes this many calls for each seller. */
  long stale(Account account, int calls) {
    if (!account.name.equals(Account.OWN)) {
      return stale(accounts.quiet(account, now), calls);
    }
    return request.scheduled() ? now - Sync.INTERVAL.toMillis() : Long.MAX_VALUE;
  }

  List<String> notes(List<AccountRun> runs) {
    Set<String> listed = new HashSet<>();
    runs.forEach(run -> listed.addAll(Comparison.accountsOf(run)));
    boolean listsObjects = runs.isEmpty() || runs.get(0).listsObjects();
    List<String> notes = new ArrayList<>(subscription.notes(listsObjects));
    notes.addAll(accounts.notes(listed));
    if (state.start != null && historyEnd > Math.max(now, state.start)) {
      notes.add(
          "webhooks are arriving, but HISTORY_BEFORE is "
              + Instant.ofEpochMilli(historyEnd)
              + ", so until then a lost payment is imported as history and reaches no app");
    }
    Long since = requireNonNull(state.unfinished).since();
    long wanted = listsObjects ? historyEnd : Math.min(floor, requireNonNullElse(since, floor));
    long firstJoined =
        accounts.active().stream().mapToLong(account -> account.connectedAt).min().orElse(0);
    Coverage.lastGapInEvents(accounts.checked(), Math.max(firstJoined, wanted))
        .filter(gap -> gap.until() - gap.from() > Schedule.OVERLAP)
        .ifPresent(gap -> notes.add(describe(gap, listsObjects)));
    return notes;
  }

  private String describe(Coverage.Span gap, boolean listsObjects) {
    return (listsObjects ? "events that move no money were not checked" : "nothing was checked")
        + (" from " + Instant.ofEpochSecond(gap.from() / 1000))
        + (" until " + Instant.ofEpochSecond(gap.until() / 1000))
        + (", and the provider lists events for only " + access.api().keepsEventsFor().toDays())
        + " days";
  }

  /**
   * A manual run visits every seller, or finishes the round that an interrupted one began. A
   * scheduled run also skips the sellers who were visited recently enough.
   */
  private long stale(Duration quiet, int callsEach) {
    long round = requireNonNull(state.unfinished).to();
    if (!request.scheduled()) {
      return round == now ? Long.MAX_VALUE : round - 1;
    }
    long calls = (long) accounts.all().size() * callsEach;
    return Math.max(round - 1, now - Schedule.pause(quiet, calls).toMillis());
  }

  private int callsForEvents() {
    return Math.max(1, subscription.feeds(null).size());
  }

  private void rewind(long time) {
    state.mark = state.mark == null ? null : Long.valueOf(Math.min(state.mark, time));
    accounts.updateBookmarks(bookmark -> bookmark.rewound(time));
  }
}
