package dev.webhookinbox.runner.command;

import dev.webhookinbox.runner.output.Terminal;
import java.util.function.Supplier;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** For a command that shows one delivery. */
final class ShowOption {
  @Option(
      names = "--body",
      description = "Print only the body: byte for byte, unless it goes to a terminal.")
  boolean bodyOnly;

  @Mixin ResultOption result;

  void print(Object item, Supplier<byte[]> body, Runnable forPeople) {
    if (bodyOnly) {
      Terminal.body(body.get());
    } else {
      result.print(item, forPeople);
    }
  }
}
