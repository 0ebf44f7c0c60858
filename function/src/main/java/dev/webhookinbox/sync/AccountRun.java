package dev.webhookinbox.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.provider.Api;
import dev.webhookinbox.sync.Bookmark.Place;
import dev.webhookinbox.sync.Interruption.Reason;
import dev.webhookinbox.text.Daemons;
import dev.webhookinbox.text.Printable;
import dev.webhookinbox.text.Sha256;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads one account's feeds in turns of some pages. */
final class AccountRun {
  /**
   * What the accounts of one run share.
   *
   * @param floor see {@link Schedule}
   * @param afterPage may store an account's bookmark and findings
   * @param forbidden the feeds that the API key may not read, by name, each with its refusal
   */
  record Shared(
      Api.Client client,
      Reconciler reconciler,
      Clock clock,
      long floor,
      Consumer<Account> afterPage,
      Map<String, Interruption> forbidden) {}

  private record Fetched(Api.Page page, Reconciler.Listed listed) {}

  private static final int MAX_PAGES = 200_000;
  private static final int MAX_SHRINK = 256;
  private static final ExecutorService PREFETCHER =
      Executors.newCachedThreadPool(Daemons.named("sync-ahead"));

  final Account account;
  final List<Feed> feeds;

  /** Why needed feeds could not be read. The failure of an optional feed goes in {@link #notes}. */
  final List<String> errors = new ArrayList<>();

  final List<String> notes = new ArrayList<>();

  private final Shared shared;
  private final long stale;
  private final long floor;
  private final long earliestWanted;

  /** The feeds that this run has begun. It does not begin them a second time. */
  private final Set<String> begun = new HashSet<>();

  private final Set<String> refused = new HashSet<>();

  /** The fingerprints of the current feed's pages, which expose a list that never ends. */
  private final Set<String> seenPages = new HashSet<>();

  /**
   * The wanted events of the oldest page that had any, kept so that the page is fetched only once.
   */
  private @Nullable List<Event> oldestWanted;

  /** The next older page, which is fetched and parsed while the current one is applied. */
  private @Nullable Future<Fetched> prefetched;

  /** A feed is due if it has been read no further than the time {@code stale}. */
  AccountRun(Account account, List<Feed> feeds, long stale, Shared shared) {
    this.account = account;
    this.feeds = feeds;
    this.stale = stale;
    this.shared = shared;
    floor = Math.max(shared.floor, account.connectedAt);
    earliestWanted = Math.min(floor, requireNonNullElse(account.bookmark.since(), floor));
  }

  boolean listsObjects() {
    return feeds.stream().anyMatch(feed -> feed.kind() == Feed.Kind.OBJECTS);
  }

  /** Puts the seller's name before a message, if this account is a seller. */
  String about(@Nullable String clause) {
    return (account.name.equals(Account.OWN) ? "" : "for " + Printable.of(account.name) + ", ")
        + clause;
  }

  Schedule schedule() {
    return new Schedule(account.bookmark, feeds, floor, shared.clock.millis());
  }

  /** Reads up to this many pages, and returns whether there is nothing more to read. */
  boolean turn(int maxPages) {
    for (int left = maxPages; left > 0; ) {
      Schedule.Task task =
          schedule().due(stale).stream().filter(this::isUnfinished).findFirst().orElse(null);
      if (task == null) {
        return true;
      }
      String name = task.feed().name();
      Place place = task.place();
      if (!place.equals(account.bookmark.open().get(name))) {
        begun.add(name);
      }
      do {
        account.triedAt = shared.clock.millis();
        place = step(task.feed(), place, --left > 0);
        if (place.finished() || (place.cursor() == null && !place.atBottom())) {
          seenPages.clear();
          oldestWanted = null;
        }
        account.bookmark = account.bookmark.with(name, place);
        shared.afterPage.accept(account);
      } while (left > 0 && !place.finished() && !refused.contains(name));
    }
    return false;
  }

  private boolean isUnfinished(Schedule.Task task) {
    String name = task.feed().name();
    return !refused.contains(name)
        && (!begun.contains(name) || account.bookmark.open().containsKey(name));
  }

