package dev.webhookinbox.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.provider.Options;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.text.Printable;
import dev.webhookinbox.text.Spelling;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code WEBHOOK_} variables, with a record of which were read and which are wrong. */
final class Environment {
  static final String PREFIX = "WEBHOOK_";

  private static final Pattern QUOTED = Pattern.compile("(?s)\".*\"|'.*'|\u201C.*\u201D");

  private static final Pattern IN_FILE =
      Pattern.compile(
          "(.*_(?:SECRET|SECRET_PREVIOUS|KEY|KEY_PREVIOUS|TOKEN|PASSWORD|DATABASE|TO))_FILE");

  /**
   * What a shell, Compose, Kubernetes, a template or the reader of a manual should have replaced.
   */
  private static final Pattern PLACEHOLDER =
      Pattern.compile(
          String.join(
              "|",
              "\\$\\{[A-Za-z_][\\w.]*(:?[-?=][^}]*)?}",
              "\\$\\([A-Z_][A-Z0-9_]*\\)",
              "^\\$[A-Z_][A-Z0-9_]*$",
              "^%[A-Z_][A-Z0-9_]*%$",
              "\\{\\{[\\w. |-]{3,}}}",
              "^<[A-Za-z_ -]+>$",
              "(\\.{3}|\u2026)$"));

  /** The variables, with their values, that Kubernetes sets for each service in the namespace. */
  private static final Pattern OF_KUBERNETES =
      Pattern.compile(
          ".*_(SERVICE_(HOST|PORT\\w*)=|PORT_\\d+_(TCP|UDP|SCTP)|PORT=(tcp|udp|sctp)://).*");

  private static final int MAX_FILE_BYTES = 64 << 10;

  /**
   * The paths that {@code _FILE} variables give, by the name of the setting. A file is opened only
   * if its value is needed.
   */
  private final Map<String, String> files = new HashMap<>();

  /** Each file's content is cached, since the file may be a pipe that can be read only once. */
  private final Map<String, String> contents = new HashMap<>();

  private final Map<String, String> values = new TreeMap<>();
  private final Set<String> read = new HashSet<>();
  private final Map<String, String> faults = new LinkedHashMap<>();

  final boolean onCloudRun;
  private final List<String> warnings = new ArrayList<>();
  private boolean opensFiles = true;

  Environment(Map<String, String> variables) {
    onCloudRun = variables.containsKey("K_SERVICE");
    variables.forEach(
        (written, text) -> {
          String name = clean(written).toUpperCase(Locale.ROOT);
          if (name.startsWith(PREFIX)) {
            String value = clean(text);
            Matcher inFile = IN_FILE.matcher(name);
            if (inFile.matches()) {
              name = inFile.group(1);
              files.put(name, value);
            }
            String other = values.put(name, value);
            if (other != null && !other.equals(value)) {
              reject(name, "it is set twice, in different letter case or with _FILE: keep one");
            }
            if (QUOTED.matcher(value).matches()) {
              reject(
                  name,
                  "it is in quotes, which an env file such as Docker's keeps as part of the value:"
                      + " remove them");
            }
            if (value.indexOf('\uFFFD') >= 0) {
              reject(
                  name, "it has non-ASCII text that this locale cannot read: set LC_ALL=C.UTF-8");
            }
          }
        });
  }

  /** Makes each file's path stand in for its content, for a caller that needs only the names. */
  Environment withoutOpeningFiles() {
    opensFiles = false;
    return this;
  }

  /** A value read from a file may come with a byte order mark and a line end. */
  private static String clean(String text) {
    return text.replace("\uFEFF", "").strip();
  }

  private String content(String name, String path) {
    try (InputStream in = Files.newInputStream(Path.of(path))) {
      byte[] bytes = in.readNBytes(MAX_FILE_BYTES);
      String value = clean(new String(bytes, UTF_8));
      if (bytes.length < MAX_FILE_BYTES
          && value.matches("[^\\x00\\r\\n\\uFFFD]+")
          && !QUOTED.matcher(value).matches()) {
        return value;
      }
      reject(name, "its file must hold one line of UTF-8 text, with no quotes around it");
    } catch (IOException | InvalidPathException e) {
      // The path is left out, since it may be the secret itself.
      reject(
          name,
          "set it to the path of a file that this user can read ("
              + e.getClass().getSimpleName()
              + ")");
    }
    return "";
  }

  Set<String> names() {
    return values.keySet();
  }

  /** The variables whose names start with {@code prefix}. */
  Options under(String prefix) {
    return new Options() {
      @Override
      public @Nullable String get(String key) {
        read.add(variable(key));
        if (!opensFiles && key.equals("CERTIFICATE")) {
          return null; // Its reader would open it, and it may be a pipe.
        }
        String path = files.get(variable(key));
        String value =
            path == null || !opensFiles
                ? values.get(variable(key))
                : contents.computeIfAbsent(variable(key) + "_FILE", name -> content(name, path));
        if (value != null
            && IN_FILE.matcher(variable(key) + "_FILE").matches()
            && PLACEHOLDER.matcher(value).find()) {
          reject(
              key,
              "it holds a placeholder that nothing has replaced, and that anyone could guess: set"
                  + " it to the value itself");
        }
        return value == null || value.isEmpty() ? null : value;
      }

      @Override
      public String variable(String key) {
        return prefix + key;
      }

      @Override
      public void reject(String key, String fix) {
        Environment.this.reject(variable(key), fix);
      }

      @Override
      public void warn(String key, String warning) {
        warnings.add(variable(key) + ": " + warning);
      }
    };
  }

  void reject(String name, String fix) {
    faults.putIfAbsent(name.replaceFirst("_FILE$", ""), Printable.of(name) + ": " + fix);
  }

  /** Throws one error that names every wrong variable, if there is any. */
  void check() {
    if (!faults.isEmpty()) {
      throw new SettingsException(List.copyOf(faults.values()));
    }
  }

  /** Returns the warnings so far, and one more for each variable that nothing has read. */
  List<String> warnings() {
    List<String> all = new ArrayList<>(warnings);
    values.forEach(
        (name, value) -> {
          if (!read.contains(name) && !OF_KUBERNETES.matcher(name + "=" + value).matches()) {
            all.add(
                Printable.of(name)
                    + " is ignored: "
                    + nearest(name)
                        .map(meant -> "did you mean " + meant + "?")
                        .orElse("it is no setting, or its source has no secret or no use for it"));
          }
        });
    return all;
  }

  /** The unset variable that differs from this one by two letters at most, or by one word. */
  private Optional<String> nearest(String name) {
    Stream<String> secrets =
        Stream.concat(
                Stream.of(""),
                Source.providers().stream().map(each -> each.toUpperCase(Locale.ROOT) + "_"))
            .map(source -> PREFIX + source + "SECRET");
    return Stream.concat(read.stream(), secrets)
        .filter(known -> !values.containsKey(known) && !name.equals(known + "_PREVIOUS"))
        .filter(
            known ->
                Spelling.distance(name, known) <= 2
                    || differByAWord(name, known)
                    || differByAWord(known, name))
        .min(
            Comparator.comparing((String known) -> Spelling.distance(name, known))
                .thenComparing(Comparator.naturalOrder()));
  }

  private static boolean differByAWord(String longer, String shorter) {
    List<String> words = new ArrayList<>(List.of(longer.split("_", -1)));
    return Stream.of(shorter.split("_", -1)).allMatch(words::remove) && words.size() == 1;
  }
}
