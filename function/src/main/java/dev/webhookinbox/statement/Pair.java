package dev.webhookinbox.statement;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.ledger.Amounts;
import dev.webhookinbox.provider.StatementRow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Rows and entries of one payment that stand for the same money. Either side may be empty. */
record Pair(List<StoredRow> rows, List<Entry> entries) {
  /**
   * Pairs off all of one payment's rows and entries.
   *
   * <p>Rows and entries with the same key are paired first. The rest are paired by amount, because
   * the ledger makes up some keys, as for a refund known only from a running sum. If all that then
   * remains in one category adds up, it becomes one pair.
   */
  static List<Pair> of(List<StoredRow> rows, List<Entry> entries) {
    Map<String, Pair> byKey = new TreeMap<>();
    rows.forEach(row -> byKey.merge(row.key(), new Pair(List.of(row), List.of()), Pair::plus));
    entries.forEach(
        each -> byKey.merge(each.key(), new Pair(List.of(), List.of(each)), Pair::plus));
    List<Pair> pairs = new ArrayList<>();
    Map<StatementRow.Category, List<Pair>> left = new TreeMap<>();
    for (Pair pair : byKey.values()) {
      List<Pair> others = left.computeIfAbsent(pair.category(), any -> new ArrayList<>());
      Pair partner = others.stream().filter(pair::fits).findFirst().orElse(null);
      if (pair.agrees()) {
        pairs.add(pair);
      } else if (partner != null) {
        others.remove(partner);
        pairs.add(pair.plus(partner));
      } else {
        others.add(pair);
      }
    }
    for (List<Pair> rest : left.values()) {
      pairs.addAll(
          rest.stream().reduce(Pair::plus).filter(Pair::cancelsOut).map(List::of).orElse(rest));
    }
    return pairs;
  }

  static Money net(Entry entry) {
    return new Money(Amounts.of(entry).net(), entry.money().currency());
  }

  /** Whether the two sides add up to the same, in the currency in which the customer paid. */
  boolean agrees() {
    Map<String, Long> excess = new HashMap<>();
    for (StoredRow row : rows) {
      Money paid = row.movement().paid();
      excess.merge(String.valueOf(paid.currency()), paid.minorUnits(), Long::sum);
    }
    for (Entry entry : entries) {
      excess.merge(String.valueOf(entry.money().currency()), -net(entry).minorUnits(), Long::sum);
    }
    return excess.values().stream().allMatch(amount -> amount == 0);
  }

  /** The entry that one of its rows stands for, or is a part of. */
  Optional<Entry> entryOf(StoredRow row) {
    return entries.stream()
        .filter(entry -> entry.kind() == row.movement().kind())
        .min(Comparator.comparing(entry -> !entry.key().equals(row.key())));
  }

  /** Returns the sum of the rows. The pair must have at least one. */
  Money paid() {
    return new Money(
        rows.stream().mapToLong(row -> row.movement().paid().minorUnits()).sum(),
        rows.get(0).movement().paid().currency());
  }

  Instant earliest() {
    return Collections.min(times());
  }

  Instant latest() {
    return Collections.max(times());
  }

  private List<Instant> times() {
    return Stream.concat(
            rows.stream().map(each -> each.row().at()), entries.stream().map(Entry::at))
        .toList();
  }

  Entry.Kind kind() {
    return rows.isEmpty() ? entries.get(0).kind() : rows.get(0).movement().kind();
  }

  StatementRow.Category category() {
    return StatementRow.Category.of(kind());
  }

  /** A refund that is cancelled before it is made has two entries, and no row. */
  private boolean cancelsOut() {
    return agrees()
        && !entries.isEmpty()
        && (!rows.isEmpty() || category() == StatementRow.Category.REFUND);
  }

  private boolean fits(Pair other) {
    return kind() == other.kind()
        && ((rows.isEmpty() && other.entries.isEmpty())
            || (entries.isEmpty() && other.rows.isEmpty()))
        && plus(other).agrees();
  }

  private Pair plus(Pair other) {
    return new Pair(
        Stream.concat(rows.stream(), other.rows.stream()).toList(),
        Stream.concat(entries.stream(), other.entries.stream()).toList());
  }
}
