package dev.webhookinbox.sync;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.provider.ApiAccess;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.statement.Matching;
import dev.webhookinbox.statement.PayoutStore;
import dev.webhookinbox.statement.Statement;
import dev.webhookinbox.statement.Statement.Owner;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.sync.Interruption.Reason;
import dev.webhookinbox.text.Sha256;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * The last part of a source's run: reads the statement of each account that is due, and compares
 * the ledger with the rows. A statement that the key may not read leaves the run complete.
 */
final class Statements {
  /** An account takes one call each for its balance, its rows and its payouts. */
  private static final int CALLS_PER_ACCOUNT = 3;

  private final Source source;
  private final ApiAccess access;
  private final StatementRun.Shared shared;
  private final Preparation prepared;
  private final Reconciler reconciler;
  private final Map<Owner, Statement> statements;

  Statements(
      Source source, StatementRun.Shared shared, Preparation prepared, Reconciler reconciler) {
    this.source = source;
    this.access = requireNonNull(source.api());
    this.shared = shared;
    this.prepared = prepared;
    this.reconciler = reconciler;
    statements = shared.database().read(session -> Statement.load(session, source.name(), null));
  }

  /** Reads only the accounts whose events or objects have been compared with the ledger. */
  void run(List<AccountRun> runs) {
    if (!access.settings().readsStatement()) {
      turnOff();
      return;
    }
    List<AccountRun> active = new ArrayList<>(runs);
    active.removeIf(run -> run.account.gone);
    active.sort(Comparator.comparingLong(run -> statement(run).triedAt));
    for (AccountRun run : active) {
      Bookmark bookmark = run.account.bookmark;
      if (bookmark.comparedUntil() > 0 && bookmark.since() == null && isDue(run) && !read(run)) {
        break;
      }
    }
    active.removeIf(run -> run.account.gone);
    String problem =
        active.stream()
            .filter(run -> statement(run).problem != null)
            .map(run -> run.about(statement(run).problem))
            .findFirst()
            .orElse(null);
    prepared.state.statementProblem = problem;
    if (problem != null) {
      active.get(0).notes.add("its statement was not checked in full, since " + problem);
    }
    if (active.stream().anyMatch(run -> statement(run).until > 0)) {
      prepared.state.statementChecked = checked(active, match());
    }
  }

  /** Dismisses the statement's differences, since no later run would clear them. */
  private void turnOff() {
    if (prepared.state.statementChecked != null) {
      Instant now = shared.clock().instant();
      shared.lease().save(session -> Differences.dismissOfStatement(session, source.name(), now));
    }
    prepared.state.statementChecked = null;
    prepared.state.statementProblem = null;
  }

  private boolean isDue(AccountRun run) {
    Statement statement = statement(run);
    return statement.open != null
        || statement.problem != null
        || statement.relistFrom < Long.MAX_VALUE
        || statement.imports != prepared.state.imports
        || statement.triedAt <= prepared.stale(run.account, CALLS_PER_ACCOUNT);
  }

  /**
   * Returns whether to go on to the next account. A failure that repeats ends the round, so that it
   * costs only one call in each run.
   */
  private boolean read(AccountRun run) {
    Statement statement = prepare(run);
    StatementRun reading = new StatementRun(shared, statement, bodies -> book(run, bodies));
    boolean goOn = statement.problem == null;
    try {
      reading.run(ledgerFrom(run), run.account.bookmark.comparedUntil());
      statement.problem = BalanceCheck.problem(statement, shared.clock().millis());
      goOn = true;
    } catch (Refusal unreadable) {
      statement.problem = "its answer cannot be read: " + unreadable.problem().message();
    } catch (Interruption e) {
      run.account.gone = e.reason == Reason.REVOKED;
      if (!e.isRefusal() && !run.account.gone) {
        throw e;
      }
      statement.problem = e.getMessage() + ". " + shared.api().permissions();
      goOn &= e.reason != Reason.FORBIDDEN;
    }
    reading.notes.forEach(note -> run.notes.add(run.about(note)));
    statement.triedAt = shared.clock().millis();
    shared.lease().save(statement::save);
    return goOn;
  }

