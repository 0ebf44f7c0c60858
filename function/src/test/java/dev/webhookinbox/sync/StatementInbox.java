package dev.webhookinbox.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.admin.StatementReports;
import dev.webhookinbox.fixtures.StripeStandIn;
import dev.webhookinbox.statement.ListedRows;
import dev.webhookinbox.statement.Payouts;
import dev.webhookinbox.statement.Summaries;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;

/** An inbox whose source has a statement. */
abstract class StatementInbox extends SyncedInbox {
  StripeStandIn stripe;

  /** Its ledger begins with a payment of 10.00 USD, ten days ago. */
  void startStripe(String... settings) throws Exception {
    start("stripe", settings);
    stripe = (StripeStandIn) api;
    deliver(api.pay("first", "", 1000, daysAgo(10)), daysAgo(10));
  }

  /** Each as its problem and its message. */
  List<String> problems(Sync.Result result) {
    assertThat(result.errors()).isEmpty();
    return result.differences().stream()
        .map(each -> each.problem() + ": " + each.message())
        .toList();
  }

  List<String> syncLater(Duration pause) {
    clock.advance(pause);
    return problems(sync(null, false));
  }

  List<String> tickLater(Duration pause) {
    clock.advance(pause);
    return problems(tick());
  }

  StatementReports reports() {
    return operations().statements();
  }

  static Arguments days(Instant from, Instant to) {
    return new Arguments()
        .with("from", LocalDate.ofInstant(from, ZoneOffset.UTC))
        .with("to", LocalDate.ofInstant(to, ZoneOffset.UTC));
  }

  Summaries.Summary summary(Instant from, Instant to) {
    List<Summaries.Summary> all = reports().summaries(days(from, to)).statements();
    assertThat(all).hasSize(1);
    return all.get(0);
  }

  List<ListedRows.Item> rows() {
    return reports().rows(new Arguments()).rows();
  }

  List<Payouts.Item> payouts(String find) {
    return reports().payouts(new Arguments().with("find", find)).payouts();
  }
}
