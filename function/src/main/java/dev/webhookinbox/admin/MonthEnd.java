package dev.webhookinbox.admin;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.webhookinbox.books.Closings;
import dev.webhookinbox.books.HeldDeliveries;
import dev.webhookinbox.books.Period;
import dev.webhookinbox.books.Totals;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.event.Unusable;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.sync.Coverage;
import dev.webhookinbox.sync.Differences;
import java.sql.SQLException;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Closes one month, unless something stands in the way. */
public final class MonthEnd {
  /** A reason not to close. Its message says what to do. */
  public record Obstacle(String kind, @Nullable String source, long count, String message) {}

  /** The month's figures, and what they were checked against, whether or not it was closed. */
  public record Report(
      boolean closed,
      String month,
      String zone,
      List<Totals.Total> totals,
      List<Coverage.Checked> checked,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> notes,
      List<Obstacle> obstacles) {}

  /**
   * Where a month stands, and what closing it now would record.
   *
   * @param report whose {@code closed} says whether it has been closed
   * @param changed whether live money in it has changed since then
   */
  record Standing(
      @JsonUnwrapped Report report, Closings.@Nullable Closing closing, boolean changed) {}

  private final Database database;
  private final Map<String, Source> sources;
  private final YearMonth month;
  private final Period period;

  MonthEnd(Database database, Map<String, Source> sources, YearMonth month, ZoneId zone) {
    this.database = database;
    this.sources = sources;
    this.month = month;
    this.period = Period.of(month, zone);
  }

  Report close(boolean anyway, Instant now) {
    List<Obstacle> obstacles = obstacles(now);
    if (!obstacles.isEmpty() && !anyway) {
      return database.read(session -> report(session, false, obstacles));
    }
    return database.write(
        session -> {
          Report report = report(session, true, obstacles);
          Closings.add(session, month, period.zone(), now, JsonText.write(report));
          return report;
        });
  }

  Standing standing(Instant now) {
    List<Obstacle> obstacles = obstacles(now);
    return database.read(
        session -> {
          Closings.Closing closing = Closings.latest(session, month.toString()).orElse(null);
          return new Standing(
              report(session, closing != null, obstacles),
              closing,
              Closings.changed(session).contains(month.toString()));
        });
  }

  private Report report(Session session, boolean closed, List<Obstacle> obstacles)
      throws SQLException {
    List<Totals.Total> totals = Totals.over(session, period);
    Set<String> names = new TreeSet<>();
    totals.forEach(total -> names.add(total.source()));
    sources.values().stream()
        .filter(source -> !source.moneyTypes().isEmpty())
        .forEach(source -> names.add(source.name()));
    List<Coverage.Checked> checked = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (String source : names) {
      notes.addAll(Coverage.notes(session, source));
      checked.addAll(Coverage.of(session, source, period.startMillis(), period.endMillis()));
    }
    return new Report(
        closed, month.toString(), period.zone().getId(), totals, checked, notes, obstacles);
  }

  private List<Obstacle> obstacles(Instant now) {
    List<Obstacle> obstacles = new ArrayList<>();
    if (now.toEpochMilli() < period.endMillis()) {
      String message = month + " is not over yet in " + period.zone().getId() + ".";
      obstacles.add(new Obstacle("month_not_over", null, 1, message));
    }
    heldBySource().forEach((source, count) -> obstacles.add(held(source, count)));
    database
        .read(session -> Differences.countBySource(session, period))
        .forEach((source, count) -> obstacles.add(differences(source, count)));
    return obstacles;
  }

  private static Obstacle held(String source, long count) {
    String message =
        Attention.count(count, "held delivery", "held deliveries") + " may belong to this month.";
    return new Obstacle(Health.Kind.HELD.label(), source, count, message);
  }

  private static Obstacle differences(String source, long count) {
    String message = Attention.disagreement(count) + " in this month.";
    return new Obstacle(Health.Kind.SYNC_DIFFERS.label(), source, count, message);
  }

  /**
   * Counts the held deliveries that may belong to the month. Money moves before its event is
   * received, so a delivery from before the month's start cannot belong to it.
   */
  private Map<String, Long> heldBySource() {
    HeldDeliveries held = new HeldDeliveries(database);
    Map<String, Long> counts = new TreeMap<>();
    for (HeldDeliveries.Page page =
            held.list(Math.max(0, period.startMillis()) + "-", Listings.MAX_LIMIT);
        !page.held().isEmpty();
        page = held.list(page.next(), Listings.MAX_LIMIT)) {
      for (HeldDeliveries.Item item : page.held()) {
        if (held.delivery(item.id()).filter(delivery -> mayBelong(item, delivery)).isPresent()) {
          counts.merge(item.source(), 1L, Long::sum);
        }
      }
    }
    return counts;
  }

  /** A held delivery may belong to the month unless its source or its body shows otherwise. */
  private boolean mayBelong(HeldDeliveries.Item item, Delivery delivery) {
    Source source = sources.get(item.source());
    if (source == null ? item.source().equals(Source.DEFAULT) : source.isNative()) {
      return item.receivedAt().toEpochMilli() < period.endMillis();
    } else if (source == null) {
      return true;
    } else if (source.moneyTypes().isEmpty()) {
      return false;
    }
    Reading reading = source.read(delivery);
    return reading instanceof Unusable
        || item.reason().equals(Problem.Code.LEDGER_CONFLICT.label())
        || reading.events().stream()
            .map(Event::observations)
            .flatMap(List::stream)
            .anyMatch(this::mayBelong);
  }

  /**
   * A movement of money affects only its own month. Any other observation, such as a running sum of
   * refunds, can also correct an earlier month.
   */
  private boolean mayBelong(Observation observation) {
    long at = observation.figure().at().toEpochMilli();
    return !(observation instanceof Observation.BelongsTo)
        && at >= period.startMillis()
        && (at < period.endMillis() || !(observation instanceof Observation.Moved));
  }
}
