package dev.webhookinbox.sync;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.webhookinbox.books.Progress;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.Database;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fetches what the sources' webhooks never brought, and says where the provider disagrees. */
public final class Sync {
  /**
   * The result of a sync.
   *
   * @param held how many events were fetched but held, as when an effect fails
   * @param differences the first thousand that are open, for each source
   * @param errors why the sync is not complete
   * @param notes what is left unchecked, and why
   * @param checked the times for which each source has been compared with its provider; in a dry
   *     run, by this run alone
   * @param next where a dry run can go on, if its time ran out
   */
  public record Result(
      long recovered,
      long imported,
      long held,
      List<Difference> differences,
      boolean complete,
      List<String> errors,
      List<String> notes,
      List<Coverage.Checked> checked,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String next) {
    static final Result NOTHING = notRun(List.of(), List.of(), List.of());

    static Result leftOut(Source source) {
      List<Coverage.Checked> checked =
          source.moneyTypes().isEmpty() ? List.of() : List.of(Coverage.none(source.name()));
      return notRun(List.of(), List.of(source.name() + ": " + source.whyNoSync()), checked);
    }

    static Result failed(Source source, String error) {
      List<Coverage.Checked> checked = List.of(Coverage.none(source.name()));
      return notRun(List.of(source.name() + ": " + error), List.of(), checked);
    }

    static Result goingOnAt(Source source) {
      return new Result(
          0, 0, 0, List.of(), false, List.of(), List.of(), List.of(), source.name() + ":");
    }

    private static Result notRun(
        List<String> errors, List<String> notes, List<Coverage.Checked> checked) {
      return new Result(0, 0, 0, List.of(), errors.isEmpty(), errors, notes, checked, null);
    }

    Result plus(Result other) {
      return new Result(
          recovered + other.recovered,
          imported + other.imported,
          held + other.held,
          both(differences, other.differences).stream().distinct().toList(),
          complete && other.complete,
          both(errors, other.errors),
          both(notes, other.notes),
          both(checked, other.checked),
          next != null ? next : other.next);
    }

    private static <T> List<T> both(List<T> first, List<T> second) {
      return Stream.concat(first.stream(), second.stream()).toList();
    }
  }

  /**
   * What a run is to do.
   *
   * @param since from when to import history, if at all
   * @param after a dry run's {@link Result#next}: a source, a colon, and the first of its accounts
   * @param scheduled whether it lists only what is due, and not everything up to now
   */
  record Request(@Nullable Instant since, boolean dryRun, String after, boolean scheduled) {
    boolean reaches(Source source) {
      return source.name().compareTo(after.split(":", 2)[0]) >= 0;
    }

    String firstAccount(Source source) {
      return after.startsWith(source.name() + ":") ? after.split(":", 2)[1] : "";
    }
  }

  /** The time limits. The lease must be longer than the longest call. */
  record Limits(Duration call, Duration firstRetry, Duration lease, Consumer<Duration> sleep) {
    static final Limits USUAL =
        new Limits(
            Duration.ofSeconds(20),
            Duration.ofMillis(500),
            Duration.ofSeconds(30),
            pause -> LockSupport.parkNanos(pause.toNanos()));
  }

  public static final Duration INTERVAL = Duration.ofMinutes(15);

  /** The pause after a run that ran out of time, which is short because work remains. */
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
   * Records when each source was first set up. A source whose key has changed becomes due at once.
   */
  public static void noteSetUp(Inbox inbox, Collection<Source> sources, Clock clock) {
    Database database = inbox.database();
    for (Source source : sources) {
      String exists = "SELECT 1 FROM @sync WHERE source = ?";
      if (source.canSync()
          && database.read(session -> session.number(exists, source.name())) == 0) {
        database.change(session -> Lease.addRow(session, source.name(), clock));
      } else if (source.api() != null
          && database.read(session -> Lease.hadOtherAccess(session, source))) {
        String makeDue = "UPDATE @sync SET due_at = 0 WHERE source = ?";
        database.change(session -> session.update(makeDue, source.name()));
      }
    }
  }

