package dev.webhookinbox.admin;

import dev.webhookinbox.store.StoreException;
import dev.webhookinbox.sync.Sync;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Does all the work that is due, when a scheduler calls. Failures are logged, since nobody reads
 * the answer.
 */
public record Tick(Notices notices, Consumer<String> warn, Consumer<Sync.Result> logSync) {
  /** Forwards, syncs, forwards what the sync recovered, and then posts any notices. */
  Map<String, Object> run(Operations operations, Arguments arguments) {
    arguments.allow();
    Instant start = Instant.now();
    try {
      operations.forwarding().drain(start.plus(Routes.PATIENCE.dividedBy(3)), warn);
      Sync.Result synced =
          operations
              .syncing()
              .due(Duration.between(Instant.now(), start.plus(Routes.PATIENCE).minusSeconds(5)));
      logSync.accept(synced);
      operations.forwarding().drain(start.plus(Routes.PATIENCE), warn);
      return Map.of(
          "sync",
          synced,
          "destinations",
          operations.listings().forwards(new Arguments().with("limit", 1)).destinations());
    } catch (StoreException e) {
      warn.accept("tick failed: " + e.problem().inFull());
      throw e;
    } finally {
      notices.check();
    }
  }
}
