package dev.webhookinbox.books;

import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/**
 * A page of events with their bodies. It has the first of the events that were asked for: as many
 * as fit in a few megabytes, and at least one.
 *
 * @param bodies by sequence number; one that was pruned is absent
 */
public record BodyPage(List<Long> seqs, Map<Long, byte[]> bodies) {
  private static final long MAX_BYTES = 4 << 20;

  /** The first of {@code items}, up to and including the one that reaches {@code maxBytes}. */
  public static <T> List<T> within(long maxBytes, List<T> items, ToLongFunction<T> size) {
    int count = 0;
    for (long bytes = 0; count < items.size() && bytes < maxBytes; count++) {
      bytes += size.applyAsLong(items.get(count));
    }
    return items.subList(0, count);
  }

  static BodyPage of(Session session, List<Long> wanted) throws SQLException {
    Map<Long, Long> sizes = new HashMap<>();
    session.queue(
        "SELECT seq, length(bytes) FROM @body WHERE seq {IN}",
        Rows.numbers(wanted),
        row -> sizes.put(row.getLong(1), row.getLong(2)));
    session.flush();
    BodyPage page =
        new BodyPage(
            within(MAX_BYTES, wanted, seq -> sizes.getOrDefault(seq, 0L)), new HashMap<>());
    session.queue(
        "SELECT seq, bytes FROM @body WHERE seq {IN}",
        Rows.numbers(page.seqs),
        row -> page.bodies.put(row.getLong(1), row.getBytes(2)));
    session.flush();
    return page;
  }

  static BodyPage between(Session session, long after, long upTo) throws SQLException {
    return of(session, LongStream.rangeClosed(after + 1, upTo).boxed().toList());
  }

  long last() {
    return seqs.get(seqs.size() - 1);
  }
}
