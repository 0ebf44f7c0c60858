package dev.webhookinbox.ledger;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Figure;
import dev.webhookinbox.event.Labels;
import dev.webhookinbox.event.Observation.Voided;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.ledger.Line.Standing;
import dev.webhookinbox.ledger.Payment.Form;
import dev.webhookinbox.ledger.Payment.Observed;
import dev.webhookinbox.text.Printable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Settles some payments whose observations have changed, and records the difference between what is
 * due and what is booked. Receiving, sync, {@code rebook}, {@code void} and dry runs all end here.
 */
final class Recording {
  /** The payments' lines by key, as they were and as they will be. A line is never removed. */
  private final Map<String, Line> before = new LinkedHashMap<>();

  private final Map<String, Line> after = new LinkedHashMap<>();
  final List<Entry> announced;

  private final Journal journal;
  private final Map<String, Payment> payments = new LinkedHashMap<>();

  /**
   * @param revised the payments with their new observations and their old lines
   * @param event the event that may announce something, with its {@code seq}; else null and 0
   */
  Recording(
      Journal journal,
      Collection<Payment> revised,
      Change.Cause cause,
      long seq,
      @Nullable Event event)
      throws Refusal {
    this.journal = journal;
    for (Payment payment : revised) {
      payments.put(payment.reference(), payment);
      payment.lines().forEach(line -> before.put(line.entry().key(), line));
    }
    settle(seq);
    if (!before.isEmpty() && passOnVoids()) {
      settle(seq);
    }
    if (cause == Change.Cause.REBOOK) {
      checkThatVoidsHold();
    }
    announced = Announcement.of(before, after, seq, event);
    for (Line line : after.values()) {
      record(before.get(line.entry().key()), line, cause);
    }
    for (Payment payment : payments.values()) {
      List<Line> lines = new ArrayList<>(after.values());
      lines.removeIf(line -> !line.payment().equals(payment.reference()));
      journal.put(payment, lines);
    }
  }

  private void settle(long seq) throws Refusal {
    after.clear();
    for (Payment payment : payments.values()) {
      Labels labels = payment.labels();
      if (payment.form() == Form.MIGRATED) {
        keepAsBooked(payment, labels);
        continue;
      }
      Entries due = payment.settle();
      for (Entry entry : due.all()) {
        Line was = before.get(entry.key());
        String why = due.whyVoid(entry);
        Line line =
            new Line(
                was != null ? was.seq() : seq > 0 ? seq : eventOf(payment, entry),
                entry,
                was == null ? null : was.announced(),
                why == null ? Standing.COUNTED : Standing.VOID,
                why,
                labels);
        Line rival = after.put(entry.key(), line);
        if (rival != null) {
          throw new Refusal(
              Code.LEDGER_CONFLICT,
              Journal.name(entry)
                  + " cannot belong both to "
                  + Printable.quoted(rival.payment())
                  + " and to "
                  + Printable.quoted(payment.reference()));
        }
      }
    }
    before.forEach((key, was) -> after.computeIfAbsent(key, any -> was.withdrawn()));
  }

  /** Lines that an earlier version booked change only in their labels and their voids. */
  private void keepAsBooked(Payment payment, Labels labels) {
    Entries was = journal.payment(payment.source(), payment.reference()).settle();
    Entries now = payment.settle();
    for (Line line : payment.lines()) {
      String why = now.whyVoid(line.entry());
      Line kept = Objects.equals(why, was.whyVoid(line.entry())) ? line : line.voided(why);
      after.put(line.entry().key(), line.isDue() ? kept.with(labels) : line);
    }
  }

  /** The first event that spoke of the entry, or else the payment's latest. */
  private static long eventOf(Payment payment, Entry entry) {
    long latest = 0;
    for (Observed observed : payment.observed()) {
      if (observed.seq() > 0
          && observed.observation().figure().reference().equals(entry.reference())) {
        return observed.seq();
      }
      latest = Math.max(latest, observed.seq());
    }
    return latest;
  }

  /**
   * Makes a void follow its money. If a void entry shrinks while others of its kind appear, as a
   * running sum does when its refunds arrive, the new entries become void. Returns whether any did.
   */
  private boolean passOnVoids() {
    boolean any = false;
    for (Line was : before.values()) {
      if (was.note() == null) {
        continue;
      }
      Line now = requireNonNull(after.get(was.entry().key()));
      long moved = was.dueAmount() - (now.counts() ? 0 : now.dueAmount());
      for (Line line : after.values()) {
        Line old = before.get(line.entry().key());
        boolean appeared = old == null || !old.isDue() || !old.payment().equals(line.payment());
        if (appeared
            && line.counts()
            && line.entry().kind() == was.entry().kind()
            && line.dueAmount() <= moved) {
          moved -= line.dueAmount();
          Voided voided = new Voided(Figure.of(line.entry()), line.entry().kind(), was.note());
          payments.compute(
              line.payment(), (reference, payment) -> requireNonNull(payment).plus(0, voided));
          any = true;
        }
      }
    }
    return any;
  }

  /**
   * Refuses a rebook that would make void money count again as a part of another entry, as when
   * several captures become one sum.
   */
  private void checkThatVoidsHold() throws Refusal {
    for (Line was : before.values()) {
      Entry.Kind kind = was.entry().kind();
      if (was.note() != null
          && !requireNonNull(after.get(was.entry().key())).isDue()
          && sum(after, kind, Standing.VOID) < sum(before, kind, Standing.VOID)
          && sum(after, kind, Standing.COUNTED) > sum(before, kind, Standing.COUNTED)) {
        throw new Refusal(
            Code.LEDGER_CONFLICT,
            Journal.name(was.entry())
                + " is void, and would count again as a part of another entry; undo that void"
                + " first");
      }
    }
  }

  private static long sum(Map<String, Line> lines, Entry.Kind kind, Standing standing) {
    return lines.values().stream()
        .filter(line -> line.entry().kind() == kind && line.standing() == standing)
        .mapToLong(Line::dueAmount)
        .sum();
  }

  /**
   * Appends the changes for one line. A new amount is one change. A new time or total is two: one
   * out of the old, and one into the new.
   */
  private void record(@Nullable Line was, Line now, Change.Cause cause) throws Refusal {
    long amount = now.counts() ? now.dueAmount() : 0;
    if (was != null && was.counts()) {
      if (now.counts()
          && was.entry().at().equals(now.entry().at())
          && TotalKey.of(was.entry()).equals(TotalKey.of(now.entry()))) {
        if (amount != was.dueAmount()) {
          journal.append(now.entry(), amount - was.dueAmount(), cause);
        }
        return;
      }
      journal.append(was.entry(), -was.dueAmount(), cause);
    }
    if (now.counts()) {
      journal.append(now.entry(), amount, cause);
    }
  }
}
