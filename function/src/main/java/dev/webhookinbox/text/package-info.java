/**
 * Internal: small helpers for hashes, secrets, zones, printing and threads. Depends on no other
 * package.
 */
@NullMarked
package dev.webhookinbox.text;

import org.jspecify.annotations.NullMarked;
