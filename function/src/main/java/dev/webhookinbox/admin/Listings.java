package dev.webhookinbox.admin;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.webhookinbox.books.Changes;
import dev.webhookinbox.books.Events;
import dev.webhookinbox.books.HeldDeliveries;
import dev.webhookinbox.books.Ledger;
import dev.webhookinbox.books.Period;
import dev.webhookinbox.books.Search;
import dev.webhookinbox.books.StoredEvent;
import dev.webhookinbox.books.Totals;
import dev.webhookinbox.forward.Forwards;
import dev.webhookinbox.forward.Records;
import dev.webhookinbox.statement.Payouts;
import dev.webhookinbox.statement.Selection;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.text.Printable;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The listings that both the routes and the commands show. */
public final class Listings {
  /**
   * The totals.
   *
   * @param period null for all time
   * @param zone the one in force, whether or not there is a period
   */
  public record TotalsPage(List<Totals.Total> totals, @Nullable Period period, String zone) {}

  /** The totals of each day, and the time zone that defines those days. */
  public record DaysPage(List<Totals.Day> days, String zone) {}

  /** The most rows in a page. */
  public static final int MAX_LIMIT = 1000;

  static final int DEFAULT_LIMIT = 100;

  private static final Duration SEARCH_STEP = Duration.ofMillis(200);

  private final Database database;
  private final ZoneId zone;

  Listings(Database database, ZoneId zone) {
    this.database = database;
    this.zone = zone;
  }

  /** Consumes the argument {@code locale}. */
  public Csv csv(Arguments arguments) {
    return new Csv(arguments, zone(arguments));
  }

  public ZoneId zone(Arguments arguments) {
    return arguments.zone(zone);
  }

  public TotalsPage totals(Arguments arguments) {
    arguments.allow("month", "from", "to", "zone");
    Period period = arguments.hasPeriod() ? arguments.period(zone) : null;
    return new TotalsPage(
        period == null
            ? new Totals(database).allTime()
            : database.read(session -> Totals.over(session, period)),
        period,
        zone(arguments).getId());
  }

  public DaysPage days(Arguments arguments) {
    arguments.allow("month", "from", "to", "zone", "source", "account");
    return new DaysPage(
        new Totals(database).days(arguments.period(zone), arguments.source(), arguments.account()),
        zone(arguments).getId());
  }

  public Ledger.Page ledger(Arguments arguments) {
    arguments.allow(
        "month",
        "from",
        "to",
        "zone",
        "source",
        "account",
        "currency",
        "mode",
        "find",
        "void",
        "newest",
        "after",
        "limit");
    String currency = arguments.name("currency");

    return new Ledger(database)
        .list(
            new Ledger.Query(
                arguments.period(zone),
                arguments.source(),
                arguments.account(),
                currency == null ? null : currency.toUpperCase(Locale.ROOT),
                arguments.live(),
                arguments.text("find"),
                arguments.flag("void"),
                arguments.flag("newest"),
                arguments.cursor(Ledger.START, "(?s)-?[0-9]{1,18}:[0-9]{1,18}:[a-z_]*:.*"),
                limit(arguments, "limit")));
  }

  public Changes.Page changes(Arguments arguments) {
    arguments.allow("month", "from", "to", "zone", "source", "account", "after", "limit");
    return new Changes(database)
        .list(
            new Changes.Query(
                arguments.period(zone),
                arguments.text("month") == null ? null : arguments.month().toString(),
                arguments.source(),
                arguments.account(),
                arguments.after(),
                limit(arguments, "limit")));
  }

  public Events.Page events(Arguments arguments) {
    arguments.allow(
        "after",
        "before",
        "limit",
        "last",
        "source",
        "type",
        "origin",
        "since",
        "until",
        "find",
        "containing",
        "body");
    boolean newest = arguments.text("last") != null;
    if (newest && arguments.text("limit") != null) {
      throw arguments.wrong("limit", "left out when last is given");
    }
    Events.Page page =
        new Events(database)
            .list(
                new Events.Query(
                    arguments.source(),
                    arguments.text("type"),
                    arguments.oneOf("origin", "webhook", "sync", "history"),
                    arguments.text("find"),
                    arguments.text("containing"),
                    arguments.time("since", Long.MIN_VALUE),
                    arguments.time("until", Long.MAX_VALUE),
                    arguments.after(),
                    arguments.number("before", Long.MAX_VALUE, 1, Long.MAX_VALUE),
                    limit(arguments, newest ? "last" : "limit"),
                    newest,
                    arguments.flag("body")));
    if (page.next() < arguments.after()) {
      throw new UsageException(
          "after is past the last event, "
              + page.next()
              + ". If the inbox was restored, start again from 0, and skip each entry whose key you"
              + " have");
    }
    return page;
  }

