package dev.webhookinbox.sync;

import dev.webhookinbox.provider.Api;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One of an account's lists, and what is wanted of it.
 *
 * @param name the same in every run, and unlike that of the account's other feeds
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
  /** What it proves to have read it. */
  enum Kind {
    /**
     * With the account's other feeds of this kind, it has all the money of the time that it keeps.
     */
    EVENTS,
    /** Likewise, for all time. Its events are of our own making. */
    OBJECTS,
    /** It has more events, and proves nothing. A run can do without it. */
    EXTRA;

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Which of its events are stored, if the inbox lacks them. */
  enum Keep {
    /** All, since each is known to be owed to us. */
    OWED,
    /** All, since any may be owed to us. */
    LIKELY,
    /** Only those with money that the ledger lacks. */
    MONEY
  }

  /**
   * What is wanted of a page's events.
   *
   * @param ownMaking whether they were made around objects or rows, and are not the provider's
   * @param account the one that their entries have
   */
  record Wanted(boolean ownMaking, Keep keep, Predicate<String> types, @Nullable String account) {
    static final Wanted OF_ROWS = new Wanted(true, Keep.MONEY, type -> true, null);
  }

  Wanted wanted() {
    return new Wanted(kind == Kind.OBJECTS, keep, types, listing.account());
  }

  static Feed objects(Api.Listing listing) {
    return new Feed(listing.name(), Kind.OBJECTS, Keep.MONEY, Duration.ZERO, type -> true, listing);
  }
}
