package dev.webhookinbox.sync;

import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the ledger has been compared with, and for which times. */
public final class Coverage {
  /**
   * An interval for which a source was checked. A source that was never checked has one such
   * record, with no times and nothing in {@code against}.
   *
   * @param against the provider's {@code events} or {@code objects}. With both, each part of the
   *     stretch was compared with one of them at least. It also has {@code statement} if all of the
   *     stretch was compared with that.
   */
  public record Checked(
      String source, @Nullable Instant from, @Nullable Instant until, List<String> against) {}

  /**
   * The ledger was compared with the provider's lists of this kind over this time, in Unix
   * milliseconds.
   */
  record Span(long from, long until, List<String> against) {}

  public static final String STATEMENT = "statement";

  private Coverage() {}

  /** Returns the parts of a period that were checked for one source. */
  public static List<Checked> of(Session session, String source, long from, long until)
      throws SQLException {
    SourceState state = SourceState.load(session, source).orElseGet(SourceState::new);
    return describe(source, within(state.stillChecked(session, source), from, until));
  }

  /**
   * Returns the notes on what the last run left unchecked, each prefixed with the source's name.
   */
  public static List<String> notes(Session session, String source) throws SQLException {
    return SourceState.load(session, source).stream()
        .flatMap(state -> state.notes.stream())
        .map(note -> source + ": " + note)
        .toList();
  }

  public static Checked none(String source) {
    return new Checked(source, null, null, List.of());
  }

  static List<Checked> describe(String source, List<Span> spans) {
    List<Checked> checked = new ArrayList<>();
    for (Span span : stretches(spans)) {
      Instant from = Instant.ofEpochMilli(span.from);
      checked.add(new Checked(source, from, Instant.ofEpochMilli(span.until), span.against));
    }
    return checked.isEmpty() ? List.of(none(source)) : List.copyOf(checked);
  }

  static boolean covers(List<Span> spans, long time) {
    return spans.stream().anyMatch(span -> span.from <= time && time < span.until);
  }

  /**
   * Joins the spans, and splits them where the statement's span begins and ends. A time that only
   * the statement covers is left out, since its entries may have been made from the same rows.
   */
  private static List<Span> stretches(List<Span> spans) {
    Span statement =
        spans.stream()
            .filter(span -> span.against.contains(STATEMENT))
            .findFirst()
            .orElse(new Span(0, 0, List.of()));
    List<Span> listed = spans.stream().filter(span -> !span.equals(statement)).toList();
    List<Span> stretches = new ArrayList<>(joined(within(listed, Long.MIN_VALUE, statement.from)));
    for (Span span : joined(within(listed, statement.from, statement.until))) {
      List<String> against = Stream.concat(span.against.stream(), Stream.of(STATEMENT)).toList();
      stretches.add(new Span(span.from, span.until, against));
    }
    stretches.addAll(
        joined(within(listed, Math.max(statement.from, statement.until), Long.MAX_VALUE)));
    return stretches;
  }

  static List<Span> within(List<Span> spans, long from, long until) {
    return spans.stream()
        .map(span -> new Span(Math.max(from, span.from), Math.min(until, span.until), span.against))
        .filter(span -> span.from < span.until)
        .toList();
  }

  /** The times that were checked for every account that was connected then. */
  static List<Span> common(List<Account> accounts) {
    List<Span> common = List.of();
    for (Account account : accounts) {
      common = plusAll(common, account.bookmark.checked());
    }
    for (Account account : accounts) {
      List<Span> soFar = common;
      List<Span> own =
          plus(account.bookmark.checked(), new Span(0, account.connectedAt, List.of()));
      common =
          joined(own).stream()
              .flatMap(each -> within(soFar, each.from, each.until).stream())
              .toList();
    }
    return common;
  }

  /** Returns the latest gap after {@code from} between the times for which events were read. */
  static Optional<Span> lastGapInEvents(List<Span> spans, long from) {
    List<Span> events =
        spans.stream().filter(span -> span.against.contains(Feed.Kind.EVENTS.label())).toList();
    Span gap = null;
    long read = from;
    for (Span span : joined(events)) {
      gap = span.from > read ? new Span(read, span.from, List.of()) : gap;
      read = Math.max(read, span.until);
    }
    return Optional.ofNullable(gap);
  }

  static List<Span> plusAll(List<Span> spans, List<Span> more) {
    List<Span> all = spans;
    for (Span span : more) {
      all = plus(all, span);
    }
    return all;
  }

  /** Adds a span, and joins it to those of its kind that it touches. */
  static List<Span> plus(List<Span> spans, Span more) {
    List<Span> alike =
        Stream.concat(spans.stream(), Stream.of(more))
            .filter(span -> span.against.equals(more.against))
            .toList();
    return Stream.concat(
            spans.stream().filter(span -> !alike.contains(span)), joined(alike).stream())
        .toList();
  }

  private static List<Span> joined(List<Span> spans) {
    List<Span> joined = new ArrayList<>();
    for (Span span :
        spans.stream()
            .filter(each -> each.from < each.until)
            .sorted(Comparator.comparingLong(Span::from))
            .toList()) {
      Span last = joined.isEmpty() ? null : joined.get(joined.size() - 1);
      if (last == null || last.until < span.from) {
        joined.add(span);
      } else {
        List<String> both =
            Stream.concat(last.against.stream(), span.against.stream())
                .distinct()
                .sorted()
                .toList();
        joined.set(joined.size() - 1, new Span(last.from, Math.max(last.until, span.until), both));
      }
    }
    return joined;
  }
}
