package dev.webhookinbox.admin;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.webhookinbox.books.Closings;
import dev.webhookinbox.forward.Forwards;
import dev.webhookinbox.http.Activity;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.store.StoreException;
import dev.webhookinbox.sync.Coverage;
import dev.webhookinbox.sync.SyncStatus;
import java.sql.SQLException;
import java.time.Instant;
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
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * One thing that needs attention. Its message says what is wrong, and what to do.
   *
   * @param subject the month that has changed, or the key of the first implausible payment
   */
  public record Concern(
      Kind kind,
      @Nullable String source,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String destination,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String subject,
      long count,
      String message) {}

  /**
   * The inbox's state, which is {@code ok} when nothing needs attention.
   *
   * @param failing what is failing now, and will need attention if it lasts
   * @param checked for each source that books a provider's money, when the two are known to have
   *     agreed
   * @param notes what those checks leave out
   */
  public record Status(
      boolean ok,
      List<Concern> attention,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Concern> failing,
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

  private final Map<String, Source> sources;
  private final Instant now;
  private final Attention attention;

  private Health(Map<String, Source> sources, Instant now) {
    this.sources = sources;
    this.now = now;
    this.attention = new Attention(now);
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
      health.inspect(figures);
      inbox.database().read(health::inspectBooks);
      inbox.database().checkWritable();
      if (activity != null) {
        inbox
            .warnings()
            .forEach(warning -> health.attention.add(Kind.EFFECTS_MISSING, null, 1, warning));
      }
    } catch (StoreException e) {
      health.attention.add(Kind.DATABASE, null, 1, e.problem().inFull());
    }
    if (activity != null) {
      activity.runs().forEach(health.attention::refusals);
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
        attention.needed.isEmpty(),
        attention.needed,
        attention.failing,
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

  private void inspect(Figures figures) {
    attention.held(figures.held);
    figures.forwards.forEach(attention::forwards);
    figures.syncs.forEach(attention::sync);
    sources
        .values()
        .forEach(
            source -> attention.lastDelivery(source, figures.lastDeliveries.get(source.name())));
  }

  private boolean inspectBooks(Session session) throws SQLException {
    Forwards.nearMisses(session, sources.values()).forEach(attention::nearMiss);
    Closings.changed(session).forEach(attention::changedMonth);
    session.scan(
        "SELECT source, count(*), min(reference) FROM @inbox_payment WHERE excess > 0 GROUP BY"
            + " source ORDER BY source",
        row -> attention.implausible(row.getString(1), row.getLong(2), row.getString(3)));
    return true;
  }
}
