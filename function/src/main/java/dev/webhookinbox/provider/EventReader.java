package dev.webhookinbox.provider;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Batch;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.event.Seal;
import dev.webhookinbox.event.Unusable;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.text.Sha256;
import java.util.ArrayList;
import java.util.List;

/** Turns one source's authentic deliveries into events, by its provider's rules. */
final class EventReader {
  private final String source;
  private final Provider provider;
  private final Envelope envelope;
  private final boolean idIsSigned;

  private final List<String> headers = new ArrayList<>();

  EventReader(String source, Provider provider, boolean signsIdInHeader) {
    this.source = source;
    this.provider = provider;
    envelope = provider.envelope();
    Field id = envelope.id();
    idIsSigned = id instanceof Field.InHeader ? signsIdInHeader : id != null;
    headers.addAll(id == null ? List.of() : id.headers());
    headers.addAll(envelope.type().headers());
    headers.addAll(provider.headers());
  }

  /** With {@code sandbox}, all its money is in test mode. */
  Reading read(Delivery delivery, Origin origin, boolean sandbox) {
    try {
      Json body = provider.parse(delivery);
      String batch = envelope.batch();
      if (batch == null || body.at(batch).elements().size() == 1) {
        return event(body, delivery, origin, sandbox);
      }
      List<Event> events = new ArrayList<>();
      for (byte[] part : body.split(batch)) {
        Delivery alone = new Delivery(delivery.headers(), part, delivery.receivedAt());
        Reading reading = event(Json.parse(part), alone, origin, sandbox);
        if (reading instanceof Unusable unusable) {
          throw new Refusal(
              unusable.problem().code(),
              "in event " + (events.size() + 1) + " of the batch, " + unusable.problem().message());
        }
        events.addAll(reading.events());
      }
      return new Batch(
          source, Sha256.of("\0", delivery.body()), events, delivery.keeping(headers), false);
    } catch (Refusal refusal) {
      return new Unusable(
          source,
          "",
          "",
          Sha256.of("\0", delivery.body()),
          refusal.problem(),
          delivery.keeping(headers),
          origin);
    }
  }

  private Reading event(Json body, Delivery delivery, Origin origin, boolean sandbox) {
    Delivery kept = delivery.keeping(headers);
    // An event is the same whichever batch it comes in.
    byte[] content =
        envelope.batch() == null ? delivery.body() : body.at(envelope.batch() + "/0").bytes();
    String id = "";
    String type = "";
    try {
      type = type(body, kept);
      Field field = envelope.id();
      String senderId = null;
      if (field != null && idIsSigned) {
        id = field.read(body, kept);
      } else {
        // A replay could carry any id that no signature covers, so that one cannot be the event's.
        id = Sha256.of(type + '\0', content);
        senderId = field == null ? null : field.find(body, kept);
      }
      Booking booking = new Booking(source, sandbox, kept);
      observe(type, body, booking);
      // A payment provider's body contains its own id and time, so an equal body is a repeat.
      // Any other sender may mean one body as two events, so a copy with another id or type is
      // held.
      Seal seal =
          idIsSigned || !provider.moneyTypes().isEmpty()
              ? null
              : new Seal(Sha256.of("", content), type);
      String fingerprint =
          seal == null
              ? provider.fingerprint(type, body, content)
              : Sha256.of(type + '\0' + senderId);
      return new Event(
          source,
          id,
          type,
          fingerprint,
          booking.entries(),
          senderId,
          delivery,
          booking.context(origin, seal));
    } catch (Refusal refusal) {
      // A provider's retries are held once. A native sender may correct a body and keep its id.
      String fingerprint =
          id.isEmpty() || provider instanceof Native
              ? Sha256.of(type + '\0', delivery.body())
              : Sha256.of(type);
      return new Unusable(source, id, type, fingerprint, refusal.problem(), kept, origin);
    }
  }

  private void observe(String type, Json body, Booking booking) throws Refusal {
    if (provider.moneyTypes().contains(type)) {
      provider.relate(type, body, booking);
      provider.book(type, body, booking);
      return;
    }
    try {
      provider.relate(type, body, booking);
    } catch (Refusal unfit) {
      // No money is at stake, so the event is kept with as much as could be read.
    }
  }

  /** Where no money is at stake, an event is worth keeping even without its type. */
  private String type(Json body, Delivery delivery) throws Refusal {
    return provider.moneyTypes().isEmpty()
        ? requireNonNullElse(envelope.type().find(body, delivery), Provider.UNTYPED)
        : envelope.type().read(body, delivery);
  }
}
