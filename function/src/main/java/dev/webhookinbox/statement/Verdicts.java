package dev.webhookinbox.statement;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.ledger.Balance;
import dev.webhookinbox.provider.StatementRow.Entered;
import dev.webhookinbox.statement.Statement.Owner;
import dev.webhookinbox.statement.Sums.Figure;
import dev.webhookinbox.text.Printable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Decides, with no I/O, whether each pair of rows and entries agrees, waits or differs. */
final class Verdicts {
  /** The result of comparing a pair. */
  enum Verdict {
    AGREES,
    /** One side is too recent for the other to be there. */
    AWAITED,
    /** The provider lists it while it is under way, and the ledger books it when it succeeds. */
    PENDING,
    /** It is not this ledger's to book, or is from before the ledger's period. */
    NOT_BOOKED,
    DIFFERS
  }

  /** One payment's share of the difference between the ledger's net and the statement. */
  record Step(Owner owner, String payment, Instant at, Verdict verdict, Money amount) {
    Figure figure() {
      return switch (verdict) {
        case NOT_BOOKED -> Figure.NOT_BOOKED;
        case DIFFERS -> Figure.UNEXPLAINED;
        default -> Figure.TIMING;
      };
    }
  }

  /** A row can be dated this long after its event, which may be from before the ledger's period. */
  private static final long AFTER_ITS_EVENT = Duration.ofHours(1).toMillis();

  private static final long LONGEST_PENDING = Duration.ofDays(30).toMillis();

  final List<Step> steps = new ArrayList<>();
  final List<Mismatch> mismatches = new ArrayList<>();

  private final PairedPayments payments;
  private final Map<Owner, Statement> statements;

  Verdicts(PairedPayments payments, Map<Owner, Statement> statements) {
    this.payments = payments;
    this.statements = statements;
    payments.pairs.forEach(this::judge);
  }

  /**
   * A pair that differs waits while another of its category does, since the two may yet cancel out.
   */
  private void judge(String payment, List<Pair> pairs) {
    for (Pair pair : pairs) {
      Verdict verdict = verdict(pair);
      if (verdict == Verdict.DIFFERS
          && pairs.stream()
              .anyMatch(
                  other ->
                      other.category() == pair.category() && verdict(other) == Verdict.AWAITED)) {
        verdict = Verdict.AWAITED;
      }
      if (verdict == Verdict.DIFFERS) {
        mismatches.add(mismatch(payment, pair));
      }
      addSteps(payment, pair, verdict);
    }
  }

  private Verdict verdict(Pair pair) {
    if (pair.agrees()) {
      return Verdict.AGREES;
    }
    Statement statement = statements.get(owner(pair));
    long at = pair.latest().toEpochMilli();
    if (statement == null || statement.ledgerFrom == Long.MAX_VALUE) {
      return Verdict.AWAITED;
    } else if (pair.entries().isEmpty()) {
      return withoutEntry(pair, at, statement);
    } else if (at < statement.ledgerFrom) {
      return Verdict.NOT_BOOKED;
    }
    return at < statement.settled ? Verdict.DIFFERS : Verdict.AWAITED;
  }

  private Verdict withoutEntry(Pair pair, long at, Statement statement) {
    StoredRow first = pair.rows().get(0);
    if (at < statement.ledgerFrom
        || (pair.kind() == Entry.Kind.PAYMENT && pair.paid().minorUnits() < 0)
        || payments.isBookedElsewhere(first)) {
      return Verdict.NOT_BOOKED;
    } else if (payments.isVoid(first)) {
      return Verdict.DIFFERS;
    } else if (at < statement.ledgerFrom + AFTER_ITS_EVENT || has(pair, Entered.PERHAPS)) {
      return Verdict.NOT_BOOKED;
    } else if (has(pair, Entered.LATER) && at > statement.until - LONGEST_PENDING) {
      return Verdict.PENDING;
    }
    return at < statement.ledgerUntil ? Verdict.DIFFERS : Verdict.AWAITED;
  }

  /** A pair that agrees within one quarter of an hour, as nearly all do, needs no step. */
  private void addSteps(String payment, Pair pair, Verdict verdict) {
    List<Step> own = new ArrayList<>();
    Owner owner = owner(pair);
    for (StoredRow row : pair.rows()) {
      own.add(new Step(row.owner(), payment, row.row().at(), verdict, row.movement().paid()));
    }
    for (Entry entry : pair.entries()) {
      Money less = new Money(-Pair.net(entry).minorUnits(), entry.money().currency());
      own.add(new Step(owner, payment, entry.at(), verdict, less));
    }
    long first = Balance.quarterHour(own.get(0).at);
    boolean matters =
        verdict == Verdict.AGREES
            ? own.stream().anyMatch(step -> Balance.quarterHour(step.at) != first)
            : verdict != Verdict.NOT_BOOKED || !pair.rows().isEmpty();
    steps.addAll(matters ? own : List.of());
  }

  private Mismatch mismatch(String payment, Pair pair) {
    Entry entry = pair.entries().isEmpty() ? null : pair.entries().get(0);
    StoredRow row = pair.rows().isEmpty() ? null : pair.rows().get(0);
    String ledger =
        entry != null
            ? "the ledger has " + Pair.net(entry)
            : payments.isVoid(requireNonNull(row))
                ? "the ledger's entry is void"
                : "the ledger has nothing";
    String statement =
        row == null
            ? "the statement has nothing"
            : "the statement has "
                + pair.paid()
                + " in "
                + pair.rows().stream()
                    .map(each -> Printable.of(each.row().id()))
                    .sorted()
                    .collect(Collectors.joining(" and "));
    return new Mismatch(
        owner(pair),
        payment,
        entry != null ? entry.key() : requireNonNull(row).key(),
        row == null
            ? Mismatch.NOT_IN_STATEMENT
            : entry == null ? Mismatch.MISSING : Mismatch.OTHER_AMOUNT,
        ledger + ", and " + statement,
        pair.earliest(),
        pair.latest());
  }

  private static boolean has(Pair pair, Entered entered) {
    return pair.rows().stream().anyMatch(row -> row.movement().entered() == entered);
  }

  private static Owner owner(Pair pair) {
    if (pair.entries().isEmpty()) {
      return pair.rows().get(0).owner();
    }
    Entry entry = pair.entries().get(0);
    return Owner.of(entry.source(), entry.account(), entry.live());
  }
}
