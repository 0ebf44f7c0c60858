package dev.webhookinbox.books;

import dev.webhookinbox.event.Event;
import dev.webhookinbox.ledger.Filing;
import dev.webhookinbox.ledger.Payment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * An index from payments to the stored events that bear on them by today's rules, for the links
 * that the database does not have yet. A rebook needs all of it before it starts on any payment,
 * and a dry run may not write it down. So it is kept in memory, at eight bytes a link, and a server
 * keeps it from one call to the next.
 */
final class Links {
  /** A link has an event's {@code seq} in this many low bits, and the hash of an id in the rest. */
  private static final int SEQ_BITS = 36;

  /** Every event up to this one has been read. */
  long upTo;

  private long[] links = new long[1024];
  private int size;
  private boolean sorted;

  void add(StoredEvent stored, Event event) {
    String named = event.context().payment();
    if (named != null && !named.equals(stored.concerns())) {
      add(hash(Payment.key(event.source(), named)), stored.seq());
    }
    for (String id : Filing.ids(event)) {
      if (!Objects.equals(id, named)) {
        add(~hash(Payment.key(event.source(), id)), stored.seq());
      }
    }
  }

  /** The events whose payment has this {@link Payment#key}, and any whose hash collides with it. */
  List<Long> naming(String key) {
    return find(hash(key));
  }

  /** Like {@link #naming}, for events that mention the key as a refund, a dispute or an invoice. */
  List<Long> mentioning(String key) {
    return find(~hash(key));
  }

  private void add(long hash, long seq) {
    if (size == links.length) {
      links = Arrays.copyOf(links, size + size / 2);
    }
    links[size++] = (hash << SEQ_BITS) | seq;
    sorted = false;
  }

  private List<Long> find(long hash) {
    if (!sorted) {
      Arrays.sort(links, 0, size);
      sorted = true;
    }
    List<Long> seqs = new ArrayList<>();
    long first = hash << SEQ_BITS; // No event has the seq 0, so the search ends just before them.
    for (int i = ~Arrays.binarySearch(links, 0, size, first);
        i < size && (links[i] ^ first) >>> SEQ_BITS == 0;
        i++) {
      seqs.add(links[i] ^ first);
    }
    return seqs;
  }

  private static long hash(String key) {
    return (key.hashCode() * 0x9E3779B97F4A7C15L) >>> SEQ_BITS;
  }
}
