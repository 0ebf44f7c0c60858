package dev.webhookinbox.runner.command;

/**
 * A command that must be given the server's settings, since it works on sources or destinations.
 */
abstract class ConfiguredCommand extends ResultCommand {
  @Override
  final boolean needsSources() {
    return true;
  }
}
