package dev.webhookinbox.signature;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.PrettyPrinter;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.core.util.Separators.Spacing;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.zip.GZIPInputStream;

/** What a body may have been before an editor, a shell or a framework touched it. */
final class BodyMistakes {
  private static final String BOM = new String("\uFEFF".getBytes(UTF_8), ISO_8859_1);

  private static final JsonFactory JSON = new JsonFactory();

  private static final int MAX_UNPACKED_BYTES = 10 << 20;

  private BodyMistakes() {}

  /** The body as it is, and then each form that it may have had, built lazily. */
  static List<Guess<Supplier<byte[]>>> of(byte[] body) {
    Map<Supplier<String>, String> forms = new LinkedHashMap<>();
    String text = new String(body, ISO_8859_1); // One character a byte, so that none is altered.
    for (String end : List.of("\n", "\r\n")) {
      forms.put(
          () -> without(text, end), "A final newline was added to the body after it was signed.");
      forms.put(() -> text + end, "The body lost its final newline after it was signed.");
    }
    String lineEnds = "The body's line ends were changed after it was signed, from ";
    forms.put(() -> text.replace("\r\n", "\n"), lineEnds + "LF to CRLF.");
    forms.put(
        () -> without(text.replace("\r\n", "\n"), "\n"),
        lineEnds + "LF to CRLF, and a final newline was added.");
    forms.put(() -> text.replace("\n", "\r\n"), lineEnds + "CRLF to LF.");
    forms.put(
        () -> text.startsWith(BOM) ? text.substring(BOM.length()) : BOM + text,
        "A byte order mark was added to the body, or lost from it, after it was signed.");
    forms.put(
        () -> gunzipped(body),
        "The body was compressed with gzip after it was signed: send it as it is, or have a proxy"
            + " unpack it.");
    for (String indent : List.of("none", "spaces", "  ", "    ", "\t")) {
      for (boolean ascii : List.of(false, true)) {
        for (String end : List.of("", "\n")) {
          forms.put(
              () -> reserialised(body, printer(indent), ascii) + end,
              "The JSON was parsed and re-serialised after it was signed: pass on the raw bytes.");
        }
      }
    }
    List<Guess<Supplier<byte[]>>> guesses = new ArrayList<>(List.of(Guess.of(() -> body)));
    forms.forEach(
        (form, finding) -> guesses.add(Guess.of(() -> form.get().getBytes(ISO_8859_1), finding)));
    return guesses;
  }

  private static String gunzipped(byte[] body) {
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(body))) {
      return new String(in.readNBytes(MAX_UNPACKED_BYTES), ISO_8859_1);
    } catch (IOException notGzip) {
      return new String(body, ISO_8859_1);
    }
  }

  private static String without(String text, String end) {
    return text.endsWith(end) ? text.substring(0, text.length() - end.length()) : text;
  }

  private static PrettyPrinter printer(String indent) {
    Spacing afterComma = indent.equals("spaces") ? Spacing.AFTER : Spacing.NONE;
    Separators separators =
        Separators.createDefaultInstance()
            .withObjectFieldValueSpacing(indent.equals("none") ? Spacing.NONE : Spacing.AFTER)
            .withObjectEntrySpacing(afterComma)
            .withArrayValueSpacing(afterComma)
            .withObjectEmptySeparator("")
            .withArrayEmptySeparator("");
    DefaultPrettyPrinter.Indenter indenter =
        indent.isBlank()
            ? new DefaultIndenter(indent, "\n")
            : DefaultPrettyPrinter.NopIndenter.instance;
    return new DefaultPrettyPrinter(separators)
        .withObjectIndenter(indenter)
        .withArrayIndenter(indenter);
  }

  private static String reserialised(byte[] body, PrettyPrinter printer, boolean ascii) {
    StringWriter text = new StringWriter();
    try (JsonParser in = JSON.createParser(body);
        JsonGenerator out = JSON.createGenerator(text)) {
      out.setPrettyPrinter(printer).setHighestNonEscapedChar(ascii ? 127 : 0);
      out.disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE.mappedFeature());
      while (in.nextToken() != null) {
        if (in.currentToken().isNumeric()) {
          out.writeNumber(in.getText());
        } else {
          out.copyCurrentEvent(in);
        }
      }
    } catch (IOException notJson) {
      return new String(body, ISO_8859_1);
    }
    return new String(text.toString().getBytes(UTF_8), ISO_8859_1);
  }
}
