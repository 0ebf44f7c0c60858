package dev.webhookinbox.statement;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Labels;
import dev.webhookinbox.ledger.Line;
import dev.webhookinbox.ledger.Payment;
import dev.webhookinbox.ledger.Payments;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Some payments of one source and mode, each with all its rows and entries, in pairs. */
final class PairedPayments {
  /** The pairs of each payment, by its reference. */
  final Map<String, List<Pair>> pairs = new HashMap<>();

  /** Every id that leads to one of the payments. */
  final Set<String> ids = new HashSet<>();

  private final String source;
  private final boolean live;
  private final Map<String, Payment> payments = new HashMap<>();
  private final Map<Long, StoredRow> rows = new TreeMap<>();

  /** Maps an id to its parent. Following the parents leads to the payment's reference. */
  private final Map<String, String> parents = new HashMap<>();

  /**
   * Reads the payments that these ids belong to. It repeats until no new id turns up, since rows
   * lead to entries and entries to further rows.
   */
  PairedPayments(Session session, String source, boolean live, Collection<String> wanted)
      throws SQLException {
    this.source = source;
    this.live = live;
    Set<String> unread = new HashSet<>(wanted);
    while (!unread.isEmpty()) {
      ids.addAll(unread);
      for (String column : List.of("reference", "payment")) {
        session.queue(
            StoredRow.SELECT + " WHERE " + column + " {IN}",
            Rows.texts(unread),
            row -> add(StoredRow.read(row)));
      }
      new Payments(session).withIds(unread).read().values().forEach(this::add);
      unread = new HashSet<>(parents.keySet());
      unread.addAll(parents.values());
      unread.removeAll(ids);
    }
    Map<String, List<StoredRow>> rowsByPayment =
        rows.values().stream().collect(Collectors.groupingBy(this::paymentOf));
    Set<String> references = new HashSet<>(rowsByPayment.keySet());
    payments.values().forEach(payment -> references.add(payment.reference()));
    for (String reference : references) {
      List<Entry> entries = lines(source, reference).filter(Line::counts).map(Line::entry).toList();
      pairs.put(reference, Pair.of(rowsByPayment.getOrDefault(reference, List.of()), entries));
    }
  }

  /** The reference of a row's payment, or of the nearest to it that is known. */
  String paymentOf(StoredRow row) {
    Set<String> passed = new HashSet<>();
    String id = row.row().reference();
    while (passed.add(id)) {
      id = parents.getOrDefault(id, id);
    }
    return id;
  }

  Optional<Entry> entryOf(StoredRow row) {
    return pairs.getOrDefault(paymentOf(row), List.of()).stream()
        .filter(pair -> pair.rows().stream().anyMatch(each -> each.seq() == row.seq()))
        .findFirst()
        .flatMap(pair -> pair.entryOf(row));
  }

  Labels labelsOf(StoredRow row) {
    Payment payment = payments.get(Payment.key(source, paymentOf(row)));
    return payment == null ? Labels.NONE : payment.labels();
  }

  boolean isVoid(StoredRow row) {
    return lines(source, paymentOf(row))
        .anyMatch(line -> line.note() != null && line.entry().kind() == row.movement().kind());
  }

  /** Whether another source has booked it, as when two endpoints of one account are sources. */
  boolean isBookedElsewhere(StoredRow row) {
    return payments.values().stream()
        .filter(payment -> !payment.source().equals(source))
        .flatMap(payment -> payment.lines().stream())
        .anyMatch(line -> line.counts() && line.entry().reference().equals(row.row().reference()));
  }

  private Stream<Line> lines(String source, String reference) {
    return Stream.ofNullable(payments.get(Payment.key(source, reference)))
        .flatMap(payment -> payment.lines().stream())
        .filter(line -> line.entry().live() == live);
  }

  private void add(StoredRow row) {
    if (row.row().movement() != null
        && row.owner().source().equals(source)
        && row.owner().live() == live) {
      rows.put(row.seq(), row);
      parents.putIfAbsent(row.row().reference(), row.movement().payment());
    }
  }

  /** Where the ledger and a row disagree on an id's payment, the ledger wins. */
  private void add(Payment payment) {
    payments.put(payment.key(), payment);
    if (payment.source().equals(source)) {
      payment.lines().forEach(line -> parents.put(line.entry().reference(), payment.reference()));
    }
  }
}
