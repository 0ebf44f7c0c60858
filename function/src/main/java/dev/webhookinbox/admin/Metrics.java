package dev.webhookinbox.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.forward.Forwards;
import dev.webhookinbox.http.Activity;
import dev.webhookinbox.http.Answer;
import dev.webhookinbox.sync.SyncStatus;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * Prometheus's text format. A label is a source's or a destination's name, or a word of our own, so
 * none needs escaping, and all are few.
 */
final class Metrics {
  private static final List<String> OUTCOMES = List.of("accepted", "duplicate", "held", "refused");

  private final StringBuilder text = new StringBuilder();
  private String name = "";

  private Metrics() {}

  static Answer of(Health.Report report, Activity activity, Set<String> sources) {
    Metrics metrics = new Metrics();
    metrics.family(
        "deliveries_total",
        "counter",
        "Requests that this instance has answered. The source is empty if they named none.");
    for (String source : Stream.concat(Stream.of(""), sources.stream()).toList()) {
      for (String outcome : OUTCOMES) {
        metrics.sample(activity.count(source, outcome), "source", source, "outcome", outcome);
      }
    }
    metrics
        .family("delivery_seconds_total", "counter", "The time that those answers took.")
        .sample(activity.spent().toNanos() / 1e9);
    metrics.family("attention", "gauge", "How many things of each kind need a person.");
    for (Health.Kind kind : Health.Kind.values()) {
      metrics.sample(
          report.status().attention().stream()
              .filter(concern -> concern.kind() == kind)
              .mapToLong(Health.Concern::count)
              .sum(),
          "kind",
          kind.label());
    }
    if (report.figures() != null) {
      metrics.add(report.figures());
    }
    return Answer.of(
        200, "text/plain; version=0.0.4; charset=utf-8", metrics.text.toString().getBytes(UTF_8));
  }

  private void add(Health.Figures figures) {
    family("forwards", "gauge", "Events that the app does not have yet.");
    for (Forwards.Summary each : figures.forwards()) {
      sample(each, "queued", each.queued());
      sample(each, "waiting", each.waiting());
      sample(each, "failed", each.failed());
    }
    family("last_delivery_timestamp_seconds", "gauge", "When a new event was last delivered.");
    figures.lastDeliveries().forEach((source, at) -> sample(at.getEpochSecond(), "source", source));
    family("last_sync_timestamp_seconds", "gauge", "When a sync last completed; 0 if none has.");
    for (SyncStatus sync : figures.syncs()) {
      Instant completed = requireNonNullElse(sync.completeAt(), Instant.EPOCH);
      sample(completed.getEpochSecond(), "source", sync.source());
    }
  }

  private Metrics family(String suffix, String type, String help) {
    name = "webhook_inbox_" + suffix;
    text.append("# HELP %s %s\n# TYPE %s %s\n".formatted(name, help, name, type));
    return this;
  }

  private void sample(Forwards.Summary of, String state, long count) {
    sample(count, "source", of.source(), "destination", of.destination(), "state", state);
  }

  /** {@code labels} are names and values, in turn. */
  private void sample(Number value, String... labels) {
    StringJoiner pairs = new StringJoiner(",", "{", "}").setEmptyValue("");
    for (int i = 0; i < labels.length; i += 2) {
      pairs.add(labels[i] + "=\"" + labels[i + 1] + '"');
    }
    text.append(name).append(pairs).append(' ').append(value).append('\n');
  }
}
