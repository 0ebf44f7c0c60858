package dev.webhookinbox.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher beside a jar, as the image and one server have it. */
class LauncherIT {
  @TempDir Path folder;

  @Test
  void itsSettingsYieldToTheUsersAndASpoiltArchiveIsSkippedInSilence() throws Exception {
    Files.copy(Product.RUNNER_JAR, folder.resolve("webhook-inbox.jar"));
    Files.copy(
        Product.MODULE.resolveSibling("webhook-inbox"),
        folder.resolve("webhook-inbox"),
        StandardCopyOption.COPY_ATTRIBUTES);

    assertThat(run("-XX:+PrintCommandLineFlags"))
        .contains("+UseSerialGC", "SharedArchiveFile", "webhook-inbox 0.");
    assertThat(run("-XX:+PrintCommandLineFlags -XX:+UseG1GC"))
        .contains("+UseG1GC", "webhook-inbox 0.")
        .doesNotContain("Serial");

    assertThat(run("-Xmx24m")).contains("webhook-inbox 0.");

    Files.delete(folder.resolve("webhook-inbox.jsa"));
    Files.writeString(folder.resolve("webhook-inbox.jsa"), "from another Java");
    assertThat(run(null)).matches("webhook-inbox [0-9.]+\n");
  }

  private String run(String options) throws Exception {
    Process process =
        Product.process(
                List.of(folder.resolve("webhook-inbox").toString(), "--version"),
                options == null ? Map.of() : Map.of("JAVA_TOOL_OPTIONS", options))
            .redirectErrorStream(true)
            .start();
    String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(printed).isZero();
    return printed;
  }
}
