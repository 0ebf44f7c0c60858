package dev.webhookinbox.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.webhookinbox.e2e.Sender.Reply;
import dev.webhookinbox.event.Effect;
import dev.webhookinbox.event.Entry;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.fixtures.Requirements;
import dev.webhookinbox.fixtures.Scratch;
import dev.webhookinbox.fixtures.TestDatabase;
import dev.webhookinbox.fixtures.TestDatabase.Engine;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What befalls an operator who runs {@code serve} on SQLite. */
final class OneServerIT {
  /** Never returns from the event {@code hangs}. */
  public static final class Hanging implements Effect {
    @Override
    public void apply(Event event, List<Entry> newEntries, Connection transaction)
        throws InterruptedException {
      if (event.id().equals("hangs")) {
        new CountDownLatch(1).await();
      }
    }
  }

  @TempDir Path folder;
  private TestDatabase database;
  private Shell shell;

  @BeforeEach
  void createDatabase() throws Exception {
    database = TestDatabase.create(Engine.SQLITE);
    shell =
        new Shell(folder, Product.settings(database.address()))
            .with("PORT", Integer.toString(Scratch.port()));
  }

  @AfterEach
  void close() throws IOException {
    database.close();
  }

  @Test
  void aHangingEffectFailsAloneAndARestartWithoutEffectsAppliesNothing() throws Exception {
    Path services = Files.createDirectories(folder.resolve("META-INF/services"));
    Files.writeString(services.resolve(Effect.class.getName()), Hanging.class.getName());
    Path classes =
        Path.of(Hanging.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (RunningServer server =
        RunningServer.serve(shell.settings(), "--effects=" + folder, "--effects=" + classes)) {
      assertThat(Faults.payUntilAnswered(server.sender(), "hangs", 1).status()).isEqualTo(500);
      assertThat(server.sender().pay("next", 10).text()).isEqualTo(Sender.FIRST);
      assertThat(database.rows("SELECT message FROM held"))
          .singleElement()
          .asString()
          .contains(Hanging.class.getName(), "did not return");
    }

    try (RunningServer server = RunningServer.serve(shell.settings())) {
      assertThat(server.sender().pay("without", 100).toString())
          .startsWith("500")
          .contains("effects_missing");
      server.awaitLog("use --effects or, to give them up, run: webhook-inbox forget-effects");
      server.sender().admin("POST", "replay");
      assertThat(database.rows("SELECT id FROM inbox")).containsExactly("next");

      shell.out("forget-effects");
      assertThat(shell.run(Product.runner(Product.QUICK_START, "replay", "")).status())
          .as("an empty id does not mean all")
          .isEqualTo(2);
      assertThat(database.count("held")).isEqualTo(2);
      server.sender().admin("POST", "replay");
      assertThat(database.total()).isEqualTo(111);
    }
  }

  @Test
  void aBackupIsReadWhileReadOnlyAndIsNotHarmedByTheLogOfAKilledServer() throws Exception {
    Path file = Path.of(database.address());
    Path vault = Files.createDirectory(folder.resolve("vault"));
    Path backup = vault.resolve("backup.db");
    try (RunningServer server = RunningServer.serve(shell.settings())) {
      server.sender().pay("backed up", 1);
      shell.out("copy vault/backup.db");
      server.sender().pay("later", 10);
    }
    byte[] whole = Files.readAllBytes(backup);

    Shell reader = shell.with("WEBHOOK_DATABASE", backup.toString());
    Faults.run("chmod", "-R", "a-w", vault.toString());
    for (String[] command : new String[][] {{"check"}, {"copy", "second.db"}}) {
      Shell.Result result =
          reader.run(Faults.boundByPermissions(Product.runner(Product.QUICK_START, command)));
      assertThat(result.out()).as(result.err()).contains("1 event, 1 entry, 1 body");
      assertThat(result.status()).isZero();
    }
    Faults.run("chmod", "-R", "u+w", vault.toString());

    Files.move(backup, file, StandardCopyOption.REPLACE_EXISTING);
    assertThat(shell.expect(1, "serve").err())
        .contains("belongs to another file", "inbox.db-wal", "inbox.db-shm");
    assertThat(file).hasBinaryContent(whole);

    Files.delete(Path.of(file + "-wal"));
    Files.delete(Path.of(file + "-shm"));
    assertThat(database.rows("SELECT id FROM inbox")).containsExactly("backed up");
  }

  @Test
  void aNoexecTemporaryFolderGetsOneLineOfAdvice() throws Exception {
    assumeTrue(Requirements.program("unshare").isPresent());
    // The mount is seen by this one command alone, and ends with it.
    String[] noexec = {
      "unshare",
      "-rm",
      "sh",
      "-c",
      "mount -t tmpfs -o noexec none \"$0\" && exec \"$@\"",
      folder.toString()
    };
    assumeTrue(
        Requirements.met(
            shell.run(Faults.under(List.of("true"), noexec)).status() == 0,
            "a kernel that allows user namespaces"));

    Shell.Result result =
        shell.run(
            Faults.under(Product.runner(List.of("-Djava.io.tmpdir=" + folder), "serve"), noexec));

    assertThat(result.status()).isOne();
    assertThat(result.err()).hasLineCount(1).contains("noexec", "-Dorg.sqlite.tmpdir=");
  }

  @Test
  void anOutputThatNoOneReadsHoldsUpNoAnswerAndNoStop() throws Exception {
    Process process =
        Product.process(Faults.serveUnder(), shell.settings())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    try (BufferedReader output = process.inputReader(UTF_8)) {
      assertThat(output.readLine()).contains("is listening");
      Sender sender = new Sender(Integer.parseInt(shell.settings().get("PORT")));
      // Each line holds the id, so together they are several times what a pipe takes.
      Faults.atOnce(
          4,
          client -> {
            for (int i = 0; i < 100; i++) {
              assertThat(sender.pay(client + "x".repeat(500) + i, 1).text())
                  .isEqualTo(Sender.FIRST);
            }
          });

      process.toHandle().destroy(); // Process.destroy would also close the pipe.
      assertThat(process.waitFor(90, TimeUnit.SECONDS)).isTrue();
      assertThat(output.lines().count()).as("lines that fitted in the pipe").isLessThan(400);
      assertThat(database.total()).isEqualTo(400);
    } finally {
      process.destroyForcibly().onExit().join();
    }
  }

  @Test
  void theDocumentedNginxBlockPassesOnDeliveriesAndNeverAdmin() throws Exception {
    Optional<Path> program = Faults.daemon("nginx");
    assumeTrue(program.isPresent() && Requirements.program("openssl").isPresent());
    try (RunningServer server = RunningServer.serve(shell.settings());
        RunningServer nginx = startNginx(program.get(), server.port())) {
      Sender sender = nginx.sender();
      for (String path : List.of("/webhook", "/webhook/", "/webhook/default?a=b")) {
        HttpRequest.Builder request =
            sender.signed(Faults.paddedEvent(path, 2 << 20), Instant.now().getEpochSecond());
        Reply reply =
            sender.send(request.uri(URI.create("http://127.0.0.1:" + nginx.port() + path)));
        assertThat(reply.text()).as(path).isEqualTo(Sender.FIRST);
      }

      assertThat(sender.admin("GET", "totals").status()).isEqualTo(404);
      assertThat(sender.admin("GET", "../health/../admin/totals").status()).isEqualTo(404);
      assertThat(sender.admin("GET", "totals;%2F..%2F..%2Fhealth").text())
          .isEqualTo("{\"ok\":true}");
    }
  }

  @Test
  void explainReadsHeadersInSingleQuotesAndSuspectsGzip() throws Exception {
    byte[] body = Sender.event("a", 5);
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(folder.resolve("body")))) {
      out.write(body);
    }
    long now = Instant.now().getEpochSecond();
    Files.writeString(
        folder.resolve("headers"),
        "{\n  'x-timestamp': '%d',\n  'x-signature': '%s'\n}\n"
            .formatted(now, Sender.signature(Product.SECRET, now, body)));

