package dev.webhookinbox.json;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.POJONode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Refusal;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A place in a sender's JSON. Asking for what is not there is a refusal that names the place. */
public final class Json {
  /** For a body that need not be JSON. */
  public static final Json NOTHING = new Json(MissingNode.getInstance(), null, "");

  private static final Pattern INTEGER = Pattern.compile("-?[0-9]+");
  private static final Pattern DECIMAL = Pattern.compile("-?[0-9]{1,30}(\\.[0-9]{1,30})?");

  private static final long YEAR_9000 = 221_845_392_000L;

  private static final int MAX_PARTS = 10_000;
  private static final int MAX_REPEATED_BYTES = 16 << 20;

  /** Pointers come from the code and the settings, and never from a body, so they are few. */
  private static final Map<String, JsonPointer> POINTERS = new ConcurrentHashMap<>();

  private final JsonNode node;

  /** The parent and the step form this place's pointer, which is built only for a message. */
  private final @Nullable Json parent;

  private final String step;

  private Json(JsonNode node, @Nullable Json parent, String step) {
    this.node = node;
    this.parent = parent;
    this.step = step;
  }

  /** If a key is repeated, its last value counts, as in the providers' own libraries. */
  public static Json parse(byte[] bytes) throws Refusal {
    return new Json(JsonText.parse(bytes, false), null, "");
  }

  /**
   * Reads one string or whole number of a body, which is cheaper than parsing all of it. The result
   * holds nothing if the body has no such value there.
   */
  public static Json pick(byte[] bytes, String pointer) {
    return new Json(JsonText.pick(bytes, pointer), null, pointer);
  }

  /** Refuses a repeated key. */
  public static Json parseStrictly(byte[] bytes) throws Refusal {
    return new Json(JsonText.parse(bytes, true), null, "");
  }

  /** The first of {@code places} that holds anything, or else the last. */
  public static Json first(Json... places) {
    for (Json place : places) {
      if (place.isPresent()) {
        return place;
      }
    }
    return places[places.length - 1];
  }

  /** The place that a JSON Pointer leads to from here, whether or not it holds anything. */
  public Json at(String pointer) {
    return new Json(
        node.at(POINTERS.computeIfAbsent(pointer, JsonPointer::compile)), this, pointer);
  }

  /** The elements of the array here. The list is empty if there is nothing here. */
  public List<Json> elements() throws Refusal {
    if (isPresent() && !node.isArray()) {
      throw expected("an array");
    }
    return IntStream.range(0, node.size())
        .mapToObj(i -> new Json(node.get(i), this, "/" + i))
        .toList();
  }

  /**
   * Returns a copy of this document for each element of the array at {@code pointer}, in which the
   * array holds that element alone. The rest of the document is repeated in every copy, so its size
   * is limited.
   */
  public List<byte[]> split(String pointer) throws Refusal {
    if (!(node.at(pointer) instanceof ArrayNode array)) {
      throw at(pointer).expected("an array of events");
    } else if (array.size() > MAX_PARTS) {
      throw new Refusal(
          Code.INVALID_EVENT,
          "a batch may have up to " + MAX_PARTS + " events, and this has " + array.size());
    }
    ArrayNode all = array.arrayNode().addAll(array);
    try {
      array.removeAll();
      if ((long) all.size() * bytes().length > MAX_REPEATED_BYTES) {
        throw new Refusal(
            Code.INVALID_EVENT,
            "what lies around " + pointer + " is too large to keep with each of its events");
      }
      List<byte[]> parts = new ArrayList<>();
      for (JsonNode element : all) {
        array.removeAll().add(element);
        parts.add(bytes());
      }
      return parts;
    } finally {
      array.removeAll().addAll(all);
    }
  }

  /** Like {@link #elements}, where there must be an array. */
  public List<Json> array() throws Refusal {
    if (!node.isArray()) {
      throw expected("an array");
    }
    return elements();
  }

  /** The name at {@code pointer} within each element of the array here. */
  public List<String> names(String pointer) throws Refusal {
    List<String> names = new ArrayList<>();
    for (Json element : elements()) {
      names.add(element.at(pointer).name());
    }
    return names;
  }

  /** The object here, to be part of other JSON. */
  public ObjectNode object() throws Refusal {
    if (!(node instanceof ObjectNode object)) {
      throw expected("an object");
    }
    return object;
  }

