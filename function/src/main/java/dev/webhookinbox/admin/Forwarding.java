package dev.webhookinbox.admin;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.webhookinbox.books.Events;
import dev.webhookinbox.forward.Destination;
import dev.webhookinbox.forward.Forwarder;
import dev.webhookinbox.forward.Forwards;
import dev.webhookinbox.forward.Resend;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.text.Printable;
import dev.webhookinbox.text.TypeList;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an operator can do about forwarding. */
public final class Forwarding {
  /**
   * What a retry came to.
   *
   * @param left what is still not sent or, in a dry run, the first of what would be
   * @param matched how many were to be sent, counting each destination's
   */
  public record Retried(@JsonUnwrapped Forwards.Page left, long matched, boolean dryRun) {}

  private final Inbox inbox;
  private final List<Destination> destinations;
  private final Clock clock;

  Forwarding(Inbox inbox, List<Destination> destinations, Clock clock) {
    this.inbox = inbox;
    this.destinations = destinations;
    this.clock = clock;
  }

  /**
   * Sends events now, for up to {@code patience}. If the arguments name no events, it retries those
   * that are waiting or have failed.
   */
  public Retried retry(Arguments arguments, Duration patience) {
    arguments
        .refuseBlanks()
        .allow("source", "destination", "id", "type", "since", "until", "as_new", "dry_run");
    List<Destination> chosen = chosen(arguments);
    Predicate<Forwards.Summary> ours =
        summary -> !matching(chosen, summary.source(), summary.destination()).isEmpty();
    Resend resend = resend(arguments);
    boolean dryRun = arguments.flag("dry_run");
    Forwards forwards = new Forwards(inbox.database());
    if (!dryRun) {
      register();
    }
    Forwards.Page before = forwards.list(0, Listings.DEFAULT_LIMIT, ours);
    List<Forwards.Item> first = new ArrayList<>();
    AtomicLong matched = new AtomicLong();
    if (resend == null) {
      first.addAll(before.forwards());
      for (Forwards.Summary each : before.destinations()) {
        matched.addAndGet(each.queued() + each.waiting() + each.failed());
      }
    } else {
      for (Destination each : chosen) {
        resend.run(
            inbox.database(),
            each,
            dryRun,
            event -> {
              if (matched.incrementAndGet() <= Listings.DEFAULT_LIMIT) {
                first.add(Forwards.Item.queued(event, each.name()));
              }
            });
      }
      if (resend.id() != null && matched.get() == 0) {
        throw notToBeSent(resend.id(), chosen);
      }
    }
    if (dryRun) {
      return new Retried(new Forwards.Page(first, before.destinations(), 0), matched.get(), true);
    }
    chosen.forEach(forwards::resume);
    if (resend == null) {
      chosen.forEach(forwards::retry);
    }
    // Failures are not logged, since the result lists them.
    drain(chosen, Instant.now().plus(patience), warning -> {});
    return new Retried(forwards.list(0, Listings.DEFAULT_LIMIT, ours), matched.get(), false);
  }

  private List<Destination> chosen(Arguments arguments) {
    List<Destination> chosen =
        matching(destinations, arguments.source(), arguments.name("destination"));
    if (chosen.isEmpty()) {
      throw UsageException.notFound(
          destinations.isEmpty()
              ? "forwarding is off here: set WEBHOOK_FORWARD_TO"
              : "forwarding is off here for that source or destination; these are on: "
                  + destinations.stream()
                      .map(each -> each.source().name() + " to " + each.name())
                      .toList());
    }
    return chosen;
  }

  /** A null source or name matches any. */
  private static List<Destination> matching(
      List<Destination> all, @Nullable String source, @Nullable String name) {
    return all.stream()
        .filter(each -> source == null || each.source().name().equals(source))
        .filter(each -> name == null || each.name().equals(name))
        .toList();
  }

  /** Null if the arguments name no events. */
  private @Nullable Resend resend(Arguments arguments) {
    String id = arguments.text("id");
    String types = arguments.text("type");
    String some =
        Stream.of("since", "until", "type")
            .filter(name -> arguments.text(name) != null)
            .findFirst()
            .orElse(null);
    if (id != null && some != null) {
      throw arguments.wrong(some, "left out when id is given");
    } else if (id == null && some == null) {
      if (arguments.flag("as_new")) {
        throw new UsageException(
            "as_new needs an id, a type or a period, which says what to send again");
      }
      return null;
    }
    return new Resend(
        id,
        types == null ? null : TypeList.parse(types),
        arguments.time("since", Long.MIN_VALUE),
        arguments.time("until", Long.MAX_VALUE),
        arguments.flag("as_new") ? clock.millis() : 0);
  }

  private UsageException notToBeSent(String id, List<Destination> chosen) {
    Events events = new Events(inbox.database());
    return chosen.stream().anyMatch(each -> events.get(each.source().name(), id).isPresent())
        ? new UsageException(
            "that event is history, or is not of the FORWARD_TYPES of any of those destinations,"
                + " and so is never sent")
        : UsageException.notFound(
            "no source that is forwarded has an event " + Printable.quoted(id));
  }

  /** Gives up sending one event, and returns the number of destinations that were owed it. */
  public int dismiss(Arguments arguments) {
    arguments.refuseBlanks().allow("source", "destination", "id");
    String id = arguments.required("id", "an event's id");
    int dismissed =
        new Forwards(inbox.database())
            .dismiss(arguments.source(), arguments.name("destination"), id, clock);
    if (dismissed == 0) {
      throw UsageException.notFound("no event " + Printable.quoted(id) + " is owed to an app");
    }
    return dismissed;
  }

  /**
   * Forgets a destination whose setting has been removed. Until then, the inbox keeps the events
   * that it is owed.
   */
  public boolean stop(Arguments arguments) {
    arguments.refuseBlanks().allow("source", "destination");
    if (arguments.text("destination") == null) {
      arguments.required("source", "a source's name, unless a destination is given");
    }
    String name = requireNonNullElse(arguments.name("destination"), Destination.DEFAULT);
    String source = arguments.source();
    if (!matching(destinations, source, name).isEmpty()) {
      throw new UsageException("that is still set to forward: remove its FORWARD_TO first");
    }
    return new Forwards(inbox.database()).stop(source, name);
  }

  void register() {
    Forwards.register(inbox.database(), destinations, clock);
  }

  void drain(Instant deadline, Consumer<String> warn) {
    drain(destinations, deadline, warn);
  }

  private void drain(List<Destination> some, Instant deadline, Consumer<String> warn) {
    try (Forwarder forwarder = new Forwarder(inbox, some, clock, false, warn)) {
      forwarder.drain(deadline);
    }
  }
}
