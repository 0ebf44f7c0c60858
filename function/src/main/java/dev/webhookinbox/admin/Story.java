package dev.webhookinbox.admin;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.webhookinbox.books.Events;
import dev.webhookinbox.books.HeldDeliveries;
import dev.webhookinbox.books.Ledger;
import dev.webhookinbox.books.StoredEntry;
import dev.webhookinbox.books.StoredEvent;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.forward.Records;
import dev.webhookinbox.ledger.Line;
import dev.webhookinbox.ledger.Payment;
import dev.webhookinbox.ledger.PaymentState;
import dev.webhookinbox.statement.ListedRows;
import dev.webhookinbox.statement.Payouts;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.sync.Difference;
import dev.webhookinbox.sync.Differences;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * All that the inbox knows of one payment, from one snapshot. Amounts are in minor units.
 *
 * @param excess by how much it is refunded beyond its amount, unless that was accepted
 * @param entries as they stand now, void ones included
 * @param events oldest first, imported ones included
 * @param rows its rows in the provider's statement, which have its fees
 * @param payouts those that hold these rows
 * @param differences the open ones that concern it
 * @param held the held deliveries that mention it
 */
record Story(
    PaymentState payment,
    int decimals,
    long excess,
    List<Entry> entries,
    List<Listings.EventPage> events,
    List<ListedRows.Item> rows,
    List<Payouts.Item> payouts,
    List<Difference> differences,
    List<HeldDeliveries.Item> held) {
  /**
   * One of its entries.
   *
   * @param event the cursor of the event that announced or booked it
   * @param isVoidByItself false if it counts, or is void only because it undoes a void entry
   */
  record Entry(
      @JsonUnwrapped StoredEntry entry,
      @JsonFormat(shape = JsonFormat.Shape.STRING) long event,
      @JsonIgnore boolean isVoidByItself) {}

  /** {@code id} is the reference of the payment or of one of its entries. */
  static Optional<Story> of(Session session, String source, String id) throws SQLException {
    Payment payment =
        Ledger.paymentsWith(session, id).read().values().stream()
            .filter(each -> each.source().equals(source) && each.isKnown())
            .min(Comparator.comparing(each -> !each.reference().equals(id)))
            .orElse(null);
    return payment == null ? Optional.empty() : Optional.of(of(session, payment));
  }

  private static Story of(Session session, Payment payment) throws SQLException {
    PaymentState state = payment.state();
    List<Entry> entries =
        payment.lines().stream()
            .filter(Line::isDue)
            .map(line -> new Entry(StoredEntry.of(line), line.seq(), payment.isVoidByItself(line)))
            .sorted(Comparator.comparing(each -> each.entry.at()))
            .toList();
    List<ListedRows.Item> rows = ListedRows.of(session, state);
    List<Payouts.Item> payouts = new ArrayList<>();
    for (String id :
        rows.stream().map(ListedRows.Item::payout).filter(Objects::nonNull).distinct().toList()) {
      Payouts.get(session, state.source(), id).ifPresent(payouts::add);
    }
    Set<String> references = new HashSet<>(Set.of(state.reference()));
    entries.forEach(each -> references.add(each.entry.reference()));
    rows.forEach(row -> references.add(row.reference()));
    return new Story(
        state,
        Money.decimals(state.currency()),
        payment.excess(),
        entries,
        events(session, payment),
        rows,
        payouts,
        Differences.about(session, state.source(), references),
        HeldDeliveries.search(
            session, state.source(), List.of(state.reference()), Listings.DEFAULT_LIMIT));
  }

  private static List<Listings.EventPage> events(Session session, Payment payment)
      throws SQLException {
    List<Listings.EventPage> events = new ArrayList<>();
    for (StoredEvent event : Events.about(session, payment)) {
      events.add(new Listings.EventPage(event, Records.of(session, event)));
    }
    return events;
  }
}
