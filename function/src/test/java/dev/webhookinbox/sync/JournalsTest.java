package dev.webhookinbox.sync;

import static dev.webhookinbox.fixtures.StandIn.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.fixtures.Requirements;
import dev.webhookinbox.fixtures.StripeBalance.Row;
import dev.webhookinbox.fixtures.StripeStandIn;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The journals of two months, as hledger and Beancount themselves read them. */
@Tag("slow")
class JournalsTest extends StatementInbox {
  /** Each as it is written in JSON. */
  private static final List<String> ORDERS =
      List.of(
          "a; date:foo [2025-02-03]",
          "* (unclosed  two spaces | 日本",
          "\\\"quoted\\\" back\\\\slash\\\\",
          "=SUM(A1)");

  @TempDir Path folder;

  private final YearMonth first = YearMonth.from(daysAgo(70).atZone(ZoneOffset.UTC));

  @BeforeEach
  void trade() throws Exception {
    start("stripe", "SCOPE=both");
    stripe = (StripeStandIn) api;
    stripe.balance.add(new Row("txn_0", "", daysAgo(300), "topup", 12_345, 0, "jpy", "null"));
    for (int month = 0; month < 2; month++) {
      Instant at = first.plusMonths(month).atDay(1).atStartOfDay(ZoneOffset.UTC).toInstant();
      Instant last =
          first.plusMonths(month).atEndOfMonth().atTime(23, 59).toInstant(ZoneOffset.UTC);
      for (String order : ORDERS) {
        String id = "pi_" + month + ORDERS.indexOf(order);
        stripe.orders.put(id, order);
        deliver(api.pay(id, ORDERS.indexOf(order) == 0 ? "acct_x.y" : "", 77_77, at), at);
      }
      api.refund("re_" + month, "pi_" + month + 1, "", 5_00, last);
      stripe.balance.add(new Row("txn_y" + month, "", at, "fee", -1000, 0, "jpy", "null"));
      stripe.balance.add(new Row("txn_k" + month, "", last, "topup", 1000, 1, "kwd", "null"));
      String yen =
          json(
              "{'id':'ch_y%d','amount':1000,'currency':'jpy','status':'pending'},'exchange_rate':7.01e-1",
              month);
      stripe.balance.add(new Row("txn_c" + month, "", last, "charge", 701, 50, "usd", yen));
      stripe.balance.add(
          new Row(
              "txn_i" + month,
              "",
              at,
              "issuing_transaction",
              -9,
              json("null,'balance_type':'issuing'")));
      stripe.balance.payOut("po_" + month, "", last, last);
    }
    assertThat(sync(daysAgo(110), false).errors()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hledger", "beancount"})
  void monthsPassAloneAndTogetherAndOneAlteredCentIsCaught(String tool) throws Exception {
    String one = journal(tool, new Arguments().with("month", first));
    String two = journal(tool, new Arguments().with("month", first.plusMonths(1)));

    assertThat(one).contains("paid as 1000 JPY", "0.999 KWD", "12345 JPY");
    for (String journal : List.of(one, two, one + two, journal(tool, new Arguments()))) {
      assertThat(check(tool, journal)).as(journal).isEmpty();
    }
    for (String amount : List.of("5.00 USD", "1000 JPY", "1.000 KWD")) {
      // Both postings are altered, so that only the assertion of the balance can fail.
      String altered =
          amount.endsWith("KWD")
              ? one.replaceFirst("0.999 KWD", "1.000 KWD").replaceFirst("-1.000 KWD", "-1.001 KWD")
              : one.replaceAll("(?m)(  -?)" + amount + "$", "$1" + amount.replace("0 ", "1 "));
      assertThat(check(tool, altered + two)).as(amount).containsIgnoringCase("balance");
    }
  }

  @Test
  void ordersStayText() throws Exception {
    Arguments month = new Arguments().with("month", first);
    Path journal = Files.writeString(folder.resolve("j"), journal("hledger", new Arguments()));
    Path beans = Files.writeString(folder.resolve("b"), journal("beancount", new Arguments()));
    ByteArrayOutputStream csv = new ByteArrayOutputStream();
    operations()
        .listings()
        .csv(month)
        .write(reports().rowSheet(month), true, new PrintStream(csv, true, UTF_8));

    assertThat(run("hledger", "-f", journal.toString(), "descriptions"))
        .contains(
            "order a\\u003b date:foo [2025-02-03]\n",
            "order " + ORDERS.get(1) + "\n",
            "order \"quoted\" back\\slash\\\n");
    assertThat(run("bean-query", "-f", "csv", beans.toString(), "SELECT DISTINCT narration"))
        .contains(
            "order " + ORDERS.get(0),
            "order " + ORDERS.get(1),
            "order \"\"quoted\"\" back\\slash\\");
    assertThat(csv.toString(UTF_8)).contains(",'=SUM(A1),");
  }

  private String journal(String tool, Arguments arguments) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    reports()
        .journal(arguments.with("format", tool), "format")
        .write(new PrintStream(bytes, true, UTF_8));
    return bytes.toString(UTF_8);
  }

  /** What the tool has to say against it. */
  private String check(String tool, String journal) throws Exception {
    String file = Files.writeString(Files.createTempFile(folder, "", ""), journal).toString();
    return tool.equals("hledger")
        ? run("hledger", "-f", file, "check", "--strict")
        : run("bean-check", file);
  }

  private static String run(String... command) throws Exception {
    assumeTrue(Requirements.program(command[0]).isPresent());
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().put("LC_ALL", "C.UTF-8");
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return process.waitFor() == 0 ? output : "failed: " + output;
  }
}
