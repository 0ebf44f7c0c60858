package dev.webhookinbox.sync;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.books.Period;
import dev.webhookinbox.statement.Mismatch;
import dev.webhookinbox.statement.Statement;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** The differences that real runs have found, and the operator's decisions on them. */
public final class Differences {
  /** How many differences a source has open, and the time of the earliest. */
  record Summary(long count, long earliest) {}

  static final int MAX_LISTED = 1000;

  private static final String SELECT =
      "SELECT source, account, key, problem, message, at, dismissed_at, why, subject FROM"
          + " @difference d WHERE ";

  /**
   * The condition for a difference to be open. Voiding its entry closes it, unless the statement
   * has money for that entry. Where two sources count the same money, voiding either entry closes
   * it. A difference in the statement is hidden if the events show one for the same key.
   */
  private static final String OPEN =
      """
      dismissed_at IS NULL AND CASE
        WHEN subject <> '' AND problem <> 'missing' AND EXISTS (SELECT 1 FROM @difference e WHERE e.subject = '' AND e.key = d.key) THEN false
        WHEN subject <> '' AND problem <> 'not_in_statement' THEN true
        WHEN problem = 'counted_twice' THEN (
          SELECT count(DISTINCT l.source) FROM @ledger l
          WHERE l.reference = d.reference AND currency IS NOT NULL AND standing = 'counted' AND d.key = d.source || ':' || kind || ':' || d.reference) > 1
        ELSE NOT EXISTS (
          SELECT 1 FROM @ledger l WHERE l.reference = d.reference AND l.source = d.source AND currency IS NOT NULL AND standing = 'void')
      END
      """;

  private Differences() {}

  /** Returns the oldest open differences. */
  public static List<Difference> open(Session session) throws SQLException {
    return session.list(SELECT + OPEN + " ORDER BY at, key LIMIT " + MAX_LISTED, Differences::read);
  }

  static List<Difference> open(Session session, String source) throws SQLException {
    return session.list(
        SELECT + OPEN + " AND source = ? ORDER BY at, key LIMIT " + MAX_LISTED,
        Differences::read,
        source);
  }

  /** Returns the open differences whose keys have these references. */
  public static List<Difference> about(
      Session session, String source, Collection<String> references) throws SQLException {
    List<Difference> found = new ArrayList<>();
    session.queue(
        SELECT + "reference {IN} AND " + OPEN, Rows.texts(references), row -> found.add(read(row)));
    session.flush();
    return found.stream().filter(each -> each.source().equals(source)).toList();
  }

  /** Returns the most recently dismissed differences. */
  public static List<Difference> dismissed(Session session) throws SQLException {
    return session.list(
        SELECT + "dismissed_at IS NOT NULL ORDER BY dismissed_at DESC, key LIMIT " + MAX_LISTED,
        Differences::read);
  }

  static Set<String> dismissedIds(Session session) throws SQLException {
    return Set.copyOf(session.list(SELECT + "dismissed_at IS NOT NULL", row -> read(row).id()));
  }

  /**
   * Counts the open differences of a period. An unreadable event also counts in all later periods,
   * because format 2 dated it at the start of the listing that found it.
   */
  public static Map<String, Long> countBySource(Session session, Period period)
      throws SQLException {
    Map<String, Long> counts = new TreeMap<>();
    session.scan(
        "SELECT source, count(*) FROM @difference d WHERE "
            + OPEN
            + " AND at < ? AND (coalesce(until, at) >= ? OR problem = 'unreadable') GROUP BY"
            + " source",
        row -> counts.put(row.getString(1), row.getLong(2)),
        period.endMillis(),
        period.startMillis());
    return counts;
  }

  static Map<String, Summary> bySource(Session session) throws SQLException {
    Map<String, Summary> summaries = new TreeMap<>();
    session.scan(
        "SELECT source, count(*), min(at) FROM @difference d WHERE " + OPEN + " GROUP BY source",
        row -> summaries.put(row.getString(1), new Summary(row.getLong(2), row.getLong(3))));
    return summaries;
  }

  /** Accepts a difference for good, unless its figures change. Empty if none has this id. */
  public static Optional<Difference> dismiss(
      Database database, String id, String why, Instant now) {
    Optional<Difference> found = database.read(session -> withId(session, id));
    if (found.isEmpty()) {
      return found;
    }
    Difference one = found.get();
    String sql = "UPDATE @difference SET dismissed_at = ?, why = ? WHERE key = ? AND message = ?";
    int updated =
        database.write(
            session -> session.update(sql, now.toEpochMilli(), why, one.key(), one.message()));
    return updated > 0 ? Optional.of(one.dismissed(now, why)) : Optional.empty();
  }

