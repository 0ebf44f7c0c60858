package dev.webhookinbox.provider;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Context;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Figure;
import dev.webhookinbox.event.Labels;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.event.Seal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.json.Names;
import dev.webhookinbox.signature.Header;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Collects what one event says of one payment. A provider sets the mode, account and time first,
 * because the entries that it then adds take those values.
 */
final class Booking {
  private final String source;
  private final boolean sandbox;
  private final Delivery delivery;
  private final List<Entry> entries = new ArrayList<>(1);
  private final List<Observation> observations = new ArrayList<>(1);
  private boolean live = true;
  private Instant at;
  private @Nullable String account;
  private @Nullable String currency;
  private @Nullable String payment;
  private @Nullable String alias;
  private Labels labels = Labels.NONE;
  private boolean orderIsSecondChoice;

  Booking(String source, boolean sandbox, Delivery delivery) {
    this.source = source;
    this.sandbox = sandbox;
    this.delivery = delivery;
    at = delivery.receivedAt();
  }

  /** A header, which no signature covers, in lower case; null if there is none. */
  @Nullable String header(String name) throws Refusal {
    String value = Header.named(name).value(delivery);
    return value == null || value.isEmpty()
        ? null
        : Names.check(value, name).toLowerCase(Locale.ROOT);
  }

  Booking live(boolean live) {
    this.live = live;
    return this;
  }

  Booking account(@Nullable String account) {
    this.account = account;
    return this;
  }

  /** Dates what follows by the first of {@code times} that is present, or else by its receipt. */
  Booking at(Json... times) throws Refusal {
    Json time = Json.first(times);
    at = time.isPresent() ? time.time() : delivery.receivedAt();
    return this;
  }

  Instant at() {
    return at;
  }

  /** Names the payment that the event speaks of, and one more id by which people find the event. */
  Booking about(Json payment, Json alias) {
    this.payment = payment.idIfAny();
    this.alias = alias.idIfAny();
    return this;
  }

  void about(@Nullable String payment) {
    this.payment = payment;
  }

  /** Lets a payment show its currency before any of its money has moved. */
  Booking currency(Json code) {
    currency = Monies.codeIfAny(code);
    return this;
  }

  /** Says whose payment it is. {@code otherwise} is the order's id if {@code order} holds none. */
  Booking belongsTo(Json order, Json otherwise, Json customer, Json invoice) {
    String own = order.idIfAny();
    labels =
        new Labels(own != null ? own : otherwise.idIfAny(), customer.idIfAny(), invoice.idIfAny());
    orderIsSecondChoice = own == null && labels.order() != null;
    return this;
  }

  void payment(String reference, Money money) {
    add(Entry.Kind.PAYMENT, reference, reference, money);
  }

  /** States that money moved. {@code payment} is null if the event does not say whose it was. */
  void add(Entry.Kind kind, String reference, @Nullable String payment, Money money) {
    this.payment = requireNonNullElse(payment, reference);
    entries.add(entry(kind, reference, payment, money));
  }

  /**
   * Reverses the refund or chargeback that was added last. An event that undoes one books both the
   * original and its reversal, so that the total is the same whether the original's own event comes
   * earlier, later or never.
   */
  void undo() {
    Entry original = entries.get(entries.size() - 1);
    add(
        original.kind() == Entry.Kind.REFUND
            ? Entry.Kind.REFUND_REVERSAL
            : Entry.Kind.CHARGEBACK_REVERSAL,
        original.reference(),
        original.payment(),
        original.money());
  }

  /** Says something of a payment that is not simply an entry. */
  void observe(String payment, Observation observation) {
    this.payment = payment;
    observations.add(observation);
  }

  Figure figure(String reference, Money money) {
    return new Figure(reference, money, live && !sandbox, at, account);
  }

  Entry entry(Entry.Kind kind, String reference, @Nullable String payment, Money money) {
    return new Entry(source, kind, reference, payment, money, live && !sandbox, at, account);
  }

  List<Entry> entries() {
    return entries;
  }

  /**
   * An event that names a payment always yields an observation, even with no money and no labels,
   * so that the payment is known to exist.
   */
  Context context(Origin origin, @Nullable Seal seal) {
    List<Observation> all = new ArrayList<>(observations);
    boolean labelled =
        labels.order() != null || labels.customer() != null || labels.invoice() != null;
    if (payment != null && (labelled || (entries.isEmpty() && observations.isEmpty()))) {
      at = entries.isEmpty() ? at : entries.get(0).at();
      Money none = new Money(0, entries.isEmpty() ? currency : entries.get(0).money().currency());
      all.add(new Observation.BelongsTo(figure(payment, none), labels, orderIsSecondChoice));
    }
    return new Context(
        origin,
        delivery.headers(),
        List.copyOf(all),
        payment,
        Objects.equals(alias, payment) ? null : alias,
        seal);
  }
}
