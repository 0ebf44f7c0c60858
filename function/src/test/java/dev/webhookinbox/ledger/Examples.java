package dev.webhookinbox.ledger;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Entry.Kind;
import dev.webhookinbox.event.Figure;
import dev.webhookinbox.event.Labels;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Observation.BelongsTo;
import dev.webhookinbox.event.Observation.Moved;
import dev.webhookinbox.event.Observation.RefundedSoFar;
import java.time.Instant;
import java.util.List;

/** Builds observations of one payment, "pay" of the source "shop", in live euro cents. */
final class Examples {
  static final Moved PAID = moved(Kind.PAYMENT, "pay", 1000, 0);

  private Examples() {}

  static Moved capture(String reference, long amount, int day) {
    return moved(Kind.PAYMENT, reference, amount, day);
  }

  static Moved refund(String reference, long amount, int day) {
    return moved(Kind.REFUND, reference, amount, day);
  }

  static Moved moved(Kind kind, String reference, long amount, int day) {
    return moved(kind, figure(reference, amount, day));
  }

  static Moved moved(Kind kind, Figure like) {
    return new Moved(
        new Entry(
            "shop",
            kind,
            like.reference(),
            "pay",
            like.money(),
            like.live(),
            like.at(),
            like.account()));
  }

  static Moved datedByReceipt(Moved moved) {
    return new Moved(moved.entry(), true);
  }

  /** A running sum whose event does not give the sum before it. */
  static RefundedSoFar refundedSoFar(long amount, int day) {
    return new RefundedSoFar(figure("sum", amount, day), 0);
  }

  static BelongsTo order(String id) {
    return new BelongsTo(figure("pay", 0, 0), new Labels(id, null, null), false);
  }

  static Figure figure(String reference, long amount, int day) {
    return figure(reference, amount, day(day));
  }

  static Figure figure(String reference, long amount, Instant at) {
    return new Figure(reference, new Money(amount, "EUR"), true, at, null);
  }

  static Instant day(int day) {
    return Instant.parse("2026-12-01T12:00:00Z").plusSeconds(day * 86_400L);
  }

  /** An entry's kind, reference and amount, as in "refund first 300". */
  static String describe(Entry entry) {
    return entry.kind().label() + " " + entry.reference() + " " + entry.money().minorUnits();
  }

  static List<String> describe(List<Entry> entries) {
    return entries.stream().map(Examples::describe).toList();
  }
}
