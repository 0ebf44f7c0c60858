package dev.webhookinbox.admin;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.books.Period;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.statement.ListedRows;
import dev.webhookinbox.statement.Summaries;
import dev.webhookinbox.statement.Summaries.Summary;
import dev.webhookinbox.text.Printable;
import java.io.PrintStream;
import java.time.LocalDate;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a period's statements for hledger or Beancount: each opening balance, a transaction for
 * each row, and an exact assertion of each closing balance. A file is valid by itself, and also
 * when it is loaded after the file of the period before.
 */
public final class JournalFile {
  private static final String CARRIED = "Equity:Opening-Balances";

  /**
   * The account's name for each category of row, and for the balances. The star stands for the
   * source and the seller.
   */
  private static final Map<String, String> ACCOUNTS =
      Map.of(
          "balance",
          "Assets:*:Balance",
          "aside",
          "Assets:*:Other-Balances",
          "payout",
          "Assets:*:Payouts",
          "payment",
          "Income:*:Payments",
          "refund",
          "Income:*:Refunds",
          "dispute",
          "Expenses:*:Disputes",
          "fee",
          "Expenses:*:Fees",
          "other",
          "Expenses:*:Other");

  private final boolean beancount;
  private final Summaries.Report report;
  private final Stream<ListedRows.Item> rows;
  private final Period period;

  JournalFile(
      boolean beancount, Summaries.Report report, Stream<ListedRows.Item> rows, Period period) {
    this.beancount = beancount;
    this.report = report;
    this.rows = rows;
    this.period = period;
  }

  String name() {
    return beancount ? "statement.beancount" : "statement.journal";
  }

  public void write(PrintStream out) {
    report.notes().forEach(note -> out.print("; " + Printable.of(note) + ".\n"));
    if (beancount) {
      // An account may be opened only once, in however many files.
      out.print("plugin \"beancount.plugins.auto_accounts\"\n");
    } else {
      // Without a decimal mark in its declaration, 1,000 JPY could be one yen.
      report.statements().stream()
          .map(
              each ->
                  "commodity 1000." + "0".repeat(each.decimals()) + " " + each.currency() + "\n")
          .distinct()
          .forEach(out::print);
      Stream.concat(Stream.of(CARRIED), report.statements().stream().flatMap(JournalFile::accounts))
          .distinct()
          .forEach(account -> out.print("account " + account + "\n"));
    }
    report.statements().forEach(summary -> out.print(opening(summary)));
    if (Csv.printAll(rows.map(this::transaction), out)) {
      report.statements().forEach(summary -> out.print(closing(summary)));
    }
  }

  /**
   * For hledger the opening balance is an assignment, which moves no money if the previous period's
   * file already ends on that balance.
   */
  private String opening(Summary summary) {
    if (summary.closing() == null) {
      return "";
    }
    Money opening = new Money(summary.closing() - summary.movement(), summary.currency());
    String title =
        summary.opening() == null
            ? "balance before the first row that was read"
            : summary.workedBack() ? "opening balance, worked back" : "opening balance";
    return head(period.from(), title)
        + posting(balance(summary), (beancount ? "" : "= ") + opening)
        + posting(CARRIED, "");
  }

  /**
   * Beancount cannot assign a balance. Each file therefore moves its closing balance to equity on
   * the day after its period, and the next file takes it from there.
   */
  private String closing(Summary summary) {
    if (summary.closing() == null) {
      return "";
    }
    Money closing = new Money(summary.closing(), summary.currency());
    if (!beancount) {
      return head(period.to(), "closing balance")
          + posting(balance(summary), new Money(0, summary.currency()) + " = " + closing);
    }
    LocalDate next = period.to().plusDays(1);
    return ("\n" + next + " balance " + balance(summary))
        + ("  " + closing.majorUnits().toPlainString() + " ~ 0 " + summary.currency() + "\n")
        + head(next, "closing balance, carried forward")
        + posting(CARRIED, closing)
        + posting(balance(summary), "");
  }

  private String transaction(ListedRows.Item row) {
    String owner = owner(row.source(), row.account(), row.live());
    // The title begins with our own word, since hledger gives a leading * or ( a meaning.
    String title =
        (row.category() + " " + row.reference() + ", row " + row.id())
            + (row.key() != null || row.type().equals(row.category()) ? "" : ", " + row.type())
            + (row.paid() == null ? "" : ", paid as " + new Money(row.paid(), row.paidCurrency()))
            + (row.order() == null ? "" : ", order " + row.order());
    return head(LocalDate.ofInstant(row.at(), period.zone()), title)
        + posting(
            account(row.aside() ? "aside" : "balance", owner), new Money(row.net(), row.currency()))
        + (row.fee() == 0
            ? ""
            : posting(account("fee", owner), new Money(row.fee(), row.currency())))
        + posting(account(row.category(), owner), new Money(-row.amount(), row.currency()));
  }

  /**
   * Escapes the title. In hledger a semicolon would begin a comment, whose tags could give the
   * transaction another date.
   */
  private String head(LocalDate day, String title) {
    String text = Printable.of(title);
    return "\n"
        + day
        + " * "
        + (beancount
            ? '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"'
            : text.replace(";", "\\u003b"))
        + "\n";
  }

  private static String posting(String account, Object amount) {
    return ("    " + account + "  " + amount).stripTrailing() + "\n";
  }

  private static String balance(Summary summary) {
    return account("balance", owner(summary.source(), summary.account(), summary.live()));
  }

  private static Stream<String> accounts(Summary summary) {
    String owner = owner(summary.source(), summary.account(), summary.live());
    return ACCOUNTS.keySet().stream().map(use -> account(use, owner)).sorted();
  }

  private static String account(String use, String owner) {
    return requireNonNull(ACCOUNTS.get(use)).replace("*", owner);
  }

  /**
   * Each part of an account's name begins with a capital, and has only letters, digits and dashes.
   */
  private static String owner(String source, @Nullable String account, boolean live) {
    return Stream.of(source, account, live ? null : "test")
        .filter(Objects::nonNull)
        .map(part -> part.replaceAll("[^A-Za-z0-9]", "-").replaceFirst("^-", "X"))
        .map(part -> Character.toUpperCase(part.charAt(0)) + part.substring(1))
        .collect(Collectors.joining(":"));
  }
}
