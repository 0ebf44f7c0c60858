package dev.webhookinbox.admin;

import dev.webhookinbox.books.HeldDeliveries;
import dev.webhookinbox.books.Progress;
import dev.webhookinbox.event.Batch;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Outcome;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.inbox.HeldId;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.StoreException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Runs held deliveries through the pipeline again. They were authenticated when they arrived, and
 * the inbox treats them like any retry, so none is ever applied twice.
 */
public final class Replay {
  /**
   * The outcome of a replay.
   *
   * @param notes why deliveries are still held, for the first hundred of them
   */
  public record Summary(long applied, long duplicate, long stillHeld, List<String> notes) {}

  private static final int PAGE = 100;

  private final Inbox inbox;
  private final HeldDeliveries held;
  private final Map<String, Source> sources;
  private final List<String> notes = new ArrayList<>();
  private final Set<String> heldAnew = new HashSet<>();
  private final boolean appliesRepeats;
  private long applied;
  private long duplicate;
  private long stillHeld;

  /** With {@code appliesRepeats}, an event that may be a repeat is applied as a new one. */
  Replay(Inbox inbox, Map<String, Source> sources, boolean appliesRepeats) {
    this.appliesRepeats = appliesRepeats;
    this.inbox = inbox;
    this.held = new HeldDeliveries(inbox.database());
    this.sources = sources;
  }

  Summary all(Progress progress) {
    HeldDeliveries.Page page = held.list(HeldDeliveries.START, PAGE);
    for (long count = page.count(); !page.held().isEmpty(); page = held.list(page.next(), PAGE)) {
      for (HeldDeliveries.Item item : page.held()) {
        if (!heldAnew.contains(item.id())) {
          replay(item);
        }
        progress.report("replaying", applied + duplicate + stillHeld, count);
      }
    }
    return new Summary(applied, duplicate, stillHeld, notes);
  }

  Summary one(HeldDeliveries.Item item) {
    replay(item);
    return new Summary(applied, duplicate, stillHeld, notes);
  }

  private void replay(HeldDeliveries.Item item) {
    Source source = sources.get(item.source());
    if (source == null) {
      countStillHeld(item.id(), "its source, " + item.source() + ", is not set up here");
    } else if (item.reason().equals(HeldDeliveries.ERASED)) {
      countStillHeld(item.id(), item.message());

    } else {
      Optional<Delivery> delivery = held.delivery(item.id());
      if (delivery.isPresent()) {
        Reading reading = source.read(delivery.get(), held.origin(item.id()));
        apply(
            item,
            appliesRepeats && !reading.events().isEmpty()
                ? new Batch(
                    source.name(), reading.fingerprint(), reading.events(), delivery.get(), true)
                : reading);
      }
    }
  }

  private void apply(HeldDeliveries.Item item, Reading reading) {
    Outcome outcome = inbox.apply(reading);
    String id = HeldId.of(reading);
    if (outcome instanceof Outcome.Refused refused) {
      throw new StoreException(refused.problem(), null);
    } else if (outcome instanceof Outcome.Held again) {
      countStillHeld(id, again.problem().inFull());
      // An unstorable delivery is held by the hash of its body, so its row is the same one again.
      if (id.equals(item.id())
          || (item.eventId() == null && again.problem().code() == Code.UNSTORABLE_EVENT)) {
        return;
      }
      heldAnew.add(id); // The delivery now reads differently, so it is held under another id.
    } else if (outcome instanceof Outcome.Accepted) {
      applied++;
    } else {
      duplicate++;
    }
    held.remove(item.id());
  }

  private void countStillHeld(String id, String why) {
    if (stillHeld++ < PAGE) {
      notes.add(id + ": " + why);
    }
  }
}
