package dev.webhookinbox.forward;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.books.Owed;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.text.Printable;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Sends one source's events to one destination. It works only while it has the destination's lease,
 * so one process at a time decides their order and their pace.
 */
final class Courier {
  /**
   * What a caller wants done.
   *
   * @param mayStart whether a request may still begin. Those that have begun are always waited for.
   * @param upTo the last event to look at
   * @param linger how long to keep the lease in case more comes
   */
  record Job(BooleanSupplier mayStart, long upTo, Duration linger) {}

  /**
   * How long a delivery waits for first attempts to begin, on a host that gives the process no CPU
   * once it has answered.
   */
  static final Duration FIRST_ATTEMPT = Duration.ofSeconds(1);

  private static final long BETWEEN_READS = TimeUnit.MILLISECONDS.toNanos(10);

  /** Under load a read costs more than the events that it brings, so we let more of them gather. */
  private static final long BETWEEN_BUSY_READS = TimeUnit.MILLISECONDS.toNanos(40);

  private static final int BUSY_EVENTS = 16;

  /**
   * Outcomes are recorded this seldom because recording takes the write lock, which deliveries need
   * too. After a crash, the events whose outcomes were not recorded are sent again.
   */
  private static final long BETWEEN_RECORDS = TimeUnit.MILLISECONDS.toNanos(150);

  private static final long BETWEEN_WARNINGS = TimeUnit.SECONDS.toNanos(30);

  /** How often to look for retries that are due, and for what other processes have committed. */
  static final Duration POLL = Duration.ofMillis(250);

  /** Held by the one thread that runs this courier. */
  final ReentrantLock lock = new ReentrantLock();

  final Destination destination;

  private final Database database;
  private final Throttle throttle;
  private final Clock clock;
  private final Forwarder.Limits limits;
  private final Consumer<String> warn;
  private final String owner = UUID.randomUUID().toString();
  private final Semaphore woken = new Semaphore(0);
  private long warnedAt = System.nanoTime() - BETWEEN_WARNINGS;

  Courier(
      Database database,
      Destination destination,
      Throttle throttle,
      Clock clock,
      Forwarder.Limits limits,
      Consumer<String> warn) {
    this.database = database;
    this.destination = destination;
    this.throttle = throttle;
    this.clock = clock;
    this.limits = limits;
    this.warn = warn;
  }

  void wake() {
    if (woken.availablePermits() == 0) {
      woken.release();
    }
  }

