package dev.webhookinbox.ledger;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Fact;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Changes to the ledger, the facts and the totals, each tentative until {@link #settle}. No I/O.
 */
public final class Journal {
  /** A line as it is stored, if it is, and as it will be. */
  public record Change(@Nullable Line before, Line after) {}

  final Draft<Line> lines;
  final Draft<Fact> facts;
  final Draft<Balance> balances;

  /** The keys of each payment's lines, and of its facts. Some may have been discarded since. */
  private final Map<String, Set<String>> linesOf = new HashMap<>();

  private final Map<String, Set<String>> factsOf = new HashMap<>();
  private long lastTotalId;

  public Journal(LedgerSnapshot snapshot) {
    lines = new Draft<>(snapshot.lines);
    facts = new Draft<>(snapshot.facts);
    balances = new Draft<>(snapshot.balances);
    lastTotalId = snapshot.lastTotalId;
    snapshot.lines.forEach((key, line) -> index(linesOf, line.entry(), key));
    snapshot.facts.forEach((key, fact) -> index(factsOf, fact.refund(), key));
  }

  /** Books an event. One that contradicts the ledger, or would overflow a total, is refused. */
  public Posting post(long seq, Event event) throws Refusal {
    return new Posting(this, seq, event).book();
  }

  /** Whether the entry is booked with another amount, currency or mode. */
  public boolean contradicts(Entry entry) {
    Line known = lines.get(entry.key());
    return known != null && known.contradicts(entry);
  }

  /** Makes the ledger say what an old event says by today's rules. Announces nothing. */
  public void rebook(long seq, Event event, List<Line> itsLines) throws Refusal {
    new Posting(this, seq, event).rebook(itsLines);
  }

  /** Adds or replaces a line, and moves the totals with it. */
  public void put(Line line) throws Refusal {
    String key = line.entry().key();
    Line before = lines.get(key);
    if (before != null) {
      move(before.entry(), before.amounts().negated());
    }
    move(line.entry(), line.amounts());
    lines.put(key, line);
    index(linesOf, line.entry(), key);
  }

  public void settle(boolean keep) {
    lines.settle(keep);
    facts.settle(keep);
    balances.settle(keep);
  }

  public List<Change> changes() {
    return lines.changes().stream()
        .map(line -> new Change(lines.stored(line.entry().key()), line))
        .filter(change -> change.before == null || !change.before.equals(change.after))
        .toList();
  }

  /** Returns whether it is new. Where two events disagree on its time, the earlier wins. */
  boolean learn(Fact fact) {
    String key = LedgerSnapshot.key(fact);
    Fact known = facts.get(key);
    if (known == null || fact.refund().at().isBefore(known.refund().at())) {
      facts.put(key, fact);
      index(factsOf, fact.refund(), key);
    }
    return known == null;
  }

  /** The facts of the payment that {@code entry} belongs to. */
  List<Fact> factsAround(Entry entry) {
    return around(entry, factsOf, facts);
  }

  List<Line> linesAround(Entry entry) {
    return around(entry, linesOf, lines);
  }

  private static <V> List<V> around(Entry entry, Map<String, Set<String>> index, Draft<V> values) {
    Set<String> keys = index.isEmpty() ? null : index.get(entry.source() + ' ' + entry.payment());
    return keys == null
        ? List.of()
        : keys.stream().map(values::get).filter(Objects::nonNull).toList();
  }

  private static void index(Map<String, Set<String>> index, Entry entry, String key) {
    if (entry.payment() != null && entry.money().currency() != null) {
      index
          .computeIfAbsent(entry.source() + ' ' + entry.payment(), payment -> new TreeSet<>())
          .add(key);
    }
  }

  private void move(Entry entry, Amounts by) throws Refusal {
    TotalKey key = TotalKey.of(entry);
    String name = key.toString();
    Balance before = balances.get(name);
    Amounts after = before == null ? by : before.amounts().plus(by);
    if (!after.fits()) {
      throw new Refusal(
          Code.TOTAL_OVERFLOW, "with " + entry.money() + " more, the total would pass 64 bits");
    }
    balances.put(name, new Balance(before == null ? ++lastTotalId : before.id(), key, after));
  }
}
