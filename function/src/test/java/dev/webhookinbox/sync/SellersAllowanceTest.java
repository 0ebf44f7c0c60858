package dev.webhookinbox.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.fixtures.StripeStandIn;
import dev.webhookinbox.fixtures.TestDatabase.Engine;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Four days of scheduled runs. How many calls they make does not depend on the database. */
@Tag("slow")
class SellersAllowanceTest extends SyncedInbox {
  protected static List<Engine> engines() {
    return List.of(Engine.SQLITE);
  }

  @Test
  void fiveHundredQuietSellersStayWithinTheAllowanceAndLoseNothing() throws Exception {
    start("stripe", "SCOPE=sellers");
    deliver(api.pay("first", "acct_A", 1, daysAgo(3)), daysAgo(3));
    IntStream.range(0, 500).forEach(i -> ((StripeStandIn) api).connect("acct_" + i, daysAgo(100)));
    tick();
    api.calls.clear();
    api.pay("lost", "acct_250", 20, now.plusSeconds(60));

    for (int quarters = 0; quarters < 4 * 96; quarters++) {
      clock.advance(Sync.INTERVAL);
      assertThat(tick().errors()).isEmpty();
    }

    assertThat(api.calls.size() * 30 / 4).as("calls a month").isLessThan(10_000);
    assertThat(heard()).contains("lost");
  }
}
