package dev.webhookinbox.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.webhookinbox.fixtures.Scratch;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command line in an empty folder, with no settings. */
class FirstRunIT {
  @TempDir Path folder;
  private Shell shell;

  @BeforeEach
  void enterTheFolder() throws IOException {
    shell = new Shell(folder, Map.of("PORT", Integer.toString(Scratch.port())));
  }

  @Test
  void theDemoTellsItsStoryAndLeavesNothing() throws Exception {
    assertThat(shell.out("demo"))
        .containsSubsequence(
            Sender.FIRST,
            Sender.DUPLICATE,
            "signature_mismatch",
            "timestamp_too_old",
            "id_reused",
            "\"net\":500",
            "\"recovered\":1",
            Sender.DUPLICATE,
            "60.00 USD",
            "\"amount\":5752",
            "\"explained\":true",
            "38.54 USD  1042");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void serveKeepsAPrivateFolderWhereOtherCommandsFindIt() throws Exception {
    Path kept = folder.resolve(".webhook-inbox");
    try (Shell.Job serve = shell.start("serve")) {
      assertThat(serve.await(" totals"))
          .contains("/admin/#token=" + Files.readString(kept.resolve("admin-token")).strip())
          .doesNotContain(Files.readString(kept.resolve("secret")).strip());

      assertThat(shell.out("send --id order-1 --amount 500"))
          .isEqualTo("200 " + Sender.FIRST + "\n");
      assertThat(shell.expect(1, "send --id order-1 --amount 9").out()).startsWith("409 ");
      assertThat(shell.out("totals")).containsPattern("default +live +500 +0 +0 +500\n");
      try (Stream<Path> files = Files.walk(kept)) {
        assertThat(files)
            .hasSizeGreaterThan(4)
            .allSatisfy(
                file ->
                    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                        .endsWith("------"));
      }
      assertThat(kept.resolve(".gitignore")).hasContent("*");
    }
    try (Shell.Job again = shell.start("serve")) {
      again.await(" totals");
      assertThat(shell.out("send --id order-1 --amount 500")).contains(Sender.DUPLICATE);
    }
  }

  @Test
  void serveListensOnOneLoopbackAddressAndSaysWhenItsPortIsTaken() throws Exception {
    String port = shell.settings().get("PORT");
    try (Shell.Job serve = shell.start("serve")) {
      serve.await("listening on http://127.0.0.1:" + port);

      assertThatThrownBy(() -> new Socket("127.0.0.2", Integer.parseInt(port)).close())
          .isInstanceOf(IOException.class);
      assertThat(shell.expect(1, "serve").err()).hasLineCount(1).contains(port, "--port");
    }
  }

  @Test
  void helpListsEveryCommand() throws Exception {
    assertThat(shell.out("--help"))
        .containsSubsequence(
            "serve demo send explain totals events held replay prune check copy".split(" "))
        .contains("  ledger ", "  void ", "  rebook ", "  erase ");
    assertThat(shell.out("held dismiss --help")).contains("Usage: webhook-inbox held dismiss");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          totls               | 2 | did you mean
          prune               | 2 | --days
          serve --port eighty | 2 | --port must be a number
          totals              | 1 | there is no inbox here
          send --samples      | 1 | there is no secret here
          """)
  void aMistakeGetsOneLineAndMakesNothing(String line, int status, String message)
      throws Exception {
    Shell.Result result = shell.expect(status, line);

    assertThat(result.err()).hasLineCount(1).startsWith("webhook-inbox: ").contains(message);
    assertThat(result.out()).isEmpty();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aMistypedDatabasePathIsAnErrorAndNoNewStore() throws Exception {
    assertThat(shell.with("WEBHOOK_DATABASE", "inbx.db").expect(1, "check").err())
        .hasLineCount(1)
        .contains("inbx.db", "no such file");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void explainReadsHeadersSavedOnWindowsAndNamesTheMistake() throws Exception {
    byte[] body = Sender.event("a", 1);
    Files.write(folder.resolve("exact.json"), body);
    Files.writeString(folder.resolve("edited.json"), new String(body, UTF_8) + "\n");
    Files.writeString(
        folder.resolve("headers.txt"),
        "\uFEFFx-timestamp: 1800000000\r\nX-Signature: "
            + Sender.signature(Product.SECRET, 1_800_000_000, body)
            + "\r\n\r\n");
    Shell signed = shell.with("WEBHOOK_SECRET", Product.SECRET);
    String explain = "explain --headers headers.txt --at ";

    assertThat(signed.out(explain + "1800000000 --json exact.json"))
        .startsWith("{\"authentic\":true");
    assertThat(signed.expect(1, explain + "1800000000 edited.json").out()).contains("newline");
    assertThat(signed.expect(1, explain + "1800000412 exact.json").out()).contains("412");
    assertThat(signed.expect(1, explain + "1800000000 lost.json").err())
        .isEqualTo("webhook-inbox: there is no file lost.json\n");
  }
}
