package dev.webhookinbox.event;

import java.util.List;

/**
 * A delivery of several events, which are applied together or not at all.
 *
 * @param vouchedFor whether the operator says that an event which may be a repeat is new
 */
public record Batch(
    String source, String fingerprint, List<Event> events, Delivery delivery, boolean vouchedFor)
    implements Reading {
  public Batch {
    events = List.copyOf(events);
  }

  @Override
  public String id() {
    return "";
  }

  @Override
  public String type() {
    return "";
  }

  @Override
  public Origin origin() {
    return events.isEmpty() ? Origin.WEBHOOK : events.get(0).origin();
  }
}
