package dev.webhookinbox.admin;

import static dev.webhookinbox.admin.Sheet.mode;
import static dev.webhookinbox.admin.Sheet.row;
import static java.util.Objects.requireNonNull;

import dev.webhookinbox.books.Period;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.statement.ListedRows;
import dev.webhookinbox.statement.Payouts;
import dev.webhookinbox.statement.Selection;
import dev.webhookinbox.statement.Summaries;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.sync.Coverage;
import dev.webhookinbox.sync.Differences;
import dev.webhookinbox.text.Printable;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an operator can see of the providers' statements and payouts. */
public final class StatementReports {
  private final Database database;
  private final ZoneId zone;
  private final Clock clock;

  StatementReports(Database database, ZoneId zone, Clock clock) {
    this.database = database;
    this.zone = zone;
    this.clock = clock;
  }

  public Summaries.Report summaries(Arguments arguments) {
    Selection selection = selection(arguments);
    return database.read(
        session -> {
          Summaries.Report report = Summaries.of(session, selection);
          List<String> notes = report.notes();
          for (Map.Entry<String, Long> open :
              Differences.countBySource(session, selection.period()).entrySet()) {
            String source = open.getKey();
            if (selection.source() == null || source.equals(selection.source())) {
              String count =
                  Attention.count(open.getValue(), "difference that is", "differences that are");
              notes.add(source + ": sync has found " + count + " still open on these days");
            }
          }
          for (String source :
              report.statements().stream().map(Summaries.Summary::source).distinct().toList()) {
            notes.add(source + ": " + describeChecked(session, source, selection.period()));
          }
          Collections.sort(notes);
          return report;
        });
  }

  public ListedRows.Page rows(Arguments arguments) {
    Selection selection = selection(arguments, "after", "limit");
    String after = arguments.cursor(ListedRows.START, ListedRows.CURSOR);
    int limit = limit(arguments);
    return database.read(session -> ListedRows.of(session, selection, after, limit));
  }

  public Payouts.Page payouts(Arguments arguments) {
    Selection selection = selection(arguments, "find", "after", "limit");
    String after = arguments.cursor(Payouts.START, Payouts.CURSOR);
    int limit = limit(arguments);
    return database.read(
        session -> Payouts.list(session, selection, arguments.text("find"), after, limit));
  }

  public Payouts.Contents payout(Arguments arguments) {
    arguments.allow("source", "id", "zone", "after", "limit");
    String id = arguments.required("id", "a payout's id").strip();
    String after = arguments.cursor(ListedRows.START, ListedRows.CURSOR);
    int limit = limit(arguments);
    return UsageException.found(
        database.read(session -> Payouts.contents(session, arguments.source(), id, after, limit)),
        "no payout has the id " + Printable.quoted(id) + "; payouts --find takes an amount too");
  }

  /** {@code choice} is the argument that names the tool. */
  public JournalFile journal(Arguments arguments, String choice) {
    boolean beancount = "beancount".equals(arguments.oneOf(choice, "hledger", "beancount"));
    arguments.without(choice);
    Summaries.Report report = summaries(arguments);
    Period asked = arguments.period(zone);
    // A period with no bound runs through years that neither tool can read.
    LocalDate today = LocalDate.now(clock.withZone(asked.zone()));
    Period period =
        new Period(
            arguments.text("from") == null && arguments.text("month") == null
                ? LocalDate.EPOCH
                : asked.from(),
            arguments.text("to") == null && arguments.text("month") == null
                ? today.plusDays(1)
                : asked.to(),
            asked.zone());
    return new JournalFile(beancount, report, allRows(arguments), period);
  }

  public static Sheet sheet(List<Summaries.Summary> summaries) {
    return new Sheet(
        "source account mode opening payments refunds disputes fees other payouts closing",
        summaries.stream()
            .map(
                each ->
                    amounts(
                        each,
                        each.opening(),
                        each.payments(),
                        each.refunds(),
                        each.disputes(),
                        each.fees(),
                        each.other(),
                        each.payouts(),
                        each.closing())));
  }

  public static Sheet stepSheet(List<Summaries.Step> steps) {
    return new Sheet(
        "source account mode ledger conversion timing not_booked not_compared unexplained"
            + " statement",
        steps.stream()
            .map(
                each ->
                    amounts(
                        row(each.source(), each.account(), mode(each.live())),
                        each.currency(),
                        each.ledger(),
                        each.conversion(),
                        each.timing(),
                        each.notBooked(),
                        each.notCompared(),
                        each.unexplained(),
                        each.statement())));
  }

