package dev.webhookinbox.forward;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.books.BodyPage;
import dev.webhookinbox.books.StoredEntry;
import dev.webhookinbox.books.StoredEvent;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what one destination is owed of one source, for as long as a lease lasts. */
final class Backlog {
  /** An event's place and the size of its body. */
  private record Sized(long seq, long bytes) {}

  static final int STEP_EVENTS = 500;
  private static final long STEP_BYTES = 4 << 20;
  private static final int NEWEST_EVENTS = 16;
  private static final String SELECT_SIZED =
      "SELECT seq, (SELECT length(bytes) FROM @body b WHERE b.seq = i.seq)";

  /** History is never sent, so its bodies do not count toward a step. */
  private static final String AFTER_CURSOR =
      """
      SELECT seq, CASE origin WHEN 'history' THEN 0
        ELSE (SELECT length(bytes) FROM @body b WHERE b.seq = i.seq) END
      FROM @inbox i WHERE (source, seq) > (?, ?) AND source <= ? AND seq + 0 <= ?
      ORDER BY source, seq LIMIT %s
      """
          .formatted(STEP_EVENTS);

  private static final String NEWEST_UNTRIED =
      """
      %s FROM @inbox i WHERE (source, seq) > (?, ?) AND (source, seq) <= (?, ?) AND %s
      ORDER BY source DESC, seq DESC LIMIT ?
      """
          .formatted(SELECT_SIZED, Outbox.notTried("?"));

  private static final String ABOUT_OBJECT =
      """
      %s FROM @inbox i WHERE source = ? AND seq > ? AND seq < ? AND (concerns = ? OR alias = ?
        OR seq IN (SELECT seq FROM @ledger WHERE reference = ? AND currency IS NOT NULL))
      """
          .formatted(SELECT_SIZED);

  private static final String DUE = "due_at <= ?";
  private static final String FEWEST_ATTEMPTS_FIRST = " ORDER BY attempts, seq DESC";
  private static final String EARLIEST_DUE_FIRST = " ORDER BY due_at, seq";

  /** Events that sync found and that are older than the destination. They are not recorded yet. */
  final List<Long> withheld = new ArrayList<>();

  private final Destination destination;
  private final String source;
  private final Outbox.Position position;

  /** The events that have been read, and whose attempts are not recorded yet. */
  private final Set<Long> open = new HashSet<>();

  /** The open events that have no row in {@code forward}. The cursor must not pass them. */
  private final NavigableSet<Long> openFresh = new TreeSet<>();

  private long readUpTo;

  Backlog(Destination destination, Outbox.Position position) {
    this.destination = destination;
    this.source = destination.source().name();
    this.position = position;
    readUpTo = position.cursor();
  }

  /** Where the cursor will stand once these attempts are recorded. */
  long cursorAfter(List<Dispatch.Ended> ended) {
    Set<Long> done = ended.stream().map(each -> each.parcel().seq()).collect(Collectors.toSet());
    return openFresh.stream()
        .filter(seq -> !done.contains(seq))
        .findFirst()
        .map(seq -> Math.min(readUpTo, seq - 1))
        .orElse(readUpTo);
  }

  void close(long seq) {
    open.remove(seq);
    openFresh.remove(seq);
  }

  /**
   * Reads the next events after the cursor, up to {@code upTo}, and returns those that are to be
   * sent. Returns null if there was nothing left to read.
   */
  @Nullable List<Parcel> fresh(Session session, long upTo) throws SQLException {
    List<Long> seqs =
        within(session.list(AFTER_CURSOR, Backlog::sized, source, readUpTo, source, upTo));
    if (seqs.isEmpty()) {
      return null;
    }
    List<Parcel> parcels = untried(session, seqs, withheld);
    readUpTo = seqs.get(seqs.size() - 1);
    return opened(parcels);
  }

  /** The retries and resends that are due at {@code now}. */
  List<Parcel> due(Session session, long now) throws SQLException {
    return rows(
        session, DUE + EARLIEST_DUE_FIRST, now, STEP_EVENTS + open.size() - openFresh.size());
  }