  /**
   * Syncs the chosen sources, and with {@code since} also imports their history. If another process
   * holds a source's lease, it waits a while for it.
   */
  public Result now(Collection<Source> chosen, @Nullable Instant since, Instant deadline) {
    Result all = Result.NOTHING;
    for (Source source : chosen) {
      Lease lease = lease(source);
      if (source.api() == null) {
        all = all.plus(Result.leftOut(source));
      } else if (await(lease, deadline)) {
        all = all.plus(run(source, new Request(since, false, "", false), lease, deadline));
      } else {
        all = all.plus(Result.failed(source, "another process is syncing it"));
      }
    }
    return all;
  }

  /** Compares everything, and changes nothing. {@code after} is empty, or a {@link Result#next}. */
  public Result dryRun(
      Collection<Source> chosen, @Nullable Instant since, String after, Instant deadline) {
    Request request = new Request(since, true, after, false);
    Result all = Result.NOTHING;
    for (Source source :
        chosen.stream()
            .filter(request::reaches)
            .sorted(Comparator.comparing(Source::name))
            .toList()) {
      if (source.api() == null) {
        all = all.plus(Result.leftOut(source));
      } else if (all.next == null) {
        Result one = run(source, request, null, deadline);
        // An earlier source used up the time, so the next dry run should start with this one.
        boolean crowdedOut =
            one.next == null
                && !one.complete
                && clock.instant().isAfter(deadline)
                && all.checked.stream().anyMatch(each -> each.from() != null);
        all = all.plus(one).plus(crowdedOut ? Result.goingOnAt(source) : Result.NOTHING);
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
      if (clock.instant().isBefore(deadline)
          && requireNonNull(dueAt.get(source)) <= clock.millis()) {
        Lease lease = lease(source);
        if (lease.take(true)) {
          all = all.plus(run(source, new Request(null, false, "", true), lease, deadline));
        }
      }
    }
    return all;
  }

  /** When the next source is due, in Unix milliseconds. */
  public long nextDueAt() {
    return sources.stream()
        .filter(source -> source.api() != null)
        .mapToLong(this::dueAt)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /**
   * Reads the due time without taking the lease, so that a source that is not due costs no commit.
   */
  private long dueAt(Source source) {
    String sql = "SELECT due_at FROM @sync WHERE source = ?";
    return inbox.database().read(session -> session.number(sql, source.name()));
  }

  private Lease lease(Source source) {
    return new Lease(inbox.database(), source.name(), clock, limits.lease());
  }

  /** Takes the lease, waiting long enough for that of a killed process to lapse. */
  private boolean await(Lease lease, Instant deadline) {
    for (Duration waited = Duration.ZERO;
        !lease.take(false);
        waited = waited.plus(limits.firstRetry())) {
      if (waited.compareTo(limits.lease()) > 0 || clock.instant().isAfter(deadline)) {
        return false;
      }
      limits.sleep().accept(limits.firstRetry());
    }
    return true;
  }

  /** {@code lease} is null in a dry run. */
  private Result run(Source source, Request request, @Nullable Lease lease, Instant deadline) {
    Runnable heartbeat = lease == null ? () -> {} : () -> lease.save(session -> {});
    ApiClient client =
        new ApiClient(requireNonNull(source.api()), limits, clock, deadline, heartbeat);
    Result result;
    Interruption stop;
    Collection<String> errors;
    try {
      List<String> warnings = lease == null ? List.of() : inbox.warnings();
      if (!warnings.isEmpty()) {
        throw new Interruption(Interruption.Reason.STOPPED, warnings.get(0));
      }
      SourceRun run =
          new SourceRun(inbox, source, sources, request, lease, client, clock, progress);
      result = run.run();
      stop = run.stop;
      errors = run.errors;
    } catch (Interruption e) {
      result = Result.failed(source, requireNonNull(e.getMessage()));
      stop = e;
      errors = List.of(e.getMessage());
    }
    if (lease != null) {
      lease.release(
          requireNonNull(source.api()),
          errors.isEmpty() ? null : String.join("; ", errors),
          pause(stop, deadline));
    }
    return result;
  }

  private Duration pause(@Nullable Interruption stop, Instant deadline) {
    if (stop == null) {
      return INTERVAL;
    }
    boolean outOfTime =
        stop.reason == Interruption.Reason.OUT_OF_TIME || clock.instant().isAfter(deadline);
    return Collections.max(List.of(stop.retryAfter, outOfTime ? AFTER_TIME_RAN_OUT : INTERVAL));
  }
}
