package dev.webhookinbox.sync;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.books.Events;
import dev.webhookinbox.books.Progress;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.ledger.Payment;
import dev.webhookinbox.ledger.Payments;
import dev.webhookinbox.provider.ApiAccess;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.provider.StatementApi;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.sync.Interruption.Reason;
import java.sql.SQLException;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One run over one source. Its accounts take turns, and each that is fully read is compared. */
final class SourceRun {
  /**
   * An account's turn ends after this many pages, so that one long list delays no other account.
   */
  private static final int PAGES_PER_TURN = 10;

  /** The position is saved this often, so a killed run repeats at most this many pages. */
  private static final int PAGES_PER_SAVE = 5;

  /** If so many sellers in a row get no answer, the API is down. */
  private static final int MAX_UNANSWERED = 3;

  private static final int MAX_ERRORS = 10;

  /** Why the run is not complete. */
  final Set<String> errors = new LinkedHashSet<>();

  /** What stopped the run, if anything did. */
  @Nullable Interruption stop;

  private final Database database;
  private final Source source;
  private final Collection<Source> sources;
  private final Sync.Request request;
  private final Clock clock;
  private final Progress progress;
  private final ApiClient client;
  private final Preparation prepared;
  private final Reconciler reconciler;

  /** Null in a dry run. */
  private final @Nullable Lease lease;

  private final List<AccountRun> runs = new ArrayList<>();

  /** The differences that a dry run has found, by key. A real run stores them in the database. */
  private final Map<String, Difference> differences = new LinkedHashMap<>();

  private final Set<Account> unsaved = new HashSet<>();
  private final Set<String> dismissed;
  private long pages;

  SourceRun(
      Inbox inbox,
      Source source,
      Collection<Source> sources,
      Sync.Request request,
      @Nullable Lease lease,
      ApiClient client,
      Clock clock,
      Progress progress) {
    this.database = inbox.database();
    this.source = source;
    this.sources = sources;
    this.request = request;
    this.lease = lease;
    this.client = client;
    this.clock = clock;
    this.progress = progress;
    prepared = database.read(session -> new Preparation(session, source, request, clock.millis()));
    reconciler =
        new Reconciler(inbox, source, this::isPeer, prepared.historyEnd, clock, lease == null);
    dismissed = lease == null ? database.read(Differences::dismissedIds) : Set.of();
  }

  Sync.Result run() {
    prepared.takeRequest();
    save(
        session -> {
          if (prepared.isFirst) {
            session.update("DELETE FROM @inbox_bookmark WHERE source = ?", source.name());
            session.update("DELETE FROM @inbox_listed WHERE source = ?", source.name());
          }
          saveAll(session);
        });
    boolean asked = false;
    try {
      prepared.ask(client, sources);
      save(this::saveAll);
      asked = true;
      takeTurns();
    } catch (Interruption e) {
      stopWith(e);
    } catch (Refusal e) {
      errors.add("its API's answer cannot be read: " + e.problem().message());
    }
    compare();
    if (lease != null && asked && stop == null) {
      readStatements(lease);
    }
    return finish(asked);
  }

  private void readStatements(Lease lease) {
    ApiAccess access = requireNonNull(source.api());
    StatementApi api = access.api().statement();
    if (api == null) {
      return;
    }
    StatementRun.Shared shared =
        new StatementRun.Shared(
            api, client, database, lease, clock, request.scheduled(), this::countPage);
    try {
      new Statements(source, shared, prepared, reconciler).run(runs);
    } catch (Interruption e) {
      stopWith(e);
    }
  }

  private void stopWith(Interruption e) {
    stop = e;
    errors.add(e.getMessage());
  }

