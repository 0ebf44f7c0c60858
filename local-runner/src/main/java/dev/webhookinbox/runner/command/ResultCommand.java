package dev.webhookinbox.runner.command;

import picocli.CommandLine.Mixin;

/** A command with one result, which it prints as sentences or, with {@code --json}, as JSON. */
abstract class ResultCommand extends InboxCommand {
  @Mixin ResultOption result;
}
