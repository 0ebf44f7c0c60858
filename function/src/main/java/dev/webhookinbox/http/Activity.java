package dev.webhookinbox.http;

import dev.webhookinbox.event.Outcome;
import dev.webhookinbox.event.Problem;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/**
 * Counts what this instance has answered since it started. The counts are kept in memory, because a
 * refused request must never write to the database.
 */
public final class Activity {
  /** One refusal. */
  public record Item(Instant at, String source, int status, String reason, String message) {}

  /** A source's 401s since its last stored delivery. */
  public record Run(long length, Item latest) {}

  private static final int KEPT = 50;

  private final Deque<Item> latest = new ArrayDeque<>();
  private final Map<String, Run> runs = new ConcurrentHashMap<>();
  private final Map<String, Map<String, LongAdder>> outcomes = new ConcurrentHashMap<>();
  private final LongAdder nanos = new LongAdder();

  /** {@code source} is empty for a request that named none. */
  public void add(Instant at, String source, Outcome outcome, long tookNanos) {
    outcomes
        .computeIfAbsent(source, name -> new ConcurrentHashMap<>())
        .computeIfAbsent(outcome.label(), label -> new LongAdder())
        .increment();
    nanos.add(tookNanos);
    if (outcome instanceof Outcome.Refused refused) {
      Problem.Code code = refused.problem().code();
      keep(
          new Item(
              at.truncatedTo(ChronoUnit.MILLIS),
              source,
              code.status(),
              code.label(),
              refused.problem().inFull()));
    } else {
      runs.remove(source);
    }
  }

  private synchronized void keep(Item item) {
    latest.addFirst(item);
    if (latest.size() > KEPT) {
      latest.removeLast();
    }
    if (item.status == 401 && !item.source.isEmpty()) {
      runs.merge(item.source, new Run(1, item), (run, one) -> new Run(run.length + 1, item));
    }
  }

  /** The latest refusals, newest first. */
  public synchronized List<Item> refusals() {
    return List.copyOf(latest);
  }

  public Collection<Run> runs() {
    return new TreeMap<>(runs).values();
  }

  public long count(String source, String outcome) {
    LongAdder count = outcomes.getOrDefault(source, Map.of()).get(outcome);
    return count == null ? 0 : count.sum();
  }

  /** The time that all the answers took. */
  public Duration spent() {
    return Duration.ofNanos(nanos.sum());
  }
}