  /** A dry run cannot save its place, so it takes one account after another, in a fixed order. */
  private void takeTurns() throws Refusal {
    AccountRun.Shared shared =
        new AccountRun.Shared(
            client, reconciler, clock, prepared.floor, this::afterPage, new HashMap<>());
    List<Account> accounts = new ArrayList<>(prepared.accounts.active());
    accounts.removeIf(account -> account.name.compareTo(request.firstAccount(source)) < 0);
    accounts.sort(Comparator.comparingLong(account -> lease == null ? 0 : account.triedAt));
    for (Account account : accounts) {
      List<Feed> feeds = prepared.feeds(account, this::isKnown, client);
      runs.add(new AccountRun(account, feeds, prepared.stale(account), shared));
    }
    int unanswered = 0;
    for (Deque<AccountRun> queue = new ArrayDeque<>(runs); !queue.isEmpty(); ) {
      AccountRun run = queue.remove();
      try {
        if (!run.turn(lease == null || queue.isEmpty() ? Integer.MAX_VALUE : PAGES_PER_TURN)) {
          queue.add(run);
        }
        unanswered = 0;
      } catch (Interruption e) {
        run.account.gone = e.reason == Reason.REVOKED;
        if (e.reason == Reason.UNANSWERED && !queue.isEmpty() && ++unanswered < MAX_UNANSWERED) {
          run.errors.add(e.getMessage());
        } else if (!run.account.gone) {
          throw e.reason == Reason.OUT_OF_TIME
              ? e
              : new Interruption(e.reason, run.about(e.getMessage()), e.retryAfter);
        }
      }
    }
  }

  private void compare() {
    Map<AccountRun, Schedule> fullyRead = new LinkedHashMap<>();
    Map<String, List<Coverage.Span>> covered = new HashMap<>();
    for (AccountRun run : runs) {
      Schedule schedule = run.schedule();
      if (!run.account.gone && schedule.isFullyRead() && run.account.bookmark.open().isEmpty()) {
        fullyRead.put(run, schedule);
        Comparison.accountsOf(run).forEach(account -> covered.put(account, schedule.covered()));
      }
    }
    Account findings = new Account(source.name(), Account.OWN, Bookmark.at(0));
    Consumer<Difference> found =
        difference -> {
          findings.differences.add(difference);
          if (findings.differences.size() == Differences.MAX_LISTED) {
            saveDifferences(findings.differences);
          }
        };
    prepared.state.doublesSeq =
        database.read(
            session -> {
              long[] listed = Comparison.listedKeys(session, fullyRead.keySet(), lease != null);
              long last = Events.lastSeq(session);
              long after = lease == null ? 0 : prepared.state.doublesSeq;
              Comparison.findDuplicates(session, source.name(), this::isPeer, after, found);
              Comparison.findUnlisted(session, source, covered, listed, found);
              return last;
            });
    saveDifferences(findings.differences);
    fullyRead.forEach((run, schedule) -> run.account.bookmark = schedule.compared());
    save(session -> saveComparison(session, fullyRead.keySet(), covered));
  }

  private void saveComparison(
      Session session, Set<AccountRun> fullyRead, Map<String, List<Coverage.Span>> covered)
      throws SQLException {
    Account.save(session, runs.stream().map(run -> run.account).toList());
    for (AccountRun run : runs) {
      if (fullyRead.contains(run)) {
        run.account.forgetKeys(session);
      } else if (!run.errors.isEmpty()) {
        run.account.mergeKeys(session);
      }
    }
    for (Map.Entry<String, List<Coverage.Span>> each : covered.entrySet()) {
      for (Coverage.Span span : each.getValue()) {
        Differences.dropResolved(session, source.name(), each.getKey(), span);
      }
      Differences.age(session, source.name(), each.getKey());
    }
  }

