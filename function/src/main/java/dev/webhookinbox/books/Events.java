package dev.webhookinbox.books;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.ledger.Payment;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists and finds applied events. */
public final class Events {
  /**
   * Which events to list. A null matches all, except that history is listed only by its origin.
   *
   * @param find an event's id, its sender's id for it, or any id of a payment
   * @param containing text in the body
   * @param since included, in Unix milliseconds
   * @param until not included
   * @param before a cursor that is not included, as {@code after} is not
   * @param newest take the last {@code limit} that match, and not the first
   */
  public record Query(
      @Nullable String source,
      @Nullable String type,
      @Nullable String origin,
      @Nullable String find,
      @Nullable String containing,
      long since,
      long until,
      long after,
      long before,
      int limit,
      boolean newest,
      boolean withBodies) {}

  /**
   * Events, oldest first. Asking again after {@code next} neither skips nor repeats one.
   *
   * @param payments only with {@code find}
   * @param held only with {@code find} or {@code containing}: the held deliveries that have the
   *     text
   */
  public record Page(
      List<StoredEvent> events,
      @JsonFormat(shape = JsonFormat.Shape.STRING) long next,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<Found.Item> payments,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<HeldDeliveries.Item> held) {}

  /** A range of sequence numbers. */
  private record Range(long after, long upTo) {}

  private static final int SCAN_STEP = 1000;

  private final Database database;

  public Events(Database database) {
    this.database = database;
  }

  public Page list(Query query) {
    // A search may read every body, so it takes many short transactions, up to this event.
    boolean isSearch = query.containing() != null && query.find() == null;
    long searchEnd = isSearch ? database.read(Events::lastSeq) : 0;
    List<Long> searched = isSearch ? search(query, searchEnd) : List.of();
    return database.read(
        session -> {
          Found found = query.find() == null ? null : new Found(session, query.find());
          List<Long> seqs = isSearch ? searched : matches(session, query, found);
          boolean cutShort = seqs.size() == query.limit();
          Map<Long, byte[]> bodies = Map.of();
          if (query.withBodies()) {
            BodyPage page = BodyPage.of(session, seqs);
            cutShort |= page.seqs().size() < seqs.size();
            seqs = page.seqs();
            bodies = page.bodies();
          }
          List<StoredEvent> events = new ArrayList<>();
          for (StoredEvent event : load(session, seqs)) {
            events.add(query.withBodies() ? event.withBody(bodies.get(event.seq())) : event);
          }
          List<String> texts =
              Stream.concat(
                      Stream.of(query.find(), query.containing()).filter(Objects::nonNull),
                      found == null ? Stream.empty() : found.references.stream())
                  .distinct()
                  .toList();
          return new Page(
              events,
              cutShort && !query.newest()
                  ? seqs.get(seqs.size() - 1)
                  : isSearch ? searchEnd : lastSeq(session),
              found == null ? null : found.summary(query.source()),
              texts.isEmpty()
                  ? null
                  : HeldDeliveries.search(session, query.source(), texts, query.limit()));
        });
  }

  public Optional<StoredEvent> get(String source, String id) {
    String sql = "SELECT seq FROM @inbox WHERE source = ? AND id = ?";
    return database.read(session -> load(session, session.numbers(sql, source, id))).stream()
        .findFirst();
  }

  /** The events that concern a payment, oldest first. Imported history is included. */
  public static List<StoredEvent> about(Session session, Payment payment) throws SQLException {
    Set<Long> seqs = new HashSet<>(payment.events());
    session.scan(
        "SELECT seq, source FROM @inbox WHERE concerns = ?",
        row -> {
          if (row.getString(2).equals(payment.source())) {
            seqs.add(row.getLong(1));
          }
        },
        payment.reference());
    return StoredEvent.load(session, seqs);
  }

  static List<StoredEvent> load(Session session, List<Long> seqs) throws SQLException {
    return StoredEvent.withPayments(session, StoredEvent.load(session, seqs));
  }

  /** The event's body, or empty if it has been pruned. */
  public Optional<byte[]> body(StoredEvent event) {
    return database.read(
        session ->
            session.first(
                "SELECT bytes FROM @body WHERE seq = ?", row -> row.getBytes(1), event.seq()));
  }

