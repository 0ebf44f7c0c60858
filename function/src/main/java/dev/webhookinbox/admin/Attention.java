package dev.webhookinbox.admin;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.admin.Health.Concern;
import dev.webhookinbox.admin.Health.Kind;
import dev.webhookinbox.forward.Destination;
import dev.webhookinbox.forward.Forwards;
import dev.webhookinbox.http.Activity;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.sync.Sync;
import dev.webhookinbox.sync.SyncStatus;
import dev.webhookinbox.text.Printable;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The rules for what needs attention. A message names no command, since it is also read on the page
 * and in notices.
 */
final class Attention {
  private static final Duration LATE = Duration.ofMinutes(15);
  private static final Duration STALE = Sync.INTERVAL.multipliedBy(4);

  /** This many refusals in a row need attention. Fewer may be only a stranger's probes. */
  private static final int MIN_REFUSALS = 5;

  /** A provider retries at least once a day, so an older refusal is no longer a current fault. */
  private static final Duration REFUSALS_EXPIRE = Duration.ofDays(1);

  /** What needs a person. */
  final List<Concern> needed = new ArrayList<>();

  /** What is failing now, and will need a person if it lasts. */
  final List<Concern> failing = new ArrayList<>();

  private final Instant now;

  Attention(Instant now) {
    this.now = now;
  }

  void add(Kind kind, @Nullable String source, long count, String message) {
    needed.add(new Concern(kind, source, null, null, count, message));
  }

  void held(long count) {
    if (count > 0) {
      add(
          Kind.HELD,
          null,
          count,
          count(count, "delivery is", "deliveries are") + " held, and not applied.");
    }
  }

  void lastDelivery(Source source, @Nullable Instant last) {
    if (source.quietAfter() != null && (last == null || isOlder(last, source.quietAfter()))) {
      add(
          Kind.QUIET,
          source.name(),
          1,
          "No new event has been delivered"
              + since(last)
              + ". Check that the sender has not turned the endpoint off.");
    }
  }

  void sync(SyncStatus sync) {
    String source = sync.source();
    if (sync.completeAt() == null || isOlder(sync.completeAt(), STALE)) {
      String why =
          requireNonNullElse(
              sync.error(), "sync now, and check that the server or its scheduler is running");
      add(
          Kind.SYNC_STALE,
          source,
          1,
          "Sync has not completed" + since(sync.completeAt()) + ": " + why + ".");
    } else if (sync.error() != null) {
      String message = "The last sync did not complete: " + sync.error() + ".";
      failing.add(new Concern(Kind.SYNC_STALE, source, null, null, 1, message));
    }
    if (sync.differences() > 0) {
      add(Kind.SYNC_DIFFERS, source, sync.differences(), disagreement(sync.differences()) + ".");
    }
    if (sync.endpointDisabled()) {
      add(
          Kind.ENDPOINT,
          source,
          1,
          "The provider has disabled the endpoint, and delivers nothing. Enable it again there, and"
              + " then sync.");
    }
    String prefix = "WEBHOOK_" + source.toUpperCase(Locale.ROOT);
    if (sync.statementProblem() != null) {
      add(
          Kind.UNCHECKED,
          source,
          1,
          "The statement cannot be checked: "
              + sync.statementProblem()
              + ". To do without it, set "
              + prefix
              + "_STATEMENT=false.");
    }
    if (sync.notSent() > 0) {
      notSent(sync, prefix + "_HISTORY_BEFORE");
    }
  }

  private void notSent(SyncStatus sync, String setting) {
    String payments = count(sync.notSent(), "payment was", "payments were");
    if (sync.delivered()) {
      add(
          Kind.NOT_SENT,
          sync.source(),
          sync.notSent(),
          payments
              + " made between the inbox's set-up and its first webhook, and not sent to your app"
              + " or effects. Set "
              + setting
              + " to the time when your earlier handler stopped. The next sync then sends the later"
              + " ones. An app that was set up after them needs that period to be sent again.");
    } else {
      add(
          Kind.ENDPOINT,
          sync.source(),
          sync.notSent(),
          "No webhook has ever arrived, though "
              + payments
              + " made since the inbox was set up. Check the endpoint. For a rehearsal or a retired"
              + " account, set "
              + setting
              + ".");
    }
  }

