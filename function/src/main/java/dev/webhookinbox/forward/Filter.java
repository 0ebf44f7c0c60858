package dev.webhookinbox.forward;

import dev.webhookinbox.books.StoredEvent;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.text.Spelling;
import dev.webhookinbox.text.TypeList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Which of a source's events a destination gets. */
record Filter(TypeList types) {
  private static final String MONEY = "money";
  private static final String PAYMENT = "payment";

  /** A name that is within this many letters of a real type is taken for a typo. */
  private static final int NEAR = 2;

  /** Empty text matches every event. */
  static Filter parse(String text) {
    TypeList types = TypeList.parse(text);
    return new Filter(types.names().isEmpty() ? TypeList.parse("*") : types);
  }

  boolean wants(StoredEvent event, Source source) {
    boolean booked = !event.entries().isEmpty();
    return types.matches(event.type())
        || (booked && types.names().contains(MONEY))
        || ((booked || event.changedPayment()) && types.names().contains(PAYMENT))
        || (event.origin().equals(Origin.SYNC.label()) && wantsItsMoney(event, source));
  }

  /** Sync may bring money under another type than the one that would have been delivered. */
  private boolean wantsItsMoney(StoredEvent event, Source source) {
    return source.moneyTypes().stream()
        .filter(types::matches)
        .flatMap(type -> source.kindsBookedBy(type).stream())
        .anyMatch(
            kind -> event.entries().stream().anyMatch(entry -> entry.kind().equals(kind.label())));
  }

  /**
   * Finds likely typos. Maps each name that matches no {@code known} type to a type that is spelled
   * nearly like it, and that the filter leaves out.
   */
  Map<String, String> nearMisses(Collection<String> known) {
    List<String> candidates = Stream.concat(known.stream(), Stream.of(MONEY, PAYMENT)).toList();
    Map<String, String> misses = new TreeMap<>();
    for (String name : types.names()) {
      TypeList own = new TypeList(List.of(name));
      if (candidates.stream().noneMatch(own::matches)) {
        candidates.stream()
            .filter(type -> !types.matches(type) && isNear(name, type.toLowerCase(Locale.ROOT)))
            .findFirst()
            .ifPresent(type -> misses.put(name, type));
      }
    }
    return misses;
  }

  /** A name that ends in {@code *} is compared with the start of the type. */
  private static boolean isNear(String name, String type) {
    if (!name.endsWith("*")) {
      return Spelling.distance(name, type) <= NEAR;
    }
    String start = name.substring(0, name.length() - 1);
    return start.length() > 2 * NEAR
        && IntStream.rangeClosed(1, type.length())
            .anyMatch(end -> Spelling.distance(start, type.substring(0, end)) < NEAR);
  }

  /** The filter as the table {@code destination} stores it. */
  String text() {
    return String.join(" ", types.names());
  }
}
