package dev.webhookinbox.admin;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.books.Progress;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.sync.Difference;
import dev.webhookinbox.sync.Differences;
import dev.webhookinbox.sync.Sync;
import dev.webhookinbox.sync.SyncStatus;
import dev.webhookinbox.text.Printable;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What an operator can do about sync. */
public final class Syncing {
  /** Where each source stands, what differs, and what the operator has accepted. */
  record Page(
      List<SyncStatus> sources,
      List<Recovered> recovered,
      List<Difference> differences,
      List<Difference> dismissed) {}

  /** How many of a source's events sync has recovered in all, and when it last did. */
  record Recovered(String source, long count, Instant latestAt) {}

  private final Inbox inbox;
  private final Settings settings;
  private final Forwarding forwarding;
  private final Clock clock;
  private final Sync sync;

  Syncing(Inbox inbox, Settings settings, Forwarding forwarding, Clock clock, Progress progress) {
    this.inbox = inbox;
    this.settings = settings;
    this.forwarding = forwarding;
    this.clock = clock;
    sync = new Sync(inbox, settings.sources().values(), clock, progress);
  }

  /** Stops, and says that it is incomplete, after {@code patience}. */
  public Sync.Result run(Arguments arguments, Duration patience) {
    arguments.refuseBlanks().allow("source", "since", "dry_run", "after");
    Collection<Source> chosen =
        arguments.source() == null
            ? settings.sources().values()
            : List.of(Operations.source(arguments.source(), settings.sources()));
    if (chosen.stream().allMatch(source -> source.api() == null)) {
      throw UsageException.notFound(
          chosen.stream()
              .map(source -> source.name() + ": " + source.whyNoSync())
              .collect(Collectors.joining("; ")));
    }
    Instant since =
        arguments.text("since") == null
            ? null
            : arguments.day("since", "").atStartOfDay(settings.zone()).toInstant();
    String after = requireNonNullElse(arguments.text("after"), "");
    if (!after.isEmpty() && !(arguments.flag("dry_run") && after.contains(":"))) {
      throw arguments.wrong("after", "the value of next in an earlier dry run's answer");
    }
    Instant deadline = clock.instant().plus(patience);
    if (arguments.flag("dry_run")) {
      return sync.dryRun(chosen, since, after, deadline);
    }
    forwarding.register();
    return sync.now(chosen, since, deadline);
  }

  public Difference dismiss(Arguments arguments) {
    arguments.refuseBlanks().allow("id", "why");
    String id = arguments.required("id", "a difference's id, from sync").strip();
    String why = arguments.required("why", "the reason for accepting it");
    return UsageException.found(
        Differences.dismiss(inbox.database(), id, why, clock.instant()),
        "no difference has the id "
            + Printable.quoted(id)
            + "; if only a dry run has found it, run sync --since its day first");
  }

  Sync.Result due(Duration patience) {
    return sync.due(clock.instant().plus(patience));
  }

  Page state(Arguments arguments) {
    arguments.allow();
    return inbox
        .database()
        .read(
            session ->
                new Page(
                    sources(session),
                    recovered(session),
                    Differences.open(session),
                    Differences.dismissed(session)));
  }

  /** Lists the sources that have an API key, and those that once had one. */
  private List<SyncStatus> sources(Session session) throws SQLException {
    Map<String, SyncStatus> all = new TreeMap<>();
    for (Map<String, Source> sources : List.of(Map.<String, Source>of(), settings.sources())) {
      SyncStatus.all(session, sources, clock.instant())
          .forEach(each -> all.put(each.source(), each));
    }
    return List.copyOf(all.values());
  }

  /**
   * The query groups by an expression, which makes the planner use the small index of fetched
   * events.
   */
  private static List<Recovered> recovered(Session session) throws SQLException {
    return session.list(
        "SELECT source || '', count(*), max(received_at) FROM @inbox WHERE origin = 'sync' AND"
            + " origin <> 'webhook' GROUP BY 1 ORDER BY 1",
        row ->
            new Recovered(row.getString(1), row.getLong(2), Instant.ofEpochMilli(row.getLong(3))));
  }
}
