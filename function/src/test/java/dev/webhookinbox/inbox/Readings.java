package dev.webhookinbox.inbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.event.Context;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Effect;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Entry.Kind;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.event.Outcome;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.event.Unusable;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.text.Sha256;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What tests give to an inbox, made without any provider. */
public final class Readings {
  public static final Instant NOW = Instant.parse("2027-01-15T08:00:00Z");

  /** Of a delivered event that its body alone describes. */
  public static final Context PLAIN =
      new Context(Origin.WEBHOOK, Map.of(), List.of(), null, null, null);

  /** For effects: short, so that no test waits out the real one. */
  public static final Duration DEADLINE = Duration.ofMillis(700);

  private Readings() {}

  /** An event of the default source, whose fingerprint is its id and amount. */
  public static Event payment(String id, long amount) {
    Entry entry = Readings.entry(Kind.PAYMENT, id, id, new Money(amount, null), true);
    return new Event(
        "default", id, "payment", id + "=" + amount, List.of(entry), null, delivery(id), PLAIN);
  }

  /** A provider's event, which its id alone names. */
  public static Event event(String source, String id, Entry... entries) {
    String fingerprint = Sha256.of("told");
    return new Event(
        source, id, "told", fingerprint, of(source, NOW, entries), null, delivery(id), PLAIN);
  }

  /** An entry of the default source. The event that tells of it may give it another. */
  public static Entry entry(
      Kind kind, String reference, String payment, Money money, boolean live) {
    return new Entry("default", kind, reference, payment, money, live, NOW, null);
  }

  public static List<Entry> of(String source, Instant at, Entry... entries) {
    return Stream.of(entries)
        .map(
            e ->
                new Entry(
                    source,
                    e.kind(),
                    e.reference(),
                    e.payment(),
                    e.money(),
                    e.live(),
                    at,
                    e.account()))
        .toList();
  }

  public static Entry usd(Kind kind, String reference, long cents) {
    return Readings.entry(kind, reference, "pay_1", new Money(cents, "USD"), true);
  }

  /** As a provider's is: known by its id alone. */
  public static Unusable unusable(String source, String id) {
    return new Unusable(
        source,
        id,
        "told",
        Sha256.of("told"),
        new Problem(Code.INVALID_EVENT, "no amount"),
        delivery(id),
        Origin.WEBHOOK);
  }

  /** The same event in another delivery. */
  public static Event delivered(Event event, byte[] body, Instant at) {
    return new Event(
        event.source(),
        event.id(),
        event.type(),
        event.fingerprint(),
        of(event.source(), at, event.entries().toArray(Entry[]::new)),
        event.senderId(),
        new Delivery(Map.of(), body, at),
        PLAIN);
  }

  /** An outcome in a word or two: {@code accepted}, {@code held id_reused}. */
  public static String label(Outcome outcome) {
    return outcome.label()
        + (outcome.problem() == null ? "" : " " + outcome.problem().code().label());
  }

  /** Commits {@code readings} as one batch, on the calling thread. */
  public static List<String> commit(Inbox inbox, List<? extends Reading> readings) {
    List<PendingDelivery> jobs = readings.stream().map(PendingDelivery::new).toList();
    ((JdbcInbox) inbox).commit(jobs);
    return jobs.stream().map(job -> label(job.outcome().getNow(null))).toList();
  }

  /** An inbox on {@code database}, which may be a faulty one. */
  public static Inbox inbox(Database database, Effect... effects) {
    return new JdbcInbox(database, new Effects(List.of(effects), DEADLINE));
  }

  private static Delivery delivery(String id) {
    return new Delivery(Map.of(), ("body of " + id).getBytes(UTF_8), NOW);
  }
}
