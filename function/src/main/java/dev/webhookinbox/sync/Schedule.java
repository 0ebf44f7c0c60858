package dev.webhookinbox.sync;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.sync.Bookmark.Place;
import dev.webhookinbox.sync.Bookmark.Stretch;
import dev.webhookinbox.sync.Feed.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Decides what to list next for one account, from its bookmark, the time, and how long the provider
 * keeps events. It does no I/O. Times are in Unix milliseconds.
 *
 * @param floor nothing from before this is wanted, unless the bookmark has a {@code since}
 */
record Schedule(Bookmark bookmark, List<Feed> feeds, long floor, long now) {
  /** A feed, and the position from which to read it. */
  record Task(Feed feed, Place place) {}

  /** Lists are eventually consistent, so each reading goes back this far behind the last. */
  static final long OVERLAP = Duration.ofMinutes(5).toMillis();

  /** The oldest day of events may expire before its page is reached, so it is not relied on. */
  private static final long LAST_DAY = Duration.ofDays(1).toMillis();

  /**
   * Stripe allows a platform 10,000 reads a month, plus more for each payment. Listing the sellers'
   * events may use this many, and listing their statements as many again.
   */
  private static final int CALLS_A_MONTH_FOR_QUIET_SELLERS = 4000;

  /** A seller that has been quiet for this long is asked about least often. */
  static final Duration QUIETEST = Duration.ofDays(112);

  /** Well within the 30 days for which Stripe keeps events. */
  private static final Duration LONGEST_PAUSE = QUIETEST.dividedBy(8);

  /**
   * Returns how long to wait between visits to a seller. That is an eighth of the time since its
   * last money, or less if the monthly allowance of calls permits.
   *
   * @param calls how many calls it takes to ask about every seller once
   */
  static Duration pause(Duration quiet, long calls) {
    Duration allowed =
        Duration.ofDays(30).multipliedBy(calls).dividedBy(CALLS_A_MONTH_FOR_QUIET_SELLERS);
    return Collections.max(
        List.of(
            Sync.INTERVAL, Collections.min(List.of(quiet.dividedBy(8), allowed, LONGEST_PAUSE))));
  }

  /**
   * The feeds that are due, in the order in which to read them.
   *
   * @param stale a feed that has been read no further than this time is due again
   */
  List<Task> due(long stale) {
    List<Task> tasks = new ArrayList<>();
    for (Feed feed : feeds) {
      Place open = bookmark.open().get(feed.name());
      Stretch read = bookmark.read().get(feed.name());
      if (open != null
          && (feed.kind() == Kind.OBJECTS || now - open.stretch().until() < LAST_DAY)) {
        tasks.add(new Task(feed, open));
      } else if (isDue(feed, stale)) {
        tasks.add(new Task(feed, start(feed, read)));
      }
    }
    // A long list of objects must not keep the others from their first reading.
    tasks.sort(
        Comparator.comparing(
            task ->
                task.feed.kind() == Kind.OBJECTS && bookmark.read().containsKey(task.feed.name())));
    return tasks;
  }

  /** Whether every feed that is needed has been read, so that the ledger can be compared. */
  boolean isFullyRead() {
    return !feeds.isEmpty()
        && feeds.stream()
            .allMatch(
                feed ->
                    isFallback(feed) ? !isNeeded(feed) : bookmark.read().containsKey(feed.name()));
  }

  /**
   * Returns the time covered by events, and that covered by objects. Requires {@link #isFullyRead}.
   */
  List<Coverage.Span> covered() {
    long until = earliest(Stretch::until);
    List<Coverage.Span> spans = new ArrayList<>();
    for (Kind kind : List.of(Kind.EVENTS, Kind.OBJECTS)) {
      List<Feed> own = feeds.stream().filter(feed -> feed.kind() == kind).toList();
      List<Stretch> read = stretches(own);
      if (!own.isEmpty() && read.size() == own.size()) {
        spans.add(
            new Coverage.Span(
                read.stream().mapToLong(Stretch::from).max().orElseThrow(),
                read.stream().mapToLong(Stretch::until).reduce(until, Math::min),
                List.of(kind.label())));
      }
    }
    return spans;
  }

  /** Returns the bookmark to keep after the comparison. Requires {@link #isFullyRead}. */
  Bookmark compared() {
    List<Coverage.Span> checked = Coverage.plusAll(bookmark.checked(), covered());
    return new Bookmark(
        earliest(Stretch::resume), earliest(Stretch::until), null, Map.of(), Map.of(), checked);
  }

  private boolean isDue(Feed feed, long stale) {
    Stretch read = bookmark.read().get(feed.name());
    if (isFallback(feed)) {
      return isNeeded(feed);
    } else if (read != null) {
      return read.until() <= stale;
    }
    boolean othersAreUnderWay = !bookmark.read().isEmpty() || !bookmark.open().isEmpty();
    return othersAreUnderWay || bookmark.since() != null || bookmark.comparedUntil() <= stale;
  }

  private Place start(Feed feed, @Nullable Stretch read) {
    long from =
        read == null || isFallback(feed)
            ? beginning()
            : Math.max(beginning(), read.resume() - OVERLAP);
    if (feed.kind() != Kind.OBJECTS) {
      long oldest = now - feed.kept().toMillis();
      return Place.top(
          Math.min(now, Math.max(from, oldest)), Math.max(from, oldest + LAST_DAY), now);
    }
    boolean looksBack =
        isFallback(feed)
            || (read == null && (bookmark.since() != null || bookmark.comparedUntil() == 0));
    return Place.top(from - (looksBack ? feed.listing().lookback().toMillis() : 0), from, now);
  }

  /** If the provider lists all events, objects are a fallback for imports and for expired times. */
  private boolean isFallback(Feed feed) {
    return feed.kind() == Kind.OBJECTS && reachOfEvents() < Long.MAX_VALUE;
  }

  private boolean isNeeded(Feed fallback) {
    Stretch read = bookmark.read().get(fallback.name());
    return read == null
        ? bookmark.since() != null || beginning() < reachOfEvents()
        : read.until() < reachOfEvents();
  }

  private long reachOfEvents() {
    return feeds.stream()
        .filter(feed -> feed.kind() == Kind.EVENTS)
        .mapToLong(feed -> now - feed.kept().toMillis() + LAST_DAY)
        .max()
        .orElse(Long.MAX_VALUE);
  }

  private long beginning() {
    long behindTheMark = Math.min(now, Math.max(floor, bookmark.mark() - OVERLAP));
    return Math.min(behindTheMark, requireNonNullElse(bookmark.since(), behindTheMark));
  }

  private long earliest(ToLongFunction<Stretch> time) {
    return stretches(feeds.stream().filter(feed -> !isFallback(feed)).toList()).stream()
        .mapToLong(time)
        .min()
        .orElseThrow();
  }

  private List<Stretch> stretches(List<Feed> some) {
    return some.stream()
        .map(feed -> bookmark.read().get(feed.name()))
        .filter(Objects::nonNull)
        .toList();
  }
}
