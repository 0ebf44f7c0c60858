package dev.webhookinbox.admin;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.webhookinbox.books.Closings;
import dev.webhookinbox.forward.Destination;
import dev.webhookinbox.forward.Forwards;
import dev.webhookinbox.http.Activity;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.store.StoreException;
import dev.webhookinbox.sync.Coverage;
import dev.webhookinbox.sync.Sync;
import dev.webhookinbox.sync.SyncStatus;
import dev.webhookinbox.text.Printable;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the inbox's state is, and what of it needs a person. The status, the metrics and the page
 * all show this.
 */
public final class Health {
  /** What can need attention. */
  public enum Kind {
    DATABASE,
    EFFECTS_MISSING,
    HELD,
    FORWARD_FAILED,
    FORWARD_LATE,
    FORWARD_FILTER,
    SYNC_STALE,
    SYNC_DIFFERS,
    UNCHECKED,
    ENDPOINT,
    NOT_SENT,
    CLOSED_MONTH_CHANGED,
    IMPLAUSIBLE,
    QUIET,
    REFUSED;

    @JsonValue
    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** One thing that needs attention. Its message says what is wrong, and what to do. */
  public record Concern(
      Kind kind,
      @Nullable String source,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String destination,
      long count,
      String message) {}

  /**
   * It is ok when nothing needs attention.
   *
   * @param checked for each source that books a provider's money, when the two are known to have
   *     agreed
   * @param notes what that leaves out
   */
  public record Status(
      boolean ok,
      List<Concern> attention,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Coverage.Checked> checked,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> notes) {}

  /** What the database says. Its maps are by source. */
  record Figures(
      long held,
      List<Forwards.Summary> forwards,
      List<SyncStatus> syncs,
      Map<String, Instant> lastDeliveries) {}

  /**
   * @param figures null if the database cannot be read
   */
  record Report(Status status, @Nullable Figures figures) {}

  private static final Duration LATE = Duration.ofMinutes(15);
  private static final Duration STALE = Sync.INTERVAL.multipliedBy(4);

  /** Fewer refusals may be a stranger's probes. */
  private static final int REFUSALS_OF_A_RUN = 5;

  /** A provider's retries come within a day of each other. */
  private static final Duration RUN_LAPSES = Duration.ofDays(1);

  private final Map<String, Source> sources;
  private final Instant now;
  private final List<Concern> attention = new ArrayList<>();

  private Health(Map<String, Source> sources, Instant now) {
    this.sources = sources;
    this.now = now;
  }

  /**
   * @param activity null in a command, which receives nothing and loads no effects
   */
  static Report of(
      Inbox inbox, Map<String, Source> sources, @Nullable Activity activity, Instant now) {
    Health health = new Health(sources, now);
    Figures figures = null;
    try {
      figures = inbox.database().read(health::read);
      health.judge(figures);
      inbox.database().read(health::judgeTheBooks);
      inbox.database().checkWritable();
      if (activity != null) {
        inbox.warnings().forEach(warning -> health.note(Kind.EFFECTS_MISSING, null, 1, warning));
      }
    } catch (StoreException e) {
      health.note(Kind.DATABASE, null, 1, e.problem().inFull());
    }
    if (activity != null) {
      activity.runs().forEach(health::judge);
    }
    return new Report(health.status(figures == null ? List.of() : figures.syncs), figures);
  }

  private Status status(List<SyncStatus> syncs) {
    Map<String, List<Coverage.Checked>> checked = new TreeMap<>();
    for (Source source : sources.values()) {
      if (!source.moneyTypes().isEmpty() && !source.isNative()) {
        checked.put(source.name(), List.of(Coverage.none(source.name())));
      }
    }
    List<String> notes = new ArrayList<>();
    for (SyncStatus sync : syncs) {
      checked.put(sync.source(), sync.checked());
      sync.notes().forEach(note -> notes.add(sync.source() + ": " + note));
    }
    return new Status(
        attention.isEmpty(),
        attention,
        checked.values().stream().flatMap(List::stream).toList(),
        notes);
  }

  private Figures read(Session session) throws SQLException {
    Map<String, Instant> lastDeliveries = new TreeMap<>();
    for (String source : sources.keySet()) {
      session.scan(
          // As a range, the source makes any planner use its index, and not walk the whole inbox.
          "SELECT received_at FROM @inbox WHERE source >= ? AND source <= ? AND origin = 'webhook'"
              + " ORDER BY source DESC, seq DESC LIMIT 1",
          row -> lastDeliveries.put(source, Instant.ofEpochMilli(row.getLong(1))),
          source,
          source);
    }
    return new Figures(
        session.number("SELECT count(*) FROM @held"),
        Forwards.summaries(session),
        SyncStatus.all(session, sources, now),
        lastDeliveries);
  }

  private void judge(Figures figures) {
    if (figures.held > 0) {
      note(
          Kind.HELD,
          null,
          figures.held,
          "Deliveries that are held, and not applied: " + figures.held + ". See held.");
    }
    figures.forwards.forEach(this::judge);
    figures.syncs.forEach(this::judge);
    for (Source source : sources.values()) {
      Instant last = figures.lastDeliveries.get(source.name());
      if (source.quietAfter() != null && (last == null || isOlder(last, source.quietAfter()))) {
        note(
            Kind.QUIET,
            source.name(),
            1,
            "No new event has been delivered"
                + since(last)
                + ". Check that the sender has not turned the endpoint off.");
      }
    }
  }

