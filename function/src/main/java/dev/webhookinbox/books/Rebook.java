package dev.webhookinbox.books;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.books.RebookGroups.Group;
import dev.webhookinbox.books.Rereader.Reread;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.ledger.Journal;
import dev.webhookinbox.ledger.JournalSql;
import dev.webhookinbox.ledger.LedgerSnapshot;
import dev.webhookinbox.ledger.Payments;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.text.Printable;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Replaces the observations of stored events with what their bodies say under today's rules. It
 * goes through the events in order, and rebooks a whole payment when it reaches that payment's
 * first event. No step depends on the writes of an earlier one, so a dry run, which only leaves the
 * writes out, gives the same report.
 */
public final class Rebook {
  private static final int STEP_EVENTS = 500;

  private final Database database;
  private final Rereader rereader;
  private final Clock clock;
  private final Links links = new Links();

  public Rebook(Database database, Map<String, Source> sources, Clock clock) {
    this.database = database;
    this.rereader = new Rereader(sources);
    this.clock = clock;
  }

  /**
   * Works in small commits, so that deliveries go on. It takes at least one step, and stops after
   * the one in which the deadline passes.
   */
  public synchronized RebookReport.Summary run(
      long after, boolean dryRun, Instant deadline, Progress progress) {
    RebookReport report = new RebookReport();
    long last = database.read(Events::lastSeq);
    long next = after;
    do {
      if (links.upTo < last) {
        links.upTo = database.read(session -> findLinks(session, last));
        progress.report("reading", links.upTo, last);
      } else if (next < last) {
        next = step(next, last, dryRun, report);
        progress.report("rebooking", next, last);
      }
    } while (next < last && Instant.now().isBefore(deadline));
    return report.summary(dryRun, next >= last, next);
  }

  private long findLinks(Session session, long last) throws SQLException {
    List<Long> seqs = withBodies(session, links.upTo);
    for (Reread each : rereader.read(session, seqs)) {
      if (each.event() != null) {
        links.add(each.stored(), each.event());
      }
    }
    return seqs.isEmpty() ? last : seqs.get(seqs.size() - 1);
  }

  /** Returns the last event that it has passed. */
  private long step(long after, long last, boolean dryRun, RebookReport report) {
    List<Long> seqs = database.read(session -> withBodies(session, after));
    List<Reread> events = database.read(session -> rereader.read(session, seqs));
    events.forEach(report::read);
    List<Group> groups =
        database.read(session -> RebookGroups.around(events, session, rereader, links)).stream()
            .filter(
                group ->
                    group.events().firstKey() > after
                        && group.events().firstKey() <= seqs.get(seqs.size() - 1))
            .toList();
    if (!groups.isEmpty()) {
      Database.Work<Journal> rebookGroups =
          session -> rebookGroups(session, groups, dryRun, report);
      (dryRun ? database.read(rebookGroups) : database.write(rebookGroups))
          .revisions()
          .forEach(report::revised);
    }
    return seqs.isEmpty() ? last : seqs.get(seqs.size() - 1);
  }

  private static List<Long> withBodies(Session session, long after) throws SQLException {
    return session.numbers(
        "SELECT seq FROM @body WHERE seq > ? ORDER BY seq LIMIT " + STEP_EVENTS, after);
  }

  private Journal rebookGroups(
      Session session, List<Group> groups, boolean dryRun, RebookReport report)
      throws SQLException {
    List<Reread> all = groups.stream().flatMap(group -> group.events().values().stream()).toList();
    Payments wanted =
        new Payments(session)
            .withIds(groups.stream().flatMap(group -> group.references().stream()).toList());
    Journal journal =
        new Journal(
            new LedgerSnapshot(session, all.stream().map(Reread::requireEvent).toList(), wanted),
            clock.millis());
    Map<Long, String> payments = new HashMap<>();
    for (Group group : groups) {
      SortedMap<Long, Event> events = new TreeMap<>();
      group.events().forEach((seq, each) -> events.put(seq, each.requireEvent()));
      try {
        payments.putAll(journal.rebook(events, group.references()));
        journal.finish(true);
      } catch (Refusal refusal) {
        journal.finish(false);
        String id = requireNonNull(events.get(events.firstKey())).id();
        report.skipped(
            "the payment of "
                + Printable.quoted(id)
                + " stays as it is: "
                + refusal.problem().message());
      }
    }
    if (!dryRun) {
      JournalSql.write(session, journal);
      index(session, all, payments);
    }
    return journal;
  }

  /**
   * Updates the payment, alias and seal that are stored with each event, so that {@code find} and
   * the guard against replays treat it like a newly received one.
   */
  private static void index(Session session, List<Reread> events, Map<Long, String> payments) {
    List<Reread> moved = new ArrayList<>(events);
    moved.removeIf(
        each ->
            !payments.containsKey(each.stored().seq())
                || payments.get(each.stored().seq()).equals(each.stored().concerns()));
    session.queue(
        "UPDATE @inbox SET concerns = r.concerns FROM {ROWS} WHERE inbox.seq = r.seq",
        Rows.of(moved)
            .number("seq", each -> each.stored().seq())
            .text("concerns", each -> payments.get(each.stored().seq())));
    List<Reread> formatOne =
        events.stream().filter(each -> each.stored().headers() == null).toList();
    session.queue(
        "UPDATE @inbox SET alias = r.alias FROM {ROWS} WHERE inbox.seq = r.seq AND inbox.alias IS"
            + " NULL AND r.alias IS NOT NULL",
        Rows.of(formatOne)
            .number("seq", each -> each.stored().seq())
            .text("alias", each -> each.requireEvent().context().alias()));
    session.queue(
        "INSERT INTO @seal {VALUES} ON CONFLICT DO NOTHING",
        Rows.of(
                formatOne.stream()
                    .map(Reread::requireEvent)
                    .filter(event -> event.context().seal() != null)
                    .toList())
            .text("source", Event::source)
            .text("name", event -> requireNonNull(event.context().seal()).name())
            .text("content", event -> requireNonNull(event.context().seal()).content()));
  }
}