  /**
   * The first thousand event types that have arrived. The query skips from one to the next in their
   * index, and so reads no events.
   */
  public static List<String> types(Session session) throws SQLException {
    return session.texts(
"""
WITH RECURSIVE t (type) AS (
  SELECT min(type) FROM @inbox
  UNION ALL SELECT (SELECT min(i.type) FROM @inbox i WHERE i.type > t.type) FROM t WHERE t.type IS NOT NULL)
SELECT type FROM t WHERE type IS NOT NULL LIMIT 1000
""");
  }

  public static long lastSeq(Session session) throws SQLException {
    return session.number("SELECT max(seq) FROM @inbox");
  }

  /** The events that match, up to the query's limit and in its direction. */
  private static List<Long> matches(Session session, Query query, @Nullable Found found)
      throws SQLException {
    Range range = range(session, query);
    if (found == null) {
      return filter(session, query, range, query.limit());
    }
    List<Long> matches = new ArrayList<>();
    for (long seq : query.newest() ? found.events.descendingSet() : found.events) {
      if (seq > range.after && seq <= range.upTo && matches.size() < query.limit()) {
        addContaining(session, filter(session, query, new Range(seq - 1, seq), 1), query, matches);
      }
    }
    return matches;
  }

  private List<Long> search(Query query, long end) {
    Range all = database.read(session -> range(session, query));
    Range left = new Range(all.after, Math.min(all.upTo, end));
    List<Long> matches = new ArrayList<>();
    while (matches.size() < query.limit()) {
      Range rest = left;
      List<Long> step =
          database.read(
              session -> {
                List<Long> seqs = filter(session, query, rest, SCAN_STEP);
                addContaining(session, seqs, query, matches);
                return seqs;
              });
      if (step.isEmpty()) {
        break;
      }
      long last = step.get(step.size() - 1);
      left = query.newest() ? new Range(left.after, last - 1) : new Range(last, left.upTo);
    }
    return matches;
  }

  /** The events in {@code range} that match all of the query but its text. */
  private static List<Long> filter(Session session, Query query, Range range, int limit)
      throws SQLException {
    // Only a query that repeats the condition of a partial index can use it.
    boolean isFetched = query.origin() != null && !query.origin().equals(Origin.WEBHOOK.label());
    Conditions where =
        new Conditions()
            .and("source = ?", query.source())
            .and("type = ?", query.type())
            .and(isFetched ? "origin = ? AND origin <> 'webhook'" : "origin = ?", query.origin())
            .and("origin <> ?", query.origin() == null ? Origin.HISTORY.label() : null)
            .and("received_at + 0 >= ? AND received_at + 0 < ?", query.since(), query.until());
    return session.numbers(
        "SELECT seq FROM @inbox"
            + where
            + " AND seq > ? AND seq <= ? ORDER BY seq"
            + (query.newest() ? " DESC" : "")
            + " LIMIT ?",
        where.arguments(range.after, range.upTo, limit));
  }

  /** The range of sequence numbers outside which no event matches the query. */
  private static Range range(Session session, Query query) throws SQLException {
    if (query.since() == Long.MIN_VALUE && query.until() == Long.MAX_VALUE) {
      return new Range(query.after(), query.before() - 1);
    }
    // Clocks jump, so times are not quite in commit order. Without + 0, a planner would walk the
    // primary key to find each end, and not the index of times.
    return session
        .list(
            "SELECT min(seq + 0), max(seq + 0) FROM @inbox WHERE received_at >= ? AND received_at <"
                + " ?",
            row ->
                new Range(
                    Math.max(query.after(), row.getLong(1) - 1),
                    Math.min(query.before() - 1, row.getLong(2))),
            query.since(),
            query.until())
        .get(0);
  }

  /** Adds those of {@code seqs} whose body has the query's text, if it has one. */
  private static void addContaining(
      Session session, List<Long> seqs, Query query, List<Long> matches) throws SQLException {
    if (query.containing() == null) {
      matches.addAll(seqs);
      return;
    }
    TextSearch search = new TextSearch(query.containing());
    for (int done = 0; done < seqs.size(); ) {
      BodyPage page = BodyPage.of(session, seqs.subList(done, seqs.size()));
      page.seqs().stream()
          .filter(seq -> search.isIn(page.bodies().get(seq)))
          .limit(query.limit() - matches.size())
          .forEach(matches::add);
      done += page.seqs().size();
    }
  }
}
