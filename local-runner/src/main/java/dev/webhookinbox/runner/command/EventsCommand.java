package dev.webhookinbox.runner.command;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.admin.Csv;
import dev.webhookinbox.admin.Listings;
import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.admin.Sheet;
import dev.webhookinbox.books.Events;
import dev.webhookinbox.books.Found;
import dev.webhookinbox.books.StoredEntry;
import dev.webhookinbox.books.StoredEvent;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.ledger.PaymentState;
import dev.webhookinbox.runner.output.Table;
import dev.webhookinbox.runner.output.Terminal;
import dev.webhookinbox.store.StoreException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "events",
    sortOptions = false,
    subcommands = ShowEventCommand.class,
    header = "List, find and follow the events that were applied.",
    description = {
      "Events are in commit order. A table shows the newest 20, unless --after or --limit is given."
          + " --json starts at the oldest and gives one page; --csv gives them all.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  webhook-inbox events --source stripe --since 2027-01-31",
      "  webhook-inbox events --find pi_3SampleOrder1042",
      "  webhook-inbox events --follow --json --after 0"
    })
final class EventsCommand extends InboxCommand {
  private static final int TABLE_ROWS = 20;
  private static final long POLL_MILLIS = 250;

  @Option(names = "--source", paramLabel = "NAME", description = "Only this source's.")
  @Nullable String source;

  @Option(names = "--type", paramLabel = "TYPE", description = "Only of this type.")
  @Nullable String type;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Only those received from then on: 2027-01-31, or 2027-01-31T09:30:00Z.")
  @Nullable String since;

  @Option(names = "--until", paramLabel = "TIME", description = "Only those received before then.")
  @Nullable String until;

  @Option(
      names = "--find",
      paramLabel = "ID",
      description =
          "An event's id; or the id of a payment, charge, refund, chargeback, order, customer or"
              + " invoice, for all that is known of that payment.")
  @Nullable String find;

  @Option(
      names = "--containing",
      paramLabel = "TEXT",
      description = "Only those whose body holds this, in any letter case.")
  @Nullable String containing;

  @Option(
      names = "--origin",
      paramLabel = "ORIGIN",
      description = "webhook, sync or history. Default: all but history.")
  @Nullable String origin;

  @Option(names = "--body", description = "With --json, add each event's body.")
  boolean body;

  @Option(
      names = "--after",
      paramLabel = "CURSOR",
      description = "Start after this cursor. 0 is the beginning.")
  @Nullable String after;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The first N, up to 1000. Default: 100.")
  @Nullable String limit;

  @Option(names = "--last", paramLabel = "N", description = "The newest N, up to 1000.")
  @Nullable String last;

  @Option(
      names = {"-f", "--follow"},
      description = "Go on printing events as they commit. With --json, each line is a page.")
  boolean follow;

  @Mixin FormatOption format;

  private final Table table = new Table();

  @Override
  int run(Operations operations) throws InterruptedException {
    Listings listings = operations.listings();
    Arguments arguments = arguments().with("body", body);
    if (!follow
        && format.printed(
            listings, arguments, listings::events, given -> Sheet.events(listings, given))) {
      return 0;
    }
    Csv csv = listings.csv(arguments);
    boolean tail =
        !format.isCsv() && !format.json && after == null && limit == null && last == null;
    Events.Page page = listings.events(arguments.with("last", tail ? TABLE_ROWS : null));
    print(page, csv, true);
    if (!follow) {
      printFound(page);
      hint(page, tail);
    }
    arguments.without("last").with("limit", requireNonNullElse(limit, Listings.MAX_LIMIT));
    while (follow && Terminal.flush()) {
      Thread.sleep(page.events().isEmpty() ? POLL_MILLIS : 0);
      page = awaitPage(listings, arguments.with("after", page.next()));
      if (!page.events().isEmpty()) {
        print(page, csv, false);
      }
    }
    return 0;
  }

  /**
   * Waits out an outage of the database, so that {@code --follow} continues from the same cursor.
   */
  private static Events.Page awaitPage(Listings listings, Arguments arguments)
      throws InterruptedException {
    for (boolean warned = false; ; warned = true) {
      try {
        return listings.events(arguments);
      } catch (StoreException e) {
        if (!warned) {
          Terminal.error(e.getMessage() + "; waiting for it");
        }
        Thread.sleep(POLL_MILLIS);
      }
    }
  }

  private void print(Events.Page page, Csv csv, boolean first) {
    if (format.json) {
      Terminal.json(page);
    } else if (format.isCsv()) {
      Terminal.csv(csv, Sheet.events(page.events().stream()), first);
    } else {
      table.print(
          new Sheet(
              "cursor received_at source type id booked",
              page.events().stream().map(EventsCommand::row)));
    }
  }

  private static List<@Nullable Object> row(StoredEvent event) {
    String booked =
        event.entries().stream().map(EventsCommand::describe).collect(Collectors.joining(", "));
    return Sheet.row(
        event.seq(), event.receivedAt(), event.source(), event.type(), event.id(), booked);
  }

  private static void printFound(Events.Page page) {
    for (Found.Item payment : requireNonNullElse(page.payments(), List.<Found.Item>of())) {
      Terminal.line("");
      Terminal.line(describe(payment.state()));
      for (StoredEntry entry : payment.entries()) {
        Terminal.line("  " + Sheet.text(entry.at()) + "  " + describe(entry) + "  " + entry.key());
      }
    }
    if (page.held() != null && !page.held().isEmpty()) {
      Terminal.line("");
      Terminal.line("Held, and not applied:");
      new Table().print(Sheet.held(page.held().stream()));
    }
  }

  static String describe(PaymentState payment) {
    return payment.reference()
        + " at "
        + payment.source()
        + (payment.order() == null ? "" : ", for the order " + payment.order())
        + (payment.gross() == 0 && payment.net() == 0
            ? ": nothing is paid."
            : ": "
                + new Money(payment.net(), payment.currency())
                + " is left of "
                + new Money(payment.gross(), payment.currency())
                + ".");
  }

  static String describe(StoredEntry entry) {
    return entry.kind()
        + " "
        + entry.money()
        + (entry.live() ? "" : " (test)")
        + (entry.voided() == null ? "" : " (void)");
  }

  private void hint(Events.Page page, boolean tail) {
    if (page.events().isEmpty()) {
      Terminal.line("No events found. Those that were not applied are under: webhook-inbox held");
      if (page.payments() != null && !page.payments().isEmpty()) {
        Terminal.line("Imported ones are listed with --origin history.");
      }
    } else if (tail && page.events().size() == TABLE_ROWS) {
      Terminal.note(
          "These are the newest "
              + TABLE_ROWS
              + ". For more: --last N, or --after 0 to start at the oldest.");
    } else if (!tail && last == null) {
      Terminal.note("To go on: --after " + page.next());
    }
  }
}
