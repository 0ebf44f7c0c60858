package dev.webhookinbox.books;

import dev.webhookinbox.books.Rereader.Reread;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.ledger.Filing;
import dev.webhookinbox.ledger.Payment;
import dev.webhookinbox.ledger.Payments;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Finds all that must be rebooked together with some events. A group is nearly always one payment
 * and its events. It has more payments where today's rules move an event from one to another.
 */
final class RebookGroups {
  /** Events of one source by {@code seq}, and the references of the payments on which they bear. */
  record Group(SortedMap<Long, Reread> events, Set<String> references) {}

  private final Session session;
  private final Links links;
  private final Payments payments;
  private final SortedMap<Long, Reread> events = new TreeMap<>();
  private final Set<Long> seen = new HashSet<>();

  /** The references of the payments so far, by their keys. */
  private final Map<String, String> references = new HashMap<>();

  /** A union-find forest over events and keys, in which each root stands for one group. */
  private final Map<Object, Object> parents = new HashMap<>();

  private RebookGroups(Session session, Links links) {
    this.session = session;
    this.links = links;
    payments = new Payments(session);
  }

  /** The groups of these events, in the order of each group's first event. */
  static Collection<Group> around(
      List<Reread> first, Session session, Rereader rereader, Links links) throws SQLException {
    RebookGroups groups = new RebookGroups(session, links);
    first.forEach(event -> groups.seen.add(event.stored().seq()));
    for (List<Reread> more = first; !more.isEmpty(); ) {
      more = rereader.read(session, groups.add(more));
    }
    return groups.sorted();
  }

  /** Takes in some events and their payments, and returns the further events that those lead to. */
  private List<Long> add(List<Reread> more) throws SQLException {
    Set<Long> further = new TreeSet<>();
    Map<String, String> named = new HashMap<>();
    List<String> ids = new ArrayList<>();
    for (Reread each : more) {
      Event event = each.event();
      if (event != null) {
        events.put(each.stored().seq(), each);
        for (String id : Filing.ids(event)) {
          ids.add(id);
          further.addAll(links.naming(Payment.key(event.source(), id)));
        }
        for (String reference : each.payments()) {
          ids.add(reference);
          named.put(Payment.key(event.source(), reference), reference);
        }
      }
    }
    payments.withIds(ids).withLinesFrom(more.stream().map(each -> each.stored().seq()).toList());
    for (Payment payment : payments.read().values()) {
      named.put(payment.key(), payment.reference());
      further.addAll(payment.events());
      payment.events().forEach(seq -> join(seq, payment.key()));
      payment
          .lines()
          .forEach(
              line -> join(Payment.key(payment.source(), line.entry().reference()), payment.key()));
    }
    named.keySet().removeAll(references.keySet());
    references.putAll(named);
    for (String key : named.keySet()) {
      further.addAll(links.naming(key));
      further.addAll(links.mentioning(key));
    }
    session.queue(
        "SELECT seq FROM @inbox WHERE concerns {IN}",
        Rows.texts(named.values()),
        row -> further.add(row.getLong(1)));
    session.flush();
    return further.stream().filter(seen::add).toList();
  }

  private Collection<Group> sorted() {
    events.forEach(
        (seq, each) -> {
          List<String> ids = new ArrayList<>(each.payments());
          ids.addAll(Filing.ids(each.requireEvent()));
          ids.stream()
              .map(id -> Payment.key(each.stored().source(), id))
              .filter(key -> references.containsKey(key) || parents.containsKey(key))
              .forEach(key -> join(seq, key));
        });
    Map<Object, Group> groups = new LinkedHashMap<>();
    events.forEach(
        (seq, each) ->
            groups
                .computeIfAbsent(root(seq), any -> new Group(new TreeMap<>(), new TreeSet<>()))
                .events
                .put(seq, each));
    references.forEach(
        (key, reference) -> {
          Group group = groups.get(root(key));
          if (group != null) {
            group.references.add(reference);
          }
        });
    return groups.values();
  }

  private void join(Object one, Object other) {
    if (!root(one).equals(root(other))) {
      parents.put(root(one), root(other));
    }
  }

  private Object root(Object member) {
    Object root = member;
    for (Object parent = parents.get(root); parent != null; parent = parents.get(root)) {
      root = parent;
    }
    return root;
  }
}
