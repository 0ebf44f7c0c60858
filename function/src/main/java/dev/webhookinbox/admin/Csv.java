package dev.webhookinbox.admin;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.event.Money;
import java.io.PrintStream;
import java.text.DecimalFormatSymbols;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a {@link Sheet} so that a spreadsheet takes amounts for numbers, and nothing for a
 * formula.
 */
public final class Csv {
  private static final Pattern FORMULA =
      Pattern.compile("^\\s*[=+\\-@\uFF1D\uFF0B\uFF0D\uFF20]|(?<=;)\\s*(?=[=+\\-@])");

  /** A spreadsheet keeps 15 digits of a number, and would round a longer id. */
  private static final Pattern LONG_NUMBER = Pattern.compile("[0-9]{16,}");

  private static final Pattern PLAIN = Pattern.compile("[^\",;]*");

  private final ZoneId zone;
  private final boolean forExcel;
  private final boolean decimalComma;

  /**
   * Consumes the argument {@code locale}. If it is given, the file is written for Excel in that
   * locale: it has a byte order mark, its times are in {@code zone} with no offset, and semicolons
   * separate its cells if numbers have a decimal comma.
   */
  Csv(Arguments arguments, ZoneId zone) {
    this.zone = zone;
    String tag = arguments.text("locale");
    forExcel = tag != null;
    Set<Boolean> commas =
        meanings(requireNonNullElse(tag, "en"))
            .map(each -> DecimalFormatSymbols.getInstance(each).getDecimalSeparator() == ',')
            .collect(Collectors.toSet());
    if (commas.size() != 1) {
      throw arguments.wrong(
          "locale",
          commas.isEmpty()
              ? "a language, such as de or de-CH"
              : "a language with its country, such as en-GB or uk-UA, since this one may mean a"
                  + " decimal point or a decimal comma");
    }
    arguments.without("locale");
    decimalComma = commas.contains(true);
  }

  /**
   * Returns the locales that the operator may have meant. Two capitals can name a language or a
   * country: UK is the code of Ukrainian, and also what people call Britain.
   */
  private static Stream<Locale> meanings(String typed) {
    String tag = typed.strip().replace('_', '-').replaceFirst("\\..*", "");
    Locale language = Locale.forLanguageTag(tag);
    if (tag.matches("[A-Za-z]{2}")
        && List.of(Locale.getAvailableLocales()).contains(Locale.forLanguageTag(tag + "-" + tag))) {
      return Stream.of(language); // The country's own language, as in DE.
    }
    return Stream.of(Locale.getAvailableLocales())
        .flatMap(
            known ->
                known.getCountry().equals(tag.replace("UK", "GB")) && !tag.isEmpty()
                    ? Stream.of(known)
                    : Stream.of(language)
                        .filter(
                            any ->
                                !known.getLanguage().isEmpty()
                                    && known.getLanguage().equals(language.getLanguage())))
        .distinct();
  }

  public void write(Sheet sheet, boolean withHeader, PrintStream out) {
    String separator = decimalComma ? ";" : ",";
    if (withHeader) {
      out.print((forExcel ? "\uFEFF" : "") + String.join(separator, sheet.columns()) + '\n');
    }
    printAll(sheet.rows().map(row -> line(row, sheet.columns().size(), separator)), out);
  }

  /** Prints an export, and returns false if it stopped early because nobody reads it any more. */
  static boolean printAll(Stream<String> texts, PrintStream out) {
    long written = 0;
    for (Iterator<String> all = texts.iterator(); all.hasNext(); ) {
      out.print(all.next());
      if (++written % Listings.MAX_LIMIT == 0 && out.checkError()) {
        return false;
      }
    }
    return true;
  }

  private String line(List<@Nullable Object> row, int columns, String separator) {
    return IntStream.range(0, columns)
        .mapToObj(i -> cell(Sheet.cell(row, i)))
        .collect(Collectors.joining(separator, "", "\n"));
  }

  /** Text gets an apostrophe wherever a formula could begin. */
  private String cell(@Nullable Object cell) {
    if (cell instanceof Money money) {
      return money.majorUnits().toPlainString().replace('.', decimalComma ? ',' : '.');
    }
    String text = Sheet.text(forExcel && cell instanceof Instant time ? time.atZone(zone) : cell);
    if (cell instanceof Instant || cell instanceof ZonedDateTime) {
      return forExcel ? text.substring(0, 19).replace('T', ' ') : text;
    } else if (!(cell instanceof Number)) {
      text =
          LONG_NUMBER.matcher(text).matches()
              ? "'" + text
              : FORMULA.matcher(text).replaceAll("'$0");
    }
    return PLAIN.matcher(text).matches() ? text : '"' + text.replace("\"", "\"\"") + '"';
  }
}
