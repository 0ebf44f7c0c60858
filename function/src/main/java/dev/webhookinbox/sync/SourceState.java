package dev.webhookinbox.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.webhookinbox.books.Events;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.ledger.Line;
import dev.webhookinbox.provider.Api;
import dev.webhookinbox.provider.ApiAccess;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.provider.SyncSettings;
import dev.webhookinbox.statement.Matching;
import dev.webhookinbox.store.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What sync remembers of one source, as JSON. Each account has a {@link Bookmark} besides. Times
 * are in Unix milliseconds.
 */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
@JsonIgnoreProperties(ignoreUnknown = true)
final class SourceState {
  /**
   * What the user has asked for, until a run completes it.
   *
   * @param since from when to import history, if at all
   * @param to the time up to which every seller is to be listed; 0 if that round was given up
   */
  @JsonIgnoreProperties(ignoreUnknown = true)
  record Unfinished(@Nullable Long since, long to) {}

  private static final int BATCH_EVENTS = 100;

  /**
   * The API's host and mode. The state is discarded when they change, as it describes other data.
   */
  String api = "";

  boolean live;

  /** When the inbox was first opened with this source. It is stored in a column of its own. */
  @JsonIgnore long setUp;

  /** When the first real delivery came, to the second. Format 2 also set it at the first sync. */
  @Nullable Long start;

  /** Whether a real webhook has ever come. */
  boolean delivered;

  /** A hash of the key, and where the lists stood when it was first used. */
  String key = "";

  long keyFrom;

  /** The account that the first real delivery with a body named; empty text if it named none. */
  @Nullable String account;

  /** The types that the source has received. */
  Set<String> received = new TreeSet<>();

  /**
   * The last event that was read to work out {@link #start}, {@link #account} and {@link
   * #received}.
   */
  long surveyedSeq;

  /** The last event whose entries were looked for under other sources. */
  long doublesSeq;

  /** Format 2's one mark for all accounts, until each has a bookmark. */
  @Nullable Long mark;

  /** Where history ended in the last run. */
  @Nullable Long historyEnd;

  /** Whether {@link #historyEnd} came from the setting {@code HISTORY_BEFORE}. */
  boolean historyIsSet;

  @Nullable Unfinished unfinished;

  /**
   * Our endpoint as the provider last described it. If it is null, {@link #whyNoEndpoint} says why.
   */
  Api.@Nullable Endpoint endpoint;

  @Nullable String whyNoEndpoint;
  long endpointAskedAt;
  long sellersAskedAt;

  /** What has been checked for all the accounts. */
  List<Coverage.Span> checked = List.of();

  /** How many imports the user has asked for. The last one began at {@link #importedSince}. */
  long imports;

  long importedSince = Long.MAX_VALUE;

  /** The time compared with the statement. It counts only where it overlaps {@link #checked}. */
  Coverage.@Nullable Span statementChecked;

  /** Why the statement cannot be checked, if it cannot. */
  @Nullable String statementProblem;

  /** The last change to the ledger that {@link #doubtFrom} takes account of. */
  long changeId;

  /** The time of the earliest money that deliveries have changed since the last complete run. */
  long doubtFrom = Long.MAX_VALUE;

  /** The notes on what the last run left unchecked. */
  List<String> notes = List.of();

  /** Empty unless the source has been synced. */
  static Optional<SourceState> load(Session session, String source) throws SQLException {
    return session.first(
        "SELECT state, set_up_at FROM @sync WHERE source = ? AND state <> ''",
        row -> {
          SourceState state = JsonText.read(row.getString(1), SourceState.class);
          state.setUp = row.getObject(2) == null ? requireNonNull(state.start) : row.getLong(2);
          return state;
        },
        source);
  }

  /**
   * Loads the state for the source's host and mode, or starts a new one, and brings it up to date
   * with the deliveries that have come since.
   */
  static SourceState of(Session session, Source source, long now) throws SQLException {
    ApiAccess access = requireNonNull(source.api());
    String api = access.url() + (access.live() ? " live" : " test");
    SourceState state =
        load(session, source.name()).filter(stored -> stored.api.equals(api)).orElse(null);
    if (state == null) {
      state = new SourceState();
      long setUp = session.number("SELECT set_up_at FROM @sync WHERE source = ?", source.name());
      state.setUp = setUp == 0 ? now : setUp;
    }
    state.api = api;
    state.live = access.live();
    state.readDeliveries(session, source.name(), access.api());
    return state;
  }

