package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.admin.Listings;
import dev.webhookinbox.admin.Sheet;
import dev.webhookinbox.admin.UsageException;
import dev.webhookinbox.runner.output.Terminal;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a listing is printed: as a table, unless one of these is given. */
final class FormatOption {
  @Option(
      names = "--json",
      order = 90,
      description = "Print what the matching /admin route answers. Amounts are in minor units.")
  boolean json;

  @Option(
      names = "--csv",
      order = 91,
      description = "Print every row as CSV. Amounts are in major units.")
  boolean csv;

  @Option(
      names = "--locale",
      order = 92,
      paramLabel = "LANGUAGE",
      description = "Print CSV for an Excel in this language, such as de, fr or en.")
  @Nullable String locale;

  boolean isCsv() {
    if (json && (csv || locale != null)) {
      throw new UsageException("give --json or --csv, not both");
    }
    return csv || locale != null;
  }

  /** Prints JSON or CSV, if either was asked for, and says whether it did. */
  boolean printed(
      Listings listings,
      Arguments arguments,
      Function<Arguments, Object> result,
      Function<Arguments, Sheet> sheet) {
    if (isCsv()) {
      Terminal.csv(listings.csv(arguments), sheet.apply(arguments), true);
    } else if (json) {
      Terminal.json(result.apply(arguments));
    }
    return json || isCsv();
  }
}