    assertThat(shell.expect(1, "explain --headers headers body").out())
        .contains("compressed with gzip");
  }

  /** The block of docs/guides/deploy.md, with our ports and certificate, and a port without TLS. */
  private RunningServer startNginx(Path program, int upstream) throws Exception {
    Certificate certificate = Certificate.create(folder, "nginx");
    int port = Scratch.port();
    String block =
        Files.readString(Product.MODULE.resolveSibling("docs/guides/deploy.md"))
            .split("```nginx\n", 2)[1]
            .split("```", 2)[0]
            .replace(":8080", ":" + upstream)
            .replace(
                "listen 443", "listen 127.0.0.1:" + port + "; listen 127.0.0.1:" + Scratch.port())
            .replaceAll("/etc/\\S+/fullchain.pem", certificate.file().toString())
            .replaceAll("/etc/\\S+/privkey.pem", certificate.key().toString());
    Path settings =
        Files.writeString(
            folder.resolve("nginx.conf"),
            """
            daemon off; master_process off; pid pid; error_log stderr; events {}
            http {
              access_log off; client_body_temp_path temp; proxy_temp_path temp;
              fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
              %s
            }
            """
                .formatted(block));
    List<String> command =
        List.of(program.toString(), "-p", folder.toString(), "-c", settings.toString());
    return new RunningServer(command, Map.of(), port).awaitReady();
  }
}
