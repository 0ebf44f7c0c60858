package dev.webhookinbox.books;

import static dev.webhookinbox.event.Entry.Kind.PAYMENT;
import static dev.webhookinbox.event.Entry.Kind.REFUND;
import static dev.webhookinbox.event.Entry.Kind.REFUND_REVERSAL;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.webhookinbox.books.Events.Page;
import dev.webhookinbox.books.Events.Query;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.inbox.Readings;
import dev.webhookinbox.inbox.StockedInbox;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class EventsTest extends StockedInbox {
  private static final long EVER = Long.MIN_VALUE;
  private static final long NEVER = Long.MAX_VALUE;

  @Test
  void anEventComesBackWithItsBodyAndOnlyTheEntriesThatItBooked() {
    Entry refund = usd(REFUND, "re", "pi", 5);
    Entry reversal = Readings.entry(REFUND_REVERSAL, "re", null, new Money(7, "JPY"), false);
    Entry paid = usd(PAYMENT, "pi", "pi", 25);
    byte[] body = {0, -1, 10};
    stock(
        event("shop", "first", "paid", NOON, paid),
        new Event(
            "shop",
            "é",
            "t",
            "print",
            Readings.of("shop", NOON, reversal, paid, refund),
            "theirs",
            delivery(body, NOON),
            Readings.PLAIN));

    StoredEvent stored = events().get("shop", "é").orElseThrow();

    assertThat(stored)
        .returns(2L, StoredEvent::seq)
        .returns(NOON, StoredEvent::receivedAt)
        .returns("print", StoredEvent::fingerprint)
        .returns("theirs", StoredEvent::senderId)
        .returns(3L, StoredEvent::bodyBytes);
    assertThat(stored.entries())
        .extracting(StoredEntry::kind, StoredEntry::money, StoredEntry::live)
        .containsExactly(
            tuple("refund", refund.money(), true),
            tuple("refund_reversal", reversal.money(), false));
    assertThat(events().body(stored)).hasValue(body);
    assertThat(events().get("other", "é")).isEmpty();
    assertThat(events().get("shop", "É")).isEmpty();
  }

  @Test
  void findKnowsEventIdsSendersIdsAndEveryEventOfAPayment() {
    stock(
        event("shop", "paid", "a", NOON, usd(PAYMENT, "pi", "pi", 25)),
        event("shop", "told-again", "b", NOON, usd(PAYMENT, "pi", "pi", 25)),
        event("shop", "refunded", "b", NOON.plusSeconds(1), usd(REFUND, "re", "pi", 5)),
        event("other", "paid", "a", NOON),
        new Event(
            "shop",
            "hash",
            "a",
            "f",
            List.of(),
            "theirs",
            delivery(new byte[1], NOON),
            Readings.PLAIN));

    assertThat(find(null, null, "pi")).containsExactly(1L, 2L, 3L);
    assertThat(find(null, null, "re")).containsExactly(1L, 2L, 3L);
    assertThat(find(null, null, "paid")).containsExactly(1L, 4L);
    assertThat(find(null, null, "theirs")).containsExactly(5L);
    assertThat(find("other", null, "paid")).containsExactly(4L);
    assertThat(find(null, "b", "pi")).containsExactly(2L, 3L);
    assertThat(find(null, null, "p%")).isEmpty();
    assertThat(seqs(query(null, null, "pi", EVER, NEVER, 1, 1, false))).containsExactly(2L);
    assertThat(seqs(query(null, null, "pi", EVER, NEVER, 0, 2, true))).containsExactly(2L, 3L);
    assertThat(seqs(query(null, null, "pi", NOON.toEpochMilli() + 1, NEVER, 0, 9, false)))
        .containsExactly(3L);
  }

  @Test
  void nextIsTheLastEventOfAFullPageAndOtherwiseTheEndOfTheInbox() {
    assertThat(page(null, 0, 1, false)).isEqualTo(new Page(List.of(), 0, null, null));
    stock(event("a", "1", "t", NOON), event("a", "2", "t", NOON), event("b", "3", "t", NOON));

    assertThat(page("a", 0, 1, false).next()).isEqualTo(1);
    assertThat(page("a", 0, 2, false).next()).isEqualTo(2);
    assertThat(page("a", 0, 3, false).next()).isEqualTo(3);
    assertThat(page("a", 0, 1, true).next()).isEqualTo(3);
    assertThat(page("a", 2, 1, false)).isEqualTo(new Page(List.of(), 3, null, null));
    assertThat(page("a", 9, 1, false)).isEqualTo(new Page(List.of(), 3, null, null));
  }

  @Test
  void everyFilterAgreesWithAPlainSearchAcrossClockJumps() {
    Random random = new Random(5);
    List<Event> all = new ArrayList<>();
    for (int i = 0; i < 2100; i++) {
      long jump = i == 700 ? 5000 : i == 1500 ? -5000 : 0;
      String source = "s" + random.nextInt(3);
      all.add(event(source, "e" + i, "t" + random.nextInt(3), NOON.plusMillis(i + jump)));
    }
    stock(all);
    long[] edges = {-3500, 0, 1, 1023, 1024, 1025, 2047, 2048, 2049, 2099, 2100, 5700, 5701};

    for (int i = 0; i < 120; i++) {
      long since = NOON.toEpochMilli() + edges[i % edges.length];
      Query query =
          query(
              i < 26 || random.nextBoolean() ? null : "s" + random.nextInt(4),
              i < 26 || random.nextBoolean() ? null : "t" + random.nextInt(4),
              null,
              i >= 26 && random.nextInt(4) == 0 ? EVER : since,
              i < 13 ? since + 1 : NOON.toEpochMilli() + edges[random.nextInt(edges.length)],
              i < 26 || random.nextBoolean() ? 0 : random.nextInt(2100),
              1 + random.nextInt(5),
              random.nextBoolean());
      assertThat(seqs(query)).as("%s", query).isEqualTo(search(all, query));
    }
  }

  @Test
  void theCursorNeitherSkipsNorRepeatsWhileSeveralInboxesCommit() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(3);
    List<Future<?>> writers = new ArrayList<>();
    for (String source : List.of("a", "b", "c")) {
      writers.add(threads.submit(() -> write(source, 30)));
    }
    threads.shutdown();

    List<String> seen = new ArrayList<>();
    long cursor = 0;
    for (boolean more = true; more; ) {
      boolean writing = !threads.isTerminated();
      Page page = page(null, cursor, 7, false);
      page.events().forEach(event -> seen.add(event.source() + "|" + event.id()));
      cursor = page.next();
      more = (writing || !page.events().isEmpty()) && seen.size() <= 90;
    }

    for (Future<?> writer : writers) {
      writer.get();
    }
    assertThat(seen)
        .hasSize(90)
        .isEqualTo(database.rows("SELECT source, id FROM inbox ORDER BY seq"));
  }

  private void write(String source, int count) {
    try (Inbox other = Inbox.open(address(database), List.of())) {
      for (int i = 0; i < count; i++) {
        assertThat(other.apply(event(source, "e" + i, "t", NOON)).problem()).isNull();
      }
    }
  }

  private static List<Long> search(List<Event> all, Query query) {
    List<Long> found = new ArrayList<>();
    for (long seq = query.after() + 1; seq <= all.size(); seq++) {
      Event event = all.get((int) seq - 1);
      long at = event.delivery().receivedAt().toEpochMilli();
      if (event.source().equals(requireNonNullElse(query.source(), event.source()))
          && event.type().equals(requireNonNullElse(query.type(), event.type()))
          && at >= query.since()
          && at < query.until()) {
        found.add(seq);
      }
    }
    int size = Math.min(found.size(), query.limit());
    return query.newest()
        ? found.subList(found.size() - size, found.size())
        : found.subList(0, size);
  }

  private List<Long> find(String source, String type, String id) {
    return seqs(query(source, type, id, EVER, NEVER, 0, 100, false));
  }

  private Page page(String source, long after, int limit, boolean newest) {
    return events().list(query(source, null, null, EVER, NEVER, after, limit, newest));
  }

  private List<Long> seqs(Query query) {
    return events().list(query).events().stream().map(StoredEvent::seq).toList();
  }

  private static Query query(
      String source,
      String type,
      String find,
      long since,
      long until,
      long after,
      int limit,
      boolean newest) {
    return new Query(
        source, type, null, find, null, since, until, after, Long.MAX_VALUE, limit, newest, false);
  }

  private Events events() {
    return new Events(inbox.database());
  }
}
