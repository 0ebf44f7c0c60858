package dev.webhookinbox.runner.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.admin.Csv;
import dev.webhookinbox.admin.Sheet;
import dev.webhookinbox.books.Progress;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.text.Printable;
import java.io.BufferedOutputStream;
import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Standard output and error, in UTF-8 whatever the locale. No text gets to control a terminal. */
public final class Terminal {
  private static final PrintStream OUT =
      new PrintStream(
          new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)), false, UTF_8);
  private static final PrintStream ERR =
      new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
  private static final String CLEAR_LINE = "\r\033[K";

  private static boolean showingProgress;

  private Terminal() {}

  public static void line(String text) {
    endProgress();
    OUT.print(Printable.of(text) + '\n');
  }

  public static void lines(String text) {
    text.lines().forEach(Terminal::line);
  }

  /**
   * The output stays valid JSON: {@link #line} escapes only characters that occur inside strings,
   * and it uses JSON's own escapes.
   */
  public static void json(Object result) {
    line(JsonText.write(result));
  }

  public static void csv(Csv csv, Sheet sheet, boolean withHeader) {
    csv.write(sheet, withHeader, OUT);
  }

  /** Gives the raw stream to a writer that escapes its own text. */
  public static void write(Consumer<PrintStream> writer) {
    writer.accept(OUT);
  }

  /** The exact bytes, unless they would reach a terminal. */
  public static void body(byte[] body) {
    if (isInteractive()) {
      text(body);
    } else {
      OUT.writeBytes(body);
    }
  }

  public static void text(byte[] body) {
    lines(new String(body, UTF_8).replace("\t", "    "));
  }

  /** A remark for a person, kept out of what a program reads. */
  public static void note(String text) {
    flush();
    ERR.println(Printable.of(text));
  }

  public static void error(String text) {
    note("webhook-inbox: " + text);
  }

  /** False once the reader has gone, as {@code head} does. */
  public static boolean flush() {
    endProgress();
    return !OUT.checkError();
  }

  /** Redraws one line, a few times a second, if a person is watching. */
  public static Progress progress() {
    if (!isInteractive()) {
      return Progress.NONE;
    }
    long[] due = {System.nanoTime()};
    return (stage, done, estimate) -> {
      if (System.nanoTime() - due[0] > 0) {
        due[0] = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(200);
        showingProgress = true;
        ERR.print(
            CLEAR_LINE
                + Printable.of(stage)
                + " "
                + (estimate == 0
                    ? Long.toString(done)
                    : Math.min(100, 100 * done / estimate) + "%"));
      }
    };
  }

  private static void endProgress() {
    if (showingProgress) {
      showingProgress = false;
      ERR.print(CLEAR_LINE);
    }
  }

  @SuppressWarnings("SystemConsoleNull") // Null until JDK 21; from 22 on, isTerminal decides.
  public static boolean isInteractive() {
    Console console = System.console();
    try {
      return console != null && (Boolean) Console.class.getMethod("isTerminal").invoke(console);
    } catch (ReflectiveOperationException beforeJdk22) {
      return true;
    }
  }

  /** A count with its noun: {@code 1 body}, {@code 1,200 bodies}. */
  public static String count(long count, String one, String many) {
    return String.format(Locale.ROOT, "%,d %s", count, count == 1 ? one : many);
  }

  public static String size(long bytes) {
    int unit = bytes < 1000 ? 0 : Math.min(4, (int) Math.log10((double) bytes) / 3);
    return unit == 0
        ? bytes + " B"
        : String.format(
            Locale.ROOT, "%.1f %sB", bytes / Math.pow(1000, unit), " kMGT".charAt(unit));
  }
}
