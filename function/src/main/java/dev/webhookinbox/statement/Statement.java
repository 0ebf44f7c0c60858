package dev.webhookinbox.statement;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.webhookinbox.books.Conditions;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.provider.Api;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far one account's statement has been read, stored as JSON. Only the process that syncs its
 * source changes it. Times are in Unix milliseconds.
 */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
@JsonIgnoreProperties(ignoreUnknown = true)
public final class Statement {
  /**
   * Whose statement it is.
   *
   * @param account a seller's id, or empty text for the key's own account
   */
  public record Owner(String source, String account, boolean live) {
    static final String IS = "source = ? AND account = ? AND live = ?";

    static final Comparator<Owner> ORDER =
        Comparator.comparing(Owner::source)
            .thenComparing(Owner::account)
            .thenComparing(owner -> !owner.live);

    static Owner read(ResultSet row) throws SQLException {
      return new Owner(row.getString("source"), row.getString("account"), row.getLong("live") != 0);
    }

    static Owner of(String source, @Nullable String seller, boolean live) {
      return new Owner(source, requireNonNullElse(seller, ""), live);
    }

    static <T> Rows<T> columns(Collection<T> items, Function<T, Owner> owner) {
      return Rows.of(items)
          .text("source", item -> owner.apply(item).source)
          .text("account", item -> owner.apply(item).account)
          .flag("live", item -> owner.apply(item).live);
    }

    public @Nullable String seller() {
      return account.isEmpty() ? null : account;
    }

    /** The values for {@link #IS}, and for the parameters after it. */
    Object[] and(Object... more) {
      return Stream.concat(Stream.of(source, account, live ? 1L : 0L), Stream.of(more)).toArray();
    }
  }

  /**
   * A list that is being read: the rows since a time, the payouts since a time, or one payout's
   * rows.
   *
   * @param until when the reading began
   * @param shrink see {@link Api.Range}
   * @param net what the payout's rows have added up to so far
   */
  public record Place(
      Kind kind,
      long from,
      long until,
      @Nullable String payout,
      @Nullable String cursor,
      int shrink,
      long net) {
    /** Which list it is. */
    public enum Kind {
      ROWS,
      PAYOUTS,
      CONTENTS
    }

    public static Place top(Kind kind, long from, long until, @Nullable String payout) {
      return new Place(kind, from, until, payout, null, 1, 0);
    }

    public Place at(@Nullable String cursor, int shrink, long net) {
      return new Place(kind, from, until, payout, cursor, shrink, net);
    }

    public Api.Range range() {
      return new Api.Range(Instant.ofEpochMilli(from), Instant.ofEpochMilli(until), cursor, shrink);
    }
  }

  /** How long after its time a row may still appear in the provider's list. */
  public static final long LATE = Duration.ofHours(6).toMillis();

  /** How long before its entry a row may be dated, as that of a bank debit is. */
  public static final long EARLY = Duration.ofDays(21).toMillis();

  @JsonIgnore public Owner owner = new Owner("", "", false);

  /** A hash of the API key and its host. */
  public String key = "";

  /** When the statement was first read. */
  public long begunAt;

  /** Every row between these two has been listed. Until the first listing ends, none has. */
  public long from = Long.MAX_VALUE;

  public long until;

  /** The rows before this time are final: they were listed after any late one could appear. */
  public long settled;

  /** The next listing goes back this far, if that is further than it would go anyway. */
  public long relistFrom = Long.MAX_VALUE;

  /** When the daily review of open items last ran. */
  public long reviewedAt;

  /** When a search of older rows was last asked for. */
  public long searchedAt;

  /** The ledger should have every entry between these two. */
  public long ledgerFrom = Long.MAX_VALUE;

  public long ledgerUntil;

  /** When the payouts were last listed. */
  public long payoutsAt;

  /** How many listings of rows have begun. */
  public long listings;

  /** How many imports the user had asked for when the statement was last read. */
  public long imports;

  public @Nullable Place open;
  public long triedAt;

  /** Why the statement could not be read at {@link #triedAt}, if it could not. */
  public @Nullable String problem;

  public final RunningBalance balance = new RunningBalance();

  public static Statement blank(Owner owner) {
    Statement statement = new Statement();
    statement.owner = owner;
    return statement;
  }

  /** Loads statements in the order of their owners. A null matches all. */
  public static Map<Owner, Statement> load(
      Session session, @Nullable String source, @Nullable String account) throws SQLException {
    Map<Owner, Statement> statements = new TreeMap<>(Owner.ORDER);
    Conditions where =
        new Conditions().and("live >= ?", 0).and("source = ?", source).and("account = ?", account);
    session.scan(
        "SELECT * FROM @inbox_statement" + where,
        row -> {
          Statement statement = JsonText.read(row.getString("state"), Statement.class);
          statement.owner = Owner.read(row);
          statements.put(statement.owner, statement);
        },
        where.arguments());
    return statements;
  }

  static List<Owner> owners(Session session) throws SQLException {
    return session.list("SELECT source, account, live FROM @inbox_statement", Owner::read).stream()
        .sorted(Owner.ORDER)
        .toList();
  }

  /** Whether the first listing, or one that reaches further back than any before, is unfinished. */
  @JsonIgnore
  boolean isImporting() {
    return until == 0 || (open != null && open.kind == Place.Kind.ROWS && open.from < from);
  }

  /** Makes the next listing go back at least to this time. */
  public void relist(long time) {
    relistFrom = Math.min(relistFrom, time);
  }

  /** Makes the next listing go back far enough to find the row of an entry from this time. */
  public void search(long time, long now) {
    relist(Math.max(from, time - EARLY));
    searchedAt = now;
  }

  public void save(Session session) {
    session.queue(
        "INSERT INTO @inbox_statement {VALUES} ON CONFLICT (source, account, live) DO UPDATE SET"
            + " state = excluded.state",
        Owner.columns(List.of(this), each -> each.owner).text("state", JsonText::write));
  }
}
