package dev.webhookinbox.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.webhookinbox.provider.Api;
import dev.webhookinbox.sync.Bookmark.Place;
import dev.webhookinbox.sync.Feed.Kind;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What to list next, with no database and no API. Times are in days. */
class ScheduleTest {
  private static final long DAY = 86_400_000;
  private static final long OVERLAP = 300_000;
  private static final long ALWAYS = Long.MAX_VALUE;
  private static final List<Feed> STRIPE =
      List.of(
          feed("events", Kind.EVENTS),
          feed("charges", Kind.OBJECTS),
          feed("disputes", Kind.OBJECTS));
  private static final List<Feed> RAZORPAY = STRIPE.subList(1, 3);

  @Test
  void eventsAloneAreListedFromALittleBehindTheMark() {
    assertThat(schedule(checkedUntil(100), STRIPE, 101).due(ALWAYS))
        .map(task -> task.feed().name(), Schedule.Task::place)
        .containsExactly(
            tuple("events", Place.top(100 * DAY - OVERLAP, 100 * DAY - OVERLAP, 101 * DAY)));
  }

  @Test
  void pastTheRetentionObjectsAreListedTooAndEventsProveOnlyWhatIsSureToBeKept() {
    assertThat(schedule(checkedUntil(100), STRIPE, 140).due(ALWAYS))
        .map(Schedule.Task::place)
        .startsWith(
            Place.top(110 * DAY, 111 * DAY, 140 * DAY),
            Place.top(93 * DAY - OVERLAP, 100 * DAY - OVERLAP, 140 * DAY))
        .hasSize(3);
  }

  @Test
  void nothingIsDueUntilItIsStaleOrAnImportIsAskedFor() {
    assertThat(schedule(checkedUntil(100), STRIPE, 101).due(99 * DAY)).isEmpty();
    assertThat(names(schedule(checkedUntil(100).importing(0), STRIPE, 101).due(99 * DAY)))
        .containsExactly("events", "charges", "disputes");
  }

  @Test
  void objectsThatWereImportedAreNotListedAgainWhileAnotherListIsRefused() {
    Bookmark bookmark = read(checkedUntil(100).importing(0), STRIPE, 101, "events", "charges");
    Schedule next = schedule(bookmark, STRIPE, 102);

    assertThat(names(next.due(ALWAYS))).containsExactly("events", "disputes");
    assertThat(next.due(ALWAYS).get(0).place().askFrom()).isEqualTo(101 * DAY - OVERLAP);
    assertThat(next.isFullyRead()).isFalse();
  }

  @Test
  void listThatHasNotBeenReadGoesBeforeOneThatIsDueAgain() {
    assertThat(
            names(
                schedule(read(checkedUntil(100), RAZORPAY, 101, "charges"), RAZORPAY, 102)
                    .due(ALWAYS)))
        .containsExactly("disputes", "charges");
  }

  @Test
  void onlyTheTimeThatEveryListHasBeenReadOverIsCovered() {
    Bookmark bookmark =
        read(read(checkedUntil(100), RAZORPAY, 101, "charges"), RAZORPAY, 102, "disputes");
    Schedule whole = schedule(bookmark, RAZORPAY, 102);

    assertThat(whole.isFullyRead()).isTrue();
    assertThat(whole.covered())
        .containsExactly(new Coverage.Span(100 * DAY - OVERLAP, 101 * DAY, List.of("objects")));
    assertThat(whole.compared().mark()).isEqualTo(101 * DAY);
  }

  @Test
  void placeAmongEventsIsGivenUpOnceTheyMayHaveExpired() {
    Place old = Place.top(99 * DAY, 99 * DAY, 101 * DAY);
    Bookmark bookmark = checkedUntil(100).with("events", old);

    assertThat(schedule(bookmark, STRIPE, 101).due(0).get(0).place()).isEqualTo(old);
    assertThat(schedule(bookmark, STRIPE, 103).due(0).get(0).place().stretch().until())
        .isEqualTo(103 * DAY);
  }

  @ParameterizedTest
  @CsvSource({
    "PT1M, 500, PT15M",
    "P2D, 500, PT6H",
    "P999D, 500, PT90H",
    "P999D, 1, PT15M",
    "P999D, 50000, P14D"
  })
  void sellerRestsLongerTheQuieterItIsAndTheMoreThereAre(
      Duration quiet, long calls, Duration pause) {
    assertThat(Schedule.pause(quiet, calls)).isEqualTo(pause);
  }

  private static Bookmark read(Bookmark from, List<Feed> feeds, long day, String... names) {
    Bookmark bookmark = from;
    for (Schedule.Task task : schedule(from, feeds, day).due(ALWAYS)) {
      if (List.of(names).contains(task.feed().name())) {
        bookmark =
            bookmark.with(
                task.feed().name(), task.place().below(new Api.Page(List.of(), null, null), false));
      }
    }
    return bookmark;
  }

  private static Bookmark checkedUntil(long day) {
    return new Bookmark(day * DAY, day * DAY, null, Map.of(), Map.of(), List.of());
  }

  private static Schedule schedule(Bookmark bookmark, List<Feed> feeds, long day) {
    return new Schedule(bookmark, feeds, 50 * DAY, day * DAY);
  }

  private static List<String> names(List<Schedule.Task> tasks) {
    return tasks.stream().map(task -> task.feed().name()).toList();
  }

  private static Feed feed(String name, Kind kind) {
    Api.Listing listing = new Api.Listing(name, null, Duration.ofDays(7), null, null);
    return new Feed(
        name,
        kind,
        Feed.Keep.SUBSCRIBED,
        Duration.ofDays(kind == Kind.EVENTS ? 30 : 0),
        type -> true,
        listing);
  }
}