  /** Resets as much of the statement as a new API key or a requested import calls for. */
  private Statement prepare(AccountRun run) {
    Statement old = statement(run);
    long now = shared.clock().millis();
    String key = Sha256.of(prepared.state.api + prepared.state.key).substring(0, 12);
    // A key that is soon replaced may have been another account's, whose balance is not ours.
    boolean afresh =
        !old.key.equals(key) && now - old.begunAt < Preparation.KEY_PROBATION.toMillis();
    Statement statement = afresh ? Statement.blank(old.owner) : old;
    statements.put(statement.owner, statement);
    statement.key = key;
    statement.begunAt = statement.begunAt == 0 ? now : statement.begunAt;
    if (afresh) {
      statement.listings = old.listings;
      shared.save(
          statement,
          session -> {
            new PayoutStore(session, old.owner).clear();
            Differences.dropOfStatement(session, old.owner);
            Matching.startAgain(session, source.name());
          });
    }
    if (statement.imports != prepared.state.imports) {
      long first = StatementRun.firstRow(shared.api(), ledgerFrom(run), shared.clock().instant());
      long since = Math.max(first, prepared.state.importedSince);
      statement.imports = prepared.state.imports;
      statement.relist(since);
      statement.payoutsAt = Math.min(statement.payoutsAt, since);
      shared.save(
          statement,
          session -> {
            new PayoutStore(session, old.owner).readAgain(since);
            Matching.startAgain(session, source.name());
          });
    }
    return statement;
  }

  /** Where the ledger's period begins. If no objects are listed, the rows give it its history. */
  private long ledgerFrom(AccountRun run) {
    Bookmark bookmark = run.account.bookmark;
    long compared =
        bookmark.checked().stream()
            .mapToLong(Coverage.Span::from)
            .reduce(bookmark.comparedUntil(), Math::min);
    return run.listsObjects()
        ? compared
        : Math.min(compared, Math.min(prepared.floor, prepared.state.importedSince));
  }

  /** Books the rows of times for which the provider's events could not be read. */
  private void book(AccountRun run, List<byte[]> bodies) {
    Bookmark bookmark = run.account.bookmark;
    List<Reconciler.Item> items =
        reconciler.read(bodies, Feed.Policy.OF_ROWS, ledgerFrom(run), 0).items().stream()
            .filter(item -> item.at().toEpochMilli() < bookmark.comparedUntil())
            .filter(item -> !Coverage.covers(bookmark.checked(), item.at().toEpochMilli()))
            .toList();
    // What the ledger refuses is found again, as a difference, when the rows are matched.
    Account unsaved = new Account(source.name(), run.account.name, bookmark);
    reconciler.apply(
        reconciler.wanted(new Reconciler.Listed(items, List.of()), Feed.Policy.OF_ROWS, unsaved));
  }

  /** Returns, for each account, the time of the earliest row or entry that waits for the other. */
  private Map<Owner, Long> match() {
    Database database = shared.database();
    Matching matching =
        database.read(session -> new Matching(session, source.name(), access.live(), statements));
    while (true) {
      Matching.Outcome outcome = database.read(matching::next).orElse(null);
      if (outcome == null) {
        return database.read(matching::awaitedFrom);
      }
      Database.Change store =
          session -> {
            Differences.replace(session, source.name(), outcome.subjects(), outcome.mismatches());
            outcome.save().run(session);
          };
      shared.lease().save(store);
      shared.afterPage().run();
      shared.client().checkTime();
    }
  }

  /** The time over which every account's ledger has been compared with its rows. */
  private Coverage.Span checked(List<AccountRun> active, Map<Owner, Long> awaited) {
    long from = 0;
    long until = Long.MAX_VALUE;
    for (AccountRun run : active) {
      Statement statement = statement(run);
      boolean compared = statement.ledgerFrom < Long.MAX_VALUE;
      if (compared && statement.ledgerFrom > ledgerFrom(run)) {
        from = Math.max(from, statement.ledgerFrom);
      }
      until = Math.min(until, compared ? statement.until : run.account.connectedAt);
      until = Math.min(until, awaited.getOrDefault(statement.owner, until));
    }
    return new Coverage.Span(from, until, List.of(Coverage.STATEMENT));
  }

  private Statement statement(AccountRun run) {
    Owner owner = new Owner(source.name(), run.account.name, access.live());
    return statements.computeIfAbsent(owner, Statement::blank);
  }
}
