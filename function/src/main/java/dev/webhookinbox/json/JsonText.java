package dev.webhookinbox.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.filter.FilteringParserDelegate;
import com.fasterxml.jackson.core.filter.JsonPointerBasedFilter;
import com.fasterxml.jackson.core.filter.TokenFilter;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.text.Daemons;
import dev.webhookinbox.text.Printable;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.temporal.TemporalAccessor;
import org.jspecify.annotations.Nullable;

/** Turns JSON into trees, and trees and records into JSON. */
public final class JsonText {
  private static final int MAX_DEPTH = 200;

  /**
   * Each token takes up to 60 bytes in a tree. A body may have this many, or one for each 10 of its
   * bytes if that is more.
   */
  private static final int MAX_TOKENS = 1_000_000;

  private static final JsonFactory FACTORY = factory(MAX_TOKENS);

  private JsonText() {}

  /** Holds the mapper, which is slow to load, so that only callers who need it wait for it. */
  private static final class Mapper {
    static final ObjectMapper INSTANCE =
        new ObjectMapper(FACTORY)
            .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .registerModule(
                new SimpleModule()
                    .addSerializer(TemporalAccessor.class, ToStringSerializer.instance));
    static final ObjectReader TREES = INSTANCE.readerFor(JsonNode.class);
    static final ObjectReader STRICT_TREES =
        TREES.with(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY);
  }

  /** Loads the mapper on another thread, while this one opens the database. */
  public static void preload() {
    Daemons.named("preload").newThread(() -> requireNonNull(Mapper.TREES)).start();
  }

  /**
   * Returns a mapper that writes as {@link #write} does, and that the caller may configure further.
   */
  public static ObjectMapper newMapper() {
    return Mapper.INSTANCE.copy();
  }

  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  /** Writes JSON with no white space, and with a record's names in snake case. */
  public static String write(Object value) {
    try {
      return Mapper.INSTANCE.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static byte[] bytes(Object value) {
    return write(value).getBytes(UTF_8);
  }

  /** Reads what {@link #write} made of a record. */
  public static <T> T read(String json, Class<T> type) {
    try {
      return Mapper.INSTANCE.readValue(json, type);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The string or whole number that {@code pointer} leads to. It reads no further than that. */
  static JsonNode pick(byte[] body, String pointer) {
    try (JsonParser in =
        new FilteringParserDelegate(
            factory(body).createParser(body),
            new JsonPointerBasedFilter(pointer),
            TokenFilter.Inclusion.ONLY_INCLUDE_ALL,
            false)) {
      JsonToken token = in.nextToken();
      return token == JsonToken.VALUE_NUMBER_INT
          ? LongNode.valueOf(in.getLongValue())
          : token == JsonToken.VALUE_STRING
              ? TextNode.valueOf(in.getText())
              : MissingNode.getInstance();
    } catch (IOException notJson) {
      return MissingNode.getInstance();
    }
  }

  /** {@code text} as a JSON string, with only the escapes that it needs. Needs no mapper. */
  public static String quote(String text) {
    StringWriter quoted = new StringWriter();
    try (JsonGenerator out = FACTORY.createGenerator(quoted)) {
      out.writeString(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return quoted.toString();
  }

  /**
   * Prepares a body to be part of other JSON. A JSON body loses only its white space, and any other
   * becomes a string.
   */
  public static Object embed(byte[] body) {
    StringWriter compact = new StringWriter(body.length);
    try (JsonParser in = factory(body).createParser(body);
        JsonGenerator out = FACTORY.createGenerator(compact)) {
      while (in.nextToken() != null) {
        if (in.currentToken().isNumeric()) {
          out.writeNumber(in.getText());
        } else {
          out.copyCurrentEvent(in);
        }
      }
      if (out.getOutputContext().getEntryCount() == 1) {
        out.flush();
        return new RawValue(compact.toString());
      }
    } catch (IOException notJson) {
      // Given as text, below.
    }
    return new String(body, UTF_8);
  }

  /** With {@code strict}, a repeated key is refused. Otherwise its last value counts. */
  static JsonNode parse(byte[] bytes, boolean strict) throws Refusal {
    try (JsonParser parser = new NumbersAsWritten(factory(bytes).createParser(bytes))) {
      long maxTokens = parser.streamReadConstraints().getMaxTokenCount();
      // The parser's own messages quote the body, which must stay out of the log.
      String fault = "it has a syntax error";
      try {
        if (parser.nextToken() == null) {
          throw notJson("it is empty");
        }
        JsonNode root = (strict ? Mapper.STRICT_TREES : Mapper.TREES).readValue(parser);
        fault = "it has trailing text";
        if (parser.nextToken() == null) {
          return root;
        }
      } catch (MismatchedInputException e) {
        JsonStreamContext place = parser.getParsingContext();
        throw notJson(
            "it repeats the key "
                + Printable.quoted(
                    String.valueOf(
                        (parser.currentToken().isStructStart() ? place.getParent() : place)
                            .getCurrentName())));
      } catch (StreamConstraintsException e) {
        throw notJson(
            parser.currentTokenCount() > maxTokens
                ? "it has more than " + maxTokens + " tokens"
                : "it has an overlong key, or is nested deeper than " + MAX_DEPTH + " levels");
      } catch (JsonProcessingException e) {
        fault = e instanceof JsonEOFException ? "it ends too early" : fault;
      }
      JsonLocation at = parser.currentLocation();
      throw notJson(fault + ", near line " + at.getLineNr() + ", column " + at.getColumnNr());
    } catch (IOException e) {
      throw notJson("it is not UTF-8");
    }
  }

  private static Refusal notJson(String why) {
    return new Refusal(Code.NOT_JSON, "the body is not usable JSON: " + why);
  }

  private static JsonFactory factory(byte[] body) {
    return body.length / 10 <= MAX_TOKENS ? FACTORY : factory(body.length / 10);
  }

  private static JsonFactory factory(int maxTokens) {
    return JsonFactory.builder()
        .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
        .disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE)
        .streamReadConstraints(
            StreamReadConstraints.builder()
                .maxNestingDepth(MAX_DEPTH)
                .maxTokenCount(maxTokens)
                .maxNumberLength(Integer.MAX_VALUE)
                .maxStringLength(Integer.MAX_VALUE)
                .build())
        .build();
  }

  /**
   * Passes fractions and very long integers to the tree as text, so that none is rounded and a huge
   * one costs little to parse.
   */
  private static final class NumbersAsWritten extends JsonParserDelegate {
    private boolean raw;

    NumbersAsWritten(JsonParser parser) {
      super(parser);
    }

    @Override
    public @Nullable JsonToken nextToken() throws IOException {
      JsonToken token = delegate.nextToken();
      raw =
          token == JsonToken.VALUE_NUMBER_FLOAT
              || (token == JsonToken.VALUE_NUMBER_INT && getTextLength() > 18);
      return raw ? JsonToken.VALUE_EMBEDDED_OBJECT : token;
    }

    @Override
    public int currentTokenId() {
      return raw ? JsonToken.VALUE_EMBEDDED_OBJECT.id() : super.currentTokenId();
    }

    @Override
    public Object getEmbeddedObject() throws IOException {
      return new RawValue(getText());
    }
  }
}
