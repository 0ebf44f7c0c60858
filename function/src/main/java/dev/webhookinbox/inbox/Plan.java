package dev.webhookinbox.inbox;

import dev.webhookinbox.event.Batch;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.event.Outcome;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.event.Seal;
import dev.webhookinbox.event.Unusable;
import dev.webhookinbox.ledger.Draft;
import dev.webhookinbox.ledger.Journal;
import dev.webhookinbox.text.Printable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decides what each delivery of a batch comes to, and what is to be written. It does no I/O. */
final class Plan {
  /** A new event, its place in the inbox, its payment if it has one, and what it announces. */
  record Accepted(
      long seq, Event event, @Nullable String payment, List<Entry> entries, boolean changed) {}

  /** A seal that has come for the first time. */
  record Sealed(String source, Seal seal) {}

  final List<Sealed> sealed = new ArrayList<>();
  final List<Outcome> outcomes = new ArrayList<>();
  final List<Accepted> accepted = new ArrayList<>();
  final Journal journal;

  /** By {@link HeldId}. */
  final Map<String, Unusable> holds = new LinkedHashMap<>();

  /** What is applied now, and may have been held by an earlier batch. */
  final List<Reading> released = new ArrayList<>();

  private final BatchSnapshot snapshot;
  private final Draft<KnownEvent> known;
  private final Draft<String> seals;
  private final boolean lacksEffects;

  /** Each delivery sees those before it. */
  Plan(BatchSnapshot snapshot, List<Reading> readings, boolean hasEffects, long now) {
    this.snapshot = snapshot;
    lacksEffects = snapshot.effects != null && !hasEffects;
    known = new Draft<>(snapshot.events);
    seals = new Draft<>(snapshot.seals);
    journal = new Journal(snapshot.ledger, now);
    for (Reading reading : readings) {
      outcomes.add(decide(reading));
    }
  }

  /** The new events that effects hear of. */
  List<Accepted> announced() {
    return accepted.stream().filter(row -> row.event.context().origin() != Origin.HISTORY).toList();
  }

  private Outcome decide(Reading reading) {
    // This comes first, since the signature of a duplicate or a held delivery could be reused too.
    if (!seal(reading.source(), reading.delivery().seal())) {
      return new Outcome.Refused(
          new Problem(Code.SIGNATURE_MISMATCH, "this signature came before, with another body"));
    }
    seals.finish(true);
    int sealedBefore = sealed.size();
    if (reading instanceof Unusable unusable) {
      KnownEvent earlier = known.get(KnownEvent.key(reading.source(), reading.id()));
      return earlier != null && earlier.matches(reading)
          ? new Outcome.Duplicate()
          : hold(reading, unusable.problem());
    }
    List<Accepted> fresh = new ArrayList<>();
    try {
      for (Event sent : reading.events()) {
        Event event = ifNew(sent, reading instanceof Batch batch && batch.vouchedFor());
        if (event != null) {
          fresh.add(accept(event, snapshot.lastSeq + accepted.size() + fresh.size() + 1));
        }
      }
    } catch (Refusal refusal) {
      finish(false);
      sealed.subList(sealedBefore, sealed.size()).clear();
      return hold(reading, refusal.problem());
    }
    finish(true);
    if (fresh.isEmpty()) {
      return new Outcome.Duplicate();
    }
    accepted.addAll(fresh);
    if (snapshot.anyHeld || !holds.isEmpty()) {
      holds.remove(HeldId.of(reading));
      released.add(reading);
    }
    return new Outcome.Accepted();
  }

  /**
   * Null for a duplicate. Refuses an event that may be one, unless the operator has vouched for it.
   */
  private @Nullable Event ifNew(Event event, boolean vouchedFor) throws Refusal {
    KnownEvent earlier = known.get(KnownEvent.key(event.source(), event.id()));
    Seal seal = event.context().seal();
    String content = seal == null ? null : seals.get(KnownEvent.key(event.source(), seal.name()));
    if (earlier == null && (seal == null || content == null || content.equals(seal.content()))) {
      return event;
    }
    String secondId = KnownEvent.secondId(event);
    if (known.get(KnownEvent.key(event.source(), secondId)) != null) {
      return null;
    } else if (earlier != null && earlier.matches(event)) {
      String why = journal.doubtAboutRetry(event);
      if (why == null) {
        return null;
      }
      requireVouchedFor(vouchedFor, Code.POSSIBLE_REPEAT, "its id was applied before, but " + why);
    } else if (!event.entries().isEmpty()) {
      throw new Refusal(Code.ID_REUSED, reused(event) + ": give each event its own id");
    } else if (seal != null) {
      requireVouchedFor(
          vouchedFor,
          Code.POSSIBLE_REPEAT,
          "these bytes were applied before, under another id or type, which are not signed");
    } else {
      requireVouchedFor(vouchedFor, Code.ID_REUSED, reused(event));
    }
    return event.withId(secondId);
  }

  /** Refuses an event that may be a repeat, unless the operator has said that it is new. */
  private static void requireVouchedFor(boolean vouchedFor, Code code, String why) throws Refusal {
    if (!vouchedFor) {
      throw new Refusal(
          code, why + ": if this is a new event, use held apply; if it is a repeat, dismiss it");
    }
  }

  private static String reused(Event event) {
    return "the id " + Printable.quoted(event.id()) + " was accepted before with other content";
  }

  private Accepted accept(Event event, long seq) throws Refusal {
    if (lacksEffects && event.context().origin() != Origin.HISTORY) {
      throw new Refusal(
          new Problem(
              Code.EFFECTS_MISSING,
              "this inbox runs effects, and none is loaded here, so nothing was applied: send it"
                  + " again",
              adviceOnEffects(String.valueOf(snapshot.effects))));
    }
    known.put(
        KnownEvent.key(event.source(), event.id()),
        new KnownEvent(event.type(), event.fingerprint(), event.senderId()));
    seal(event.source(), event.context().seal());
    Journal.Booked booked = journal.receive(seq, event);
    return new Accepted(seq, event, booked.payment(), booked.announced(), booked.changed());
  }

  /** Keeps a seal that is new. False if it is known with other content. */
  private boolean seal(String source, @Nullable Seal seal) {
    if (seal == null) {
      return true;
    }
    String key = KnownEvent.key(source, seal.name());
    if (seals.get(key) == null) {
      seals.put(key, seal.content());
      sealed.add(new Sealed(source, seal));
    }
    return seal.content().equals(seals.get(key));
  }

  static String adviceOnEffects(String names) {
    return "it ran "
        + names
        + "; use --effects or, to give them up, run: webhook-inbox forget-effects";
  }

  private void finish(boolean keep) {
    known.finish(keep);
    seals.finish(keep);
    journal.finish(keep);
  }

  private Outcome hold(Reading reading, Problem problem) {
    holds.put(HeldId.of(reading), reading.failed(problem));
    return new Outcome.Held(problem);
  }
}
