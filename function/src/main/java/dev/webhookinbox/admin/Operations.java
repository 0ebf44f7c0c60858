package dev.webhookinbox.admin;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.books.Check;
import dev.webhookinbox.books.Closings;
import dev.webhookinbox.books.Copy;
import dev.webhookinbox.books.Erasure;
import dev.webhookinbox.books.ErasureReport;
import dev.webhookinbox.books.HeldDeliveries;
import dev.webhookinbox.books.Ledger;
import dev.webhookinbox.books.Progress;
import dev.webhookinbox.books.Rebook;
import dev.webhookinbox.books.RebookReport;
import dev.webhookinbox.books.Retention;
import dev.webhookinbox.books.StoredEntry;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.http.Activity;
import dev.webhookinbox.http.Answer;
import dev.webhookinbox.inbox.Address;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.ledger.PaymentState;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.signature.Diagnosis;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.text.Printable;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The operations that both the routes and the commands call. */
public final class Operations {
  /** Erasing shorter text is refused, since nearly every body contains it. */
  private static final int MIN_ERASED_LENGTH = 4;

  private final Inbox inbox;
  private final Database database;
  private final Map<String, Source> sources;
  private final Listings listings;
  private final Forwarding forwarding;
  private final Syncing syncing;
  private final StatementReports statements;
  private final Rebook rebook;
  private final Clock clock;
  private final Progress progress;

  public Operations(Inbox inbox, Settings settings, Clock clock, Progress progress) {
    this.inbox = inbox;
    this.database = inbox.database();
    this.sources = settings.sources();
    this.listings = new Listings(database, settings.zone());
    this.forwarding = new Forwarding(inbox, settings.destinations(), clock);
    this.syncing = new Syncing(inbox, settings, forwarding, clock, progress);
    this.statements = new StatementReports(database, settings.zone(), clock);
    this.rebook = new Rebook(database, sources, clock);
    this.clock = clock;
    this.progress = progress;
  }

  public Listings listings() {
    return listings;
  }

  public Forwarding forwarding() {
    return forwarding;
  }

  public Syncing syncing() {
    return syncing;
  }

  public StatementReports statements() {
    return statements;
  }

  public HeldDeliveries.Item dismiss(Arguments arguments) {
    HeldDeliveries.Item item = listings.heldItem(arguments);
    new HeldDeliveries(database).remove(item.id());
    database.scrub();
    return item;
  }

  /** Replays the held delivery {@code id}, or all of them. */
  public Replay.Summary replay(Arguments arguments) {
    arguments.refuseBlanks().allow("id");
    forwarding.register();
    Replay replay = new Replay(inbox, sources, false);
    return arguments.text("id") == null
        ? replay.all(progress)
        : replay.one(listings.heldItem(arguments));
  }

  /** Replays a held delivery that may be a repeat, as a new event. */
  public Replay.Summary applyHeld(Arguments arguments) {
    HeldDeliveries.Item item = listings.heldItem(arguments);
    forwarding.register();
    return new Replay(inbox, sources, true).one(item);
  }

  public StoredEntry voidEntry(Arguments arguments) {
    arguments.refuseBlanks().allow("key", "why", "undo");
    String key = arguments.required("key", "an entry's key, from the ledger").strip();
    String why =
        arguments.flag("undo") ? null : arguments.required("why", "the reason for taking it out");
    StoredEntry entry =
        UsageException.found(
            new Ledger(database).setVoid(key, why, clock),
            "the ledger has no entry with the key " + Printable.quoted(key));
    if (why == null && entry.voided() != null) {
      throw new UsageException(
          "that entry only undoes another, which is void: undo the void of that one");
    }
    return entry;
  }

  /** Accepts that a payment is refunded beyond its amount, so that it no longer needs attention. */
  public PaymentState accept(Arguments arguments) {
    arguments.refuseBlanks().allow("key", "why");
    String key = arguments.required("key", "the payment's key, from status").strip();
    return UsageException.found(
        new Ledger(database)
            .acceptExcess(key, arguments.required("why", "the reason for accepting it"), clock),
        "no payment that needs attention has the key " + Printable.quoted(key));
  }

  public MonthEnd.Report close(Arguments arguments) {
    arguments.refuseBlanks().allow("month", "zone", "anyway");
    return monthEnd(arguments).close(arguments.flag("anyway"), clock.instant());
  }

