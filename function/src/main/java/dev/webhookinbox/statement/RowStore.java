package dev.webhookinbox.statement;

import dev.webhookinbox.event.Money;
import dev.webhookinbox.provider.StatementRow;
import dev.webhookinbox.provider.StatementRow.Category;
import dev.webhookinbox.statement.Statement.Owner;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.text.Sha256;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one account's rows as the provider last listed them. Each change also moves the account's
 * sums and running balance, so the caller must save the {@link Statement} in the same transaction.
 */
public final class RowStore {
  /** The type of a row of our own, which stands for what the provider's rows leave unexplained. */
  private static final String UNEXPLAINED = "unexplained";

  private static final int BATCH_ROWS = 1000;

  private final Session session;
  private final Statement statement;
  private final Owner owner;

  public RowStore(Session session, Statement statement) {
    this.session = session;
    this.statement = statement;
    owner = statement.owner;
  }

  /** Stores a page of rows. {@code payout} is null unless the page lists that payout's rows. */
  public void put(List<StatementRow> listed, @Nullable String payout) throws SQLException {
    Map<String, StatementRow> rows = new LinkedHashMap<>();
    listed.forEach(row -> rows.put(identity(row), row));
    Map<String, StoredRow> stored = new HashMap<>();
    session.queue(
        StoredRow.SELECT + " WHERE reference {IN}",
        Rows.texts(listed.stream().map(StatementRow::reference).toList()),
        result -> {
          StoredRow old = StoredRow.read(result);
          if (old.owner().equals(owner)) {
            stored.put(identity(old.row()), old);
          }
        });
    // The newest row may have been deleted after it was matched, and its number must not be reused.
    long seq =
        session.number(
            "SELECT max(seq) FROM (SELECT max(seq) AS seq FROM @inbox_statement_row UNION ALL"
                + " SELECT last_row FROM @inbox_matched) AS used");
    List<StoredRow> same = new ArrayList<>();
    List<StoredRow> altered = new ArrayList<>();
    List<StoredRow> added = new ArrayList<>();
    for (StatementRow row : rows.values()) {
      StoredRow old = stored.get(identity(row));
      String holder = payout == null && old != null ? old.payout() : payout;
      if (old == null) {
        statement.balance.noteNew(row);
        added.add(new StoredRow(++seq, owner, row, holder));
      } else if (old.row().equals(row)) {
        same.add(new StoredRow(old.seq(), owner, row, holder));
      } else {
        altered.add(old);
        added.add(new StoredRow(++seq, owner, row, holder));
      }
    }
    replace(altered, added);
    // Setting a column that is indexed costs more, even if it keeps its value.
    session.queue(
        "UPDATE @inbox_statement_row AS s SET "
            + (payout == null ? "listing = r.listing" : "payout = r.payout")
            + " FROM {ROWS} WHERE s.seq = r.seq",
        Rows.of(same)
            .number("seq", StoredRow::seq)
            .number("listing", row -> statement.listings)
            .text("payout", StoredRow::payout));
  }

  /**
   * Returns the sequence numbers of a batch of rows in this time that the latest listing lacked.
   */
  public List<Long> unlisted(long from, long until) throws SQLException {
    return statement.listings == 1
        ? List.of()
        : session.numbers(
            "SELECT seq FROM @inbox_statement_row"
                + (" WHERE " + Owner.IS + " AND at >= ? AND at < ? AND listing < ? AND type <> ?")
                + (" LIMIT " + BATCH_ROWS),
            // Our own rows stay, unless the balance has been started afresh.
            owner.and(
                from, until, statement.listings, statement.balance.isStarted() ? UNEXPLAINED : ""));
  }

  public void dropAt(List<Long> seqs) throws SQLException {
    List<StoredRow> rows = new ArrayList<>();
    session.queue(
        StoredRow.SELECT + " WHERE seq {IN}",
        Rows.numbers(seqs),
        row -> rows.add(StoredRow.read(row)));
    session.flush();
    drop(rows);
  }

