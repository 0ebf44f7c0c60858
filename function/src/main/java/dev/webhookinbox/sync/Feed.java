package dev.webhookinbox.sync;

import dev.webhookinbox.provider.Api;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One of the provider's lists for an account, and which of its items sync wants.
 *
 * @param name a name that is stable between runs, and unique among the account's feeds
 * @param kept how long the provider lists an event; zero for objects
 * @param types which of the listed events to look at
 */
record Feed(
    String name,
    Kind kind,
    Keep keep,
    Duration kept,
    Predicate<String> types,
    Api.Listing listing) {
  /** What reading a feed proves. */
  enum Kind {
    /** Together, an account's event feeds hold all its money for as long as events are kept. */
    EVENTS,
    /** Together, its object feeds hold all its money ever. Sync wraps each object in an event. */
    OBJECTS,
    /** An optional feed, which may bring more events but proves nothing. */
    EXTRA;

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Which of a feed's events are stored, if the inbox lacks them. */
  enum Keep {
    /** All of them, since our endpoint is known to subscribe to their types. */
    SUBSCRIBED,
    /** All of them, since our endpoint may subscribe to their types. */
    MAYBE_SUBSCRIBED,
    /** Only those with money that the ledger lacks. */
    MONEY
  }

  /**
   * How to treat the events of a page.
   *
   * @param synthetic whether sync made the events from objects or rows
   * @param account the account that their entries belong to
   */
  record Policy(boolean synthetic, Keep keep, Predicate<String> types, @Nullable String account) {
    static final Policy OF_ROWS = new Policy(true, Keep.MONEY, type -> true, null);
  }

  Policy policy() {
    return new Policy(kind == Kind.OBJECTS, keep, types, listing.account());
  }

  static Feed objects(Api.Listing listing) {
    return new Feed(listing.name(), Kind.OBJECTS, Keep.MONEY, Duration.ZERO, type -> true, listing);
  }
}
