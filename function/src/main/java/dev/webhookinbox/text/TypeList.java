package dev.webhookinbox.text;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Event types, in any letter case, in which {@code *} stands for any text. */
public final class TypeList {
  private final List<String> names;
  private final Pattern pattern;

  public TypeList(Collection<String> names) {
    this.names = names.stream().map(name -> name.toLowerCase(Locale.ROOT)).distinct().toList();
    pattern =
        Pattern.compile(
            this.names.stream()
                .map(name -> Pattern.quote(name).replace("*", "\\E.*\\Q"))
                .collect(Collectors.joining("|")),
            Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE);
  }

  /** Parses types that are separated by commas or spaces. The word {@code all} means {@code *}. */
  public static TypeList parse(String text) {
    return new TypeList(
        Stream.of(text.split("[,\\s]+"))
            .filter(name -> !name.isEmpty())
            .map(name -> name.equalsIgnoreCase("all") ? "*" : name)
            .toList());
  }

  public boolean matches(String type) {
    return !names.isEmpty() && pattern.matcher(type).matches();
  }

  /** In lower case, and with any {@code *} as it was written. */
  public List<String> names() {
    return names;
  }

  /** The names, unless one of them stands for many types. Then it is empty. */
  public List<String> exactNames() {
    return names.stream().anyMatch(name -> name.contains("*")) ? List.of() : names;
  }
}
