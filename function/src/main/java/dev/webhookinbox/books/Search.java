package dev.webhookinbox.books;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.webhookinbox.ledger.Payments;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds whatever a person may have at hand: an id, an entry's key, an address or a name. Ids are
 * looked up first. Other text is looked for in the bodies, newest first and a short step at a time,
 * so that the first results show long before a large inbox has been read.
 */
public final class Search {
  /**
   * What one step has found, newest first.
   *
   * @param morePayments how many payments were found and are not listed
   * @param readBackTo when the oldest body that has been read was received
   * @param next where to go on; null if there is nothing left to read
   */
  public record Step(
      List<Found.Item> payments,
      long morePayments,
      List<StoredEvent> events,
      List<HeldDeliveries.Item> held,
      @Nullable Instant readBackTo,
      @JsonFormat(shape = JsonFormat.Shape.STRING) @Nullable Long next) {}

  private static final int MAX_RESULTS = 100;
  private static final int STEP_BODIES = 1000;

  private final Session session;
  private final String text;

  /**
   * Drops a leading apostrophe, which our CSV puts before a long number and before anything that
   * could start a formula, so that a pasted cell is found.
   */
  public Search(Session session, String text) {
    this.session = session;
    this.text = text.strip().replaceFirst("^'(?=[-=+@0-9])", "");
  }

  public String text() {
    return text;
  }

  /** Looks the text up as an id. This is the first step, and the only one if an id matches. */
  public Step byId() throws SQLException {
    Found found = new Found(session, text);
    List<Long> seqs = found.events.descendingSet().stream().limit(MAX_RESULTS).toList();
    List<Found.Item> payments = found.summary(null);
    boolean isFound = !seqs.isEmpty() || !payments.isEmpty();
    return step(
        payments,
        Events.load(session, seqs),
        HeldDeliveries.search(session, null, List.copyOf(found.references), MAX_RESULTS),
        null,
        isFound ? null : Events.lastSeq(session) + 1);
  }

  /**
   * Searches the bodies of the events older than {@code before}, until it has enough matches or the
   * deadline passes.
   */
  public Step inBodies(long before, Instant deadline) throws SQLException {
    TextSearch search = new TextSearch(text);
    List<Long> matches = new ArrayList<>();
    Set<String> customers = new HashSet<>();
    long last = before;
    boolean isAtEnd;
    do {
      List<Long> seqs =
          session.numbers(
              "SELECT seq FROM @body WHERE seq < ? ORDER BY seq DESC LIMIT " + STEP_BODIES, last);
      isAtEnd = seqs.isEmpty();
      BodyPage page = BodyPage.of(session, seqs);
      for (int i = 0; i < page.seqs().size() && matches.size() < MAX_RESULTS; i++) {
        last = page.seqs().get(i);
        byte[] body = page.bodies().get(last);
        if (search.isIn(body)) {
          matches.add(last);
          customers.addAll(Customers.withAddress(text, body));
        }
      }
    } while (!isAtEnd && matches.size() < MAX_RESULTS && Instant.now().isBefore(deadline));

    List<StoredEvent> events = Events.load(session, matches);
    Instant readBackTo =
        session
            .first(
                "SELECT received_at FROM @inbox WHERE seq = ?",
                row -> Instant.ofEpochMilli(row.getLong(1)),
                last)
            .orElse(null);
    return step(payments(events, customers), events, List.of(), readBackTo, isAtEnd ? null : last);
  }

  /**
   * The payments of these events and of these customers. An address is often only in the event that
   * created the customer, and not in those of their payments.
   */
  private List<Found.Item> payments(List<StoredEvent> events, Set<String> customers)
      throws SQLException {
    Payments wanted =
        new Payments(session)
            .withLinesFrom(events.stream().map(StoredEvent::seq).toList())
            .withIds(events.stream().map(StoredEvent::concerns).filter(Objects::nonNull).toList())
            .withLabel("customer", customers);
    return Found.summary(wanted.read().values(), null);
  }

  private static Step step(
      List<Found.Item> payments,
      List<StoredEvent> events,
      List<HeldDeliveries.Item> held,
      @Nullable Instant readBackTo,
      @Nullable Long next) {
    return new Step(
        newest(payments),
        Math.max(0, payments.size() - MAX_RESULTS),
        newest(events),
        held,
        readBackTo,
        next);
  }

  private static <T> List<T> newest(List<T> oldestFirst) {
    List<T> all = new ArrayList<>(oldestFirst);
    Collections.reverse(all);
    return all.stream().limit(MAX_RESULTS).toList();
  }
}