  /** What sync finds from before this is history. Until a delivery has come, all of it is. */
  long historyEnd(SyncSettings settings) {
    Instant set = settings.historyBefore();
    return set != null ? set.toEpochMilli() : requireNonNullElse(start, Long.MAX_VALUE);
  }

  /** Sync looks no further back than this, unless it is asked to. */
  long floor(SyncSettings settings) {
    return Math.min(
        Math.min(setUp / 1000 * 1000, historyEnd(settings)),
        requireNonNullElse(start, Long.MAX_VALUE));
  }

  /** What has been checked, up to the earliest money that has changed since. */
  List<Coverage.Span> stillChecked(Session session, String source) throws SQLException {
    noteLateChanges(session, source);
    List<Coverage.Span> spans =
        new ArrayList<>(Coverage.within(checked, Long.MIN_VALUE, doubtFrom));
    if (statementChecked != null) {
      long changed = Matching.changedFrom(session, source, live);
      spans.addAll(Coverage.within(List.of(statementChecked), Long.MIN_VALUE, changed));
    }
    return spans;
  }

  /**
   * Moves {@link #doubtFrom} back to the earliest money that has changed since the last call, and
   * returns the time of each account's earliest changed payment. Besides webhooks, the changes of
   * an unfinished run count too, because a running sum of refunds dates its older part too early
   * until the refunds themselves are listed.
   */
  Map<String, Long> noteLateChanges(Session session, String source) throws SQLException {
    Map<String, Long> payments = new HashMap<>();
    if (!checked.isEmpty()) {
      session.scan(
          """
          SELECT coalesce(account, ''), kind, min(at) FROM @inbox_change c CROSS JOIN @total t
          WHERE c.id > ? AND t.id = c.total_id AND source = ? AND live = ? AND at >= ?
            AND (cause = 'webhook' OR (cause = 'sync' AND reference LIKE '%/earlier' AND ? = 1)) GROUP BY 1, 2
          """,
          row -> {
            doubtFrom = Math.min(doubtFrom, row.getLong(3));
            if (Line.kind(row.getString(2)) == Entry.Kind.PAYMENT) {
              payments.put(row.getString(1), row.getLong(3));
            }
          },
          changeId,
          source,
          live ? 1L : 0L,
          checked.stream().mapToLong(Coverage.Span::from).min().orElseThrow(),
          unfinished == null ? 0 : 1);
    }
    changeId = session.number("SELECT max(id) FROM @inbox_change");
    return payments;
  }

  /** Sample events have the word "sample" in their own id or their account's. */
  static boolean isSample(@Nullable String id) {
    return id != null && id.toLowerCase(Locale.ROOT).contains("sample");
  }

  private void readDeliveries(Session session, String source, Api api) throws SQLException {
    long last = Events.lastSeq(session);
    received.addAll(
        session.texts(
            "SELECT DISTINCT type FROM @inbox WHERE source = ? AND seq > ? AND origin = 'webhook'",
            source,
            surveyedSeq));
    while (account == null && surveyedSeq < last) {
      long from = surveyedSeq;
      surveyedSeq = last;
      session.scan(
          "SELECT seq, id, received_at, (SELECT bytes FROM @body b WHERE b.seq = i.seq), (SELECT"
              + " min(live) FROM @ledger l WHERE l.seq = i.seq), (SELECT min(account) FROM @ledger"
              + " l WHERE l.seq = i.seq) FROM @inbox i WHERE source = ? AND seq > ? AND origin ="
              + " 'webhook' ORDER BY seq LIMIT "
              + BATCH_EVENTS,
          row -> {
            surveyedSeq = row.getLong(1);
            noteDelivery(row, api);
          },
          source,
          from);
    }
    surveyedSeq = last;
  }

  /**
   * Notes a delivery if it is real. If its body was pruned, its entries give the mode and account.
   */
  private void noteDelivery(ResultSet delivery, Api api) throws SQLException {
    Json body = Json.NOTHING;
    try {
      body = delivery.getBytes(4) == null ? body : Json.parse(delivery.getBytes(4));
    } catch (Refusal notJson) {
      // A body that is not JSON is treated as if it were pruned.
    }
    String named = body.isPresent() ? api.accountOf(body) : delivery.getString(6);
    boolean inMode =
        body.isPresent()
            ? api.isInKeysMode(body)
            : delivery.getObject(5) == null || (delivery.getLong(5) != 0) == live;
    if (inMode && !isSample(delivery.getString(2)) && !isSample(named)) {
      delivered = true;
      start = start != null ? start : delivery.getLong(3) / 1000 * 1000;
      if (account == null && (body.isPresent() || named != null)) {
        account = requireNonNullElse(named, Account.OWN);
      }
    }
  }
}
