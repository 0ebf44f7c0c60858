package dev.webhookinbox.sync;

import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.store.Rows;
import dev.webhookinbox.store.Session;
import dev.webhookinbox.text.Sha256;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * The API key's own account or one connected seller, with its bookmark and its unsaved findings.
 */
final class Account {
  /** The name of the key's own account. */
  static final String OWN = "";

  /** An account that cannot be compared has its rows of keys merged once there are this many. */
  private static final int MAX_KEY_ROWS = 1000;

  final String source;
  final String name;
  final List<Difference> differences = new ArrayList<>();
  Bookmark bookmark;

  /** When the account last had a turn. The one that has waited longest goes first. */
  long triedAt;

  /** When the seller joined the platform. Money from before then is never announced. */
  long connectedAt;

  /** Whether the seller has disconnected. */
  boolean gone;

  /** The ledger keys that the provider has listed, kept as hashes so that a million take 8 MB. */
  private LongStream.Builder listed = LongStream.builder();

  Account(String source, String name, Bookmark bookmark) {
    this.source = source;
    this.name = name;
    this.bookmark = bookmark;
  }

  static Map<String, Account> load(Session session, String source) throws SQLException {
    Map<String, Account> accounts = new TreeMap<>();
    session.scan(
        "SELECT account, state, tried_at, gone, connected_at FROM @inbox_bookmark WHERE source = ?",
        row -> {
          Account account =
              new Account(
                  source, row.getString(1), JsonText.read(row.getString(2), Bookmark.class));
          account.triedAt = row.getLong(3);
          account.gone = row.getLong(4) != 0;
          account.connectedAt = row.getLong(5);
          accounts.put(account.name, account);
        },
        source);
    return accounts;
  }

  static void save(Session session, Collection<Account> accounts) {
    session.queue(
        "INSERT INTO @inbox_bookmark {VALUES} ON CONFLICT (source, account) DO UPDATE SET state ="
            + " excluded.state, tried_at = excluded.tried_at, gone = excluded.gone, connected_at ="
            + " excluded.connected_at",
        Rows.of(accounts)
            .text("source", account -> account.source)
            .text("account", account -> account.name)
            .text("state", account -> JsonText.write(account.bookmark))
            .number("tried_at", account -> account.triedAt)
            .number("connected_at", account -> account.connectedAt)
            .flag("gone", account -> account.gone));
    for (Account account : accounts) {
      Differences.store(session, account.differences);
      account.differences.clear();
      account.storeKeys(session, account.takeUnsavedKeys());
    }
  }

  static long hash(String key) {
    return HexFormat.fromHexDigitsToLong(Sha256.of(key), 0, 16);
  }

  void noteListed(long hash) {
    listed.add(hash);
  }

  /** Returns the hashes of the keys that any run has saved since the last comparison. */
  long[] savedKeys(Session session) throws SQLException {
    LongStream.Builder keys = LongStream.builder();
    session.scan(
        "SELECT hashes FROM @inbox_listed WHERE source = ? AND account = ?",
        row -> {
          for (ByteBuffer hashes = ByteBuffer.wrap(row.getBytes(1)); hashes.hasRemaining(); ) {
            keys.add(hashes.getLong());
          }
        },
        source,
        name);
    return keys.build().toArray();
  }

  long[] takeUnsavedKeys() {
    long[] keys = listed.build().toArray();
    listed = LongStream.builder();
    return keys;
  }

  void forgetKeys(Session session) throws SQLException {
    session.update("DELETE FROM @inbox_listed WHERE source = ? AND account = ?", source, name);
  }

  /**
   * Removes repeated keys. They pile up while one list is refused, because each run reads the other
   * lists again and no comparison clears them.
   */
  void mergeKeys(Session session) throws SQLException {
    String count = "SELECT count(*) FROM @inbox_listed WHERE source = ? AND account = ?";
    if (session.number(count, source, name) > MAX_KEY_ROWS) {
      long[] keys = Arrays.stream(savedKeys(session)).sorted().distinct().toArray();
      forgetKeys(session);
      storeKeys(session, keys);
    }
  }

  private void storeKeys(Session session, long[] keys) {
    ByteBuffer hashes = ByteBuffer.allocate(keys.length * Long.BYTES);
    hashes.asLongBuffer().put(keys);
    session.queue(
        "INSERT INTO @inbox_listed {VALUES}",
        Rows.of(keys.length == 0 ? List.<byte[]>of() : List.of(hashes.array()))
            .text("source", row -> source)
            .text("account", row -> name)
            .bytes("hashes", row -> row));
  }
}
