package dev.webhookinbox.books;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.ledger.Line;
import dev.webhookinbox.ledger.Payment;
import dev.webhookinbox.ledger.PaymentState;
import dev.webhookinbox.ledger.Payments;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.text.HeaderLines;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An event as it is listed.
 *
 * @param seq its place in commit order
 * @param bodyBytes null once its body is pruned
 * @param entries those that it booked, and not those that it only told again
 * @param payment the state of its payment, if it concerns one and that was asked for
 * @param body only on request: its JSON or, if it is not JSON, its text
 * @param headers those that it takes to read the body; null in an event of format 1
 * @param concerns the reference of its payment
 * @param alias another id that it is found by, such as that of the provider's object
 * @param changedPayment whether it changed its payment's state, though it has no entries
 */
public record StoredEvent(
    String source,
    String id,
    String type,
    Instant receivedAt,
    @JsonProperty("cursor") @JsonFormat(shape = JsonFormat.Shape.STRING) long seq,
    String origin,
    @Nullable String senderId,
    String fingerprint,
    @Nullable Long bodyBytes,
    List<StoredEntry> entries,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable PaymentState payment,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Object body,
    @JsonIgnore @Nullable String headers,
    @JsonIgnore @Nullable String concerns,
    @JsonIgnore @Nullable String alias,
    @JsonIgnore boolean changedPayment) {
  /** Loads events, oldest first. */
  public static List<StoredEvent> load(Session session, Collection<Long> seqs) throws SQLException {
    Map<Long, List<Line>> lines = new HashMap<>();
    session.queue(
        Line.SELECT + " WHERE seq {IN} ORDER BY seq, kind, reference",
        Rows.numbers(seqs),
        row ->
            lines
                .computeIfAbsent(row.getLong("seq"), seq -> new ArrayList<>())
                .add(Line.read(row)));
    Map<Long, StoredEvent> events = new TreeMap<>();
    session.queue(
        "SELECT i.*, (SELECT length(bytes) FROM @body b WHERE b.seq = i.seq) AS body_bytes FROM"
            + " @inbox i WHERE seq {IN}",
        Rows.numbers(seqs),
        row -> {
          long seq = row.getLong("seq");
          String origin = row.getString("origin");
          List<Line> own = lines.getOrDefault(seq, List.of());
          String concerns = row.getString("concerns");
          Stream<Line> shown =
              origin.equals(Origin.HISTORY.label())
                  ? own.stream().filter(Line::isDue)
                  : own.stream().flatMap(line -> line.asAnnounced().stream());
          events.put(
              seq,
              new StoredEvent(
                  row.getString("source"),
                  row.getString("id"),
                  row.getString("type"),
                  Instant.ofEpochMilli(row.getLong("received_at")),
                  seq,
                  origin,
                  row.getString("sender_id"),
                  row.getString("fingerprint"),
                  Session.optionalNumber(row, "body_bytes"),
                  shown.map(StoredEntry::of).toList(),
                  null,
                  null,
                  row.getString("headers"),
                  concerns != null || own.isEmpty() ? concerns : own.get(0).payment(),
                  row.getString("alias"),
                  row.getLong("changed") != 0));
        });
    session.flush();
    return List.copyOf(events.values());
  }

  /** The same events, each with the present state of its payment. */
  public static List<StoredEvent> withPayments(Session session, List<StoredEvent> events)
      throws SQLException {
    List<StoredEvent> concerned = events.stream().filter(event -> event.concerns != null).toList();
    Map<String, Payment> payments =
        new Payments(session)
            .withLinesFrom(
                concerned.stream()
                    .filter(event -> event.id.equals(event.concerns))
                    .map(StoredEvent::seq)
                    .toList())
            .withIds(concerned.stream().map(StoredEvent::concerns).toList())
            .read();
    List<StoredEvent> stated = new ArrayList<>();
    for (StoredEvent event : events) {
      Payment payment =
          event.concerns == null ? null : payments.get(Payment.key(event.source, event.concerns));
      stated.add(
          payment != null && payment.isKnown() ? event.with(payment.state(), event.body) : event);
    }
    return stated;
  }

  public StoredEvent withBody(byte @Nullable [] bytes) {
    return with(payment, bytes == null ? NullNode.getInstance() : JsonText.embed(bytes));
  }

  private StoredEvent with(@Nullable PaymentState payment, @Nullable Object body) {
    return new StoredEvent(
        source,
        id,
        type,
        receivedAt,
        seq,
        origin,
        senderId,
        fingerprint,
        bodyBytes,
        entries,
        payment,
        body,
        headers,
        concerns,
        alias,
        changedPayment);
  }

  /** Rebuilds the delivery that {@code sender} made, with the headers that were kept. */
  public Delivery delivery(Source sender, byte[] bytes) {
    return new Delivery(
        headers == null
            ? sender.headers(senderId == null ? id : senderId, type)
            : HeaderLines.read(headers),
        bytes,
        receivedAt);
  }
}
