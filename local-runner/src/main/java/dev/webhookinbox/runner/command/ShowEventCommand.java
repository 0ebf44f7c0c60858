package dev.webhookinbox.runner.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.admin.UsageException;
import dev.webhookinbox.books.StoredEntry;
import dev.webhookinbox.books.StoredEvent;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.forward.Records;
import dev.webhookinbox.runner.output.Terminal;
import dev.webhookinbox.text.Printable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "show",
    sortOptions = false,
    header = "Show one event, with its entries, where it was sent, and its body.")
final class ShowEventCommand extends InboxCommand {
  @Parameters(paramLabel = "ID", description = "The event's id, or its sender's id for it.")
  String id = "";

  @Option(
      names = "--source",
      paramLabel = "NAME",
      description = "Its source, if several have this id.")
  @Nullable String source;

  @Mixin ShowOption show;

  @Override
  int run(Operations operations) {
    StoredEvent event = find(operations);
    show.print(
        operations.listings().withForwards(event),
        () -> operations.listings().body(event),
        () -> describe(event, operations));
    return 0;
  }

  private static void describe(StoredEvent event, Operations operations) {
    Terminal.line("source     " + event.source());
    Terminal.line("id         " + event.id());
    if (event.senderId() != null) {
      Terminal.line("sender id  " + event.senderId());
    }
    Terminal.line("type       " + event.type());
    Terminal.line("received   " + event.receivedAt());
    for (StoredEntry entry : event.entries()) {
      Terminal.line("booked     " + EventsCommand.describe(entry) + ", " + entry.reference());
    }
    if (event.payment() != null) {
      Terminal.line("payment    " + EventsCommand.describe(event.payment()));
    }
    for (Records.Item sent : operations.listings().withForwards(event).forwards()) {
      Terminal.line(
          "forward    "
              + sent.destination()
              + ": "
              + sent.state().replace('_', ' ')
              + (sent.state().equals("not_sent")
                  ? ", since it is history or not of the destination's types"
                  : "")
              + (sent.deliveredAt() == null ? "" : ", taken at " + sent.deliveredAt())
              + (sent.attempts() == 0
                  ? ""
                  : ", "
                      + Terminal.count(sent.attempts(), "attempt", "attempts")
                      + ", last answer: "
                      + sent.lastAnswer()));
    }
    Terminal.line("");
    Terminal.text(
        event.bodyBytes() == null
            ? "(the body has been pruned)".getBytes(UTF_8)
            : operations.listings().body(event));
  }

  private StoredEvent find(Operations operations) {
    List<StoredEvent> found =
        Stream.of(Origin.values())
            .flatMap(
                origin ->
                    operations
                        .listings()
                        .events(arguments().with("find", id).with("origin", origin.label()))
                        .events()
                        .stream())
            .toList();
    List<StoredEvent> named = found.stream().filter(event -> id.equals(event.id())).toList();
    if (named.isEmpty()) {
      named = found.stream().filter(event -> id.equals(event.senderId())).toList();
    }
    if (named.isEmpty()) {
      throw UsageException.notFound(
          "there is no event " + Printable.quoted(id) + ": try events --find, or held");
    }
    if (named.size() > 1) {
      throw new UsageException("several events have this id: give --source, or see events --find");
    }
    return named.get(0);
  }
}
