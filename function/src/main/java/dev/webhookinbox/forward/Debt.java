package dev.webhookinbox.forward;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.webhookinbox.store.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Where one event stands with one destination. Times are in Unix milliseconds.
 *
 * @param generation 0, or the time at which the operator asked for it under a new id
 */
record Debt(
    State state,
    Blame blame,
    long dueAt,
    long attempts,
    @Nullable Long failingSince,
    long generation) {
  /** The states of an event. It is still owed in the first three, and no longer in the rest. */
  enum State {
    QUEUED,
    WAITING,
    /** Its retries have ended. */
    FAILED,
    DELIVERED,
    DISMISSED,
    /** Sync found it, and it occurred before the destination was set up. */
    WITHHELD,
    /** It is history, or not of the destination's types. */
    NOT_SENT,
    /** It arrived before outcomes were recorded, or its record has been pruned. */
    NO_RECORD;

    @JsonValue
    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Whose fault an event's failures seem to be. */
  enum Blame {
    /** The event is sent at once when the app is up again. */
    APP,
    /** The app is up again, so the next attempt will show whether the event is at fault. */
    ON_TRIAL,
    /** The event keeps its own backoff, whatever the app does. */
    EVENT;

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static final Debt FRESH = new Debt(State.QUEUED, Blame.APP, 0, 0, null, 0);

  private static final long GIVE_UP = Duration.ofDays(3).toMillis();
  private static final long FIRST_PAUSE = Duration.ofSeconds(5).toMillis();
  private static final long LONGEST_PAUSE = Duration.ofHours(10).toMillis();

  static Debt read(ResultSet row) throws SQLException {
    return new Debt(
        State.valueOf(row.getString("state").toUpperCase(Locale.ROOT)),
        Blame.valueOf(row.getString("blame").toUpperCase(Locale.ROOT)),
        row.getLong("due_at"),
        row.getLong("attempts"),
        Session.optionalNumber(row, "failing_since"),
        row.getLong("generation"));
  }

  /**
   * Returns the state after one more attempt. Each pause is about twice as long as the event has
   * been failing, which makes some 15 attempts in all.
   *
   * @param jitter from 0 to 1
   */
  Debt after(Attempt attempt, double jitter) {
    long since = requireNonNullElse(failingSince, attempt.at());
    long age = attempt.at() - since;
    boolean ownFault =
        switch (attempt.result()) {
          case REJECTED, NO_BODY -> true;
          case FAILED, BUSY, UNANSWERED -> blame != Blame.APP || attempt.retryAfter() != null;
          case ACCEPTED, GONE, UNREACHABLE -> false;
        };
    State next =
        switch (attempt.result()) {
          case ACCEPTED -> State.DELIVERED;
          case NO_BODY -> State.FAILED;
          default -> age >= GIVE_UP ? State.FAILED : State.WAITING;
        };
    long pause =
        (long) (Math.min(Math.max(FIRST_PAUSE, 2 * age), LONGEST_PAUSE) * (0.75 + jitter / 2));
    long due = attempt.at() + (attempt.retryAfter() == null ? pause : attempt.retryAfterMillis());
    return new Debt(
        next,
        ownFault ? Blame.EVENT : Blame.APP,
        next == State.WAITING ? due : Long.MAX_VALUE,
        attempts + 1,
        since,
        generation);
  }
}
