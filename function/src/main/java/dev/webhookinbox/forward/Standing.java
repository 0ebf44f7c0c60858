package dev.webhookinbox.forward;

import dev.webhookinbox.forward.Attempt.Result;
import dev.webhookinbox.forward.Forwards.State;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How one source's app is doing. Times are in Unix milliseconds.
 *
 * @param failures how many attempts in a row have failed
 * @param probeAt when the next probe may go, while it is down
 * @param answer why it is not up
 */
record Standing(State state, long failures, long downSince, long probeAt, @Nullable String answer) {
  /** After this many failures in a row the app counts as down, until a probe succeeds. */
  private static final int FAILURES_OF_AN_OUTAGE = 16;

  private static final long AFTER_A_REJECTION = 100;
  private static final long WHILE_SEARCHING = 250;
  private static final long SEARCH = 15_000;
  private static final long SHORTEST_PAUSE = 1000;
  private static final long LONGEST_PAUSE = 10_000;

  static Standing read(ResultSet row) throws SQLException {
    return new Standing(
        State.valueOf(row.getString("state").toUpperCase(Locale.ROOT)),
        row.getLong("failures"),
        row.getLong("down_since"),
        row.getLong("probe_at"),
        row.getString("answer"));
  }

  /** {@code wasFirst} is whether this was its event's first attempt. */
  Standing after(Attempt attempt, boolean wasProbe, boolean wasFirst) {
    Result result = attempt.result();
    if (state == State.PAUSED || result == Result.NO_BODY) {
      return this;
    } else if (result == Result.ACCEPTED) {
      return new Standing(State.UP, 0, 0, 0, null);
    }
    boolean down =
        state == State.DOWN
            || failures + 1 >= FAILURES_OF_AN_OUTAGE
            || result == Result.UNREACHABLE
            || (result == Result.BUSY && attempt.retryAfter() != null && failures > 0);
    if (!down && result != Result.GONE) {
      return new Standing(State.UP, failures + 1, 0, 0, null);
    }
    long since = state == State.UP ? attempt.at() : downSince;
    long pause = Math.min(Math.max(SHORTEST_PAUSE, (attempt.at() - since) / 4), LONGEST_PAUSE);
    if (!wasProbe && result != Result.UNREACHABLE) {
      pause = 0;
    } else if (wasFirst && result == Result.REJECTED) {
      pause = AFTER_A_REJECTION; // The app reads events, and may well take the next.
    } else if (wasFirst && result == Result.FAILED && isSearching(attempt.at())) {
      pause = WHILE_SEARCHING;
    }
    long next = Math.max(probeAt, attempt.at() + Math.max(pause, attempt.retryAfterMillis()));
    return new Standing(
        result == Result.GONE ? State.PAUSED : State.DOWN,
        failures + 1,
        since,
        next,
        attempt.summary());
  }

  /**
   * Whether the outage is so young that probes still try untried events in quick succession, in
   * search of one that the app accepts.
   */
  boolean isSearching(long now) {
    return now - downSince < SEARCH;
  }

  /**
   * Whether an app that accepts an event {@code now} was really down, and was not merely failing a
   * few events.
   */
  boolean wasAnOutage(long now) {
    return state == State.DOWN && now - downSince >= SHORTEST_PAUSE;
  }
}
