package dev.webhookinbox.provider;

import org.jspecify.annotations.Nullable;

/**
 * Where a sender puts what every event has.
 *
 * @param id null if the sender gives its events no id
 * @param time the pointer to the time at which the event occurred; empty if the body has none
 * @param batch the pointer to an array of events, or null if a body holds only one. Each event is
 *     read as if it were the array's only element.
 */
record Envelope(@Nullable Field id, Field type, String time, @Nullable String batch) {
  /** For a sender that delivers one event at a time. */
  Envelope(Field id, Field type, String time) {
    this(id, type, time, null);
  }
}
