package dev.webhookinbox.sync;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.webhookinbox.statement.Mismatch;
import dev.webhookinbox.text.Sha256;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A point on which the ledger and the provider disagree.
 *
 * @param id a hash that is the same whenever the same difference is found
 * @param key the key of the entry or, if there is no entry, of the event
 * @param why the operator's reason, once they have dismissed it
 */
public record Difference(
    String id,
    String source,
    @JsonIgnore @Nullable String account,
    String key,
    String problem,
    String message,
    Instant at,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Instant dismissedAt,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String why,
    @JsonIgnore boolean ofStatement) {
  static final String MISSING = Mismatch.MISSING;
  static final String OTHER_AMOUNT = Mismatch.OTHER_AMOUNT;
  static final String NOT_AT_PROVIDER = "not_at_provider";
  static final String UNREADABLE = "unreadable";
  static final String COUNTED_TWICE = "counted_twice";

  static Difference of(
      String source,
      @Nullable String account,
      String key,
      String problem,
      String message,
      Instant at) {
    String id = Sha256.of(key + '\0' + problem + '\0' + message).substring(0, 12);
    return new Difference(id, source, account, key, problem, message, at, null, null, false);
  }

  static Difference of(String source, Mismatch found) {
    return of(
        source, found.owner().account(), found.key(), found.problem(), found.message(), found.at());
  }

  Difference dismissed(Instant when, String reason) {
    return new Difference(
        id, source, account, key, problem, message, at, when, reason, ofStatement);
  }

  Difference asOfStatement() {
    return new Difference(id, source, account, key, problem, message, at, dismissedAt, why, true);
  }

  /** Whether voiding the entry settles it. A void does not help if the statement has the money. */
  @JsonIgnore
  public boolean isSettledByAVoid() {
    return ofStatement
        ? problem.equals(Mismatch.NOT_IN_STATEMENT)
        : List.of(OTHER_AMOUNT, NOT_AT_PROVIDER, COUNTED_TWICE).contains(problem);
  }

  /** Whether another look at the provider's lists may settle it. */
  @JsonIgnore
  public boolean mayYieldToSync() {
    return ofStatement || problem.equals(MISSING);
  }
}