  /** An id is a hash that is not stored, so every row has to be read. */
  private static Optional<Difference> withId(Session session, String id) throws SQLException {
    List<Difference> found = new ArrayList<>();
    session.scan(
        SELECT + "problem <> ''",
        row -> {
          Difference each = read(row);
          if (each.id().equalsIgnoreCase(id)) {
            found.add(each);
          }
        });
    return found.stream().findFirst();
  }

  /**
   * Stores differences, marked {@code fresh} until the next comparison. A dismissed one is opened
   * again if its message has changed.
   */
  static void store(Session session, Collection<Difference> differences) {
    Map<String, Difference> byKey = new LinkedHashMap<>();
    differences.forEach(difference -> byKey.putIfAbsent(difference.key(), difference));
    session.queue(
        """
        INSERT INTO @difference AS d {VALUES} ON CONFLICT (subject, key) DO UPDATE
        SET problem = excluded.problem, message = excluded.message, account = excluded.account, at = excluded.at, fresh = 1,
          dismissed_at = CASE WHEN d.message = excluded.message THEN d.dismissed_at END
        WHERE d.problem <> 'counted_twice'
        """,
        columns(byKey.values(), Function.identity()).flag("fresh", difference -> true));
  }

  /** Replaces the statement's differences for these subjects with the ones just found. */
  static void replace(
      Session session, String source, Collection<String> subjects, List<Mismatch> mismatches)
      throws SQLException {
    if (session.number("SELECT 1 FROM @difference WHERE subject > '' LIMIT 1") > 0) {
      session.queue(
          "DELETE FROM @difference WHERE dismissed_at IS NULL AND (subject, source) IN (SELECT"
              + " subject, source FROM {ROWS})",
          Rows.of(subjects).text("subject", subject -> subject).text("source", subject -> source));
    }
    session.queue(
        """
        INSERT INTO @difference AS d {VALUES} ON CONFLICT (subject, key) DO UPDATE
        SET problem = excluded.problem, message = excluded.message, at = excluded.at, until = excluded.until, dismissed_at = NULL
        WHERE d.message <> excluded.message
        """,
        columns(mismatches, each -> Difference.of(source, each))
            .text("subject", Mismatch::subject)
            .number("until", each -> each.until().toEpochMilli()));
  }

  static void dropOfStatement(Session session, Statement.Owner owner) throws SQLException {
    session.update(
        "DELETE FROM @difference WHERE subject > '' AND source = ? AND account = ?",
        owner.source(),
        owner.account());
  }

  static void dismissOfStatement(Session session, String source, Instant now) throws SQLException {
    session.update(
        "UPDATE @difference SET dismissed_at = ?, why = 'the statement was turned off' WHERE"
            + " subject > '' AND source = ? AND dismissed_at IS NULL",
        now.toEpochMilli(),
        source);
  }

  private static <T> Rows<T> columns(Collection<T> items, Function<T, Difference> difference) {
    return Rows.of(items)
        .text("source", difference.andThen(Difference::source))
        .text("account", difference.andThen(each -> requireNonNullElse(each.account(), "")))
        .text("key", difference.andThen(Difference::key))
        .text("reference", difference.andThen(each -> each.key().replaceFirst("^[^:]*:[^:]*:", "")))
        .text("problem", difference.andThen(Difference::problem))
        .text("message", difference.andThen(Difference::message))
        .number("at", difference.andThen(each -> each.at().toEpochMilli()));
  }

  /** Deletes the differences within a span that its comparison did not find again. */
  static void dropResolved(Session session, String source, String account, Coverage.Span span)
      throws SQLException {
    // An event that the inbox has is not compared again, so only objects can clear an amount.
    session.update(
        "DELETE FROM @difference WHERE subject = '' AND source = ? AND account = ? AND at >= ? AND"
            + " at < ? AND fresh = 0 AND dismissed_at IS NULL AND problem NOT IN (?, ?)",
        source,
        account,
        span.from(),
        span.until(),
        Difference.COUNTED_TWICE,
        span.against().contains(Feed.Kind.OBJECTS.label()) ? "" : Difference.OTHER_AMOUNT);
  }

  static void age(Session session, String source, String account) throws SQLException {
    session.update(
        "UPDATE @difference SET fresh = 0 WHERE source = ? AND account = ? AND fresh = 1",
        source,
        account);
  }

  private static Difference read(ResultSet row) throws SQLException {
    Difference difference =
        Difference.of(
            row.getString(1),
            row.getString(2),
            row.getString(3),
            row.getString(4),
            row.getString(5),
            Instant.ofEpochMilli(row.getLong(6)));
    difference = row.getString(9).isEmpty() ? difference : difference.asOfStatement();
    return row.getObject(7) == null
        ? difference
        : difference.dismissed(Instant.ofEpochMilli(row.getLong(7)), row.getString(8));
  }
}
