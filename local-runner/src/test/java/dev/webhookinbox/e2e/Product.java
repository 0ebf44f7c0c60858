package dev.webhookinbox.e2e;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The built jars, as real processes. Tests run in the module's folder, after packaging. */
public final class Product {
  public static final String SECRET = "whsec_test_0123456789abcdef0123456789";
  public static final String TOKEN = "test-admin-token-0123456789";
  public static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();
  public static final Path MODULE = Path.of(System.getProperty("basedir", "")).toAbsolutePath();
  public static final Path RUNNER_JAR = MODULE.resolve("target/webhook-inbox.jar");
  public static final Path STAGED_JAR =
      MODULE.resolveSibling("function/target/deploy/function.jar");

  public static final String TARGET = "dev.webhookinbox.WebhookFunction";
  public static final List<String> INVOKERS = List.of("1.4.1", "2.0.2");

  /** Tests start many short-lived processes. */
  public static final List<String> QUICK_START =
      List.of(
          "-XX:TieredStopAtLevel=1",
          "-XX:CompileThresholdScaling=5",
          "-XX:+UseSerialGC",
          "-Xmn16m");

  /** The launcher's class-data archive, which halves the time that each process takes to start. */
  private static final class Archive {
    static final Path FILE = RUNNER_JAR.resolveSibling("webhook-inbox.jsa");

    static {
      // Beside the jar, the launcher builds nothing. The lock lets only the first fork make the
      // archive.
      Path launcher = RUNNER_JAR.resolveSibling("launcher");
      try (FileChannel file =
          FileChannel.open(launcher, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        file.lock();
        file.truncate(0)
            .write(ByteBuffer.wrap(Files.readAllBytes(MODULE.resolveSibling("webhook-inbox"))));
        process(List.of("sh", launcher.toString(), "--version"), Map.of()).start().onExit().join();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private Product() {}

  /** A native source, a Stripe source and the admin token, on this database. May be changed. */
  public static Map<String, String> settings(String database) {
    return new HashMap<>(
        Map.of(
            "WEBHOOK_DATABASE",
            database,
            "WEBHOOK_SECRET",
            SECRET,
            "WEBHOOK_STRIPE_SECRET",
            SECRET,
            "WEBHOOK_ADMIN_TOKEN",
            TOKEN));
  }

  /** {@code java -jar webhook-inbox.jar} with these arguments. */
  public static List<String> runner(List<String> jvmOptions, String... arguments) {
    return java(
        jvmOptions,
        Stream.concat(
            Stream.of("-XX:SharedArchiveFile=" + Archive.FILE, "-jar", RUNNER_JAR.toString()),
            Stream.of(arguments)));
  }

  /** Google's stock invoker of this version, started as the platform starts it. */
  public static List<String> invoker(
      List<String> jvmOptions, String version, String target, String classPath) {
    Path jar = MODULE.resolve("target/invokers/java-function-invoker-" + version + ".jar");
    return java(
        jvmOptions,
        Stream.of("-jar", jar.toString(), "--classpath", classPath, "--target", target));
  }

  /** The staged jar under the stock invoker of this version. */
  public static List<String> staged(String version) {
    return invoker(QUICK_START, version, TARGET, STAGED_JAR.toString());
  }

  /** A process that has these settings, and none of the developer's own. */
  public static ProcessBuilder process(List<String> command, Map<String, String> settings) {
    ProcessBuilder builder = new ProcessBuilder(command);
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("WEBHOOK_.*|PORT|K_SERVICE|JAVA_TOOL_OPTIONS"));
    builder.environment().putAll(settings);
    return builder;
  }

  private static List<String> java(List<String> jvmOptions, Stream<String> rest) {
    return Stream.of(Stream.of(JAVA), jvmOptions.stream(), rest).flatMap(part -> part).toList();
  }
}
