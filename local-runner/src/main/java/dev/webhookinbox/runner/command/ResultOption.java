package dev.webhookinbox.runner.command;

import dev.webhookinbox.runner.output.Terminal;
import picocli.CommandLine.Option;

/** Chooses whether a command's result is printed as sentences or as JSON. */
final class ResultOption {
  @Option(
      names = "--json",
      order = 90,
      description = "Print what the matching /admin route answers.")
  boolean json;

  void print(Object result, Runnable forPeople) {
    if (json) {
      Terminal.json(result);
    } else {
      forPeople.run();
    }
  }
}