  /** Reads one page. A feed that is refused or unreadable is given up, and the others go on. */
  private Place step(Feed feed, Place place, boolean prefetch) {
    try {
      return place.atBottom() ? revisitPage(feed, place) : readOlderPage(feed, place, prefetch);
    } catch (Refusal unreadable) {
      return giveUp(
          feed,
          place,
          "the list of " + feed.name() + " cannot be read: " + unreadable.problem().message());
    } catch (Interruption e) {
      if (!e.isRefusal()) {
        throw e;
      } else if (e.reason == Reason.TOO_LARGE && place.shrink() < MAX_SHRINK) {
        return place.shrunk(4 * place.shrink());
      } else if (e.reason == Reason.FORBIDDEN) {
        shared.forbidden.put(feed.name(), e);
      } else if (!begun.contains(feed.name())) {
        // The cursor is an earlier run's, and may have expired.
        begun.add(feed.name());
        return place.again(place.shrink());
      }
      return giveUp(feed, place, requireNonNull(e.getMessage()));
    }
  }

  private Place giveUp(Feed feed, Place place, String why) {
    refused.add(feed.name());
    seenPages.clear();
    oldestWanted = null;
    if (feed.kind() == Feed.Kind.EXTRA) {
      notes.add("its list of " + feed.name() + " was not checked, since " + why);
      return new Place(place.askFrom(), place.stretch(), null, true, List.of(), 1);
    }
    errors.add(why);
    return place;
  }

  private Place readOlderPage(Feed feed, Place place, boolean prefetch) throws Refusal {
    Fetched fetched =
        prefetched == null ? fetch(feed, place.range(place.cursor())) : takePrefetched();
    Api.Page page = fetched.page;
    if (page.next() != null
        && (!seenPages.add(fingerprint(page)) || seenPages.size() > MAX_PAGES)) {
      return giveUp(
          feed, place.again(place.shrink()), "the list of " + feed.name() + " never ends");
    }
    if (prefetch && page.next() != null) {
      prefetched = PREFETCHER.submit(() -> fetch(feed, place.range(page.next())));
    }
    List<Event> wanted = shared.reconciler.wanted(fetched.listed, feed.policy(), account);
    // An event that will be announced must wait for older ones. History need not.
    boolean waits = feed.kind() != Feed.Kind.OBJECTS && page.next() != null;
    List<Event> later =
        wanted.stream().filter(event -> waits && event.origin() != Origin.HISTORY).toList();
    shared.reconciler.apply(
        waits
            ? wanted.stream().filter(event -> event.origin() == Origin.HISTORY).toList()
            : wanted);
    oldestWanted = later.isEmpty() ? oldestWanted : later;
    return place.below(page, !later.isEmpty());
  }

  private Place revisitPage(Feed feed, Place place) throws Refusal {
    Bookmark.Revisit revisit = place.later().get(place.later().size() - 1);
    List<Event> wanted = oldestWanted;
    oldestWanted = null;
    if (wanted == null) {
      Fetched fetched = fetch(feed, place.range(revisit.cursor()));
      if (!Objects.equals(fetched.page.next(), revisit.next())) {
        return place.again(place.shrink()); // New events have pushed some of this page off it.
      }
      wanted = shared.reconciler.wanted(fetched.listed, feed.policy(), account);
    }
    shared.reconciler.apply(wanted);
    return place.above();
  }

  private Fetched fetch(Feed feed, Api.Range range) throws Refusal {
    Interruption known = shared.forbidden.get(feed.name());
    if (known != null) {
      throw known;
    }
    Api.Page page =
        feed.listing()
            .reader()
            .read(shared.client.get(feed.listing().request().apply(range)), range);
    return new Fetched(
        page,
        shared.reconciler.read(page.events(), feed.policy(), earliestWanted, account.connectedAt));
  }

  private Fetched takePrefetched() throws Refusal {
    Future<Fetched> task = requireNonNull(prefetched);
    prefetched = null;
    try {
      return task.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Refusal refusal) {
        throw refusal;
      }
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e);
    } catch (InterruptedException e) {
      task.cancel(true);
      Thread.currentThread().interrupt();
      throw Interruption.outOfTime();
    }
  }

  /**
   * Identifies a page by its first event, because a cursor that is an offset advances even when the
   * API ignores it and sends the same page.
   */
  private static String fingerprint(Api.Page page) {
    return (page.events().isEmpty()
            ? Sha256.of(String.valueOf(page.next()))
            : Sha256.of("", page.events().get(0)))
        .substring(0, 16);
  }
}
