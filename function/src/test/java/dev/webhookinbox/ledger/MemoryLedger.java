package dev.webhookinbox.ledger;

import static dev.webhookinbox.ledger.Examples.day;
import static dev.webhookinbox.ledger.Examples.describe;

import dev.webhookinbox.event.Context;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.event.Observation.Moved;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Format;
import dev.webhookinbox.store.Location;
import dev.webhookinbox.store.Session;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * A journal of the payment in {@link Examples}, which is never written to a database. Its events
 * are numbered from 1, and have the ids "evt1", "evt2" and so on.
 */
final class MemoryLedger {
  /** A connection to an inbox that stays empty, from which each journal starts. */
  private static final Session EMPTY = emptyInbox();

  private final Journal journal;
  private long lastSeq;

  MemoryLedger() {
    journal = new Journal(emptySnapshot(), 1);
  }

  /** Starts with a payment that is already stored, and with the total of its lines. */
  MemoryLedger(Payment stored) {
    LedgerSnapshot snapshot = emptySnapshot();
    snapshot.payments.put(stored.key(), stored);
    TotalKey key = TotalKey.of(Examples.PAID.entry());
    Amounts sum = stored.lines().stream().map(Line::amounts).reduce(Amounts.ZERO, Amounts::plus);
    snapshot.balances.put(key.toString(), new Balance(1, key, sum));
    journal = new Journal(snapshot, 1);
    lastSeq = stored.events().stream().reduce(0L, Math::max);
  }

  /** Books a webhook that says this, and returns what effects and apps hear of it. */
  List<String> receive(Observation... said) throws Refusal {
    return book(Origin.WEBHOOK, said);
  }

  /** Like {@link #receive}, for an event from before the source's first delivery. */
  List<String> importHistory(Observation... said) throws Refusal {
    return book(Origin.HISTORY, said);
  }

  /** Rebooks one event, whose body says this by today's rules. */
  void rebook(long seq, Observation... said) throws Refusal {
    journal.rebook(new TreeMap<>(Map.of(seq, event(seq, Origin.WEBHOOK, said))), Set.of("pay"));
  }

  void makeVoid(String entry) throws Refusal {
    journal.setVoid(line(entry), "a mistake");
  }

  void undoVoid(String entry) throws Refusal {
    journal.setVoid(line(entry), null);
  }

  /** The line of the entry that {@link Examples#describe} describes like this. */
  Line line(String entry) {
    return payment().lines().stream()
        .filter(line -> describe(line.entry()).equals(entry))
        .findFirst()
        .orElseThrow(() -> new AssertionError("expected " + entry + " among " + lines()));
  }

  /** Each line with its standing, as in "refund first 300 void". */
  List<String> lines() {
    return payment().lines().stream()
        .map(line -> describe(line.entry()) + " " + line.standing().label())
        .toList();
  }

  /** The net of the total, which only recorded changes move. */
  long net() {
    return journal.balances.get(TotalKey.of(Examples.PAID.entry()).toString()).amounts().net();
  }

  private Payment payment() {
    return journal.payment("shop", "pay");
  }

  private List<String> book(Origin origin, Observation... said) throws Refusal {
    lastSeq++;
    return describe(journal.receive(lastSeq, event(lastSeq, origin, said)).announced());
  }

  private static Event event(long seq, Origin origin, Observation... said) {
    List<Entry> stated = new ArrayList<>();
    List<Observation> others = new ArrayList<>();
    for (Observation observation : said) {
      if (observation instanceof Moved moved) {
        stated.add(moved.entry());
      } else {
        others.add(observation);
      }
    }
    Delivery delivery = new Delivery(Map.of(), new byte[0], day(30));
    Context context = new Context(origin, Map.of(), others, "pay", null, null);
    return new Event("shop", "evt" + seq, "event", "fingerprint", stated, null, delivery, context);
  }

  private static LedgerSnapshot emptySnapshot() {
    try {
      return new LedgerSnapshot(EMPTY, List.of(), new Payments(EMPTY));
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  private static Session emptyInbox() {
    try {
      Path file = Files.createTempFile("empty", ".db");
      List.of("", "-wal", "-shm").forEach(ending -> new File(file + ending).deleteOnExit());
      return Database.open(Location.parse(file.toString(), null), Format.Use.SERVE)
          .read(session -> session);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
