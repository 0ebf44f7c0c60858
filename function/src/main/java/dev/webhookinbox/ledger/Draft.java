package dev.webhookinbox.ledger;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Changes to a map, kept apart from it. Each change is tentative until it is kept or discarded. */
public final class Draft<V> {
  private final Map<String, V> stored;
  private final Map<String, V> kept = new LinkedHashMap<>();
  private final Map<String, V> tentative = new LinkedHashMap<>();

  public Draft(Map<String, V> stored) {
    this.stored = stored;
  }

  public @Nullable V get(String key) {
    V value = tentative.get(key);
    value = value != null ? value : kept.get(key);
    return value != null ? value : stored.get(key);
  }

  public void put(String key, V value) {
    tentative.put(key, value);
  }

  public void finish(boolean keep) {
    if (keep) {
      kept.putAll(tentative);
    }
    tentative.clear();
  }

  /** The value as it is in the database. */
  public @Nullable V stored(String key) {
    return stored.get(key);
  }

  public Collection<V> changes() {
    return kept.values();
  }
}
