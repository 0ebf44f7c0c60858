package dev.webhookinbox.books;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Figure;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.ledger.Journal;
import dev.webhookinbox.ledger.JournalSql;
import dev.webhookinbox.ledger.LedgerSnapshot;
import dev.webhookinbox.ledger.Line;
import dev.webhookinbox.ledger.Payment;
import dev.webhookinbox.ledger.PaymentState;
import dev.webhookinbox.ledger.Payments;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.store.StoreException;
import java.sql.SQLException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lists the entries in the order in which money moved, and records the operator's decisions. */
public final class Ledger {
  /**
   * Which entries to list. A null matches all.
   *
   * @param account empty text for the money that is no seller's
   * @param find any id of a payment, as for events
   * @param voided list those that were taken out, and not those that count
   * @param newestFirst go back in time from the cursor
   * @param after a cursor: an entry's time, event, kind and reference, parted by colons
   */
  public record Query(
      Period period,
      @Nullable String source,
      @Nullable String account,
      @Nullable String currency,
      @Nullable Boolean live,
      @Nullable String find,
      boolean voided,
      boolean newestFirst,
      String after,
      int limit) {}

  /** Some entries, and the cursor after them. */
  public record Page(List<StoredEntry> entries, String next) {}

  /** What the operator does to one payment. */
  interface Edit {
    void apply(Journal journal, Payment payment) throws Refusal;
  }

  /** The cursor before the first. */
  public static final String START = "-1:0::";

  static final Comparator<Line> ORDER =
      Comparator.comparing((Line line) -> line.entry().at())
          .thenComparing(Line::seq)
          .thenComparing(line -> line.entry().kind().label())
          .thenComparing(line -> line.entry().reference());

  private final Database database;

  public Ledger(Database database) {
    this.database = database;
  }

  public Page list(Query query) {
    Conditions where = conditions(query);
    String order =
        query.newestFirst()
            ? "at DESC, seq DESC, kind DESC, reference DESC"
            : "at, seq, kind, reference";
    List<Line> lines =
        database.read(
            session -> {
              if (query.find() == null) {
                return session.list(
                    Line.SELECT + where + " ORDER BY " + order + " LIMIT ?",
                    Line::read,
                    where.arguments(query.limit()));
              }
              List<Line> found = new ArrayList<>();
              for (Line line : new Found(session, query.find()).lines) {
                found.addAll(
                    session.list(
                        Line.SELECT + where + " AND seq = ? AND kind = ? AND reference = ?",
                        Line::read,
                        where.arguments(
                            line.seq(), line.entry().kind().label(), line.entry().reference())));
              }
              if (query.newestFirst()) {
                Collections.reverse(found);
              }
              return found.stream().limit(query.limit()).toList();
            });
    return new Page(
        lines.stream().map(StoredEntry::of).toList(),
        lines.isEmpty() ? query.after() : cursor(lines.get(lines.size() - 1)));
  }

  /** The cursor replaces one end of the period, so that the index scan starts at the cursor. */
  private static Conditions conditions(Query query) {
    String[] cursor = query.after().split(":", 4);
    long at = Long.parseLong(cursor[0]);
    long start = query.period().startMillis();
    long end = query.period().endMillis();
    boolean backwards = query.newestFirst();
    boolean atEdge = query.after().equals(START) || (backwards ? at >= end : at < start);
    return new Conditions()
        .and(backwards ? "at >= ?" : "at < ?", backwards ? start : end)
        .and(query.voided() ? "standing = 'void'" : "standing = 'counted'")
        .and("source = ?", query.source())
        .and("coalesce(account, '') = ?", query.account())
        .and("currency = ?", query.currency())
        .and("live = ?", query.live())
        .and(
            "(at, seq, kind, reference) " + (backwards ? "<" : ">") + " (?, ?, ?, ?)",
            atEdge ? (backwards ? end : start) : at,
            atEdge ? 0 : Long.parseLong(cursor[1]),
            cursor[2],
            cursor[3]);
  }

  /**
   * Takes the entry out of the totals or, if {@code reason} is null, puts it back. Returns the
   * entry as it is afterwards, or empty if there is no such entry.
   */
  public Optional<StoredEntry> setVoid(String key, @Nullable String reason, Clock clock) {
    return database.write(
        session -> {
          change(
              session,
              paymentsOf(session, key),
              clock,
              (journal, payment) -> {
                Line line = payment.line(key).orElse(null);
                if (line != null && line.isDue()) {
                  journal.setVoid(line, reason);
                }
              });
          return paymentsOf(session, key).read().values().stream()
              .flatMap(payment -> payment.line(key).filter(Line::isDue).stream())
              .findFirst()
              .map(StoredEntry::of);
        });
  }

  /**
   * Accepts that a payment is refunded beyond its amount. Empty if the key leads to no such
   * payment.
   */
  public Optional<PaymentState> acceptExcess(String key, String reason, Clock clock) {
    List<PaymentState> accepted = new ArrayList<>();
    Edit accept =
        (journal, payment) -> {
          if (key.startsWith(payment.source() + ':') && payment.excess() > 0) {
            PaymentState state = payment.state();
            Money excess = new Money(payment.excess(), state.currency());
            Figure figure =
                new Figure(
                    state.reference(), excess, state.live(), clock.instant(), state.account());
            journal.annotate(payment.plus(0, new Observation.ExcessAccepted(figure, reason)));
            accepted.add(state);
          }
        };
    database.change(session -> change(session, paymentsOf(session, key), clock, accept));
    return accepted.stream().findFirst();
  }

  private static Payments paymentsOf(Session session, String key) throws SQLException {
    return paymentsWith(session, key.replaceFirst("(?s)^[^:]*:[^:]*:", ""));
  }

  /** The payments, of any source, that have this as their own reference or as an entry's. */
  public static Payments paymentsWith(Session session, String reference) throws SQLException {
    List<Long> events = session.numbers("SELECT seq FROM @inbox WHERE id = ?", reference);
    return new Payments(session).withIds(List.of(reference)).withLinesFrom(events);
  }

  /** Reads some payments, lets the operator's edit change them, and writes the result. */
  static void change(Session session, Payments wanted, Clock clock, Edit edit) throws SQLException {
    LedgerSnapshot snapshot = new LedgerSnapshot(session, List.of(), wanted);
    Journal journal = new Journal(snapshot, clock.millis());
    try {
      for (Payment payment : snapshot.payments.values()) {
        edit.apply(journal, payment);
      }
    } catch (Refusal refusal) {
      throw new StoreException(refusal.problem(), null);
    }
    journal.finish(true);
    JournalSql.write(session, journal);
  }

  private static String cursor(Line line) {
    Entry entry = line.entry();
    long at = entry.at().toEpochMilli();
    return at + ":" + line.seq() + ":" + entry.kind().label() + ":" + entry.reference();
  }
}
