package dev.webhookinbox.books;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.event.Unusable;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.text.Printable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads stored bodies by today's rules. */
record Rereader(Map<String, Source> sources) {
  /** A stored event, with either what it says today or the reason why it is skipped. */
  record Reread(StoredEvent stored, @Nullable Event event, @Nullable String whySkipped) {
    Event requireEvent() {
      return requireNonNull(event);
    }

    /** The payment that the event is stored with, and the one that it names today. */
    List<String> payments() {
      return Stream.of(stored.concerns(), requireEvent().context().payment())
          .filter(Objects::nonNull)
          .toList();
    }
  }

  /**
   * Skips events that have no body. It also skips native events, because their protocol is ours and
   * has not changed.
   */
  List<Reread> read(Session session, List<Long> seqs) throws SQLException {
    List<Reread> events = new ArrayList<>();
    for (int done = 0; done < seqs.size(); ) {
      BodyPage page = BodyPage.of(session, seqs.subList(done, seqs.size()));
      for (StoredEvent stored : StoredEvent.load(session, page.bodies().keySet())) {
        Source source = sources.get(stored.source());
        if (source == null && !stored.source().equals(Source.DEFAULT)) {
          events.add(
              new Reread(stored, null, "the source " + stored.source() + " is not set up here"));
        } else if (source != null && !source.isNative()) {
          events.add(read(source, stored, requireNonNull(page.bodies().get(stored.seq()))));
        }
      }
      done += page.seqs().size();
    }
    return events;
  }

  private static Reread read(Source source, StoredEvent stored, byte[] body) {
    // Format 1 kept no headers, and one of them may have said that this is a test.
    boolean wasTest =
        stored.headers() == null && stored.entries().stream().anyMatch(entry -> !entry.live());
    Delivery delivery = stored.delivery(source, body);
    Reading reading = wasTest ? source.readInTestMode(delivery) : source.read(delivery);
    if (reading instanceof Event event) {
      return new Reread(stored, event.withoutBody(), null);
    }
    String why =
        reading instanceof Unusable unusable
            ? unusable.problem().message()
            : "it is now read as a batch";
    return new Reread(
        stored,
        null,
        stored.source() + " " + Printable.quoted(stored.id()) + " stays as it is: " + why);
  }
}
