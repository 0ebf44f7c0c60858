package dev.webhookinbox.admin;

import dev.webhookinbox.books.Changes;
import dev.webhookinbox.books.Events;
import dev.webhookinbox.books.HeldDeliveries;
import dev.webhookinbox.books.Ledger;
import dev.webhookinbox.books.StoredEvent;
import dev.webhookinbox.books.Totals;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.forward.Forwards;
import dev.webhookinbox.text.Printable;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A listing as rows, for a spreadsheet or a terminal. Later pages are read as the rows are.
 *
 * @param rows whose cells are {@link Money}, numbers, times, text or null
 */
public record Sheet(List<String> columns, Stream<List<@Nullable Object>> rows) {
  private static final String SUMS = "source currency mode gross refunded charged_back net account";

  /** Spaces separate the names in {@code columns}. */
  public Sheet(String columns, Stream<List<@Nullable Object>> rows) {
    this(List.of(columns.split(" ")), rows);
  }

  /** The same rows with only some columns, whose names are separated by spaces. */
  public Sheet only(String names) {
    List<Integer> places = Stream.of(names.split(" ", -1)).map(columns::indexOf).toList();
    return new Sheet(names, rows.map(row -> row(places.stream().map(i -> cell(row, i)).toArray())));
  }

  public static Sheet totals(List<Totals.Total> totals) {
    return new Sheet(
        SUMS, totals.stream().filter(total -> !total.placeholder()).map(total -> cells(total)));
  }

  public static Sheet days(List<Totals.Day> days) {
    return new Sheet("day " + SUMS, days.stream().map(day -> cells(day.total(), day.day())));
  }

  public static Sheet ledger(Listings listings, Arguments arguments) {
    ZoneId zone = listings.zone(arguments);
    boolean voided = arguments.flag("void");
    return new Sheet(
        "at source account mode kind reference payment net currency key"
            + (voided ? " void" : "")
            + " order customer invoice",
        all(arguments, listings::ledger, Ledger.Page::entries, Ledger.Page::next)
            .map(
                entry ->
                    join(
                        row(
                            entry.at().atZone(zone),
                            entry.source(),
                            entry.account(),
                            mode(entry.live()),
                            entry.kind(),
                            entry.reference(),
                            entry.payment(),
                            new Money(entry.net(), entry.currency()),
                            entry.currency(),
                            entry.key()),
                        row(entry.voided(), entry.order(), entry.customer(), entry.invoice())
                            .subList(voided ? 0 : 1, 4))));
  }

  public static Sheet changes(Listings listings, Arguments arguments) {
    ZoneId zone = listings.zone(arguments);
    return new Sheet(
        "recorded_at cause at source account mode net currency key",
        all(arguments, listings::changes, Changes.Page::changes, Changes.Page::next)
            .map(
                change ->
                    row(
                        change.recordedAt().atZone(zone),
                        change.cause(),
                        change.at().atZone(zone),
                        change.source(),
                        change.account(),
                        mode(change.live()),
                        new Money(change.net(), change.currency()),
                        change.currency(),
                        change.key())));
  }

  /** An event has a row for each entry, or one if it has none. */
  public static Sheet events(Stream<StoredEvent> events) {
    return new Sheet(
        "cursor received_at source type id kind reference amount currency mode",
        events.flatMap(
            event -> {
              List<@Nullable Object> head =
                  row(event.seq(), event.receivedAt(), event.source(), event.type(), event.id());
              return event.entries().isEmpty()
                  ? Stream.of(head)
                  : event.entries().stream()
                      .map(
                          entry ->
                              join(
                                  head,
                                  row(
                                      entry.kind(),
                                      entry.reference(),
                                      entry.money(),
                                      entry.currency(),
                                      mode(entry.live()))));
            }));
  }

  public static Sheet events(Listings listings, Arguments arguments) {
    return events(all(arguments, listings::events, Events.Page::events, Events.Page::next));
  }

  public static Sheet held(Stream<HeldDeliveries.Item> items) {
    return new Sheet(
        "id received_at source event_id reason message",
        items.map(
            item ->
                row(
                    item.id(),
                    item.receivedAt(),
                    item.source(),
                    item.eventId(),
                    item.reason(),
                    item.message())));
  }

  public static Sheet held(Listings listings, Arguments arguments) {
    return held(
        all(arguments, listings::held, HeldDeliveries.Page::held, HeldDeliveries.Page::next));
  }

  public static Sheet forwards(Stream<Forwards.Item> items) {
    return new Sheet(
        "cursor source id state attempts next_attempt_at status answer destination",
        items.map(
            item ->
                row(
                    item.seq(),
                    item.source(),
                    item.id(),
                    item.state(),
                    item.attempts(),
                    item.nextAttemptAt(),
                    item.status(),
                    item.answer(),
                    item.destination())));
  }

  public static Sheet forwards(Listings listings, Arguments arguments) {
    return forwards(
        all(arguments, listings::forwards, Forwards.Page::forwards, Forwards.Page::next));
  }

  /** Every page of a listing, unless the arguments set a limit. The first is read at once. */
  static <P, T> Stream<T> all(
      Arguments arguments,
      Function<Arguments, P> listing,
      Function<P, List<T>> items,
      Function<P, Object> next) {
    if (arguments.text("limit") != null || arguments.text("last") != null) {
      return items.apply(listing.apply(arguments)).stream();
    }
    arguments.with("limit", Listings.MAX_LIMIT);
    return Stream.iterate(
            listing.apply(arguments),
            page -> !items.apply(page).isEmpty(),
            page -> listing.apply(arguments.with("after", next.apply(page))))
        .flatMap(page -> items.apply(page).stream());
  }

  private static List<@Nullable Object> cells(Totals.Total total, Object... first) {
    Function<Long, Money> money = units -> new Money(units, total.currency());
    return join(
        row(first),
        row(
            total.source(),
            total.currency(),
            mode(total.live()),
            money.apply(total.gross()),
            money.apply(total.refunded()),
            money.apply(total.chargedBack()),
            money.apply(total.net()),
            total.account()));
  }

  public static List<@Nullable Object> row(@Nullable Object... cells) {
    return Arrays.asList(cells);
  }

  /** A row may be shorter or longer than the columns. */
  public static @Nullable Object cell(List<@Nullable Object> row, int column) {
    return column < row.size() ? row.get(column) : null;
  }

  /** Times are to the second. */
  public static String text(@Nullable Object cell) {
    if (cell instanceof Instant time) {
      return time.truncatedTo(ChronoUnit.SECONDS).toString();
    } else if (cell instanceof ZonedDateTime time) {
      return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time.truncatedTo(ChronoUnit.SECONDS));
    }
    return cell == null ? "" : Printable.of(cell.toString());
  }

  private static List<@Nullable Object> join(
      List<@Nullable Object> first, List<@Nullable Object> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  static String mode(boolean live) {
    return live ? "live" : "test";
  }
}
