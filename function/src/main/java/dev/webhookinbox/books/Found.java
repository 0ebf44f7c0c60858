package dev.webhookinbox.books;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.ledger.Line;
import dev.webhookinbox.ledger.Payment;
import dev.webhookinbox.ledger.PaymentState;
import dev.webhookinbox.ledger.Payments;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.store.StoreException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The payments that one id names or belongs to, with their events and entries. */
public final class Found {
  /**
   * One payment, in minor units.
   *
   * @param left what was paid, less refunds and chargebacks
   */
  public record Item(
      @JsonUnwrapped PaymentState state, int decimals, long left, List<StoredEntry> entries) {}

  private static final int MAX_PAYMENTS = 10_000;

  /** What an entry's key has before its reference. */
  private static final String ENTRY_KEY = "^\\w+:(payment|(refund|chargeback)(_reversal)?):";

  /** The references of those payments. */
  final Set<String> references = new HashSet<>();

  final NavigableSet<Long> events = new TreeSet<>();

  /** In the ledger's order. */
  final List<Line> lines = new ArrayList<>();

  private final Session session;
  private final List<Payment> payments = new ArrayList<>();

  /**
   * Looks {@code text} up. If it is an event's own id, the result has that event and its payment's
   * entries, and not the payment's other events.
   */
  Found(Session session, String text) throws SQLException {
    this.session = session;
    String id = text.replaceFirst(ENTRY_KEY, "");
    references.add(id);
    addEvents("id", id);
    if (!id.equals(text)) {
      addEvents("id", text);
    }
    addEvents("sender_id", id);
    boolean isEventId = !events.isEmpty();
    addEvents("concerns", id);
    Payments wanted = new Payments(session);
    List<Payment> labelled = labelled(wanted, id, "order_id", "invoice");
    // Customers and aliases are tried last because they have no index, which would cost each
    // delivery one more page to write.
    if (wanted.withIds(references).read().isEmpty()
        && events.isEmpty()
        && labelled(wanted, id, "customer").isEmpty()) {
      addEvents("alias", id);
    }
    payments.addAll(wanted.withIds(references).withLinesFrom(events).read().values());
    for (Payment payment : payments) {
      references.add(payment.reference());
      lines.addAll(payment.lines());
    }
    lines.sort(Ledger.ORDER);
    List<Payment> whole = isEventId ? labelled : payments;
    whole.forEach(payment -> payment.lines().forEach(line -> events.add(line.seq())));
    session.queue(
        "SELECT seq FROM @inbox WHERE concerns {IN}",
        Rows.texts(isEventId ? labelled.stream().map(Payment::reference).toList() : references),
        row -> events.add(row.getLong(1)));
    session.flush();
  }

  private List<Payment> labelled(Payments wanted, String id, String... columns)
      throws SQLException {
    for (String column : columns) {
      checkFewEnough(column, id);
      wanted.withLabel(column, List.of(id));
    }
    return List.copyOf(wanted.read().values());
  }

  private void addEvents(String column, String id) throws SQLException {
    session.scan(
        "SELECT seq, concerns FROM @inbox WHERE " + column + " = ?",
        row -> {
          events.add(row.getLong(1));
          if (row.getString(2) != null) {
            references.add(row.getString(2));
          }
        },
        id);
  }

  private void checkFewEnough(String column, String id) throws SQLException {
    String sql =
        "SELECT 1 FROM @ledger WHERE "
            + column
            + " = ? AND kind = 'payment' LIMIT 1 OFFSET "
            + MAX_PAYMENTS;
    if (session.number(sql, id) > 0) {
      throw new StoreException(
          new Problem(
              Problem.Code.BAD_REQUEST,
              "more than "
                  + MAX_PAYMENTS
                  + " payments have this id: export the ledger as CSV, and filter that"),
          null);
    }
  }

  /** The payments that were found, in the order of their first events. */
  List<Item> summary(@Nullable String source) {
    return summary(payments, source);
  }

  static List<Item> summary(Collection<Payment> payments, @Nullable String source) {
    return payments.stream()
        .filter(payment -> payment.isKnown() && (source == null || source.equals(payment.source())))
        .sorted(
            Comparator.comparingLong((Payment payment) -> payment.observed().get(0).seq())
                .thenComparing(Payment::reference))
        .map(Found::item)
        .toList();
  }

  private static Item item(Payment payment) {
    PaymentState state = payment.state();
    return new Item(
        state,
        Money.decimals(state.currency()),
        state.net(),
        payment.lines().stream()
            .filter(Line::isDue)
            .sorted(Ledger.ORDER)
            .map(StoredEntry::of)
            .toList());
  }
}
