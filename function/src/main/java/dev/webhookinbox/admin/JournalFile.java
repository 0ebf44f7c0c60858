package dev.webhookinbox.admin;

import dev.webhookinbox.books.Period;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.provider.StatementRow;
import dev.webhookinbox.statement.ListedRows;
import dev.webhookinbox.statement.Summaries;
import dev.webhookinbox.statement.Summaries.Summary;
import dev.webhookinbox.text.Printable;
import java.io.PrintStream;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a period's statements for hledger or Beancount: each opening balance, a transaction for
 * each row, and an exact assertion of each closing balance. A file works alone, and after that of
 * the period before it.
 */
public final class JournalFile {
  private static final String CARRIED = "Equity:Opening-Balances";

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
    }
    report.statements().forEach(summary -> out.print(opening(summary)));
    long written = 0;
    for (Iterator<ListedRows.Item> all = rows.iterator(); all.hasNext(); ) {
      out.print(transaction(all.next()));
      if (++written % Listings.MAX_LIMIT == 0 && out.checkError()) {
        return; // The reader has left.
      }
    }
    report.statements().forEach(summary -> out.print(closing(summary)));
  }

  /** hledger sets the balance, which moves nothing if the period before has left it so. */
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

  /** Beancount cannot set a balance, so each file hands its own on, on the day after its last. */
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
    String other =
        switch (StatementRow.Category.valueOf(row.category().toUpperCase(Locale.ROOT))) {
          case PAYMENT -> "Income:" + owner + ":Payments";
          case REFUND -> "Income:" + owner + ":Refunds";
          case DISPUTE -> "Expenses:" + owner + ":Disputes";
          case FEE -> "Expenses:" + owner + ":Fees";
          case OTHER -> "Expenses:" + owner + ":Other";
          case PAYOUT -> "Assets:" + owner + ":Payouts";
        };
    // It begins with a word of ours, since hledger gives a leading * or ( a meaning.
    String title =
        (row.category() + " " + row.reference() + ", row " + row.id())
            + (row.key() == null ? ", " + row.type() : "")
            + (row.paid() == null ? "" : ", paid as " + new Money(row.paid(), row.paidCurrency()))
            + (row.order() == null ? "" : ", order " + row.order());
    return head(LocalDate.ofInstant(row.at(), period.zone()), title)
        + posting(
            "Assets:" + owner + (row.aside() ? ":Other-Balances" : ":Balance"),
            new Money(row.net(), row.currency()))
        + (row.fee() == 0
            ? ""
            : posting("Expenses:" + owner + ":Fees", new Money(row.fee(), row.currency())))
        + posting(other, new Money(-row.amount(), row.currency()));
  }

  /**
   * In hledger a semicolon would begin a comment, whose tags can give a transaction another date.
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
    return "Assets:" + owner(summary.source(), summary.account(), summary.live()) + ":Balance";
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
