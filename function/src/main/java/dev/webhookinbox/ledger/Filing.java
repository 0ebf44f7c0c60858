package dev.webhookinbox.ledger;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.event.Observation.BelongsTo;
import dev.webhookinbox.event.Observation.Moved;
import dev.webhookinbox.ledger.Payment.Observed;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Puts one source's observations with their payments.
 *
 * <p>Some events name only a dispute, a refund or an invoice. What they say is filed under that id
 * until another event shows whose it is, and then joins that payment. So the order of the two
 * events does not matter.
 */
public final class Filing {
  /** The payments whose observations have changed, by reference. */
  final Map<String, Payment> revised = new LinkedHashMap<>();

  private final Journal journal;
  private final String source;

  Filing(Journal journal, String source) {
    this.journal = journal;
    this.source = source;
  }

  /** The ids that lead to the payments on which an event bears. A native event needs none. */
  public static List<String> ids(Event event) {
    List<String> ids = new ArrayList<>(2);
    for (Observation observation : event.observations()) {
      if (!(observation instanceof Moved moved && moved.entry().money().currency() == null)) {
        ids.add(named(observation, event));
        ids.addAll(ids(observation));
      }
    }
    return ids;
  }

  static List<String> ids(Observation observation) {
    String reference = observation.figure().reference();
    return observation instanceof BelongsTo belongs && belongs.labels().invoice() != null
        ? List.of(reference, belongs.labels().invoice())
        : List.of(reference);
  }

  /** Returns the reference of the event's payment; null if it speaks of none. */
  @Nullable String add(long seq, Event event) {
    String home = null;
    for (Observation observation : event.observations()) {
      home = homeOf(observation, event);
      revised.put(home, get(home).plus(seq, observation));
      journal.index(get(home), observation);
      for (String id : ids(observation)) {
        if (!id.equals(home)) {
          join(get(id), home);
        }
      }
    }
    return home;
  }

  Payment get(String reference) {
    Payment payment = revised.get(reference);
    return payment != null ? payment : journal.payment(source, reference);
  }

  String homeOf(Observation observation, Event event) {
    String named = named(observation, event);
    for (String other : journal.paymentsThatKnow(source, named)) {
      if (!other.equals(named)
          && !isPaid(event.observations())
          && !isPaid(get(named).observations())
          && get(other).observations().stream().anyMatch(known -> ids(known).contains(named))) {
        return other;
      }
    }
    return named;
  }

  /** Moves the observations that were waiting under one of a payment's ids to that payment. */
  private void join(Payment waiting, String home) {
    if (!isPaid(waiting.observations())) {
      for (Observed observed : waiting.observed()) {
        revised.put(home, get(home).plus(observed.seq(), observed.observation()));
        journal.index(get(home), observed.observation());
      }
      // Its lines are settled too, since one of them may have a key that the payment now needs.
      if (!waiting.observed().isEmpty() || !waiting.lines().isEmpty()) {
        revised.put(waiting.reference(), waiting.with(List.of()).underTodaysRules());
        journal.joined.put(waiting.key(), new Journal.Joined(source, waiting.reference(), home));
      }
    }
  }

  private static String named(Observation observation, Event event) {
    return observation instanceof Moved moved
        ? Payment.of(moved.entry())
        : requireNonNull(event.context().payment(), "an event with observations names a payment");
  }

  private static boolean isPaid(List<Observation> observations) {
    return observations.stream()
        .anyMatch(
            each -> each instanceof Moved moved && moved.entry().kind() == Entry.Kind.PAYMENT);
  }
}