  /** One step of a search. Only the first step finds payouts, by their id or amount. */
  record SearchPage(@JsonUnwrapped Search.Step step, List<Payouts.Item> payouts) {}

  SearchPage search(Arguments arguments) {
    arguments.allow("text", "after");
    String text = arguments.required("text", "an id, an entry's key, or text from a body");
    if (text.isBlank()) {
      throw arguments.wrong("text", "more than white space");
    }
    long before = arguments.after();
    Selection always = new Selection(arguments.period(zone), null, null, null);
    return database.read(
        session -> {
          Search search = new Search(session, text);
          return before == 0
              ? new SearchPage(
                  search.byId(),
                  Payouts.list(session, always, search.text(), Payouts.START, DEFAULT_LIMIT)
                      .payouts())
              : new SearchPage(search.inBodies(before, Instant.now().plus(SEARCH_STEP)), List.of());
        });
  }

  Story story(Arguments arguments) {
    arguments.allow("source", "id");
    String source = arguments.required("source", "a source's name").toLowerCase(Locale.ROOT);
    String id = arguments.required("id", "a payment's reference");
    return UsageException.found(
        database.read(session -> Story.of(session, source, id)),
        "the source " + Printable.quoted(source) + " has no payment " + Printable.quoted(id));
  }

  public Forwards.Page forwards(Arguments arguments) {
    arguments.allow("after", "limit", "destination");
    String name = arguments.name("destination");
    Forwards.Page page =
        new Forwards(database)
            .list(
                arguments.after(),
                limit(arguments, "limit"),
                each -> name == null || name.equals(each.destination()));
    if (name != null && page.destinations().isEmpty()) {
      List<String> names =
          database.read(Forwards::summaries).stream()
              .map(Forwards.Summary::destination)
              .distinct()
              .toList();
      throw arguments.wrong("destination", "one of " + names);
    }
    return page;
  }

  /** An event, and what became of it at each destination. */
  public record EventPage(@JsonUnwrapped StoredEvent event, List<Records.Item> forwards) {}

  public EventPage withForwards(StoredEvent event) {
    return new EventPage(event, database.read(session -> Records.of(session, event)));
  }

  StoredEvent event(Arguments arguments) {
    arguments.allow("source", "id");
    String source = arguments.required("source", "a source's name").toLowerCase(Locale.ROOT);
    String id = arguments.required("id", "an event's id");
    return UsageException.found(
        new Events(database).get(source, id),
        "the source " + Printable.quoted(source) + " has no event " + Printable.quoted(id));
  }

  public byte[] body(StoredEvent event) {
    return UsageException.found(
        new Events(database).body(event), "this event's body has been pruned");
  }

  public HeldDeliveries.Page held(Arguments arguments) {
    arguments.allow("after", "limit");
    return new HeldDeliveries(database)
        .list(
            arguments.cursor(HeldDeliveries.START, "[0-9]{1,18}-[0-9a-f]*"),
            limit(arguments, "limit"));
  }

  public HeldDeliveries.Item heldItem(Arguments arguments) {
    arguments.allow("id");
    String id = arguments.required("id", "a held delivery's id");
    return UsageException.found(
        new HeldDeliveries(database).get(id.toLowerCase(Locale.ROOT)),
        "no delivery is held as " + Printable.quoted(id));
  }

  public byte[] body(HeldDeliveries.Item item) {
    return UsageException.found(
            new HeldDeliveries(database).delivery(item.id()), "it is no longer held")
        .body();
  }

  private static int limit(Arguments arguments, String name) {
    return (int) arguments.number(name, DEFAULT_LIMIT, 1, MAX_LIMIT);
  }
}
