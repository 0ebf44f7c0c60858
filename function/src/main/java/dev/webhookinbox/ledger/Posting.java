package dev.webhookinbox.ledger;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Fact;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.text.Printable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One event's changes to a {@link Journal}: first what it says, then what its payment's facts make
 * of that, and last which cents no one has heard of yet.
 */
public final class Posting {
  private final Journal journal;
  private final long seq;
  private final Event event;

  /** The lines that it touches, as they will be. */
  private final Map<String, Line> staged = new LinkedHashMap<>();

  private final List<Entry> told = new ArrayList<>(1);
  private final List<Entry> booked = new ArrayList<>(1);
  private boolean news;

  Posting(Journal journal, long seq, Event event) {
    this.journal = journal;
    this.seq = seq;
    this.event = event;
  }

  /** What effects and the app hear of: each cent once, and nothing of history. */
  public List<Entry> told() {
    return List.copyOf(told);
  }

  /** The money that the totals did not have before. */
  public List<Entry> booked() {
    return booked;
  }

  /** Whether it has an entry or a fact that no earlier event had. */
  public boolean isNews() {
    return news;
  }

  Posting book() throws Refusal {
    for (Entry entry : event.entries()) {
      Line known = line(entry.key());
      if (known != null && known.contradicts(entry)) {
        throw new Refusal(
            Code.LEDGER_CONFLICT,
            "the "
                + entry.kind().label()
                + " "
                + Printable.quoted(entry.reference())
                + " is booked as "
                + describe(known.entry())
                + ", and this event says "
                + describe(entry));
      }
      count(entry);
    }
    applyFacts();
    finish(event.context().origin() != Origin.HISTORY);
    return this;
  }

  /**
   * An event has the last word on its own lines, and leaves another's alone where they disagree.
   */
  void rebook(List<Line> itsLines) throws Refusal {
    event.context().facts().forEach(journal::learn);
    for (Line stored : itsLines) {
      Line own = requireNonNull(line(stored.entry().key()));
      Entry now =
          event.entries().stream()
              .filter(entry -> entry.key().equals(own.entry().key()))
              .findFirst()
              .orElse(null);
      if (now != null) {
        boolean datedByReceipt =
            own.entry().at().toEpochMilli() == event.delivery().receivedAt().toEpochMilli();
        journal.put(
            own.with(
                merged(now, own.entry(), datedByReceipt ? now.at() : earliest(now, own.entry()))));
      } else if (own.counts()
          && journal.factsAround(own.entry()).stream()
              .noneMatch(fact -> fact.refund().key().equals(own.entry().key()))) {
        journal.put(own.with(Line.Standing.WITHDRAWN, null));
      }
    }
    for (Entry entry : event.entries()) {
      Line known = line(entry.key());
      if (known == null || !known.contradicts(entry)) {
        count(entry);
      }
    }
    applyFacts();
    // A line that its first event no longer books passes to this one, which does. Otherwise each
    // rebook would withdraw it again.
    for (Entry entry : event.entries()) {
      Line before = journal.lines.get(entry.key());
      staged.computeIfPresent(
          entry.key(),
          (key, line) ->
              before != null && !before.counts() && line.counts()
                  ? line.toldBy(seq, line.told())
                  : line);
    }
    finish(false);
  }

  private void count(Entry entry) {
    Line known = line(entry.key());
    if (known == null) {
      staged.put(entry.key(), new Line(seq, entry, null, Line.Standing.COUNTED, null));
    } else if (known.standing() != Line.Standing.VOID) {
      Entry both =
          merged(
              known.entry().withAmount(entry.money().minorUnits()),
              entry,
              earliest(entry, known.entry()));
      staged.put(entry.key(), known.with(both).with(Line.Standing.COUNTED, null));
    }
  }

  /** An event speaks of one payment, so any of its entries or facts leads to all the facts. */
  private void applyFacts() {
    List<Fact> own = event.context().facts();
    for (Fact fact : own) {
      // A doubt about a refund is news only through the entries that it leads to.
      news |=
          journal.learn(fact)
              && fact.kind() != Fact.Kind.MAY_BE_RELEASE
              && journal.lines.get(fact.refund().key()) == null;
    }
    if (own.isEmpty() && event.entries().isEmpty()) {
      return;
    }
    Entry any = own.isEmpty() ? event.entries().get(0) : own.get(0).refund();
    List<Fact> facts = journal.factsAround(any);
    if (facts.isEmpty()) {
      return;
    }
    Map<String, Line> all = new TreeMap<>();
    journal.linesAround(any).forEach(line -> all.put(line.entry().key(), line));
    all.putAll(staged);
    for (Refunds.Ruling ruling :
        Refunds.of(
            facts,
            all.values().stream()
                .filter(line -> line.standing() != Line.Standing.WITHDRAWN)
                .toList())) {
      String key = ruling.refund().key();
      Line known = line(key);
      if (known != null && known.standing() == Line.Standing.VOID) {
        passOnVoid(known, ruling.due() ? ruling.refund().money().minorUnits() : 0);
      } else if (ruling.due()) {
        count(ruling.refund());
      } else if (known != null && known.counts()) {
        staged.put(key, known.with(Line.Standing.WITHDRAWN, null));
      }
    }
  }

