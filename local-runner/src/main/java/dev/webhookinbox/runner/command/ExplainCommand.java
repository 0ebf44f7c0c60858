package dev.webhookinbox.runner.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.admin.Arguments;
import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.admin.UsageException;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.runner.output.Terminal;
import dev.webhookinbox.signature.Diagnosis;
import dev.webhookinbox.text.CapturedHeaders;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    sortOptions = false,
    header = "Say why a captured delivery's signature fails.",
    description = {
      "Works offline, with the secrets in this environment. Exits with 0 if the delivery is"
          + " authentic, and 1 if not.",
      ""
    },
    footer = {"", "Example: webhook-inbox explain --source stripe --headers headers.txt body.json"})
final class ExplainCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "BODY",
      description = "A file with the body as it was captured. - is standard input.")
  String file = "-";

  @Option(
      names = "--source",
      paramLabel = "NAME",
      description = "The source that it was sent to. Default: the only one, or else default.")
  @Nullable String source;

  @Option(
      names = "--headers",
      paramLabel = "FILE",
      description = "A file with the headers, as a browser, curl or a log prints them.")
  @Nullable String headersFile;

  @Option(
      names = {"-H", "--header"},
      paramLabel = "'NAME: VALUE'",
      description = "One header. May be repeated.")
  List<String> headers = new ArrayList<>();

  @Option(
      names = "--at",
      paramLabel = "TIME",
      description = "When it arrived, as 2027-01-31T09:30:00Z or Unix seconds. Default: now.")
  @Nullable String at;

  @Option(names = "--json", description = "Print what POST /admin/explain answers.")
  boolean json;

  @Override
  public Integer call() throws Exception {
    String text = headersFile == null ? "" : new String(Input.read(headersFile), UTF_8);
    Map<String, List<String>> captured =
        CapturedHeaders.read(text + "\n" + String.join("\n", headers));
    Map<String, Source> sources = Workspace.settings().sources();
    // Adyen signs inside the body.
    if (captured.isEmpty() && !Operations.source(source, sources).provider().equals("adyen")) {
      throw new UsageException(
          "there are no headers: give --headers FILE or -H, with lines of 'Name: value' in UTF-8");
    }
    Diagnosis diagnosis =
        Operations.explain(
            new Arguments().with("source", source).with("at", at),
            new Delivery(captured, Input.read(file), Instant.now()),
            sources);
    if (json) {
      Terminal.json(diagnosis);
    } else {
      diagnosis.findings().forEach(Terminal::line);
    }
    return diagnosis.authentic() ? 0 : 1;
  }
}