  private void judge(SyncStatus sync) {
    String source = sync.source();
    if (sync.completeAt() == null || isOlder(sync.completeAt(), STALE)) {
      String why =
          requireNonNullElse(sync.error(), "run sync, and check that serve or tick is running");
      note(
          Kind.SYNC_STALE,
          source,
          1,
          "Sync has not completed" + since(sync.completeAt()) + ": " + why + ".");
    }
    if (sync.differences() > 0) {
      note(
          Kind.SYNC_DIFFERS,
          source,
          sync.differences(),
          "Points on which the provider disagrees: " + sync.differences() + ". See sync.");
    }
    if (sync.endpointDisabled()) {
      note(
          Kind.ENDPOINT,
          source,
          1,
          "The provider has disabled the endpoint, and delivers nothing. Enable it again there.");
    }
    String prefix = "WEBHOOK_" + source.toUpperCase(Locale.ROOT);
    if (sync.statementProblem() != null) {
      note(
          Kind.UNCHECKED,
          source,
          1,
          "The statement cannot be checked: "
              + sync.statementProblem()
              + ". To do without it, set "
              + prefix
              + "_STATEMENT=false.");
    }
    String setting = prefix + "_HISTORY_BEFORE";
    if (sync.notSent() > 0 && !sync.delivered()) {
      note(
          Kind.ENDPOINT,
          source,
          sync.notSent(),
          "No webhook has ever arrived, though payments were made since the inbox was set up: "
              + sync.notSent()
              + ". Check the endpoint. For a rehearsal or a retired account, set "
              + setting
              + ".");
    } else if (sync.notSent() > 0) {
      note(
          Kind.NOT_SENT,
          source,
          sync.notSent(),
          "Payments from between the inbox's set-up and its first webhook, which were not sent to"
              + " your app or effects: "
              + sync.notSent()
              + ". Set "
              + setting
              + " to the time when your earlier handler stopped, and sync announces those from"
              + " after it. An app that was set up later gets them with forwards retry --since.");
    }
  }

  private boolean judgeTheBooks(Session session) throws SQLException {
    Forwards.nearMisses(session, sources.values()).forEach(this::judge);
    for (String month : Closings.changed(session)) {
      note(
          Kind.CLOSED_MONTH_CHANGED,
          null,
          1,
          "Live money in "
              + month
              + " has changed since it was closed. See ledger --changes --month "
              + month
              + ", and close it again.");
    }
    session.scan(
        "SELECT source, count(*), min(reference) FROM @inbox_payment WHERE excess > 0 GROUP BY"
            + " source ORDER BY source",
        row ->
            note(
                Kind.IMPLAUSIBLE,
                row.getString(1),
                row.getLong(2),
                "Payments that are refunded beyond their amount: "
                    + row.getLong(2)
                    + ". The first is "
                    + row.getString(1)
                    + ":payment:"
                    + Printable.of(row.getString(3))
                    + ". Void the entry that is wrong, or accept the payment as it is."));
    return true;
  }

  private void judge(Forwards.Summary forwards) {
    String app =
        forwards.destination().equals(Destination.DEFAULT) ? "your app" : forwards.destination();
    if (forwards.failed() > 0) {
      String message =
          "Events that could not be forwarded to "
              + app
              + ", and are no longer retried: "
              + forwards.failed()
              + ". See forwards.";
      attention.add(
          new Concern(
              Kind.FORWARD_FAILED,
              forwards.source(),
              forwards.destination(),
              forwards.failed(),
              message));
    }
    long unsent = forwards.queued() + forwards.waiting();
    if (forwards.oldest() != null
        && (forwards.state() == Forwards.State.PAUSED || isOlder(forwards.oldest(), LATE))) {
      String message =
          "Events that have waited for "
              + app
              + since(forwards.oldest())
              + ": "
              + unsent
              + ". It is "
              + forwards.state().label()
              + ". See forwards.";
      attention.add(
          new Concern(
              Kind.FORWARD_LATE, forwards.source(), forwards.destination(), unsent, message));
    }
  }

  private void judge(Forwards.NearMiss miss) {
    String message =
        "The types of the destination "
            + miss.destination()
            + " name "
            + Printable.quoted(miss.name())
            + ", which no event has had. Did you mean "
            + Printable.quoted(miss.type())
            + "? Once it is mended, forwards retry --since sends what was passed over.";
    attention.add(new Concern(Kind.FORWARD_FILTER, null, miss.destination(), 1, message));
  }

  private void judge(Activity.Run run) {
    if (run.length() >= REFUSALS_OF_A_RUN && !isOlder(run.latest().at(), RUN_LAPSES)) {
      note(
          Kind.REFUSED,
          run.latest().source(),
          run.length(),
          "The last "
              + run.length()
              + " deliveries were refused; "
              + run.latest().message()
              + ". See explain.");
    }
  }

  private void note(Kind kind, @Nullable String source, long count, String message) {
    attention.add(new Concern(kind, source, null, count, message));
  }

  private boolean isOlder(Instant time, Duration age) {
    return time.plus(age).isBefore(now);
  }

  private static String since(@Nullable Instant time) {
    return time == null ? " yet" : " since " + time.truncatedTo(ChronoUnit.SECONDS);
  }
}
