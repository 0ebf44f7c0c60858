package dev.webhookinbox.ledger;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Origin;
import java.util.Locale;

/**
 * One change to the amount of one entry. Changes are only ever appended, and nothing else moves a
 * total.
 *
 * @param entry gives the key, the total and the time
 * @param amount how much the entry grew by; negative if it shrank, or was taken back
 */
record Change(long id, long totalId, Entry entry, long amount, Cause cause) {
  /** Why a change was made. Rows that a migration wrote have the cause {@code migration}. */
  enum Cause {
    WEBHOOK,
    SYNC,
    HISTORY,
    VOID,
    UNDO,
    REBOOK;

    private final String label = name().toLowerCase(Locale.ROOT);

    static Cause of(Origin origin) {
      return valueOf(origin.name());
    }

    String label() {
      return label;
    }
  }
}
