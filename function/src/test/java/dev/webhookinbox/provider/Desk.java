package dev.webhookinbox.provider;

import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.books.Check;
import dev.webhookinbox.books.Events;
import dev.webhookinbox.books.Found;
import dev.webhookinbox.books.HeldDeliveries;
import dev.webhookinbox.books.Ledger;
import dev.webhookinbox.books.Progress;
import dev.webhookinbox.books.Queries;
import dev.webhookinbox.books.Rebook;
import dev.webhookinbox.books.RebookReport;
import dev.webhookinbox.event.Batch;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.fixtures.TestDatabase;
import dev.webhookinbox.inbox.Address;
import dev.webhookinbox.inbox.HeldId;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.ledger.Amounts;
import dev.webhookinbox.ledger.PaymentState;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** An inbox on a new database, fed as the function feeds it, with an effect that listens. */
final class Desk implements AutoCloseable {
  final TestDatabase database;

  /** What the effect has heard of. */
  final List<Entry> heard = new CopyOnWriteArrayList<>();

  final Inbox inbox;

  Desk() throws IOException, SQLException {
    this(TestDatabase.Engine.SQLITE);
  }

  Desk(TestDatabase.Engine engine) throws IOException, SQLException {
    database = TestDatabase.create(engine);
    inbox =
        Inbox.open(
            Address.parse(database.address(), null),
            List.of((event, entries, transaction) -> heard.addAll(entries)));
  }

  /** The outcome's label. */
  String receive(Source source, Delivery delivery) throws Refusal {
    source.authenticate(delivery);
    return inbox.apply(source.read(delivery)).label();
  }

  /** Applies a held delivery as a new event, as {@code held apply} does. */
  String vouchFor(Reading reading) {
    new HeldDeliveries(inbox.database()).remove(HeldId.of(reading));
    return inbox
        .apply(
            new Batch(
                reading.source(),
                reading.fingerprint(),
                reading.events(),
                reading.delivery(),
                true))
        .label();
  }

  void setVoid(String key, String why) {
    new Ledger(inbox.database()).setVoid(key, why, Clock.systemUTC()).orElseThrow();
  }

  /** The state of each payment that an id leads to. */
  List<PaymentState> find(String id) {
    return Queries.list(inbox, null, id).payments().stream().map(Found.Item::state).toList();
  }

  RebookReport.Summary rebook(Source source) {
    return rebook(source, false);
  }

  RebookReport.Summary rebook(Source source, boolean dryRun) {
    return new Rebook(inbox.database(), Map.of(source.name(), source), Clock.systemUTC())
        .run(0, dryRun, Instant.MAX, Progress.NONE);
  }

  /** Currency, live, gross, refunded, charged back and net, of each total that has moved. */
  List<String> totals() throws SQLException {
    return database.rows(
        "SELECT currency, live, gross, refunded, charged_back, amount FROM total WHERE gross > 0 OR"
            + " amount <> 0 ORDER BY currency, live");
  }

  /** Each entry that counts, with its time, account and labels. */
  List<String> ledger() throws SQLException {
    return database.rows(
        "SELECT kind, reference, amount, at, account, payment, live, order_id, customer, invoice"
            + " FROM ledger WHERE standing = 'counted' ORDER BY 1, 2");
  }

  /**
   * The effect has heard of each cent once, as a poller would, under keys that never repeat; and
   * the books add up.
   */
  void assertHeardOfEachCentOnce() throws SQLException {
    assertThat(heard.stream().mapToLong(entry -> Amounts.of(entry).net()).sum())
        .isEqualTo(database.number("SELECT sum(amount) FROM total"));
    assertThat(heard).map(Entry::key).doesNotHaveDuplicates();
    Events.Page all = Queries.list(inbox, null, null);
    assertThat(
            all.events().stream()
                .flatMap(event -> event.entries().stream())
                .map(entry -> entry.key() + " " + entry.money()))
        .containsExactlyInAnyOrderElementsOf(
            heard.stream().map(entry -> entry.key() + " " + entry.money()).toList());
    assertThat(Check.of(inbox.database(), Progress.NONE).faults()).isEmpty();
  }

  @Override
  public void close() throws IOException {
    inbox.close();
    database.close();
  }
}
