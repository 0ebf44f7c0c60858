package dev.webhookinbox;

import dev.webhookinbox.books.Progress;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.http.Activity;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.sync.Sync;
import dev.webhookinbox.text.Daemons;
import dev.webhookinbox.text.Printable;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * The work that belongs to no request, where the process has CPU between requests. An idle server
 * asks the database seldom, so that one which bills for its time awake can sleep.
 */
final class Background implements AutoCloseable {
  private static final Duration SYNC_CHECK = Duration.ofSeconds(20);
  private static final Duration NOTICE_CHECK = Duration.ofSeconds(5);

  /** A sync stops after this long, so that the other sources have their turn. */
  private static final Duration LONGEST_SYNC = Duration.ofMinutes(10);

  private final ScheduledExecutorService threads =
      Executors.newScheduledThreadPool(2, Daemons.named("background"));
  private final Clock clock;
  private final Inbox inbox;
  private final Log log;
  private final Activity activity;

  /** When something last happened that could need a notice, by {@link System#nanoTime}. */
  private volatile long activeAt = System.nanoTime();

  private volatile long checkedAt = activeAt;
  private volatile long syncDueAt;

  /** The time spent on requests, as of the last look. Any delivery or refusal changes it. */
  private Duration spent = Duration.ZERO;

  Background(
      Settings settings,
      Clock clock,
      Inbox inbox,
      Log log,
      Activity activity,
      Runnable notices,
      Runnable afterSync) {
    this.clock = clock;
    this.inbox = inbox;
    this.log = log;
    this.activity = activity;
    if (settings.sources().values().stream().anyMatch(source -> source.api() != null)) {
      Sync sync = new Sync(inbox, settings.sources().values(), clock, Progress.NONE);
      every(SYNC_CHECK, "sync", () -> syncIfDue(sync, afterSync));
    }
    if (settings.notifyTo() != null) {
      every(NOTICE_CHECK, "a notice", () -> checkIfDue(notices));
    }
  }

  private void syncIfDue(Sync sync, Runnable afterSync) {
    if (syncDueAt <= clock.millis()) {
      log.sync(sync.due(clock.instant().plus(LONGEST_SYNC)));
      syncDueAt = sync.nextDueAt();
      checkedAt = activeAt - 1; // The notices are checked at once, for what the sync has found.
      afterSync.run();
    }
  }

  /** Checks the notices after any activity, and less often the longer there has been none. */
  private void checkIfDue(Runnable notices) {
    long now = System.nanoTime();
    if (!activity.spent().equals(spent)) {
      spent = activity.spent();
      activeAt = now;
    }
    Duration idle = Duration.ofNanos(checkedAt - activeAt);
    if (idle.isNegative() || now - checkedAt >= inbox.database().restAfter(idle).toNanos()) {
      checkedAt = now;
      notices.run();
    }
  }

  /** The operator has done something, which may have left a sync unfinished. */
  void reconsider() {
    syncDueAt = 0;
    activeAt = System.nanoTime();
  }

  @SuppressWarnings(
      "FutureReturnValueIgnored") // The task throws nothing, and ends with the threads.
  private void every(Duration pause, String name, Runnable task) {
    threads.scheduleWithFixedDelay(
        () -> {
          try {
            task.run();
          } catch (RuntimeException e) {
            log.warn(name + " failed: " + Printable.firstLine(e));
          }
        },
        pause.toMillis(),
        pause.toMillis(),
        TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
