package dev.webhookinbox.statement;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Labels;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.ledger.PaymentState;
import dev.webhookinbox.provider.StatementRow;
import dev.webhookinbox.statement.Statement.Owner;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Lists the rows of statements and payouts, each with the entry and the order that it leads to. */
public final class ListedRows {
  /**
   * A row, in minor units. Its net is its amount less its fee.
   *
   * @param key the key of its entry in the ledger, if there is one
   * @param payout the payout that includes it, or that it stands for
   * @param paid what the customer paid, if that was in another currency
   * @param aside whether it moves a balance other than the one that is paid out
   */
  public record Item(
      String id,
      String source,
      @Nullable String account,
      boolean live,
      Instant at,
      String category,
      String type,
      long amount,
      long fee,
      long net,
      String currency,
      int decimals,
      @Nullable Long paid,
      @Nullable String paidCurrency,
      String reference,
      @Nullable String key,
      @Nullable String payout,
      @Nullable String order,
      @Nullable String invoice,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean aside) {}

  /** Some rows, and the cursor after them. */
  public record Page(List<Item> rows, String next) {}

  /** A cursor is a row's time, sequence number, mode, source and account. */
  public static final String CURSOR = "(?s)-?[0-9]{1,18}:[0-9]{1,18}:[01]:[^:]*:.*";

  public static final String START = "-1:0:1::";

  private static final String NEXT = " AND (at, seq) > (?, ?) ORDER BY at, seq LIMIT ?";

  private ListedRows() {}

  /** Lists the rows account by account, oldest first within each. */
  public static Page of(Session session, Selection selection, String after, int limit)
      throws SQLException {
    String[] cursor = after.split(":", 5);
    Owner last = new Owner(cursor[3], cursor[4], cursor[2].equals("1"));
    List<StoredRow> rows = new ArrayList<>();
    for (Owner owner : Statement.owners(session)) {
      int order = Owner.ORDER.compare(owner, last);
      if (order >= 0 && selection.includes(owner) && rows.size() < limit) {
        rows.addAll(
            session.list(
                StoredRow.SELECT + " WHERE " + Owner.IS + " AND at < ?" + NEXT,
                StoredRow::read,
                owner.and(
                    selection.period().endMillis(),
                    order == 0 ? Long.parseLong(cursor[0]) : selection.period().startMillis(),
                    order == 0 ? Long.parseLong(cursor[1]) : 0,
                    limit - rows.size())));
      }
    }
    return page(session, rows, after);
  }

  /**
   * Lists a payout's rows. Its own row shows only its fee, so that the rows add up to the payout.
   */
  static Page of(Session session, Payouts.Item payout, String after, int limit)
      throws SQLException {
    String[] cursor = after.split(":", 5);
    List<StoredRow> rows =
        session.list(
            StoredRow.SELECT
                + " WHERE payout = ? AND source = ? AND (reference <> payout OR fee <> 0)"
                + NEXT,
            StoredRow::read,
            payout.id(),
            payout.source(),
            Long.parseLong(cursor[0]),
            Long.parseLong(cursor[1]),
            limit);
    rows.replaceAll(
        each ->
            new StoredRow(
                each.seq(), each.owner(), each.row().asPartOf(payout.id()), each.payout()));
    return page(session, rows, after);
  }

  /** A payment's own rows, oldest first. */
  public static List<Item> of(Session session, PaymentState payment) throws SQLException {
    PairedPayments paired =
        new PairedPayments(session, payment.source(), payment.live(), List.of(payment.reference()));
    return paired.pairs.getOrDefault(payment.reference(), List.of()).stream()
        .flatMap(pair -> pair.rows().stream())
        .map(row -> item(row, paired))
        .sorted(Comparator.comparing(Item::at))
        .toList();
  }

  private static Page page(Session session, List<StoredRow> rows, String after)
      throws SQLException {
    Function<StoredRow, Owner> sourceAndMode =
        row -> new Owner(row.owner().source(), "", row.owner().live());
    Map<Owner, PairedPayments> paired = new HashMap<>();
    for (Map.Entry<Owner, List<StoredRow>> own :
        rows.stream().collect(Collectors.groupingBy(sourceAndMode)).entrySet()) {
      List<String> ids = own.getValue().stream().map(each -> each.row().reference()).toList();
      paired.put(
          own.getKey(),
          new PairedPayments(session, own.getKey().source(), own.getKey().live(), ids));
    }
    return new Page(
        rows.stream()
            .map(row -> item(row, requireNonNull(paired.get(sourceAndMode.apply(row)))))
            .toList(),
        rows.isEmpty() ? after : cursor(rows.get(rows.size() - 1)));
  }

  private static Item item(StoredRow stored, PairedPayments payments) {
    StatementRow row = stored.row();
    StatementRow.Movement movement = row.movement();
    Money paid = movement == null || movement.paid().equals(row.amount()) ? null : movement.paid();
    Labels labels = movement == null ? Labels.NONE : payments.labelsOf(stored);
    return new Item(
        row.id(),
        stored.owner().source(),
        stored.owner().seller(),
        stored.owner().live(),
        row.at(),
        row.category().label(),
        row.type(),
        row.amount().minorUnits(),
        row.fee(),
        row.net(),
        requireNonNull(row.amount().currency()),
        row.amount().majorUnits().scale(),
        paid == null ? null : paid.minorUnits(),
        paid == null ? null : paid.currency(),
        row.reference(),
        movement == null ? null : payments.entryOf(stored).map(Entry::key).orElse(null),
        stored.payout(),
        labels.order(),
        labels.invoice(),
        row.aside());
  }

  private static String cursor(StoredRow row) {
    return String.join(
        ":",
        Long.toString(row.row().at().toEpochMilli()),
        Long.toString(row.seq()),
        row.owner().live() ? "1" : "0",
        row.owner().source(),
        row.owner().account());
  }
}