  /**
   * Whether the operator has dismissed an event since the lease began. That event may have been
   * read already, and must not be sent.
   */
  boolean isOutdated(Session session) throws SQLException {
    return session.number(
            "SELECT dismissals FROM @destination WHERE name = ? AND source = ?",
            destination.name(),
            source)
        != position.dismissals();
  }

  /**
   * Picks one event with which to test an app that is down. An event that has failed may be at
   * fault itself, and so may those that came with it, so the best probe is an event that has come
   * since. If there is none, every second probe is an untried event from a random place in the
   * backlog or, after {@link Standing#isSearching} has ended, a retry that is due.
   */
  List<Parcel> probe(Session session, long upTo, long now) throws SQLException {
    Parcel untried = newestUntried(session, upTo);
    long lastFailed =
        session.number(
            "SELECT max(seq + 0) FROM @forward WHERE destination = ? AND source = ?",
            destination.name(),
            source);
    if (untried != null && untried.seq() < lastFailed && position.standing().failures() % 2 == 0) {
      List<Parcel> due =
          position.standing().isSearching(now)
              ? List.of()
              : rows(session, DUE + FEWEST_ATTEMPTS_FIRST, now, 1);
      if (!due.isEmpty()) {
        return due;
      }
      untried =
          requireNonNullElse(
              newestUntried(
                  session, ThreadLocalRandom.current().nextLong(readUpTo, untried.seq() + 1)),
              untried);
    }
    if (untried != null) {
      return opened(List.of(firstAbout(session, untried)));
    }
    List<Parcel> parcels = List.of();
    while (parcels != null && parcels.isEmpty()) {
      parcels = fresh(session, upTo);
    }
    if (parcels == null) {
      parcels = rows(session, DUE + FEWEST_ATTEMPTS_FIRST, now, 1);
    }
    return parcels.isEmpty()
        ? rows(session, DUE + " AND blame = 'app'" + EARLIEST_DUE_FIRST, Long.MAX_VALUE - 1, 1)
        : parcels.subList(0, 1);
  }

  /** The newest untried event up to {@code upTo}, or null if the last few thousand have none. */
  private @Nullable Parcel newestUntried(Session session, long upTo) throws SQLException {
    long before = upTo;
    for (int size = NEWEST_EVENTS; size <= STEP_EVENTS * 8; size *= 2) {
      List<Long> seqs =
          within(
              session.list(
                  NEWEST_UNTRIED,
                  Backlog::sized,
                  source,
                  readUpTo,
                  source,
                  before,
                  destination.name(),
                  destination.name(),
                  size));
      List<Parcel> parcels = untried(session, seqs, new ArrayList<>());
      if (seqs.isEmpty() || !parcels.isEmpty()) {
        return parcels.isEmpty() ? null : parcels.get(parcels.size() - 1);
      }
      before = seqs.get(seqs.size() - 1) - 1;
    }
    return null;
  }

  /** The earliest untried event that must be sent before this one, or this one if there is none. */
  private Parcel firstAbout(Session session, Parcel parcel) throws SQLException {
    List<Sized> earlier = new ArrayList<>();
    for (String object : parcel.objects()) {
      session.scan(
          ABOUT_OBJECT,
          row -> earlier.add(sized(row)),
          source,
          readUpTo,
          parcel.seq(),
          object,
          object,
          object);
    }
    List<Sized> left =
        earlier.stream().distinct().sorted(Comparator.comparingLong(Sized::seq)).toList();
    while (!left.isEmpty()) {
      List<Long> seqs = within(left.subList(0, Math.min(left.size(), NEWEST_EVENTS)));
      List<Parcel> untried = untried(session, seqs, new ArrayList<>());
      if (!untried.isEmpty()) {
        return firstAbout(session, untried.get(0));
      }
      left = left.subList(seqs.size(), left.size());
    }
    return parcel;
  }

