package dev.webhookinbox.runner.command;

import dev.webhookinbox.config.Settings;
import dev.webhookinbox.inbox.Address;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/**
 * The environment, completed from the folder {@code .webhook-inbox/}. The folder is used only if
 * {@code WEBHOOK_DATABASE} is not set, so that a real deployment never gets a secret that it did
 * not choose.
 */
final class Workspace {
  static final String DATABASE = "WEBHOOK_DATABASE";
  static final String ADMIN_TOKEN = "WEBHOOK_ADMIN_TOKEN";

  private static final Path FOLDER = Path.of(".webhook-inbox");
  private static final Path DATABASE_FILE = FOLDER.resolve("inbox.db");

  private Workspace() {}

  /** For {@code serve}: makes the folder, and whatever else is missing. */
  static Map<String, String> create() throws IOException {
    if (!isSet(DATABASE)) {
      Files.createDirectories(FOLDER, ownerOnly("rwx------"));
      writeIfAbsent(".gitignore", "*");
      writeIfAbsent("secret", randomToken());
      writeIfAbsent("admin-token", randomToken());
    }
    return find();
  }

  /** For the other commands, which make nothing. */
  static Map<String, String> find() throws IOException {
    Map<String, String> variables = new HashMap<>(System.getenv());
    if (!isSet(DATABASE) && Files.isDirectory(FOLDER)) {
      variables.put(DATABASE, DATABASE_FILE.toString());
      if (!Settings.hasSource(variables)) {
        variables.put("WEBHOOK_SECRET", Files.readString(FOLDER.resolve("secret")));
      }
      if (!isSet(ADMIN_TOKEN)) {
        variables.put(ADMIN_TOKEN, Files.readString(FOLDER.resolve("admin-token")).strip());
      }
    }
    return variables;
  }

  static Settings settings() throws IOException {
    Map<String, String> variables = find();
    if (!Settings.hasSource(variables)) {
      throw new IOException(
          "there is no secret here: set WEBHOOK_SECRET or WEBHOOK_<NAME>_SECRET, or run this in the"
              + " folder where serve runs");
    }
    return Settings.withoutDatabase(variables);
  }

  /** Where the inbox is, which must exist. */
  static Address database() throws IOException {
    if (!isSet(DATABASE) && !Files.exists(DATABASE_FILE)) {
      throw new IOException(
          "there is no inbox here: set "
              + DATABASE
              + ", or run this in the folder where serve runs");
    }
    return Settings.database(find());
  }

  /**
   * An empty value counts as set, so that it is reported as a mistake and does not silently select
   * another database.
   */
  static boolean isSet(String variable) {
    return Settings.isSet(System.getenv(), variable);
  }

  static String randomToken() {
    byte[] bytes = new byte[24];
    new SecureRandom().nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  /** Writes a file if there is none, whole or not at all. */
  private static void writeIfAbsent(String name, String text) throws IOException {
    if (!Files.exists(FOLDER.resolve(name))) {
      Path draft =
          Files.writeString(
              Files.createTempFile(FOLDER, name, ".new", ownerOnly("rw-------")), text + "\n");
      try {
        Files.move(draft, FOLDER.resolve(name));
      } catch (FileAlreadyExistsException anotherProcessWon) {
        Files.delete(draft);
      }
    }
  }

  private static FileAttribute<?>[] ownerOnly(String permissions) {
    return FOLDER.getFileSystem().supportedFileAttributeViews().contains("posix")
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
        }
        : new FileAttribute<?>[0];
  }
}
