package dev.webhookinbox.ledger;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Entry.Kind;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Labels;
import dev.webhookinbox.event.Money;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Works out which entries one settlement announces to effects and apps, so that each cent is
 * announced once and each key at most once. Announcements follow the provider, so a void changes
 * nothing here.
 */
final class Announcement {
  private final Map<String, Line> before;
  private final Map<String, Line> after;

  /** For each kind, how much more has been announced than is now due. It may be negative. */
  private final Map<Kind, Long> surplus = new EnumMap<>(Kind.class);

  /** How much was announced as a payment, and then silently withdrawn by a rebook. */
  private long paidAhead;

  private final List<Entry> entries = new ArrayList<>(1);

  private Announcement(Map<String, Line> before, Map<String, Line> after) {
    this.before = before;
    this.after = after;
    before.forEach(
        (key, was) -> {
          if (was.announced() != null) {
            long now = Objects.requireNonNull(after.get(key)).dueAmount();
            surplus.merge(was.entry().kind(), was.dueAmount() - now, Long::sum);
          }
        });
    paidAhead = paidAhead(before.values());
    // A payment that a rebook withdrew can become due again. It was announced the first time.
    long dueAgain = Math.max(0, Math.min(paidAhead, -surplus.getOrDefault(Kind.PAYMENT, 0L)));
    surplus.merge(Kind.PAYMENT, dueAgain, Long::sum);
    paidAhead -= dueAgain;
  }

  private static long paidAhead(Collection<Line> lines) {
    long withdrawn = 0;
    long net = 0;
    for (Line line : lines) {
      Kind kind = line.entry().kind();
      if (line.announced() != null) {
        net += Amounts.of(kind, line.announced() - line.dueAmount()).net();
        withdrawn += kind == Kind.PAYMENT && !line.isDue() ? line.announced() : 0;
      }
    }
    return Math.max(0, Math.min(withdrawn, net));
  }

  /**
   * Returns what is announced, and notes that in the lines of {@code after}.
   *
   * @param event null if nothing is to be announced, as with history and the operator's changes
   */
  static List<Entry> of(
      Map<String, Line> before, Map<String, Line> after, long seq, @Nullable Event event) {
    Announcement announcement = new Announcement(before, after);
    after.replaceAll((key, line) -> announcement.announce(line, seq, event));
    if (event != null && !before.isEmpty()) {
      announcement.correct(seq, event, Kind.REFUND, Kind.REFUND_REVERSAL, Kind.PAYMENT);
      announcement.correct(seq, event, Kind.CHARGEBACK, Kind.CHARGEBACK_REVERSAL);
    }
    return announcement.entries;
  }

  /**
   * An entry is announced by the event that makes it due or, if it was imported, by the first event
   * that states it. Money that only moved to this entry from another key is left out, because it
   * was announced under that key.
   */
  private Line announce(Line line, long seq, @Nullable Event event) {
    Entry entry = line.entry();
    if (line.announced() != null || !line.isDue() || !(isNew(entry) || states(event, entry))) {
      return line;
    }
    long amount = entry.money().minorUnits();
    long moved = Math.max(0, Math.min(amount, surplus.getOrDefault(entry.kind(), 0L)));
    surplus.merge(entry.kind(), -moved, Long::sum);
    if (entry.kind() == Kind.PAYMENT) {
      long ahead = Math.min(amount - moved, paidAhead);
      paidAhead -= ahead;
      moved += ahead;
    }
    if (event == null) {
      return moved > 0 ? line.announcedBy(line.seq(), 0) : line;
    }
    Line announced = line.announcedBy(seq, amount - moved);
    announced.asAnnounced().ifPresent(part -> entries.add(part.entry()));
    return announced;
  }

  private boolean isNew(Entry entry) {
    Line was = before.get(entry.key());
    return was == null || !was.isDue();
  }

  private static boolean states(@Nullable Event event, Entry entry) {
    return event != null && event.entries().stream().anyMatch(own -> own.key().equals(entry.key()));
  }

  /**
   * Announces a correction if what was announced of these kinds has proved too much or too little.
   * The correction is one more entry, of the first kind or of its reversal, and counts in no total.
   * It is never a payment, so that no order is fulfilled twice.
   */
  private void correct(long seq, Event event, Kind... kinds) {
    long changed = 0;
    for (Kind kind : kinds) {
      changed -= Amounts.of(kind, surplus.getOrDefault(kind, 0L)).net();
    }
    // A rebook announces nothing, so an event may only bring the ledger back to what was heard. The
    // correction is the part of the change that has not been heard.
    long unheard = unheard(kinds);
    long net =
        changed > 0
            ? Math.min(changed, Math.max(0, unheard))
            : Math.max(changed, Math.min(0, unheard));
    if (net == 0) {
      return;
    }
    Line like =
        after.values().stream()
            .filter(line -> List.of(kinds).contains(line.entry().kind()))
            .filter(line -> surplus.getOrDefault(line.entry().kind(), 0L) != 0)
            .filter(line -> !line.equals(before.get(line.entry().key())))
            .findFirst()
            .orElseThrow();
    Entry correction =
        new Entry(
            event.source(),
            net < 0 ? kinds[0] : kinds[1],
            like.payment() + "/" + event.id(),
            like.payment(),
            new Money(Math.abs(net), like.entry().money().currency()),
            like.entry().live(),
            like.entry().at(),
            like.entry().account());
    entries.add(correction);
    after.put(
        correction.key(),
        new Line(seq, correction, Math.abs(net), Line.Standing.WITHDRAWN, null, Labels.NONE));
  }

  /** The net by which the announced lines of these kinds now differ from what was announced. */
  private long unheard(Kind... kinds) {
    long net = 0;
    for (Line line : after.values()) {
      Kind kind = line.entry().kind();
      if (line.announced() != null && List.of(kinds).contains(kind)) {
        net += Amounts.of(kind, line.dueAmount() - line.announced()).net();
      }
    }
    return net;
  }
}
