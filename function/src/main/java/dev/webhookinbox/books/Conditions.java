package dev.webhookinbox.books;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code WHERE} clause of a listing, as its string, with the values of its parameters. */
public final class Conditions {
  private final StringJoiner clause = new StringJoiner(" AND ", " WHERE ", "");
  private final List<Object> values = new ArrayList<>();

  /** Adds a condition with a value for each parameter, unless the first is null. */
  public Conditions and(String condition, @Nullable Object value, Object... more) {
    if (value != null) {
      clause.add(condition);
      values.add(value instanceof Boolean flag ? (Object) (flag ? 1L : 0L) : value);
      values.addAll(List.of(more));
    }
    return this;
  }

  /** A planner matches a partial index only to a condition that has no parameter. */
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