  /** Adds a row for what the others leave unexplained, so that the statement still adds up. */
  public String addUnexplained(Money excess, Instant at) throws SQLException {
    String id =
        UNEXPLAINED + "_" + Sha256.of(owner + " " + excess + statement.listings).substring(0, 12);
    put(
        List.of(
            new StatementRow(
                id, UNEXPLAINED, Category.OTHER, at, excess, 0, UNEXPLAINED, null, false)),
        null);
    return id;
  }

  /** Removes the unexplained rows that this excess makes up for, and returns their ids. */
  public List<String> dropUnexplained(Money excess) throws SQLException {
    List<StoredRow> all =
        session.list(StoredRow.SELECT + " WHERE reference = ?", StoredRow::read, UNEXPLAINED);
    all.removeIf(
        each ->
            !each.owner().equals(owner)
                || !Objects.equals(each.row().amount().currency(), excess.currency()));
    List<StoredRow> explained =
        all.stream().mapToLong(each -> each.row().net()).sum() == -excess.minorUnits()
            ? all
            : all.stream()
                .filter(each -> each.row().net() == -excess.minorUnits())
                .limit(1)
                .toList();
    drop(explained);
    return explained.stream().map(each -> each.row().id()).toList();
  }

  /**
   * Returns the time of the earliest unexplained amount or pending withdrawal since {@code from}.
   * Only listing the rows again can settle those.
   */
  public long openSince(long from) throws SQLException {
    return session.number(
        """
        SELECT coalesce(min(at), %d) FROM (
          SELECT at, source, account, live FROM @inbox_statement_row WHERE reference = '%s'
          UNION ALL SELECT created, source, account, live FROM @inbox_payout WHERE status = 'pending' AND arrival IS NULL
        ) AS unsettled WHERE %s AND at >= ?
        """
            .formatted(Long.MAX_VALUE, UNEXPLAINED, Owner.IS),
        owner.and(from));
  }

  /** Whether the ledger has an entry from this time for which there is no row yet. */
  public boolean lacksRows(long from, long until) throws SQLException {
    return session.number(
            """
            SELECT 1 FROM @ledger l WHERE source = ? AND coalesce(account, '') = ? AND live = ? AND at >= ? AND at <= ?
              AND standing = 'counted' AND reference NOT LIKE '%/%' AND kind IN ('payment', 'refund', 'chargeback')
              AND NOT EXISTS (
                SELECT 1 FROM @inbox_statement_row r WHERE r.reference = l.reference AND r.source = l.source)
            LIMIT 1
            """,
            owner.and(from, until))
        > 0;
  }

  private void drop(List<StoredRow> rows) {
    replace(rows, List.of());
    Matching.compareAgain(session, rows);
  }

  private void replace(List<StoredRow> removed, List<StoredRow> added) {
    Sums sums = new Sums();
    removed.forEach(each -> count(each.row(), -1, sums));
    added.forEach(each -> count(each.row(), 1, sums));
    session.queue(
        "DELETE FROM @inbox_statement_row WHERE seq {IN}",
        Rows.of(removed).number("seq", StoredRow::seq));
    session.queue(
        "INSERT INTO @inbox_statement_row {VALUES}",
        StoredRow.columns(added).number("listing", row -> statement.listings));
    sums.save(session);
    session.queue(
        "UPDATE @inbox_payout SET due = 1 WHERE id {IN}",
        Rows.texts(
            removed.stream().map(StoredRow::payout).filter(Objects::nonNull).distinct().toList()));
  }

  private void count(StatementRow row, int sign, Sums sums) {
    sums.add(owner, row, sign);
    statement.balance.add(row, sign);
  }

  /** PayPal gives one id to several rows, such as a hold and its release. */
  private static String identity(StatementRow row) {
    return String.join(
        " ",
        row.id(),
        row.type(),
        row.amount().currency(),
        row.amount().minorUnits() < 0 ? "-" : "+");
  }
}
