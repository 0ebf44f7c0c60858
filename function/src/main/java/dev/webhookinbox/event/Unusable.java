package dev.webhookinbox.event;

/** An authentic delivery that cannot be applied, and why. The inbox holds it for an operator. */
public record Unusable(
    String source,
    String id,
    String type,
    String fingerprint,
    Problem problem,
    Delivery delivery,
    Origin origin)
    implements Reading {}
