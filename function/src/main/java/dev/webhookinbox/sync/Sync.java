package dev.webhookinbox.sync;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.books.Progress;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fetches what the sources' webhooks never brought, and says where the provider disagrees. */
public final class Sync {
  /**
   * What came of it.
   *
   * @param held recovered, but held, as when an effect fails
   * @param differences the first thousand for each source
   * @param errors why it is not complete, for each source that is not
   * @param notes the sources that were left out, and why
   */
  public record Result(
      long recovered,
      long imported,
      long held,
      List<Difference> differences,
      boolean complete,
      List<String> errors,
      List<String> notes) {
    static final Result NOTHING = new Result(0, 0, 0, List.of(), true, List.of(), List.of());

    static Result leftOut(String note) {
      return new Result(0, 0, 0, List.of(), true, List.of(), List.of(note));
    }

    static Result failed(String error) {
      return new Result(0, 0, 0, List.of(), false, List.of(error), List.of());
    }

    Result plus(Result other) {
      return new Result(
          recovered + other.recovered,
          imported + other.imported,
          held + other.held,
          both(differences, other.differences),
          complete && other.complete,
          both(errors, other.errors),
          both(notes, other.notes));
    }

    private static <T> List<T> both(List<T> first, List<T> second) {
      return Stream.concat(first.stream(), second.stream()).toList();
    }
  }

  /**
   * One source's state.
   *
   * @param error why its last run was not complete, if it was not
   */
  public record State(String source, @Nullable Instant completeAt, @Nullable String error) {}

  /** A lease outlasts the longest call. */
  record Limits(Duration call, Duration firstRetry, Duration lease) {
    static final Limits USUAL =
        new Limits(Duration.ofSeconds(20), Duration.ofMillis(500), Duration.ofSeconds(30));
  }

  public static final Duration INTERVAL = Duration.ofMinutes(15);

  /** A run that has more to do goes on sooner. */
  private static final Duration AFTER_TIME_RAN_OUT = Duration.ofSeconds(10);

  private final Inbox inbox;
  private final Collection<Source> sources;
  private final Clock clock;
  private final Progress progress;
  private final Limits limits;

  public Sync(Inbox inbox, Collection<Source> sources, Clock clock, Progress progress) {
    this(inbox, sources, clock, progress, Limits.USUAL);
  }

  Sync(Inbox inbox, Collection<Source> sources, Clock clock, Progress progress, Limits limits) {
    this.inbox = inbox;
    this.sources = sources;
    this.clock = clock;
    this.progress = progress;
    this.limits = limits;
  }

  /**
   * With {@code since}, it also imports history. It waits a while for a lease that another process
   * holds.
   */
  public Result now(
      Collection<Source> chosen, @Nullable Instant since, boolean dryRun, Instant deadline) {
    Result all = Result.NOTHING;
    for (Source source : chosen) {
      Lease lease = dryRun ? null : lease(source);
      if (source.api() == null) {
        all = all.plus(Result.leftOut(source.name() + ": " + source.whyNoSync()));
      } else if (lease == null || await(lease, deadline)) {
        all = all.plus(run(source, lease, since, false, deadline));
      } else {
        all = all.plus(Result.failed(source.name() + ": another process is syncing it"));
      }
    }
    return all;
  }

  /** Syncs each source that is due and not leased: first the one that has waited longest. */
  public Result due(Instant deadline) {
    List<Source> synced = sources.stream().filter(source -> source.api() != null).toList();
    Map<Source, Long> dueAt =
        synced.stream().collect(Collectors.toMap(source -> source, this::dueAt));
    Result all = Result.NOTHING;
    for (Source source : synced.stream().sorted(Comparator.comparing(dueAt::get)).toList()) {
      if (Instant.now().isBefore(deadline) && requireNonNull(dueAt.get(source)) <= clock.millis()) {
        Lease lease = lease(source);
        all = lease.take(true) ? all.plus(run(source, lease, null, true, deadline)) : all;
      }
    }
    return all;
  }

  public static List<State> states(Session session) throws SQLException {
    return session.list(
        "SELECT source, complete_at, error FROM @sync ORDER BY source",
        row ->
            new State(
                row.getString(1),
                row.getObject(2) == null ? null : Instant.ofEpochMilli(row.getLong(2)),
                row.getString(3)));
  }

  /** A read, so that a source that is not due costs no commit. */
  private long dueAt(Source source) {
    String sql = "SELECT due_at FROM @sync WHERE source = ?";
    return inbox.database().read(session -> session.number(sql, source.name()));
  }

  private boolean hasTwin(Source source) {
    boolean live = requireNonNull(source.api()).live();
    return sources.stream()
            .filter(other -> other.provider().equals(source.provider()))
            .map(Source::api)
            .filter(api -> api == null || api.live() == live)
            .count()
        > 1;
  }

  private Lease lease(Source source) {
    return new Lease(inbox.database(), source.name(), clock, limits.lease());
  }

  /** Long enough for the lease of a process that was killed to lapse. */
  private boolean await(Lease lease, Instant deadline) {
    Instant until =
        Collections.min(List.of(deadline, Instant.now().plus(limits.lease()).plusSeconds(1)));
    while (!lease.take(false)) {
      if (Instant.now().isAfter(until)) {
        return false;
      }
      LockSupport.parkNanos(limits.firstRetry().toNanos());
    }
    return true;
  }

  private Result run(
      Source source,
      @Nullable Lease lease,
      @Nullable Instant since,
      boolean scheduled,
      Instant deadline) {
    SyncRun run =
        new SyncRun(
            inbox,
            source,
            lease,
            clock,
            progress,
            heartbeat -> new ApiClient(requireNonNull(source.api()), limits, deadline, heartbeat));
    String error = lease == null ? null : inbox.warnings().stream().findFirst().orElse(null);
    Duration rest = INTERVAL;
    try {
      if (error == null) {
        run.run(since, hasTwin(source), scheduled);
      }
    } catch (Interruption e) {
      error = e.getMessage();
      boolean outOfTime = e.outOfTime || Instant.now().isAfter(deadline);
      rest = Collections.max(List.of(e.retryAfter, outOfTime ? AFTER_TIME_RAN_OUT : INTERVAL));
    } catch (Refusal e) {
      error = "its API's answer cannot be read: " + e.problem().message();
    }
    if (lease != null) {
      lease.release(error, rest);
    }
    Reconciler found = run.reconciler;
    return new Result(
        found.recovered,
        found.imported,
        found.held,
        List.copyOf(found.differences.values()),
        error == null,
        error == null ? List.of() : List.of(source.name() + ": " + error),
        List.of());
  }
}
