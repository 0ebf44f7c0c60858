package dev.webhookinbox.provider;

import dev.webhookinbox.event.Refusal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a provider lists its statement: the rows that move an account's balance, and its payouts.
 * Wherever there is a {@code seller}, null stands for the key's own account.
 */
public interface StatementApi {
  /**
   * One page of any of the lists.
   *
   * @param history the rows as webhook bodies, from a provider that lists no older events
   * @param until how far the provider has listed, which may be short of what was asked for
   */
  record Page(
      List<StatementRow> rows,
      List<Payout> payouts,
      List<byte[]> history,
      @Nullable String next,
      Instant until) {}

  /** What the balance was in each currency, at some moment between two times. */
  record Balance(Map<String, Long> amounts, Instant earliest, Instant latest) {}

  /** Tells the user which permissions to grant so that the statement can be read. */
  String permissions();

  /** Nothing older than this is listed. */
  default Instant oldest(Instant now) {
    return Instant.EPOCH;
  }

  /** How far in the past a balance must be asked for; zero if only the present one is given. */
  Duration balanceLag();

  Balance balance(Api.Client client, @Nullable String seller, Instant at) throws Refusal;

  Page rows(Api.Client client, @Nullable String seller, Api.Range range) throws Refusal;

  /** Returns an empty page if the provider lists its payouts among the rows. */
  default Page payouts(Api.Client client, @Nullable String seller, Api.Range range) throws Refusal {
    return new Page(List.of(), List.of(), List.of(), null, range.to());
  }

  /** Lists the rows of a payout whose contents are {@link Payout.Contents#LISTED}. */
  default Page rowsOf(String payout, Api.Client client, @Nullable String seller, Api.Range range)
      throws Refusal {
    throw new UnsupportedOperationException("this provider does not list a payout's rows");
  }
}
