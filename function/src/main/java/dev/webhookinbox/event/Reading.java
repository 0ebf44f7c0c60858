package dev.webhookinbox.event;

import java.util.List;

/** What an authentic delivery turned out to be. */
public sealed interface Reading permits Event, Batch, Unusable {
  /** The name of the source that it came from. */
  String source();

  /** The event's id, unique within its source; empty if it could not be read. */
  String id();

  /** The event's type; empty if it could not be read. */
  String type();

  /**
   * Tells a retry, whose fingerprint is the same, from another event under the same id. It never
   * depends on what the event books, since those rules may change.
   */
  String fingerprint();

  Delivery delivery();

  Origin origin();

  /** The events to apply: none, one or many. */
  default List<Event> events() {
    return List.of();
  }

  /** The same delivery, to be held for {@code problem}. */
  default Unusable failed(Problem problem) {
    return new Unusable(source(), id(), type(), fingerprint(), problem, delivery(), origin());
  }
}
