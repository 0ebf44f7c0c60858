package dev.webhookinbox.inbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Effect;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.event.Unusable;
import dev.webhookinbox.fixtures.TestDatabase;
import dev.webhookinbox.fixtures.TestDatabase.Engine;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The base of tests that fill a new inbox, on each database, and then look at it. */
@ParameterizedClass
@MethodSource("engines")
public abstract class StockedInbox {
  protected static final Instant NOON = Instant.parse("2027-01-15T12:00:00Z");

  @Parameter protected Engine engine;
  protected TestDatabase database;
  protected Inbox inbox;

  /** A subclass may hide this with fewer. */
  protected static List<Engine> engines() {
    return TestDatabase.engines();
  }

  @BeforeEach
  protected void open() throws Exception {
    database = TestDatabase.create(engine);
    inbox = Inbox.open(address(database), List.of());
  }

  @AfterEach
  protected void close() throws IOException {
    inbox.close();
    database.close();
  }

  protected void reopen(Effect... effects) {
    inbox.close();
    inbox = Inbox.open(address(database), List.of(effects));
  }

  /** In one commit, and in this order. */
  protected void stock(List<? extends Reading> readings) {
    assertThat(Readings.commit(inbox, readings))
        .noneMatch(outcome -> outcome.startsWith("refused"));
  }

  protected void stock(Reading... readings) {
    stock(List.of(readings));
  }

  protected static Address address(TestDatabase database) {
    return Address.parse(database.address(), null);
  }

  /** Its body is its id. */
  protected static Event event(
      String source, String id, String type, Instant at, Entry... entries) {
    return new Event(
        source,
        id,
        type,
        "f",
        Readings.of(source, at, entries),
        null,
        delivery(id.getBytes(UTF_8), at),
        Readings.PLAIN);
  }

  protected static Event payment(String id, long cents, Instant at) {
    return event("shop", id, "paid", at, usd(Entry.Kind.PAYMENT, "pay-" + id, "pay-" + id, cents));
  }

  protected static Event withBody(String id, byte[] body, Instant at) {
    return new Event("shop", id, "note", "f", List.of(), null, delivery(body, at), Readings.PLAIN);
  }

  protected static Entry usd(Entry.Kind kind, String reference, String payment, long cents) {
    return Readings.entry(kind, reference, payment, new Money(cents, "USD"), true);
  }

  protected static Unusable unusable(String id, Delivery delivery) {
    Problem problem = new Problem(Problem.Code.INVALID_EVENT, "no amount");
    return new Unusable("shop", id, "paid", "", problem, delivery, Origin.WEBHOOK);
  }

  protected static Delivery delivery(byte[] body, Instant at) {
    return new Delivery(Map.of(), body, at);
  }
}
