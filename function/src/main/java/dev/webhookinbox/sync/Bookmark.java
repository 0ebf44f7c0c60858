package dev.webhookinbox.sync;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.provider.Api;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far one account has been synced. Once all its feeds have been read, they are compared with
 * the ledger, and the mark moves. Times are in Unix milliseconds.
 *
 * @param mark nothing from before this needs to be listed again
 * @param comparedUntil the end of the last comparison; 0 makes the next listing look back as far as
 *     a first one does
 * @param since the start of the history that the user has asked to import, if any
 * @param read the time that each feed has been read for since the last comparison, by feed name
 * @param open the position in each feed that is partly read, by feed name
 * @param checked what the comparisons have covered
 */
record Bookmark(
    long mark,
    long comparedUntil,
    @Nullable Long since,
    Map<String, Stretch> read,
    Map<String, Place> open,
    List<Coverage.Span> checked) {

  /**
   * An interval for which a feed has been read without a gap.
   *
   * @param resume where the next reading starts: at {@code until}, or at the oldest object that may
   *     still move money if that is earlier
   */
  record Stretch(long from, long until, long resume) {}

  /**
   * The position in one feed. Events are listed newest first but must be applied oldest first, so
   * sync pages down to the end of the list, and then back up through the pages that had wanted
   * events.
   *
   * @param askFrom the start of the requested range, which may be earlier than that of the stretch
   * @param stretch the interval that will have been read when the feed is finished
   * @param cursor the cursor of the next older page; null for the first page
   * @param atBottom whether the last page has been reached
   * @param later the pages to come back to, newest first
   * @param shrink see {@link Api.Range}
   */
  record Place(
      long askFrom,
      Stretch stretch,
      @Nullable String cursor,
      boolean atBottom,
      List<Revisit> later,
      int shrink) {
    static Place top(long askFrom, long from, long until) {
      return new Place(askFrom, new Stretch(from, until, until), null, false, List.of(), 1);
    }

    Place again(int shrink) {
      return new Place(askFrom, stretch, null, false, List.of(), shrink);
    }

    Place shrunk(int shrink) {
      return new Place(askFrom, stretch, cursor, atBottom, later, shrink);
    }

    Api.Range range(@Nullable String cursor) {
      return new Api.Range(
          Instant.ofEpochSecond(Math.max(0, askFrom) / 1000),
          Instant.ofEpochMilli(stretch.until),
          cursor,
          shrink);
    }

    Place below(Api.Page page, boolean comeBack) {
      long resume =
          page.openSince() == null
              ? stretch.resume
              : Math.min(stretch.resume, page.openSince().toEpochMilli());
      List<Revisit> pages = new ArrayList<>(later);
      if (comeBack) {
        pages.add(new Revisit(cursor, page.next()));
      }
      return new Place(
          askFrom,
          new Stretch(stretch.from, stretch.until, resume),
          page.next(),
          page.next() == null,
          pages,
          shrink);
    }

    Place above() {
      return new Place(askFrom, stretch, null, true, later.subList(0, later.size() - 1), shrink);
    }

    boolean finished() {
      return atBottom && later.isEmpty();
    }
  }

  /** A page to come back to. If its {@code next} cursor has changed by then, so has the page. */
  record Revisit(@Nullable String cursor, @Nullable String next) {}

  static Bookmark at(long mark) {
    return new Bookmark(mark, 0, null, Map.of(), Map.of(), List.of());
  }

  /** Returns a bookmark that lists all objects from {@code time} on. */
  Bookmark importing(long time) {
    long from = Math.min(time, requireNonNullElse(since, time));
    return new Bookmark(mark, comparedUntil, from, Map.of(), Map.of(), checked);
  }

  /** Returns a bookmark that lists everything from {@code time} on again. */
  Bookmark rewound(long time) {
    boolean passed =
        Stream.concat(read.values().stream(), open.values().stream().map(Place::stretch))
            .anyMatch(stretch -> stretch.until > time);
    return passed || Math.max(mark, comparedUntil) > time
        ? new Bookmark(Math.min(mark, time), 0, since, Map.of(), Map.of(), checked)
        : this;
  }

  /** Records the position in a feed. A finished feed moves from {@code open} to {@code read}. */
  Bookmark with(String feed, Place place) {
    Map<String, Stretch> nowRead = new TreeMap<>(read);
    Map<String, Place> nowOpen = new TreeMap<>(open);
    if (place.finished()) {
      nowOpen.remove(feed);
      nowRead.merge(
          feed,
          place.stretch,
          (old, more) ->
              more.from > old.until
                  ? more
                  : new Stretch(Math.min(old.from, more.from), more.until, more.resume));
    } else {
      nowOpen.put(feed, place);
    }
    return new Bookmark(mark, comparedUntil, since, nowRead, nowOpen, checked);
  }
}
