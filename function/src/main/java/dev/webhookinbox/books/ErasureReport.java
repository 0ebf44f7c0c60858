package dev.webhookinbox.books;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Collects what an erasure finds. */
public final class ErasureReport {
  /**
   * An event whose body has the text.
   *
   * @param owed whether an app has yet to get it, so that its body goes only then
   */
  public record Item(String source, String id, String type, boolean owed) {}

  /**
   * The places that held the text, among those that one call looked at.
   *
   * @param bodies of applied events, those that are {@code owed} included
   * @param held deliveries, which the call that completes it looks at
   * @param payments in their order or customer
   * @param answers of apps to events that they did not take
   * @param customers the ids that were erased with the text, since it is their own address
   * @param events the first of the bodies
   * @param blanked the keys of the first of the payments
   * @param remains where the text still is, and why, each in a sentence
   * @param next where to go on, unless it is {@code complete}
   */
  public record Summary(
      long bodies,
      long held,
      long payments,
      long answers,
      long owed,
      List<String> customers,
      List<Item> events,
      List<String> blanked,
      List<String> remains,
      boolean dryRun,
      boolean complete,
      String next) {}

  static final int MAX_LISTED = 1000;

  final List<Item> events = new ArrayList<>();
  final Set<String> payments = new TreeSet<>();
  long bodies;
  long owed;
  long held;
  long answers;
  long ids;
  long notes;

  ErasureReport() {}

  Summary summary(
      Collection<String> customers,
      boolean dryRun,
      boolean inFiles,
      boolean complete,
      String next) {
    List<String> remains = new ArrayList<>();
    if (owed > 0) {
      remains.add(
          "Bodies that an app is still owed: "
              + owed
              + ". Each goes once it is sent or dismissed.");
    }
    if (ids > 0) {
      remains.add(
          "Ids of events, payments or invoices that hold the text: "
              + ids
              + ". They stay, so that nothing is applied twice.");
    }
    if (notes > 0) {
      remains.add(
          "Reasons that an operator gave, and that hold the text: "
              + notes
              + ". They stay with the decisions that they explain.");
    }
    if (inFiles) {
      remains.add(
          "SQLite's log may still hold the text, since a reader keeps it in use. Close that reader,"
              + " and erase again.");
    }
    return new Summary(
        bodies,
        held,
        payments.size(),
        answers,
        owed,
        List.copyOf(customers),
        events,
        payments.stream().limit(MAX_LISTED).toList(),
        remains,
        dryRun,
        complete && !inFiles,
        next);
  }
}