  /** Returns whether it was woken before the time had passed. */
  boolean await(Duration time) {
    try {
      return woken.tryAcquire(time.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /**
   * Says when there is something to send. If another process has stopped the destination, this
   * registers it again, because it is still in this process's settings.
   */
  Outbox.NextDue nextDue(long upTo) {
    return database
        .read(session -> new Outbox(session, destination).nextDue(owner, upTo, clock.millis()))
        .orElseGet(
            () -> {
              Forwards.register(database, List.of(destination), clock);
              return new Outbox.NextDue(Long.MAX_VALUE, false, false);
            });
  }

  /** Sends what is due while the app is up, or one probe while it is down. */
  void run(Job job) {
    database
        .write(session -> new Outbox(session, destination).take(owner, clock.millis(), leaseEnd()))
        .ifPresent(position -> new Round(job, position).run());
  }

  private String describe() {
    return "forwarding " + destination.source().name() + " to " + destination;
  }

  private long leaseEnd() {
    return clock.millis() + limits.lease().toMillis();
  }

  /** The work that is done between taking the lease and giving it back. */
  private final class Round {
    private final Job job;
    private final Backlog backlog;
    private final Dispatch dispatch;
    private final boolean isProbe;
    private long recordedAt = System.nanoTime();
    private long rowsReadAt = recordedAt - POLL.toNanos();
    private long busyAt = recordedAt;
    private long slowest;
    private int lastRead;

    Round(Job job, Outbox.Position position) {
      this.job = job;
      backlog = new Backlog(destination, position);
      isProbe = position.standing().state() == Forwards.State.DOWN;
      dispatch =
          new Dispatch(
              (parcel, turn) -> Attempt.make(destination, parcel, turn, clock, throttle.longest()),
              throttle,
              destination.concurrency(),
              position.standing(),
              job.mayStart,
              Courier.this::wake);
    }

    void run() {
      try {
        if (isProbe) {
          dispatch.add(database.read(session -> backlog.probe(session, job.upTo, clock.millis())));
        }
        while (step()) {
          long since = System.nanoTime() - recordedAt;
          if (since > limits.lease().toNanos() / 4
              || (since > BETWEEN_RECORDS && dispatch.hasUnreported())) {
            record(leaseEnd());
          }
        }
      } finally {
        dispatch.halt();
        while (!dispatch.isIdle()) {
          throttle.watch();
          LockSupport.parkNanos(BETWEEN_READS);
        }
        record(0);
      }
    }

    /** Reads more if there is room for it, and waits a little. Returns false when it is done. */
    private boolean step() {
      long started = System.nanoTime();
      woken.drainPermits();
      throttle.watch();
      boolean wasIdle = dispatch.isIdle();
      boolean goesOn = !isProbe && dispatch.isOpen();
      boolean found = goesOn && read(wasIdle && job.linger.isZero());
      busyAt = found || !wasIdle ? started : busyAt;
      if (wasIdle && !found && (!goesOn || started - busyAt >= job.linger.toNanos())) {
        return false;
      }
      if (!found) {
        await(dispatch.hasUnreported() || !wasIdle ? Duration.ofNanos(BETWEEN_RECORDS) : POLL);
      }
      LockSupport.parkNanos(
          (found && lastRead >= BUSY_EVENTS && lastRead < Backlog.STEP_EVENTS / 2
                  ? BETWEEN_BUSY_READS
                  : BETWEEN_READS)
              - (System.nanoTime() - started));
      return true;
    }

    /** Returns whether it has read anything. */
    private boolean read(boolean isLast) {
      boolean rows = isLast || System.nanoTime() - rowsReadAt >= POLL.toNanos();
      boolean fresh = dispatch.hasRoomForFresh();
      return (rows || fresh)
          && database.read(
              session -> {
                if (rows && backlog.isOutdated(session)) {
                  dispatch.halt();
                  return false;
                }
                boolean retries = rows && dispatch.hasRoomForRetries();
                List<Parcel> due = retries ? backlog.due(session, clock.millis()) : List.of();
                if (rows && due.isEmpty() && dispatch.hasRoomForRetries()) {
                  rowsReadAt = System.nanoTime();
                }
                dispatch.add(due);
                List<Parcel> more = fresh ? backlog.fresh(session, job.upTo) : null;
                dispatch.add(requireNonNullElse(more, List.of()));
                lastRead = more == null ? 0 : more.size();
                return more != null || !due.isEmpty();
              });
    }

    private void record(long until) {
      Dispatch.Report report = dispatch.report();
      for (Dispatch.Ended each : report.ended()) {
        slowest = Math.max(slowest, each.nanos());
      }
      long cursor = backlog.cursorAfter(report.ended());
      Boolean slow = slowest == 0 ? null : slowest > FIRST_ATTEMPT.toNanos();
      boolean dropped =
          database.write(
              session -> {
                Outbox outbox = new Outbox(session, destination);
                if (!outbox.save(owner, until, cursor, report.standing(), slow)) {
                  dispatch.halt();
                  return false;
                }
                outbox.settle(report.ended());
                outbox.withhold(backlog.withheld, clock.millis());
                if (report.recovered()) {
                  outbox.retryAfterOutage(clock.millis());
                }
                return Owed.dropMarkedBodies(session);
              });
      report.ended().forEach(each -> backlog.close(each.parcel().seq()));
      backlog.withheld.clear();
      recordedAt = System.nanoTime();
      if (dropped) {
        database.scrub();
      }
      if (report.recovered()) {
        warn.accept(describe() + " works again");
      }
      report.ended().stream()
          .filter(each -> each.attempt().result() != Attempt.Result.ACCEPTED)
          .findFirst()
          .ifPresent(failed -> warn(failed, report.standing()));
    }

    private void warn(Dispatch.Ended failed, Standing standing) {
      if (System.nanoTime() - warnedAt > BETWEEN_WARNINGS) {
        warnedAt = System.nanoTime();
        warn.accept(
            describe()
                + " failed for "
                + Printable.quoted(failed.parcel().event().id())
                + ": "
                + failed.attempt().summary()
                + "; the app is "
                + standing.state().label());
      }
    }
  }
}
