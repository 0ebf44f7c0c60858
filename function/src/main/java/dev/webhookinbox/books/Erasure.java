package dev.webhookinbox.books;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.event.Labels;
import dev.webhookinbox.event.Observation.BelongsTo;
import dev.webhookinbox.ledger.Payment;
import dev.webhookinbox.ledger.Payment.Observed;
import dev.webhookinbox.ledger.Payments;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Drops the bodies that hold some text, and blanks each order, customer and app's answer that holds
 * it. If the text is an email address, a first pass finds the customers who have that address, and
 * their ids are erased too.
 */
public final class Erasure {
  /**
   * The form of a cursor. Its parts are the pass ({@code c} finds customers, {@code e} erases), the
   * last event passed, and the events in which customers were found.
   */
  public static final Pattern CURSOR =
      Pattern.compile("([ce])([0-9]{1,18})((?:-[0-9]{1,18}){0,100})");

  public static final String START = "c0";

  /**
   * The places that hold the text, within one step.
   *
   * @param payments their references, by {@link Payment#key}
   */
  private record Matches(List<Long> bodies, List<Long> aliases, Map<String, String> payments) {}

  private static final int STEP_EVENTS = 1000;
  private static final int MAX_LINKS = 100;
  private static final String ERASED_ANSWER = "(erased)";

  private final Database database;
  private final String text;
  private final boolean dryRun;
  private final Clock clock;
  private final List<TextSearch> searches = new ArrayList<>();
  private final Set<String> customers = new TreeSet<>();
  private final ErasureReport report = new ErasureReport();

  /**
   * The events that tie the address to a customer's id. Their bodies are dropped last, so that an
   * erasure that is cut short can find the customers again.
   */
  private final Set<Long> links = new TreeSet<>();

  /** Unless {@code anywhere}, the text must be a whole value. */
  public Erasure(Database database, String text, boolean anywhere, boolean dryRun, Clock clock) {
    this.database = database;
    this.text = text;
    this.dryRun = dryRun;
    this.clock = clock;
    searches.add(new TextSearch(text, !anywhere));
  }

  /** Works in small commits, and stops after the one in which the deadline passes. */
  public ErasureReport.Summary run(String after, Instant deadline, Progress progress) {
    Matcher cursor = CURSOR.matcher(after);
    if (!cursor.matches()) {
      throw new IllegalArgumentException("not a cursor: " + after);
    }
    long last = database.read(Events::lastSeq);
    long next = Long.parseLong(cursor.group(2));
    boolean findingCustomers = text.contains("@") && cursor.group(1).equals("c");
    List<Long> known = Stream.of(cursor.group(3).split("-")).skip(1).map(Long::valueOf).toList();
    known.forEach(seq -> database.read(session -> findCustomers(session, seq - 1, seq)));
    HeldDeliveries deliveries = new HeldDeliveries(database);
    for (HeldDeliveries.Item item : heldWithText()) {
      deliveries
          .delivery(item.id())
          .ifPresent(held -> add(Customers.withAddress(text, held.body())));
    }
    do {
      long from = next;
      long upTo = Math.min(last, from + STEP_EVENTS);
      if (from < last) {
        next =
            findingCustomers
                ? database.read(session -> findCustomers(session, from, upTo))
                : erase(from, upTo);
        progress.report(findingCustomers ? "finding the customer" : "erasing", next, last);
      }
      if (findingCustomers && next >= last) {
        findingCustomers = false;
        next = 0;
      }
    } while (next < last && Instant.now().isBefore(deadline));
    boolean complete = next >= last;
    if (complete) {
      eraseBeyondEvents();
      links.forEach(seq -> dropBodies(List.of(seq)));
    }
    boolean scrubbed = dryRun || database.scrub();
    String place =
        (findingCustomers ? "c" : "e")
            + next
            + (complete ? "" : links.stream().map(seq -> "-" + seq).collect(Collectors.joining()));
    return report.summary(customers, dryRun, !scrubbed, complete, place);
  }

  /** Notes the customers that these events show, and returns the last event that it has passed. */
  private long findCustomers(Session session, long after, long upTo) throws SQLException {
    BodyPage page = BodyPage.between(session, after, upTo);
    for (long seq : page.seqs()) {
      byte[] body = page.bodies().get(seq);
      if (links.size() < MAX_LINKS
          && searches.get(0).isIn(body)
          && add(Customers.withAddress(text, body))) {
        links.add(seq);
      }
    }
    return page.last();
  }

  private boolean add(Set<String> ids) {
    ids.stream()
        .filter(id -> !customers.contains(id))
        .forEach(id -> searches.add(new TextSearch(id, true)));
    return customers.addAll(ids);
  }

  /** Returns the last event that it has passed. */
  private long erase(long after, long upTo) {
    Matches matches = new Matches(new ArrayList<>(), new ArrayList<>(), new HashMap<>());
    long last = database.read(session -> find(session, after, upTo, matches));
    dropBodies(matches.bodies.stream().filter(seq -> !links.contains(seq)).toList());
    if (!dryRun && matches.aliases.size() + matches.payments.size() > 0) {
      database.change(session -> blank(session, matches));
    }
    return last;
  }

