package dev.webhookinbox.books;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.text.HeaderLines;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The authentic deliveries that were not applied. */
public final class HeldDeliveries {
  /**
   * One held delivery.
   *
   * @param eventId null if it could not be read; likewise {@code type}
   */
  public record Item(
      String id,
      String source,
      @Nullable String eventId,
      @Nullable String type,
      String reason,
      String message,
      Instant receivedAt,
      long bodyBytes) {}

  /** Some held deliveries, in order of arrival, and how many there are in all. */
  public record Page(List<Item> held, long count, String next) {}

  /** Chooses among held deliveries. */
  interface Filter {
    boolean matches(Item item, byte @Nullable [] body, byte @Nullable [] headers);
  }

  /** The cursor before the first. A cursor is a time of receipt, a dash, and an id. */
  public static final String START = "0-";

  /** The reason that a held delivery has once the operator has erased its body. */
  public static final String ERASED = "erased";

  private static final String SELECT =
      "SELECT id, source, nullif(event_id, ''), nullif(type, ''), reason, message, received_at,"
          + " length(body) FROM @held";

  private final Database database;

  public HeldDeliveries(Database database) {
    this.database = database;
  }

  public Page list(String after, int limit) {
    String[] cursor = after.split("-", 2);
    return database.read(
        session -> {
          List<Item> items =
              session.list(
                  SELECT + " WHERE (received_at, id) > (?, ?) ORDER BY received_at, id LIMIT ?",
                  HeldDeliveries::item,
                  Long.parseLong(cursor[0]),
                  cursor[1],
                  limit);
          Item last = items.isEmpty() ? null : items.get(items.size() - 1);
          return new Page(
              items,
              session.number("SELECT count(*) FROM @held"),
              last == null ? after : last.receivedAt().toEpochMilli() + "-" + last.id());
        });
  }

  public Optional<Item> get(String id) {
    return database.read(
        session -> session.first(SELECT + " WHERE id = ?", HeldDeliveries::item, id));
  }

  /** How the held delivery came to the inbox. */
  public Origin origin(String id) {
    String sql = "SELECT origin FROM @held WHERE id = ?";
    return database
        .read(session -> session.first(sql, row -> row.getString(1), id))
        .map(label -> Origin.valueOf(label.toUpperCase(Locale.ROOT)))
        .orElse(Origin.WEBHOOK);
  }

  /** The delivery as it arrived, with the headers that it takes to read it. */
  public Optional<Delivery> delivery(String id) {
    return database.read(
        session ->
            session.first(
                "SELECT headers, body, received_at FROM @held WHERE id = ?",
                row ->
                    new Delivery(
                        HeaderLines.read(new String(row.getBytes(1), UTF_8)),
                        row.getBytes(2),
                        Instant.ofEpochMilli(row.getLong(3))),
                id));
  }

  public void remove(String id) {
    database.change(session -> session.update("DELETE FROM @held WHERE id = ?", id));
  }

  /**
   * Finds the held deliveries that have one of {@code texts} as their event's id, or in their body
   * or headers.
   */
  public static List<Item> search(
      Session session, @Nullable String source, List<String> texts, int limit) throws SQLException {
    List<TextSearch> searches = texts.stream().map(TextSearch::new).toList();
    return search(
        session,
        limit,
        (item, body, headers) ->
            (source == null || source.equals(item.source()))
                && (texts.contains(requireNonNullElse(item.eventId(), item.id()))
                    || searches.stream()
                        .anyMatch(search -> search.isIn(body) || search.isIn(headers))));
  }

  static List<Item> search(Session session, int limit, Filter filter) throws SQLException {
    List<Item> found = new ArrayList<>();
    session.scan(
        SELECT + " ORDER BY received_at, id",
        row -> {
          Item item = item(row);
          if (found.size() < limit) {
            // Bodies are read one by one, because the driver would fetch many large rows at once.
            session.scan(
                "SELECT body, headers FROM @held WHERE id = ?",
                parts -> {
                  if (filter.matches(item, parts.getBytes(1), parts.getBytes(2))) {
                    found.add(item);
                  }
                },
                item.id());
          }
        });
    return found;
  }

  private static Item item(ResultSet row) throws SQLException {
    return new Item(
        row.getString(1),
        row.getString(2),
        row.getString(3),
        row.getString(4),
        row.getString(5),
        row.getString(6),
        Instant.ofEpochMilli(row.getLong(7)),
        row.getLong(8));
  }
}
