package dev.webhookinbox.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads headers as browsers, curl and logs print them. Other text may stand among them. */
public final class CapturedHeaders {
  private static final String NAME = "(?<name>[A-Za-z][\\w-]*)";
  private static final String QUOTED_VALUE = "(?<quote>[\"'])(?<value>[^\"']*)\\k<quote>(?!\\w)";

  /** The first of these that matches a line says what that line holds. */
  private static final List<Pattern> FORMS =
      Stream.of(
              // An option of curl's, or a quoted line in a list.
              "(?:(?:-H|--header)\\s+\\$?|^\\s*)(?<quote>[\"'])"
                  + NAME
                  + ":\\s*(?<value>.*?)\\k<quote>",
              // Go's map.
              "(?<=map\\[|] )" + NAME + ":\\[(?<value>[^]]*)]",
              // A dictionary of JSON, Node, Python, Ruby or PHP, or ASGI's pairs.
              "(?:^|[\\s{,(\\[])b?[\"']?"
                  + NAME
                  + "(?:[\"']?\\s*(?::|=>)|', (?=b))\\s*\\[?\\s*b?"
                  + QUOTED_VALUE,
              // A plain line, perhaps after curl's arrow, or after a log's time and level.
              "(?:^[\\s<>]*|\\s(?=\\w+-[\\w-]+:))" + NAME + "\\s*[:\\t]\\s*(?<value>\\S.*?)\\s*$",
              // A variable of CGI's.
              "(?=HTTP_)" + NAME + "\\s*=\\s*(?<value>\\S.*?)\\s*$")
          .map(Pattern::compile)
          .toList();

  private CapturedHeaders() {}

  public static Map<String, List<String>> read(String text) {
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line : onePairPerLine(text).lines().toList()) {
      for (Pattern form : FORMS) {
        Matcher pair = form.matcher(line);
        if (pair.find()) {
          do {
            String name = pair.group("name").replaceFirst("^HTTP_", "").replace('_', '-');
            headers.computeIfAbsent(name, any -> new ArrayList<>()).add(pair.group("value"));
          } while (pair.find());
          break;
        }
      }
    }
    return headers;
  }

  private static String onePairPerLine(String text) {
    return text.replace("\uFEFF", "")
        .replace("\\\"", "\"") // JSON inside a JSON log line.
        .replaceAll("\"name\":\\s*(\"[\\w-]+\"),\\s*\"value\":", "$1:") // A browser's HAR file.
        .replaceAll("([\"']:\\s*\\[)\\s+", "$1") // An indented list of values.
        .replaceAll(
            "(?m)^([A-Za-z][\\w-]*)(?::|(?<=[a-z]))\\R(?![A-Za-z][\\w-]*:\\s)",
            "$1: "); // A browser's network tab.
  }
}