  private long find(Session session, long after, long upTo, Matches matches) throws SQLException {
    BodyPage page = BodyPage.between(session, after, upTo);
    page.seqs().stream().filter(seq -> isIn(page.bodies().get(seq))).forEach(matches.bodies::add);
    String range = " WHERE seq > ? AND seq <= ?";
    session.scan(
        "SELECT seq, alias, id, sender_id, concerns FROM @inbox" + range,
        row -> {
          if (isIn(row.getString(2))) {
            matches.aliases.add(row.getLong(1));
          }
          report.ids +=
              isIn(row.getString(3)) || isIn(row.getString(4)) || isIn(row.getString(5)) ? 1 : 0;
        },
        after,
        page.last());
    for (String table : List.of("@ledger", "@inbox_observation")) {
      session.scan(
          "SELECT source, coalesce(payment, reference), order_id, customer, invoice FROM "
              + table
              + range
              + " AND (order_id IS NOT NULL OR customer IS NOT NULL)",
          row -> {
            if (isIn(row.getString(3)) || isIn(row.getString(4))) {
              matches.payments.put(
                  Payment.key(row.getString(1), row.getString(2)), row.getString(2));
              report.payments.add(row.getString(1) + ":payment:" + row.getString(2));
            }
            report.ids += isIn(row.getString(5)) ? 1 : 0;
          },
          after,
          page.last());
    }
    return page.last();
  }

  /** A body that an app is owed is marked instead, and goes once it has been sent or dismissed. */
  private void dropBodies(List<Long> seqs) {
    if (seqs.isEmpty()) {
      return;
    }
    List<ErasureReport.Item> items = database.read(session -> describe(session, seqs));
    if (!dryRun) {
      database.write(
          session -> {
            session.queue(
                "INSERT INTO @inbox_marked {VALUES} ON CONFLICT DO NOTHING",
                Rows.of(seqs).number("seq", seq -> seq));
            return Owed.dropMarkedBodies(session);
          });
    }
    report.bodies += items.size();
    report.owed += items.stream().filter(ErasureReport.Item::owed).count();
    items.stream()
        .limit(ErasureReport.MAX_LISTED - report.events.size())
        .forEach(report.events::add);
  }

  private static List<ErasureReport.Item> describe(Session session, List<Long> seqs)
      throws SQLException {
    List<ErasureReport.Item> items = new ArrayList<>();
    session.queue(
        "SELECT source, id, type, " + Owed.CONDITION + " FROM @inbox b WHERE seq {IN} ORDER BY seq",
        Rows.numbers(seqs),
        row ->
            items.add(
                new ErasureReport.Item(
                    row.getString(1), row.getString(2), row.getString(3), row.getBoolean(4))));
    session.flush();
    return items;
  }

  private void blank(Session session, Matches matches) throws SQLException {
    session.queue("UPDATE @inbox SET alias = NULL WHERE seq {IN}", Rows.numbers(matches.aliases));
    Ledger.change(
        session,
        new Payments(session).withIds(matches.payments.values()),
        clock,
        (journal, payment) -> {
          if (matches.payments.containsKey(payment.key())) {
            journal.annotate(payment.with(payment.observed().stream().map(this::blanked).toList()));
          }
        });
  }

  private Observed blanked(Observed observed) {
    if (!(observed.observation() instanceof BelongsTo belongs)) {
      return observed;
    }
    Labels was = belongs.labels();
    Labels left =
        new Labels(
            isIn(was.order()) ? null : was.order(),
            isIn(was.customer()) ? null : was.customer(),
            was.invoice());
    return new Observed(
        observed.seq(), new BelongsTo(belongs.figure(), left, belongs.secondChoice()));
  }

  /**
   * Erases the text from held deliveries and apps' answers. A held delivery loses its body and
   * keeps its row, because it may be a payment that was never applied.
   */
  private void eraseBeyondEvents() {
    List<HeldDeliveries.Item> held = heldWithText();
    List<String> answers = withText("SELECT answer FROM @forward WHERE answer <> ''");
    String notes =
        "SELECT text FROM @inbox_observation WHERE seq = 0 UNION ALL SELECT why FROM @difference";
    report.held = held.size();
    report.answers = answers.size();
    report.notes = withText(notes).size();
    if (!dryRun) {
      database.change(
          session -> {
            session.queue(
                "UPDATE @forward SET answer = '" + ERASED_ANSWER + "' WHERE answer {IN}",
                Rows.texts(Set.copyOf(answers)));
            session.queue(
                "UPDATE @held SET body = r.body, reason = r.reason, message = r.message FROM {ROWS}"
                    + " WHERE held.id = r.id",
                Rows.of(held)
                    .text("id", HeldDeliveries.Item::id)
                    .bytes("body", item -> new byte[0])
                    .text("reason", item -> HeldDeliveries.ERASED)
                    .text(
                        "message",
                        item -> "its body was erased: have it sent again, or dismiss it"));
          });
    }
    report.ids += held.stream().filter(item -> isIn(item.eventId())).count();
  }

  /** Those values of the query's one column that hold the text. */
  private List<String> withText(String sql) {
    return database.read(
        session -> {
          List<String> found = new ArrayList<>();
          session.allowLongWork();
          session.scan(
              sql,
              row -> {
                if (isIn(row.getString(1))) {
                  found.add(row.getString(1));
                }
              });
          return found;
        });
  }

  private List<HeldDeliveries.Item> heldWithText() {
    return database.read(
        session ->
            HeldDeliveries.search(
                session,
                Integer.MAX_VALUE,
                (item, body, headers) -> isIn(body) || isIn(item.message())));
  }

  private boolean isIn(@Nullable String value) {
    return value != null && isIn(value.getBytes(UTF_8));
  }

  private boolean isIn(byte @Nullable [] body) {
    return searches.stream().anyMatch(search -> search.isIn(body));
  }
}
