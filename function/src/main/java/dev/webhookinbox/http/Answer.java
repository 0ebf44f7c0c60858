package dev.webhookinbox.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.cloud.functions.HttpResponse;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.json.JsonText;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/** An HTTP response, as a value. */
public final class Answer {
  /** Writes a body. */
  public interface Body {
    void writeTo(OutputStream out) throws IOException;
  }

  private final int status;
  private final String contentType;
  private final Body body;
  private final Map<String, String> headers;

  private Answer(int status, String contentType, Body body, Map<String, String> headers) {
    this.status = status;
    this.contentType = contentType;
    this.body = body;
    this.headers = headers;
  }

  public static Answer of(int status, String contentType, byte[] body) {
    return new Answer(status, contentType, out -> out.write(body), Map.of());
  }

  /** A 200 whose body is too large to keep in memory. */
  public static Answer streamed(String contentType, Body body) {
    return new Answer(200, contentType, body, Map.of());
  }

  public static Answer json(int status, String json) {
    return of(status, "application/json", json.getBytes(UTF_8));
  }

  public static Answer of(Problem problem) {
    Answer answer = json(problem.code().status(), body(problem));
    return answer.status == 503 ? answer.with("Retry-After", "5") : answer;
  }

  /** The one shape that every failure has. */
  public static String body(Problem problem) {
    return "{\"accepted\":false,\"error\":\""
        + problem.code().label()
        + "\",\"message\":"
        + JsonText.quote(problem.message())
        + "}";
  }

  public static Answer methodNotAllowed(String allowed) {
    return of(new Problem(Problem.Code.METHOD_NOT_ALLOWED, "use " + allowed + " at this path"))
        .with("Allow", allowed);
  }

  public Answer with(String header, String value) {
    Map<String, String> more = new LinkedHashMap<>(headers);
    more.put(header, value);
    return new Answer(status, contentType, body, more);
  }

  /** The same answer, with {@code text} in place of its body. */
  public Answer withText(String text) {
    return new Answer(status, "text/plain", out -> out.write(text.getBytes(UTF_8)), headers);
  }

  public int status() {
    return status;
  }

  /**
   * Passes each header to {@code header} and returns the body, for a server that does not use
   * {@link HttpResponse}.
   */
  public byte[] render(BiConsumer<String, String> header) throws IOException {
    header.accept("Content-Type", contentType);
    headers.forEach(header);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(64);
    body.writeTo(bytes);
    return bytes.toByteArray();
  }

  public void writeTo(HttpResponse response) throws IOException {
    response.setStatusCode(status);
    response.setContentType(contentType);
    headers.forEach(response::appendHeader);
    body.writeTo(response.getOutputStream());
  }
}
