package dev.webhookinbox.runner.command;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file that a command reads. */
final class Input {
  private Input() {}

  /** Its exact bytes; {@code -} is standard input. */
  static byte[] read(String file) throws IOException {
    if (file.equals("-")) {
      return System.in.readAllBytes();
    }
    if (Files.isDirectory(Path.of(file))) {
      throw new IOException(file + " is a folder, not a file");
    }
    return Files.readAllBytes(Path.of(file));
  }
}
