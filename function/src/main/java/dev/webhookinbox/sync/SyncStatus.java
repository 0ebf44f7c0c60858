package dev.webhookinbox.sync;

import dev.webhookinbox.provider.ApiAccess;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.store.Session;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where one source's sync stands.
 *
 * @param error why its last run was not complete, if it was not
 * @param checked the times for which the ledger is known to have agreed with the provider
 * @param notes what those times leave out
 * @param differences how many differences are open
 * @param endpointDisabled whether the provider reports our endpoint as disabled
 * @param delivered whether a real webhook has ever come
 * @param notSent payments since the inbox was set up that count as history, and so reached no app
 * @param statementProblem why its statement cannot be checked, if it cannot
 */
public record SyncStatus(
    String source,
    @Nullable Instant completeAt,
    @Nullable String error,
    List<Coverage.Checked> checked,
    List<String> notes,
    long differences,
    boolean endpointDisabled,
    boolean delivered,
    long notSent,
    @Nullable String statementProblem) {

  /**
   * Returns the status of each source that has a key. Some commands are given no sources, and then
   * get the status of each source that was ever synced.
   */
  public static List<SyncStatus> all(Session session, Map<String, Source> sources, Instant now)
      throws SQLException {
    List<String> names =
        sources.isEmpty()
            ? session.texts(
                "SELECT source FROM @sync WHERE state <> '' OR error IS NOT NULL ORDER BY source")
            : sources.values().stream()
                .filter(source -> source.api() != null)
                .map(Source::name)
                .toList();
    Map<String, Differences.Summary> differences =
        names.isEmpty() ? Map.of() : Differences.bySource(session);
    List<SyncStatus> all = new ArrayList<>();
    for (String name : names) {
      all.add(
          of(
              session,
              name,
              sources.get(name),
              differences.getOrDefault(name, new Differences.Summary(0, Long.MAX_VALUE)),
              now));
    }
    return all;
  }

  private static SyncStatus of(
      Session session, String name, @Nullable Source source, Differences.Summary open, Instant now)
      throws SQLException {
    SourceState state =
        source == null
            ? SourceState.load(session, name).orElseGet(SourceState::new)
            : SourceState.of(session, source, now.toEpochMilli());
    ApiAccess access = source == null ? null : source.api();
    String error =
        session
            .texts("SELECT error FROM @sync WHERE source = ? AND error IS NOT NULL", name)
            .stream()
            .findFirst()
            .orElse(null);
    String statementProblem = state.statementProblem;
    List<String> notes = new ArrayList<>(state.notes);
    if (source != null && Lease.hadOtherAccess(session, source)) {
      // What went wrong with one key says nothing of the next.
      if (error != null || statementProblem != null) {
        error = "it had another key, and the present one has not been tried yet";
      }
      statementProblem = null;
      notes = new ArrayList<>(List.of("its new key has not been tried yet"));
    }
    List<Coverage.Span> checked =
        Coverage.within(state.stillChecked(session, name), Long.MIN_VALUE, open.earliest());
    if (session.number("SELECT 1 FROM @held WHERE source = ? LIMIT 1", name) > 0) {
      checked = List.of(); // A held delivery may have money of any time.
      notes.add("none of its time counts as checked while one of its deliveries is held");
    }
    long completeAt = session.number("SELECT complete_at FROM @sync WHERE source = ?", name);
    return new SyncStatus(
        name,
        completeAt == 0 ? null : Instant.ofEpochMilli(completeAt),
        error,
        Coverage.describe(name, checked),
        notes,
        open.count(),
        state.endpoint != null && !state.endpoint.enabled(),
        state.delivered,
        notSent(session, name, access, state),
        access == null || access.settings().readsStatement() ? statementProblem : null);
  }

  /**
   * Counts the payments that reached no app. Once {@code HISTORY_BEFORE} is set, it counts only
   * those that the next run will announce.
   */
  private static long notSent(
      Session session, String source, @Nullable ApiAccess access, SourceState state)
      throws SQLException {
    Instant set = access == null ? null : access.settings().historyBefore();
    if (state.historyEnd == null || (access == null && state.historyIsSet)) {
      return 0;
    }
    // Format 2 took a first sync for a delivery, so what sync has found since then was announced.
    boolean countAll = set == null && !state.delivered;
    return session.number(
        "SELECT count(DISTINCT coalesce(payment, reference)) FROM @ledger WHERE at >= ? AND at < ?"
            + " AND source = ? AND live = ? AND standing = 'counted'"
            + (countAll ? "" : " AND told IS NULL"),
        set != null ? set.toEpochMilli() : state.setUp / 1000 * 1000,
        countAll ? Long.MAX_VALUE : state.historyEnd,
        source,
        state.live ? 1L : 0L);
  }
}