  MonthEnd.Standing month(Arguments arguments) {
    arguments.allow("month", "zone");
    return monthEnd(arguments).standing(clock.instant());
  }

  private MonthEnd monthEnd(Arguments arguments) {
    YearMonth month = arguments.month();
    // A month that is closed again must still mean the same days.
    ZoneId usual =
        database
            .read(session -> Closings.latest(session, month.toString()))
            .map(closing -> ZoneId.of(closing.zone()))
            .orElse(listings.zone(arguments));
    return new MonthEnd(database, sources, month, arguments.zone(usual));
  }

  /** After {@code patience} it stops, and returns the cursor from which to continue. */
  public RebookReport.Summary rebook(Arguments arguments, Duration patience) {
    arguments.refuseBlanks().allow("dry_run", "after");
    return rebook.run(
        arguments.after(), arguments.flag("dry_run"), Instant.now().plus(patience), progress);
  }

  /** After {@code patience} it stops, and returns the cursor from which to continue. */
  public ErasureReport.Summary erase(Arguments arguments, Duration patience) {
    arguments.refuseBlanks().allow("containing", "anywhere", "dry_run", "after");
    String meaning = "a customer's id or address, of " + MIN_ERASED_LENGTH + " characters or more";
    String text = arguments.required("containing", meaning).strip();
    if (text.length() < MIN_ERASED_LENGTH) {
      throw arguments.wrong("containing", meaning);
    }
    String after =
        requireNonNullElse(arguments.text("after"), "0").replaceFirst("^0$", Erasure.START);
    if (!Erasure.CURSOR.matcher(after).matches()) {
      throw arguments.wrong("after", "the value of next in an earlier answer");
    }
    return new Erasure(database, text, arguments.flag("anywhere"), arguments.flag("dry_run"), clock)
        .run(after, Instant.now().plus(patience), progress);
  }

  /**
   * Lets processes with no effects apply events again. Returns false if the inbox had no effects.
   */
  public boolean forgetEffects(Arguments arguments) {
    arguments.allow();
    return database.write(session -> session.update("DELETE FROM @effects")) > 0;
  }

  public Retention.Pruned prune(Arguments arguments) {
    arguments.allow("days");
    Duration age = Duration.ofDays(arguments.number("days", -1, 0, 36_500));
    return new Retention(database).prune(clock.instant().minus(age), progress);
  }

  /** Returns the status without refused deliveries, which only a server's memory holds. */
  public Health.Status status(Arguments arguments) {
    return health(arguments, null).status();
  }

  Health.Report health(Arguments arguments, @Nullable Activity activity) {
    arguments.allow();
    return Health.of(inbox, sources, activity, clock.instant());
  }

  Answer metrics(Arguments arguments, Activity activity) {
    return Metrics.of(health(arguments, activity), activity, sources.keySet());
  }

  public Check.Report check(Arguments arguments) {
    arguments.allow();
    return Check.of(database, progress);
  }

  public Copy.Done copy(Address target) {
    return Copy.of(database, target.location(), progress);
  }

  /** Needs no database. Its argument {@code at} is when the delivery arrived; now by default. */
  public static Diagnosis explain(
      Arguments arguments, Delivery captured, Map<String, Source> sources) {
    arguments.allow("source", "at");
    Instant at = Instant.ofEpochMilli(arguments.time("at", captured.receivedAt().toEpochMilli()));
    return source(arguments.text("source"), sources)
        .diagnose(new Delivery(captured.headers(), captured.body(), at), sources.values());
  }

  /** The source called {@code name}. With no name: the only one, or else the default. */
  public static Source source(@Nullable String name, Map<String, Source> sources) {
    String wanted =
        name != null
            ? name
            : sources.size() == 1 ? sources.keySet().iterator().next() : Source.DEFAULT;
    String variable =
        wanted.equalsIgnoreCase(Source.DEFAULT)
            ? ""
            : Printable.of(wanted.toUpperCase(Locale.ROOT)) + "_";
    return UsageException.found(
        Optional.ofNullable(sources.get(wanted.toLowerCase(Locale.ROOT))),
        "there is no source "
            + Printable.quoted(wanted)
            + ": set WEBHOOK_"
            + variable
            + "SECRET, or choose from "
            + sources.keySet());
  }
}