  /**
   * Leads from the statement's net to what was paid out. The column {@code kept} is the growth of
   * the balance, negated.
   */
  public static Sheet bankSheet(List<Summaries.Summary> summaries) {
    return new Sheet(
        "source account mode statement fees other kept paid_out",
        summaries.stream()
            .map(
                each ->
                    amounts(
                        each,
                        each.payments() + each.refunds() + each.disputes(),
                        each.fees(),
                        each.other(),
                        -each.movement(),
                        -each.payouts())));
  }

  public Sheet rowSheet(Arguments arguments) {
    return rowSheet(allRows(arguments), arguments.zone(zone));
  }

  public Sheet payoutRowSheet(Arguments arguments) {
    return rowSheet(allRowsOfPayout(arguments), arguments.zone(zone));
  }

  public Sheet payoutSheet(Arguments arguments) {
    return payoutSheet(allPayouts(arguments), arguments.zone(zone));
  }

  public Stream<ListedRows.Item> allRowsOfPayout(Arguments arguments) {
    return Sheet.all(
        arguments, this::payout, page -> page.rows().rows(), page -> page.rows().next());
  }

  public Stream<Payouts.Item> allPayouts(Arguments arguments) {
    return Sheet.all(arguments, this::payouts, Payouts.Page::payouts, Payouts.Page::next);
  }

  public static Sheet payoutSheet(Stream<Payouts.Item> payouts, ZoneId zone) {
    return new Sheet(
        "arrival source account mode id amount currency status explained created trace note",
        payouts.map(
            each ->
                row(
                    each.arrival(),
                    each.source(),
                    each.account(),
                    mode(each.live()),
                    each.id(),
                    new Money(each.amount(), each.currency()),
                    each.currency(),
                    each.status(),
                    each.explained() == null ? null : each.explained() ? "yes" : "no",
                    each.created().atZone(zone),
                    each.trace(),
                    each.note())));
  }

  /**
   * Says when the ledger was checked against the statement. Agreement alone proves nothing, since
   * entries that were made from the rows always agree with them.
   */
  private static String describeChecked(Session session, String source, Period period)
      throws SQLException {
    List<String> stretches =
        Coverage.of(session, source, period.startMillis(), period.endMillis()).stream()
            .filter(each -> each.against().contains(Coverage.STATEMENT))
            .map(
                each ->
                    "from " + time(each.from(), period) + " until " + time(each.until(), period))
            .toList();
    return stretches.isEmpty()
        ? "its ledger was not checked against these rows"
        : "its ledger was checked against these rows " + String.join(", and ", stretches);
  }

  private static String time(@Nullable Instant time, Period period) {
    return Sheet.text(requireNonNull(time).atZone(period.zone()));
  }

  private Stream<ListedRows.Item> allRows(Arguments arguments) {
    return Sheet.all(arguments, this::rows, ListedRows.Page::rows, ListedRows.Page::next);
  }

  public static Sheet rowSheet(Stream<ListedRows.Item> rows, ZoneId zone) {
    return new Sheet(
        "at source account mode id category type amount fee net currency paid paid_currency order"
            + " invoice key payout",
        rows.map(
            each ->
                row(
                    each.at().atZone(zone),
                    each.source(),
                    each.account(),
                    mode(each.live()),
                    each.id(),
                    each.category(),
                    each.type(),
                    new Money(each.amount(), each.currency()),
                    new Money(each.fee(), each.currency()),
                    new Money(each.net(), each.currency()),
                    each.currency(),
                    each.paid() == null ? null : new Money(each.paid(), each.paidCurrency()),
                    each.paidCurrency(),
                    each.order(),
                    each.invoice(),
                    each.key(),
                    each.payout())));
  }

  private static List<@Nullable Object> amounts(Summaries.Summary of, @Nullable Long... amounts) {
    return amounts(row(of.source(), of.account(), mode(of.live())), of.currency(), amounts);
  }

  private static List<@Nullable Object> amounts(
      List<@Nullable Object> first, String currency, @Nullable Long... amounts) {
    List<@Nullable Object> cells = new ArrayList<>(first);
    for (Long amount : amounts) {
      cells.add(amount == null ? "unknown" : new Money(amount, currency));
    }
    return cells;
  }

  private Selection selection(Arguments arguments, String... more) {
    arguments.allow(
        Stream.concat(
                Stream.of("month", "from", "to", "zone", "source", "account", "mode"),
                Stream.of(more))
            .toArray(String[]::new));
    return new Selection(
        arguments.period(zone), arguments.source(), arguments.account(), arguments.live());
  }

  private static int limit(Arguments arguments) {
    return (int) arguments.number("limit", Listings.MAX_LIMIT, 1, Listings.MAX_LIMIT);
  }
}
