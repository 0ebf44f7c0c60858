package dev.webhookinbox.event;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An authentic, valid event.
 *
 * @param entries every movement of money that it states outright, new or not
 * @param senderId the sender's own id where that is not signed, and so cannot serve as {@code id}
 */
public record Event(
    String source,
    String id,
    String type,
    String fingerprint,
    List<Entry> entries,
    @Nullable String senderId,
    Delivery delivery,
    Context context)
    implements Reading {

  public Event {
    entries = List.copyOf(entries);
    for (Entry entry : entries) {
      if (entry.money().currency() == null && !entry.reference().equals(id)) {
        throw new IllegalArgumentException(
            "an entry with no currency must have its event's id as its reference");
      }
    }
  }

  /** All that it says about its payment. */
  public List<Observation> observations() {
    List<Observation> all = new ArrayList<>();
    for (Entry entry : entries) {
      all.add(new Observation.Moved(entry));
    }
    all.addAll(context.observations());
    return all;
  }

  /** The same event, of another origin. */
  public Event from(Origin origin) {
    return new Event(
        source,
        id,
        type,
        fingerprint,
        entries,
        senderId,
        delivery,
        new Context(
            origin,
            context.headers(),
            context.observations(),
            context.payment(),
            context.alias(),
            context.seal()));
  }

  /** The same event, to be stored beside another that has its id. */
  public Event withId(String id) {
    return new Event(source, id, type, fingerprint, entries, senderId, delivery, context);
  }

  /** The same event with no bytes, for work that keeps many in memory. */
  public Event withoutBody() {
    return new Event(
        source,
        id,
        type,
        fingerprint,
        entries,
        senderId,
        new Delivery(Map.of(), new byte[0], delivery.receivedAt()),
        context);
  }

  @Override
  public Origin origin() {
    return context.origin();
  }

  @Override
  public List<Event> events() {
    return List.of(this);
  }

  @Override
  public Unusable failed(Problem problem) {
    return new Unusable(
        source,
        id,
        type,
        fingerprint,
        problem,
        new Delivery(context.headers(), delivery.body(), delivery.receivedAt(), delivery.seal()),
        origin());
  }
}
