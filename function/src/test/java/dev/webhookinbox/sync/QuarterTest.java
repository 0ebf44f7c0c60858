package dev.webhookinbox.sync;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.books.Period;
import dev.webhookinbox.fixtures.StripeStandIn;
import dev.webhookinbox.statement.ListedRows;
import dev.webhookinbox.statement.Summaries;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A platform's quarter, whose statements are true until the test spoils one thing in them. */
@Tag("slow")
class QuarterTest extends StatementInbox {
  private static final int DAYS = 92;

  private final Random random = new Random(Long.getLong("quarter.seed", 1));
  private Quarter quarter;

  @Test
  void healthyQuarterShowsNoDifferenceAndEachSpoiltRowOrEntryShowsItsOwn() throws Exception {
    start("stripe", twin("sellers"));
    stripe = (StripeStandIn) api;
    quarter = new Quarter(stripe, random, clock);
    for (String scope : List.of("", "acct_1")) {
      settle(scope.isEmpty() ? "stripe" : "sellers", api.pay("first" + scope, scope, 900, now));
    }
    assertThat(syncAll(null)).isEmpty();
    trade();

    assertThat(status().attention()).isEmpty();
    assertThat(status().checked())
        .hasSize(2)
        .allMatch(each -> each.against().contains("statement"));
    assertEachMonthIsTrue();
    assertEachPayoutIsExplained();
    assertThat(quarter.rows).hasSize(15);
    quarter.rows.forEach((kind, ids) -> spoilRow(kind, ids.get(random.nextInt(ids.size()))));
    for (String kind :
        List.of("payment", "refund", "refund_reversal", "chargeback", "chargeback_reversal")) {
      spoilEntry(kind);
    }
  }

  /** A tenth of the webhooks is lost. */
  private void trade() {
    for (int step = 0; step < DAYS * 3; step++) {
      clock.advance(Duration.ofHours(4));
      quarter.happen();
      if (step % 12 == 0) {
        quarter.payOut(Quarter.SCOPES.get(step / 12 % 3));
      }
      deliverMost();
      clock.advance(Duration.ofMinutes(20));
      if (random.nextInt(6) == 0) {
        assertThat(random.nextBoolean() ? tick().differences() : syncAll(null)).isEmpty();
      }
      clock.advance(Duration.ofMinutes(220));
      quarter.finishWhatIsDue();
    }
    clock.advance(Duration.ofDays(10));
    quarter.finishWhatIsDue();
    deliverMost();
    clock.advance(Duration.ofHours(7));
    assertThat(syncAll(null)).isEmpty();
  }

  private void assertEachMonthIsTrue() {
    List<Summaries.Step> steps = new ArrayList<>();
    for (int i = 1; i <= 2; i++) {
      YearMonth month = YearMonth.from(now.atZone(ZoneOffset.UTC)).plusMonths(i);
      ZoneId zone = ZoneId.of(i == 1 ? "UTC" : "Asia/Kathmandu");
      Period period = Period.of(month, zone);
      Summaries.Report report =
          reports().summaries(new Arguments().with("month", month).with("zone", zone));
      assertThat(report.statements()).hasSize(3);
      for (Summaries.Summary summary : report.statements()) {
        String scope = requireNonNullElse(summary.account(), "");
        assertThat(List.of(summary.opening(), summary.opening() + summary.movement()))
            .containsExactly(
                stripe.balance.at(scope, "usd", Instant.ofEpochMilli(period.startMillis())),
                stripe.balance.at(scope, "usd", Instant.ofEpochMilli(period.endMillis())))
            .endsWith(summary.closing());
        assertThat(summary.balanceChecked()).isTrue();
      }
      steps.addAll(report.steps());
    }
    assertThat(steps)
        .allMatch(step -> step.unexplained() == 0 && step.notCompared() == 0)
        .anyMatch(step -> step.conversion() != 0)
        .anyMatch(step -> step.timing() != 0)
        .anyMatch(step -> step.notBooked() != 0);
  }

  private void assertEachPayoutIsExplained() {
    assertThat(payouts(null))
        .anyMatch(payout -> payout.status().equals("failed"))
        .anyMatch(payout -> payout.explained() == null)
        .filteredOn(payout -> payout.explained() != null)
        .hasSize(DAYS * 3 / 12)
        .allSatisfy(
            payout -> {
              List<ListedRows.Item> rows =
                  reports().payout(new Arguments().with("id", payout.id())).rows().rows();
              assertThat(payout.explained()).isTrue();
              assertThat(rows.stream().mapToLong(ListedRows.Item::net).sum())
                  .isEqualTo(payout.amount());
            });
  }

  /**
   * Every difference is that of the row's own payment, payout or account, and goes when it is
   * mended.
   */
  private void spoilRow(String kind, String id) {
    ListedRows.Item row =
        rows().stream().filter(each -> each.id().equals(id)).findFirst().orElseThrow();
    for (boolean hide : List.of(true, false)) {
      if (hide) {
        stripe.balance.hidden.add(id);
      } else {
        stripe.balance.misstate(id, row.paid() == null ? 1 : 500);
      }

      List<Difference> found = syncAll(now);

      assertThat(found).as("%s %s", kind, row).isNotEmpty().allMatch(each -> concerns(each, row));
      assertThat(found).map(Difference::problem).as("%s %s", kind, row).contains("balance_differs");
      if (row.key() != null) {
        assertThat(found).map(Difference::key).as("%s %s", kind, row).contains(row.key());
      }
      stripe.balance.hidden.remove(id);
      stripe.balance.misstate(id, 0);
      assertThat(syncAll(now)).as("%s %s", kind, row).isEmpty();
    }
  }

  private static boolean concerns(Difference difference, ListedRows.Item row) {
    return difference.source().equals(row.source())
        && difference.account().equals(requireNonNullElse(row.account(), ""))
        && (difference.problem().equals("balance_differs")
            || difference.key().endsWith(":payout:" + row.payout())
            || difference.key().endsWith(":" + row.reference()));
  }

  private void spoilEntry(String kind) throws Exception {
    List<String> keys =
        database.rows(
            "SELECT source || ':' || kind || ':' || reference FROM ledger WHERE kind = '%s' AND at > %d ORDER BY 1"
                .formatted(kind, now.toEpochMilli()));
    String key = keys.get(random.nextInt(keys.size()));
    operations().voidEntry(new Arguments().with("key", key).with("why", "a test"));

    assertThat(syncAll(null))
        .as(key)
        .anyMatch(each -> each.key().equals(key) && each.problem().equals("missing"))
        .allMatch(each -> each.key().endsWith(key.substring(key.lastIndexOf(':'))));

    operations().voidEntry(new Arguments().with("key", key).with("undo", true));
    assertThat(syncAll(null)).as(key).isEmpty();
  }

  private void deliverMost() {
    quarter.webhooks.stream()
        .filter(any -> random.nextInt(10) > 0)
        .forEach(each -> settle(each.source(), each.body()));
    quarter.webhooks.clear();
  }

  private void settle(String name, byte[] body) {
    source = settings.sources().get(name);
    deliver(body, clock.instant());
  }

  private List<Difference> syncAll(Instant since) {
    clock.advance(Duration.ofSeconds(1));
    Sync.Result result =
        syncer().now(settings.sources().values(), since, clock.instant().plusSeconds(600));
    assertThat(result.errors()).isEmpty();
    return result.differences();
  }
}