  /**
   * The operator took out a running sum's refund. All but {@code unexplained} of it may have come
   * here under ids of its own.
   */
  private void passOnVoid(Line sum, long unexplained) {
    long left = sum.entry().money().minorUnits();
    for (Line line : List.copyOf(staged.values())) {
      Entry entry = line.entry();
      if (journal.lines.get(entry.key()) == null
          && line.counts()
          && entry.kind() == Entry.Kind.REFUND
          && entry.money().minorUnits() <= left - unexplained
          && !entry.at().isAfter(sum.entry().at())) {
        Line heir = line.with(Line.Standing.VOID, sum.note());
        staged.put(entry.key(), sum.told() == null ? heir : heir.toldBy(seq, 0L));
        left -= entry.money().minorUnits();
        staged.put(
            sum.entry().key(),
            left > 0
                ? sum.with(sum.entry().withAmount(left))
                : sum.with(Line.Standing.WITHDRAWN, null));
      }
    }
  }

  private void finish(boolean announce) throws Refusal {
    // A refund that only moved to another key is not announced again.
    long moved = 0;
    long heard = 0;
    for (Line line : staged.values()) {
      Line before = journal.lines.get(line.entry().key());
      long left =
          before == null || line.entry().kind() != Entry.Kind.REFUND
              ? 0
              : before.amounts().refunded() - line.amounts().refunded();
      moved += Math.max(0, left);
      heard += line.told() == null ? 0 : left;
    }
    for (Line line : staged.values()) {
      Entry entry = line.entry();
      Line before = journal.lines.get(entry.key());
      boolean isNew = line.counts() && (before == null || !before.counts());
      long amount = entry.money().minorUnits();
      long refunded = entry.kind() == Entry.Kind.REFUND ? amount : 0;
      news |= isNew;
      if (isNew) {
        moved -= addRest(booked, entry, Math.min(moved, refunded));
      }
      if (line.counts()
          && line.told() == null
          && (isNew || event.entries().stream().anyMatch(own -> own.key().equals(entry.key())))) {
        long covered = Math.max(0, Math.min(heard, refunded));
        heard -= addRest(announce ? told : new ArrayList<>(), entry, covered);
        line =
            announce
                ? line.toldBy(seq, amount - covered)
                : covered > 0 ? line.toldBy(line.seq(), 0L) : line;
      }
      if (before == null || !before.equals(line)) {
        journal.put(line);
      }
    }
    if (announce && heard != 0) {
      correct(staged.values().iterator().next().entry(), heard);
    }
  }

  /**
   * Adds {@code entry} less {@code covered}, unless that leaves nothing of it. Returns {@code
   * covered}.
   */
  private static long addRest(List<Entry> to, Entry entry, long covered) {
    if (covered == 0 || covered < entry.money().minorUnits()) {
      to.add(covered == 0 ? entry : entry.withAmount(entry.money().minorUnits() - covered));
    }
    return covered;
  }

  /**
   * More was announced as refunded than has proved to be, or less. The line says so, and does not
   * count.
   */
  private void correct(Entry like, long excess) throws Refusal {
    Entry notice =
        new Entry(
            like.source(),
            excess > 0 ? Entry.Kind.REFUND_REVERSAL : Entry.Kind.REFUND,
            like.payment() + "/" + event.id(),
            like.payment(),
            new Money(Math.abs(excess), like.money().currency()),
            like.live(),
            like.at(),
            like.account());
    told.add(notice);
    journal.put(new Line(seq, notice, Math.abs(excess), Line.Standing.WITHDRAWN, null));
  }

  private @Nullable Line line(String key) {
    Line line = staged.get(key);
    return line != null ? line : journal.lines.get(key);
  }

  /** {@code first}, with whatever only {@code second} knows. */
  private static Entry merged(Entry first, Entry second, Instant at) {
    return new Entry(
        first.source(),
        first.kind(),
        first.reference(),
        first.payment() != null ? first.payment() : second.payment(),
        first.money(),
        first.live(),
        at,
        first.account() != null ? first.account() : second.account());
  }

  private static Instant earliest(Entry one, Entry other) {
    return one.at().isBefore(other.at()) ? one.at() : other.at();
  }

  private static String describe(Entry entry) {
    return entry.money() + (entry.live() ? "" : " in test mode");
  }
}
