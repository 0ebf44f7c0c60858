package dev.webhookinbox.event;

/**
 * Pins what a signature leaves open to the first value that came with it. PayPal signs only a
 * checksum, so its transmission is pinned to a body. GitHub signs only the body, so that is pinned
 * to a type.
 *
 * @param name what is signed
 * @param content what it is pinned to
 */
public record Seal(String name, String content) {}
