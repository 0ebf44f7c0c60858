package dev.webhookinbox.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.cloud.functions.HttpRequest;
import dev.webhookinbox.books.ErasureReport;
import dev.webhookinbox.books.RebookReport;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.http.Activity;
import dev.webhookinbox.http.Answer;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.store.StoreException;
import java.io.BufferedOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** Every route under {@code /admin}, and the operation that answers it. */
final class Routes {
  /** What a route does. A result that is not an {@link Answer} is sent as JSON. */
  interface Action {
    Object run(Arguments arguments, HttpRequest request) throws Refusal;
  }

  /** A segment of {@code path} such as {@code :id} becomes an argument of that name. */
  record Route(String method, String path, Action action) {
    boolean isOpenToReaders() {
      return method.equals("GET") || path.equals("tick");
    }
  }

  /** How long a resumable route works: less than a proxy's timeout, or a scheduler's minute. */
  static final Duration PATIENCE = Duration.ofSeconds(45);

  private Routes() {}

  static List<Route> of(Operations operations, Activity activity, Tick tick) {
    List<Route> routes = new ArrayList<>(listingRoutes(operations.listings()));
    routes.addAll(statementRoutes(operations.listings(), operations.statements()));
    routes.addAll(actionRoutes(operations));
    routes.addAll(
        List.of(
            route(
                "GET refusals",
                arguments -> {
                  arguments.allow();
                  return Map.of("refusals", activity.refusals());
                }),
            route(
                "GET status",
                arguments -> {
                  boolean strict = arguments.flag("strict");
                  Health.Status status =
                      operations.health(arguments.without("strict"), activity).status();
                  return strict && !status.ok() ? Answer.json(503, JsonText.write(status)) : status;
                }),
            route("GET metrics", arguments -> operations.metrics(arguments, activity)),
            route("POST tick", arguments -> tick.run(operations, arguments)),
            route("GET check", operations::check),
            route("GET close", operations::month),
            route("GET sync", operations.syncing()::state)));
    return routes;
  }

  private static List<Route> listingRoutes(Listings listings) {
    return List.of(
        listing(
            listings,
            "totals",
            listings::totals,
            arguments -> Sheet.totals(listings.totals(arguments).totals())),
        listing(
            listings,
            "days",
            listings::days,
            arguments -> Sheet.days(listings.days(arguments).days())),
        listing(
            listings, "ledger", listings::ledger, arguments -> Sheet.ledger(listings, arguments)),
        listing(
            listings,
            "changes",
            listings::changes,
            arguments -> Sheet.changes(listings, arguments)),
        listing(
            listings, "events", listings::events, arguments -> Sheet.events(listings, arguments)),
        listing(listings, "held", listings::held, arguments -> Sheet.held(listings, arguments)),
        listing(
            listings,
            "forwards",
            listings::forwards,
            arguments -> Sheet.forwards(listings, arguments)),
        route(
            "GET events/:source/:id",
            arguments -> listings.withForwards(listings.event(arguments))),
        route(
            "GET events/:source/:id/body",
            arguments -> download(listings.body(listings.event(arguments)))),
        route("GET search", listings::search),
        route("GET payments/:source/:id", listings::story),
        route("GET held/:id", listings::heldItem),
        route(
            "GET held/:id/body",
            arguments -> download(listings.body(listings.heldItem(arguments)))));
  }

  private static List<Route> statementRoutes(Listings listings, StatementReports reports) {
    return List.of(
        route("GET statement", arguments -> statement(listings, reports, arguments)),
        listing(listings, "payouts", reports::payouts, reports::payoutSheet),
        listing(listings, "payouts/:source/:id", reports::payout, reports::payoutRowSheet));
  }

  private static Object statement(
      Listings listings, StatementReports reports, Arguments arguments) {
    boolean rows = arguments.flag("rows");
    String format =
        arguments.without("rows").oneOf("format", "json", "csv", "hledger", "beancount");
    if (format == null || format.equals("json")) {
      arguments.without("format");
      return rows ? reports.rows(arguments) : reports.summaries(arguments);
    } else if (format.equals("csv")) {
      return csv(
          "statement", listings.csv(arguments.without("format")), reports.rowSheet(arguments));
    }
    JournalFile journal = reports.journal(arguments, "format");
    return export(journal.name(), "text/plain", journal::write);
  }

  private static List<Route> actionRoutes(Operations operations) {
    Forwarding forwarding = operations.forwarding();
    return List.of(
        route("DELETE held/:id", operations::dismiss),
        route("POST held/:id/apply", operations::applyHeld),
        route("POST replay", operations::replay),
        route("POST void", operations::voidEntry),
        route("POST accept", operations::accept),
        route("POST close", operations::close),
        route("POST forwards/retry", arguments -> forwarding.retry(arguments, PATIENCE)),
        route(
            "POST forwards/dismiss",
            arguments -> Map.of("dismissed", forwarding.dismiss(arguments))),
        route("POST forwards/stop", arguments -> Map.of("stopped", forwarding.stop(arguments))),
        route("POST sync", arguments -> operations.syncing().run(arguments, PATIENCE)),
        route("POST sync/dismiss", operations.syncing()::dismiss),
        route(
            "POST rebook",
            arguments ->
                resumable(operations.rebook(arguments, PATIENCE), RebookReport.Summary::complete)),
        route(
            "POST erase",
            arguments ->
                resumable(operations.erase(arguments, PATIENCE), ErasureReport.Summary::complete)),
        route(
            "POST forget-effects",
            arguments -> Map.of("forgotten", operations.forgetEffects(arguments))),
        route("POST prune", operations::prune));
  }

  private static Route listing(
      Listings listings,
      String name,
      Function<Arguments, Object> json,
      Function<Arguments, Sheet> rows) {
    return route(
        "GET " + name,
        arguments -> {
          boolean wantsCsv = "csv".equals(arguments.oneOf("format", "json", "csv"));
          arguments.without("format");
          return wantsCsv
              ? csv(name, listings.csv(arguments), rows.apply(arguments))
              : json.apply(arguments);
        });
  }

  private static Answer csv(String name, Csv csv, Sheet sheet) {
    return export(
        name.replaceFirst("/.*", "") + ".csv", "text/csv", out -> csv.write(sheet, true, out));
  }

  private static Answer export(String file, String type, Consumer<PrintStream> write) {
    return Answer.streamed(
            type + "; charset=utf-8",
            bytes -> {
              PrintStream out =
                  new PrintStream(new BufferedOutputStream(bytes, 1 << 16), false, UTF_8);
              try {
                write.accept(out);
              } catch (StoreException e) {
                // The 200 has been sent already, so only the file can say so.
                out.print("INCOMPLETE: the database failed during this export\n");
                throw e;
              } finally {
                out.flush();
              }
            })
        .with("Content-Disposition", "attachment; filename=\"" + file + '"');
  }

  private static <T> Answer resumable(T result, Predicate<T> isComplete) {
    return Answer.json(isComplete.test(result) ? 200 : 202, JsonText.write(result));
  }

  private static Answer download(byte[] body) {
    return Answer.of(200, "application/octet-stream", body)
        .with("Content-Disposition", "attachment; filename=\"body\"");
  }

  private static Route route(String methodAndPath, Function<Arguments, Object> operation) {
    String[] words = methodAndPath.split(" ", 2);
    return new Route(words[0], words[1], (arguments, request) -> operation.apply(arguments));
  }
}
