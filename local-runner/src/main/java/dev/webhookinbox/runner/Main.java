package dev.webhookinbox.runner;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.admin.UsageException;
import dev.webhookinbox.config.SettingsException;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.runner.command.Commands;
import dev.webhookinbox.runner.output.Terminal;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. Exits with 0 when done, 1 on failure, and 2 on wrong usage. */
@Command(
    name = "webhook-inbox",
    description = "Receives signed webhooks and applies each exactly once.",
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "",
      "Settings are WEBHOOK_ variables, such as WEBHOOK_DATABASE and WEBHOOK_STRIPE_SECRET. Without"
          + " WEBHOOK_DATABASE, commands use the folder .webhook-inbox here, which serve makes.",
      "Try: webhook-inbox demo"
    })
public final class Main {

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      order = 99,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  private Main() {}

  public static void main(String[] args) {
    JsonText.preload();
    CommandLine line = new CommandLine(new Main());
    line.getCommandSpec()
        .version("webhook-inbox " + Main.class.getPackage().getImplementationVersion());
    Commands.matching(args.length == 0 ? "" : args[0]).forEach(line::addSubcommand);
    line.setSubcommandsCaseInsensitive(true)
        .setExpandAtFiles(false)
        .setExecutionStrategy(Main::run)
        .setUsageHelpWidth(100)
        .setUsageHelpLongOptionsMaxWidth(26)
        .setParameterExceptionHandler((e, given) -> wrongUsage(e))
        .setExecutionExceptionHandler((e, command, parsed) -> failed(e));
    int status = line.execute(args.length == 0 ? new String[] {"--help"} : args);
    System.exit(Terminal.flush() || status != 0 ? status : 1); // A cut-off export is a failure.
  }

  /** A mistyped variable would otherwise change a report in silence. The server logs its own. */
  private static int run(ParseResult parsed) {
    if (parsed.hasSubcommand() && !parsed.subcommand().commandSpec().name().equals("serve")) {
      Commands.warnOfSettings();
    }
    return new CommandLine.RunLast().execute(parsed);
  }

  private static int wrongUsage(ParameterException e) {
    List<String> guesses =
        e instanceof UnmatchedArgumentException unknown ? unknown.getSuggestions() : List.of();
    String hint = guesses.isEmpty() ? "" : "did you mean " + guesses.get(0) + "? ";
    Terminal.error(
        e.getMessage()
            + " ("
            + hint
            + "see "
            + e.getCommandLine().getCommandSpec().qualifiedName()
            + " --help)");
    return 2;
  }

  private static int failed(Exception e) {
    if (e instanceof NoSuchFileException missing) {
      Terminal.error("there is no file " + missing.getFile());
    } else if (e instanceof AccessDeniedException denied) {
      Terminal.error("no permission for " + denied.getFile());
    } else if (e instanceof SettingsException) {
      String.valueOf(e.getMessage()).lines().forEach(Terminal::error);
    } else {
      Terminal.error(requireNonNullElse(e.getMessage(), e.toString()));
    }
    return e instanceof UsageException usage && usage.problem().code() == Problem.Code.BAD_REQUEST
        ? 2
        : 1;
  }
}