  void changedMonth(String month) {
    String message =
        "Live money in "
            + month
            + " has changed since it was closed. Look at the changes, and close it again.";
    needed.add(new Concern(Kind.CLOSED_MONTH_CHANGED, null, null, month, 1, message));
  }

  void implausible(String source, long count, String firstReference) {
    String key = source + ":payment:" + firstReference;
    String message =
        count(
                count,
                "payment is refunded beyond its amount",
                "payments are refunded beyond their amounts")
            + (count == 1 ? ": " : ". The first is ")
            + Printable.of(key)
            + ". Void the entry that is wrong, or accept the payment as it is.";
    needed.add(new Concern(Kind.IMPLAUSIBLE, source, null, key, count, message));
  }

  void forwards(Forwards.Summary forwards) {
    String source = forwards.source();
    String name = forwards.destination();
    String app = name.equals(Destination.DEFAULT) ? "your app" : name;
    if (forwards.failed() > 0) {
      String message =
          count(forwards.failed(), "event", "events")
              + " could not be forwarded to "
              + app
              + ", and retries have ended.";
      needed.add(new Concern(Kind.FORWARD_FAILED, source, name, null, forwards.failed(), message));
    }
    if (forwards.oldest() == null) {
      if (forwards.state() == Forwards.State.PAUSED) {
        String message =
            "Sending to " + app + " is paused, since it answered 410. A retry ends the pause.";
        failing.add(new Concern(Kind.FORWARD_LATE, source, name, null, 0, message));
      }
      return;
    }
    long unsent = forwards.queued() + forwards.waiting();
    String message =
        count(unsent, "event has", "events have")
            + " waited for "
            + app
            + since(forwards.oldest())
            + "."
            + switch (forwards.state()) {
              case UP ->
                  forwards.refused() > 0
                      ? " The app has not taken "
                          + count(forwards.refused(), "that was", "that were")
                          + " sent."
                      : "";
              case DOWN -> " The app is down.";
              case PAUSED ->
                  " Sending is paused, since the app answered 410. A retry ends the pause.";
            };
    Concern concern = new Concern(Kind.FORWARD_LATE, source, name, null, unsent, message);
    if (forwards.state() == Forwards.State.PAUSED || isOlder(forwards.oldest(), LATE)) {
      needed.add(concern);
    } else if (forwards.state() == Forwards.State.DOWN || forwards.refused() > 0) {
      failing.add(concern);
    }
  }

  void nearMiss(Forwards.NearMiss miss) {
    String message =
        "The types of the destination "
            + miss.destination()
            + " name "
            + Printable.quoted(miss.name())
            + ", which no event has had. Did you mean "
            + Printable.quoted(miss.type())
            + "? The app has missed those events: mend the setting, and then send that period"
            + " again.";
    needed.add(new Concern(Kind.FORWARD_FILTER, null, miss.destination(), null, 1, message));
  }

  void refusals(Activity.Run run) {
    if (!isOlder(run.latest().at(), REFUSALS_EXPIRE)) {
      String message =
          (run.length() == 1
                  ? "The last delivery was"
                  : "The last " + run.length() + " deliveries were")
              + " refused; "
              + run.latest().message()
              + ".";
      (run.length() >= MIN_REFUSALS ? needed : failing)
          .add(new Concern(Kind.REFUSED, run.latest().source(), null, null, run.length(), message));
    }
  }

  static String disagreement(long points) {
    return "The provider disagrees with the books on " + count(points, "point", "points");
  }

  static String count(long number, String one, String many) {
    return number + " " + (number == 1 ? one : many);
  }

  private boolean isOlder(Instant time, Duration age) {
    return time.plus(age).isBefore(now);
  }

  private static String since(@Nullable Instant time) {
    return time == null ? " yet" : " since " + time.truncatedTo(ChronoUnit.SECONDS);
  }
}
