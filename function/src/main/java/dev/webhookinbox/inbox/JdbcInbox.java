package dev.webhookinbox.inbox;

import dev.webhookinbox.event.Effect;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Outcome;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Reading;
import dev.webhookinbox.event.Unusable;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.Format;
import dev.webhookinbox.store.StoreException;
import dev.webhookinbox.text.Printable;
import dev.webhookinbox.text.Sha256;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Commits deliveries in batches, and sees to it that a bad one fails alone. */
final class JdbcInbox implements Inbox {
  private final Database database;
  private final Effects effects;
  private final BatchWriter writer;
  private final GroupCommit group;

  JdbcInbox(Database database, Effects effects) {
    this.database = database;
    this.effects = effects;
    this.writer = new BatchWriter(effects);
    this.group = new GroupCommit(this::commit);
  }

  static Inbox open(Address address, Format.Use use, List<Effect> effects) {
    try {
      return new JdbcInbox(
          Database.open(address.location(), use), new Effects(effects, Effects.DEADLINE));
    } catch (StoreException e) {
      throw new InboxException(e);
    }
  }

  @Override
  public Outcome apply(Reading reading) {
    return group.submit(reading);
  }

  @Override
  public CompletableFuture<Outcome> applyAsync(Reading reading) {
    return group.submitAsync(reading);
  }

  @Override
  public List<Outcome> applyAll(List<? extends Reading> readings) {
    return group.submitAll(readings);
  }

  @Override
  public List<String> warnings() {
    List<String> missing =
        effects.any()
            ? List.of()
            : database.readOnWriter(session -> session.texts("SELECT names FROM @effects"));
    return missing.stream()
        .map(
            names ->
                "this inbox runs effects, and none is loaded here, so every new event will be held"
                    + " ("
                    + Plan.adviceOnEffects(names)
                    + ")")
        .toList();
  }

  @Override
  public Database database() {
    return database;
  }

  /** Answers every delivery, and none before the transaction that decided it is on disk. */
  void commit(List<PendingDelivery> batch) {
    for (int done = 0; done < batch.size(); ) {
      done += commitSome(batch.subList(done, batch.size()));
    }
  }

  /** Returns how many of the first deliveries it has answered. */
  private int commitSome(List<PendingDelivery> batch) {
    List<Reading> readings = batch.stream().map(PendingDelivery::reading).toList();
    try {
      List<Outcome> outcomes = database.tryWrite(session -> writer.write(session, readings));
      for (int i = 0; i < outcomes.size(); i++) {
        batch.get(i).outcome().complete(outcomes.get(i));
      }
      return outcomes.size();
    } catch (Effects.Failure failure) {
      if (failure.hung == null) {
        isolate(batch, failure.problem);
      } else {
        holdHung(batch, failure.hung, failure.problem);
      }
    } catch (SQLException failure) {
      if (database.blamesContent(failure)) {
        isolate(batch, uncommittable(Printable.firstLine(failure), effects.any()));
      } else {
        PendingDelivery.refuse(batch, database.describe(failure));
      }
    } catch (StoreException failure) {
      PendingDelivery.refuse(batch, failure.problem());
    }
    return batch.size();
  }

  /**
   * Each hang stops the inbox for a while, so at the second in a batch the rest are held untried.
   */
  private void holdHung(List<PendingDelivery> batch, Event hung, Problem problem) {
    boolean again =
        batch.stream()
            .anyMatch(
                pending ->
                    pending.reading() instanceof Unusable held
                        && held.problem().code() == Code.EFFECT_FAILED);
    commit(
        batch.stream()
            .map(
                pending ->
                    (again
                            ? !pending.reading().events().isEmpty()
                            : pending.reading().events().contains(hung))
                        ? pending.failed(problem)
                        : pending)
            .toList());
  }

  /** A failure that names no delivery, such as a deferred constraint's, is found by halving. */
  private void isolate(List<PendingDelivery> batch, Problem problem) {
    PendingDelivery first = batch.get(0);
    if (batch.size() > 1) {
      commit(batch.subList(0, batch.size() / 2));
      commit(batch.subList(batch.size() / 2, batch.size()));
    } else if (!(first.reading() instanceof Unusable held)) {
      commit(List.of(first.failed(problem)));
    } else if (held.problem().code() != Code.UNSTORABLE_EVENT || !held.id().isEmpty()) {
      // Not even its id can be stored, as in a database that is not in UTF-8. Its bytes can.
      Problem inAscii =
          uncommittable(String.valueOf(problem.detail()).replaceAll("[^ -~]", "?"), false);
      commit(
          List.of(
              new PendingDelivery(
                  new Unusable(
                      held.source(),
                      "",
                      "",
                      Sha256.of("", held.delivery().body()),
                      inAscii,
                      held.delivery(),
                      held.origin()),
                  first.outcome())));
    } else {
      PendingDelivery.refuse(
          batch,
          new Problem(
              Code.DATABASE_UNAVAILABLE,
              "the database refuses every write: try again later",
              problem.detail()));
    }
  }

  private static Problem uncommittable(String cause, boolean ranEffects) {
    return ranEffects
        ? new Problem(
            Code.EFFECT_FAILED,
            "an effect left the transaction unable to commit, so nothing was applied: send it"
                + " again",
            cause)
        : new Problem(Code.UNSTORABLE_EVENT, "the database refuses to store this event", cause);
  }

  @Override
  public void close() {
    group.close();
    effects.close();
    database.close();
  }
}
