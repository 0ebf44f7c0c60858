package dev.webhookinbox.books;

import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.books.HeldDeliveries.Item;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Unusable;
import dev.webhookinbox.inbox.HeldId;
import dev.webhookinbox.inbox.StockedInbox;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeldDeliveriesTest extends StockedInbox {
  @Test
  void aDeliveryIsHeldOnceWithItsReasonAndBytes() {
    byte[] body = {0, -1, 13};
    Unusable reading = unusable("evt", delivery(body, NOON));
    stock(reading);
    stock(unusable("evt", delivery(body, NOON.plusSeconds(60))));
    String id = HeldId.of(reading);

    assertThat(id).matches("[0-9a-f]{20}");
    assertThat(held().list(HeldDeliveries.START, 1).count()).isEqualTo(1);
    assertThat(held().get(id))
        .hasValue(new Item(id, "shop", "evt", "paid", "invalid_event", "no amount", NOON, 3));
    assertThat(held().delivery(id).orElseThrow().body()).isEqualTo(body);
    assertThat(held().delivery(id).orElseThrow().receivedAt()).isEqualTo(NOON);
  }

  @Test
  void headersComeBackAsTheyWereStored() {
    Map<String, List<String>> kept =
        Map.of("X-Topic", List.of("a: b", "é"), "X-Empty", List.of(""));
    Unusable reading = unusable("evt", new Delivery(kept, new byte[0], NOON));
    stock(reading);
    assertThat(held().delivery(HeldId.of(reading)).orElseThrow().headers()).isEqualTo(kept);
  }

  @Test
  void pagesAreInOrderOfArrivalAndSplitTiesWithoutLoss() throws SQLException {
    stock(
        IntStream.range(0, 7)
            .mapToObj(i -> unusable("e" + i, delivery(new byte[1], NOON.minusMillis(i / 3))))
            .toList());

    HeldDeliveries.Page page = held().list(HeldDeliveries.START, 2);
    List<Item> first = page.held();
    List<Item> rest = held().list(page.next(), 9).held();

    assertThat(first).hasSize(2);
    assertThat(Stream.concat(first.stream(), rest.stream()).map(Item::id))
        .isEqualTo(database.rows("SELECT id FROM held ORDER BY received_at, id"));
  }

  @Test
  void removingTakesOnlyTheOneNamed() throws SQLException {
    Unusable gone = unusable("gone", delivery(new byte[1], NOON));
    stock(gone, unusable("stays", gone.delivery()));
    String id = HeldId.of(gone);

    held().remove(id);

    assertThat(held().get(id)).isEmpty();
    assertThat(held().delivery(id)).isEmpty();
    assertThat(database.rows("SELECT event_id FROM held")).containsExactly("stays");
  }

  private HeldDeliveries held() {
    return new HeldDeliveries(inbox.database());
  }
}
