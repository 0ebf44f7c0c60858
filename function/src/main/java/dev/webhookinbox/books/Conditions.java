package dev.webhookinbox.books;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the {@code WHERE} clause of a listing, and collects the values of its parameters. */
public final class Conditions {
  private final StringJoiner clause = new StringJoiner(" AND ", " WHERE ", "");
  private final List<Object> values = new ArrayList<>();

  /** Adds a condition with a value for each parameter. A null {@code value} leaves it out. */
  public Conditions and(String condition, @Nullable Object value, Object... more) {
    if (value != null) {
      clause.add(condition);
      values.add(value instanceof Boolean flag ? (Object) (flag ? 1L : 0L) : value);
      values.addAll(List.of(more));
    }
    return this;
  }

  /** Adds a condition without parameters, which is the only kind that can match a partial index. */
  public Conditions and(String condition) {
    clause.add(condition);
    return this;
  }

  public Object[] arguments(Object... following) {
    return Stream.concat(values.stream(), Stream.of(following)).toArray();
  }

  @Override
  public String toString() {
    return clause.toString();
  }
}