  /** The string here, of any length; null if there is none, or it is empty. */
  public @Nullable String textIfAny() {
    return is("") ? null : node.textValue();
  }

  /** This value as JSON, with no white space. */
  public byte[] bytes() {
    return JsonText.bytes(node);
  }

  /** False for null, as for a member that is absent. */
  public boolean isPresent() {
    return !node.isMissingNode() && !node.isNull();
  }

  /** Whether this is the string {@code text}. */
  public boolean is(String text) {
    return text.equals(node.textValue());
  }

  /** A string that is fit to be an id or a type. */
  public String name() throws Refusal {
    if (!node.isTextual()) {
      throw expected("a string");
    }
    return Names.check(node.textValue(), this);
  }

  /**
   * Reads a word that decides what is booked. An unknown word is refused, since it might mean that
   * money moved.
   */
  public String oneOf(String... words) throws Refusal {
    if (!Arrays.asList(words).contains(node.textValue())) {
      throw expected("one of " + List.of(words));
    }
    return node.textValue();
  }

  /**
   * Reads an id, which some providers write as a number. A number with a fraction is refused, since
   * it may have been rounded.
   */
  public String id() throws Refusal {
    String numeral = numeral();
    if (numeral != null && !INTEGER.matcher(numeral).matches()) {
      throw expected("a string or an integer");
    }
    return numeral == null ? name() : Names.check(numeral, this);
  }

  public @Nullable String optionalId() throws Refusal {
    return isPresent() ? id() : null;
  }

  /** The id here, or null if there is no fit one. */
  public @Nullable String idIfAny() {
    try {
      return optionalId();
    } catch (Refusal unfit) {
      return null;
    }
  }

  /**
   * Unix seconds, or RFC 3339. A bare date is taken as its noon in UTC, which is that date nearly
   * everywhere.
   */
  public Instant time() throws Refusal {
    try {
      String text = node.textValue();
      Instant time =
          text == null
              ? Instant.ofEpochSecond(integer())
              : OffsetDateTime.parse(text.length() == 10 ? text + "T12:00Z" : text).toInstant();
      if (time.getEpochSecond() >= 0 && time.getEpochSecond() < YEAR_9000) {
        return time;
      }
    } catch (DateTimeException | Refusal e) {
      // Refused below.
    }
    throw expected("a time in Unix seconds or RFC 3339");
  }

  public boolean bool() throws Refusal {
    if (!node.isBoolean()) {
      throw expected("true or false");
    }
    return node.booleanValue();
  }

  /** A number with no fraction or exponent. */
  public long integer() throws Refusal {
    try {
      return Long.parseLong(requireNonNullElse(numeral(), ""));
    } catch (NumberFormatException e) {
      throw expected("a 64-bit integer");
    }
  }

  /** A plain decimal, in a string or not. */
  public BigDecimal decimal() throws Refusal {
    String text = node.isTextual() ? node.textValue() : numeral();
    if (text == null || !DECIMAL.matcher(text).matches()) {
      throw expected("a decimal number");
    }
    return new BigDecimal(text);
  }

  /** A positive number in any notation, for what is not money. */
  public double approximately() throws Refusal {
    double number = Double.parseDouble(requireNonNullElse(numeral(), "0"));
    if (number <= 0) {
      throw expected("a positive number");
    }
    return number;
  }

  public Refusal expected(String what) {
    String place = parent == null && step.isEmpty() ? "the top level" : toString();
    return new Refusal(
        Code.INVALID_EVENT, "expected " + what + " at " + place + ", but found " + found());
  }

  /** The JSON Pointer to this place. */
  @Override
  public String toString() {
    return parent == null ? step : parent + step;
  }

  /** A number as it was written; null for anything else. */
  private @Nullable String numeral() {
    if (node instanceof POJONode pojo && pojo.getPojo() instanceof RawValue raw) {
      return raw.rawValue().toString();
    }
    return node.isNumber() ? node.asText() : null;
  }

  /** Describes the value for a message. It never quotes a string, since messages reach the log. */
  private String found() {
    String numeral = numeral();
    if (numeral != null) {
      return numeral.length() > 30 ? "a very long number" : numeral;
    }
    return switch (node.getNodeType()) {
      case BOOLEAN -> node.asText();
      case STRING -> "a string";
      case ARRAY -> "an array";
      case OBJECT -> "an object";
      default -> "nothing";
    };
  }
}