  /** {@code asked} is whether the run got as far as fetching its endpoint and accounts. */
  private Sync.Result finish(boolean asked) {
    SourceState state = prepared.state;
    Set<String> notes = new LinkedHashSet<>(asked ? prepared.notes(runs) : state.notes);
    Set<String> causes = new HashSet<>();
    for (AccountRun run : runs) {
      run.errors.stream()
          .filter(cause -> errors.size() < MAX_ERRORS && causes.add(cause))
          .forEach(cause -> errors.add(run.about(cause)));
      notes.addAll(run.notes);
    }
    boolean isPart = !request.firstAccount(source).isEmpty();
    if (isPart) {
      notes.add(
          "this dry run went on from an earlier one, and tells only of the remaining sellers");
    }
    state.notes = List.copyOf(notes);
    state.checked = asked ? prepared.accounts.checked() : lease == null ? List.of() : state.checked;
    boolean outOfTime = stop != null && stop.reason == Reason.OUT_OF_TIME;
    SourceState.Unfinished unfinished = requireNonNull(state.unfinished);
    state.unfinished =
        errors.isEmpty()
            ? null
            : new SourceState.Unfinished(unfinished.since(), outOfTime ? unfinished.to() : 0);
    state.doubtFrom = errors.isEmpty() || lease == null ? Long.MAX_VALUE : state.doubtFrom;
    save(this::saveState);
    return new Sync.Result(
        reconciler.recovered,
        reconciler.imported,
        reconciler.held,
        lease == null
            ? differences.values().stream()
                .sorted(Comparator.comparing(Difference::at).thenComparing(Difference::key))
                .toList()
            : database.read(session -> Differences.open(session, source.name())),
        errors.isEmpty(),
        errors.stream().map(error -> source.name() + ": " + error).toList(),
        notes.stream().map(note -> source.name() + ": " + note).toList(),
        Coverage.describe(
            source.name(),
            lease == null
                ? state.checked
                : database.read(session -> state.stillChecked(session, source.name()))),
        lease == null && outOfTime ? next() : null);
  }

  /**
   * Returns where the next dry run can resume. It is null if this one did not finish its first
   * account, since the next would get no further.
   */
  private @Nullable String next() {
    return runs.stream()
        .filter(
            run ->
                run.account.bookmark.since() != null && !run.account.gone && run.errors.isEmpty())
        .findFirst()
        .filter(run -> !run.equals(runs.get(0)))
        .map(run -> source.name() + ":" + run.account.name)
        .orElse(null);
  }

  /** Whether another source may have the same provider, as any that is no longer configured may. */
  private boolean isPeer(String name) {
    return !name.equals(source.name())
        && sources.stream()
            .noneMatch(
                other -> other.name().equals(name) && !other.provider().equals(source.provider()));
  }

  private boolean isKnown(String reference) {
    Payment payment =
        database
            .read(session -> new Payments(session).withIds(List.of(reference)).read())
            .get(Payment.key(source.name(), reference));
    return payment != null
        && (payment.lines().stream().anyMatch(line -> line.entry().kind() == Entry.Kind.PAYMENT)
            || payment.observations().stream().anyMatch(Observation.NoMoney.class::isInstance));
  }

  private void afterPage(Account account) {
    if (lease == null) {
      saveDifferences(account.differences);
    }
    unsaved.add(account);
    countPage();
    if (pages % PAGES_PER_SAVE == 0) {
      save(session -> Account.save(session, unsaved));
      unsaved.clear();
    }
  }

  private void countPage() {
    progress.report("syncing " + source.name() + ", pages", ++pages, 0);
  }

  private void saveDifferences(List<Difference> found) {
    if (lease == null) {
      found.stream()
          .filter(
              each -> differences.size() < Differences.MAX_LISTED && !dismissed.contains(each.id()))
          .forEach(each -> differences.putIfAbsent(each.key(), each));
    } else if (!found.isEmpty()) {
      lease.save(session -> Differences.store(session, found));
    }
    found.clear();
  }

  private void saveAll(Session session) throws SQLException {
    saveState(session);
    Account.save(session, prepared.accounts.all());
  }

  private void saveState(Session session) throws SQLException {
    session.update(
        "UPDATE @sync SET state = ?, set_up_at = ? WHERE source = ?",
        JsonText.write(prepared.state),
        prepared.state.setUp,
        source.name());
  }

  private void save(Database.Change change) {
    if (lease != null) {
      lease.save(change);
    }
  }
}
