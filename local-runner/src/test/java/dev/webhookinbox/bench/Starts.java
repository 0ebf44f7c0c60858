package dev.webhookinbox.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.e2e.Product;
import dev.webhookinbox.e2e.RunningServer;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** How long a process takes to be of use. Rounds are interleaved, and medians are printed. */
final class Starts {
  private static final int ROUNDS = 9;

  private Starts() {}

  /** From starting the JVM to the first committed answer, on a database that exists. */
  static void functions() throws Exception {
    for (String engine : List.of("SQLite", "PostgreSQL")) {
      Map<Contender, List<Long>> nanos = new LinkedHashMap<>();
      try (Rig rig = (engine.equals("SQLite") ? Rig.sqlite() : Rig.postgres()).call()) {
        rig.open().close();
        Traffic traffic = Traffic.of("default");
        for (int round = 0; round < ROUNDS; round++) {
          for (Contender contender : Contender.values()) {
            long started = System.nanoTime();
            try (RunningServer server = rig.start(contender.command)) {
              Load.run(List.of(server.port()), traffic, 1, 0);
              nanos
                  .computeIfAbsent(contender, key -> new ArrayList<>())
                  .add(System.nanoTime() - started);
            }
          }
        }
      }
      double baseline = medianMillis(nanos.get(Contender.BASELINE));
      nanos.forEach(
          (contender, times) ->
              System.out.printf(
                  Locale.ROOT,
                  "  %-26s %8.0f ms %7.2f x%n",
                  contender.label() + ", " + engine,
                  medianMillis(times),
                  medianMillis(times) / baseline));
    }
  }

  /** Each command through the launcher, from start to exit, on a small inbox. */
  static void commands() throws Exception {
    try (Rig rig = Rig.fastDisk().call();
        RunningServer server = rig.start(Contender.SERVE.command)) {
      String send = "send --id a --amount 5 --port " + server.port();
      String explain = "explain -H X-Timestamp:1 -H X-Signature:" + "0".repeat(64) + " pom.xml";
      for (String line :
          List.of(
              "--help",
              "demo",
              send,
              explain,
              "status",
              "totals",
              "ledger",
              "statement",
              "payouts",
              "forwards",
              "rebook",
              "erase nobody",
              "events",
              "held",
              "replay",
              "prune --days 30",
              "check",
              "copy")) {
        List<Long> nanos = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
          String target = line.equals("copy") ? " " + rig.database.address() + round : "";
          List<String> command =
              new ArrayList<>(List.of(Product.MODULE.resolveSibling("webhook-inbox").toString()));
          command.addAll(List.of((line + target).split(" ")));
          nanos.add(time(command, rig, line.equals(explain) ? 1 : 0));
        }
        System.out.printf(
            Locale.ROOT, "  %-26s %8.0f ms%n", line.split(" ")[0], medianMillis(nanos));
      }
    }
  }

  /** The nanoseconds that a command takes. It must exit with {@code status}. */
  static long time(List<String> command, Rig rig, int status) throws Exception {
    long started = System.nanoTime();
    Process process = Product.process(command, rig.settings()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readNBytes(1 << 16), UTF_8);
    process.getInputStream().transferTo(OutputStream.nullOutputStream());
    if (process.waitFor() != status) {
      throw new IllegalStateException(command + " failed: " + output);
    }
    return System.nanoTime() - started;
  }

  static double medianMillis(List<Long> nanos) {
    return nanos.stream().sorted().toList().get(nanos.size() / 2) / 1e6;
  }
}