  private List<Parcel> rows(Session session, String condition, long time, int limit)
      throws SQLException {
    Map<Long, Debt> debts = new HashMap<>();
    List<Sized> sized = new ArrayList<>();
    session.scan(
        SELECT_SIZED
            + ", state, blame, due_at, attempts, failing_since, generation FROM @forward i WHERE"
            + " destination = ? AND source = ? AND "
            + condition
            + " LIMIT ?",
        row -> {
          if (!open.contains(row.getLong(1))) {
            sized.add(sized(row));
            debts.put(row.getLong(1), Debt.read(row));
          }
        },
        destination.name(),
        source,
        time,
        limit);
    return opened(load(session, StoredEvent.load(session, within(sized)), debts));
  }

  /**
   * Loads those of {@code seqs} that are owed and untried, oldest first. Events that sync found
   * from before the destination was set up are added to {@code old} instead.
   */
  private List<Parcel> untried(Session session, List<Long> seqs, List<Long> old)
      throws SQLException {
    Set<Long> tried = new HashSet<>(open);
    for (String table : List.of("@forward", "@inbox_sent")) {
      session.queue(
          "SELECT seq, destination FROM " + table + " WHERE seq {IN}",
          Rows.numbers(seqs),
          row -> {
            if (row.getString(2).equals(destination.name())) {
              tried.add(row.getLong(1));
            }
          });
    }
    List<StoredEvent> events = StoredEvent.load(session, seqs);
    List<Parcel> parcels = new ArrayList<>();
    for (Parcel parcel :
        load(
            session,
            events.stream().filter(event -> !tried.contains(event.seq()) && isOwed(event)).toList(),
            Map.of())) {
      if (isFoundTooLate(parcel)) {
        old.add(parcel.seq());
      } else {
        parcels.add(parcel);
      }
    }
    return parcels;
  }

  private boolean isOwed(StoredEvent event) {
    Filter earlier = event.seq() <= position.earlierUntil() ? position.earlier() : null;
    return !event.origin().equals(Origin.HISTORY.label())
        && (destination.filter().wants(event, destination.source())
            || (earlier != null && earlier.wants(event, destination.source())));
  }

  /**
   * Whether sync found an event that occurred before the second in which the destination was set
   * up. The app is assumed to have had such an event by another way.
   */
  private boolean isFoundTooLate(Parcel parcel) {
    return parcel.event().origin().equals(Origin.SYNC.label())
        && Stream.concat(
                Stream.of(destination.occurredAt(parcel.event(), parcel.body())),
                parcel.event().entries().stream().map(StoredEntry::at))
            .allMatch(time -> time.getEpochSecond() < position.since() / 1000);
  }

  private static List<Parcel> load(Session session, List<StoredEvent> events, Map<Long, Debt> debts)
      throws SQLException {
    if (events.isEmpty()) {
      return List.of();
    }
    Map<Long, byte[]> bodies = new HashMap<>();
    session.queue(
        "SELECT seq, bytes FROM @body WHERE seq {IN}",
        Rows.numbers(events.stream().map(StoredEvent::seq).toList()),
        row -> bodies.put(row.getLong(1), row.getBytes(2)));
    return StoredEvent.withPayments(session, events).stream()
        .map(
            event ->
                new Parcel(
                    event,
                    bodies.get(event.seq()),
                    debts.getOrDefault(event.seq(), Debt.FRESH),
                    !debts.containsKey(event.seq()),
                    Stream.of(event.concerns(), event.alias())
                        .filter(Objects::nonNull)
                        .distinct()
                        .toList()))
        .toList();
  }

  private List<Parcel> opened(List<Parcel> parcels) {
    for (Parcel parcel : parcels) {
      open.add(parcel.seq());
      if (parcel.isFresh()) {
        openFresh.add(parcel.seq());
      }
    }
    return parcels;
  }

  private static Sized sized(ResultSet row) throws SQLException {
    return new Sized(row.getLong(1), row.getLong(2));
  }

  private static List<Long> within(List<Sized> events) {
    return BodyPage.within(STEP_BYTES, events, Sized::bytes).stream().map(Sized::seq).toList();
  }
}
