package dev.webhookinbox.http;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.text.Printable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Our own requests: bounded in time and size, and never redirected. The client is made on first
 * use.
 */
public final class Outbound {
  /**
   * An answer.
   *
   * @param whole false if the body went on past the limit, and was cut off there
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
  public record Reply(int status, @Nullable Duration retryAfter, byte[] body, boolean whole) {
    public boolean isSuccess() {
      return status / 100 == 2;
    }
  }

  /** Its own thread does all the work, since none of that blocks. */
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).executor(Runnable::run).build();

  private Outbound() {}

  /**
   * A GET if there is no body.
   *
   * @throws IOException if no whole answer came in time; its message holds no URL
   */
  public static Reply send(
      URI url,
      Map<String, List<String>> headers,
      byte @Nullable [] body,
      int maxBytes,
      Duration timeout)
      throws IOException {
    long deadline = System.nanoTime() + timeout.toNanos();
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url).timeout(timeout).header("User-Agent", "webhook-inbox");
    headers.forEach((name, values) -> values.forEach(value -> request.header(name, value)));
    if (body != null) {
      request.POST(HttpRequest.BodyPublishers.ofByteArray(body));
    }
    try {
      HttpResponse.BodyHandler<Reply> bounded = head -> new Bounded(head, maxBytes, deadline);
      try {
        return CLIENT.send(request.build(), bounded).body();
      } catch (IOException e) {
        // A kept connection may have been closed meanwhile, as by any HTTP/1.0 server.
        if (!String.valueOf(e.getMessage()).contains("received no bytes")) {
          throw e;
        }
        return CLIENT
            .send(
                request
                    .timeout(Duration.ofNanos(Math.max(1, deadline - System.nanoTime())))
                    .build(),
                bounded)
            .body();
      }
    } catch (ConnectException e) {
      throw new ConnectException(
          e.getCause() instanceof UnresolvedAddressException ? "no such host" : "cannot connect");
    } catch (IOException e) {
      throw new IOException(
          System.nanoTime() - deadline >= 0
              ? "no answer within " + timeout.toMillis() + " ms"
              : Printable.firstLine(e),
          e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("stopped before an answer came", e);
    }
  }

  /** Makes the client now, so that the first request need not wait for it. */
  public static void preload() {
    requireNonNull(CLIENT);
  }

  /** Given in seconds, or as a date. No answer may put us off for more than a day. */
  private static @Nullable Duration retryAfter(HttpResponse.ResponseInfo head) {
    String text = head.headers().firstValue("Retry-After").orElse("");
    if (text.isEmpty()) {
      return null;
    }
    try {
      Duration asked =
          text.matches("[0-9]{1,9}")
              ? Duration.ofSeconds(Long.parseLong(text))
              : Duration.between(
                  Instant.now(),
                  ZonedDateTime.parse(text, DateTimeFormatter.RFC_1123_DATE_TIME).toInstant());
      return Collections.min(List.of(asked, Duration.ofDays(1)));
    } catch (DateTimeParseException e) {
      return null;
    }
  }

  /** Bounds the body in size and time: a request's own timeout covers only the headers. */
  private static final class Bounded implements HttpResponse.BodySubscriber<Reply> {
    private final HttpResponse.ResponseInfo head;
    private final int maxBytes;
    private final long deadline;
    private final CompletableFuture<Reply> reply = new CompletableFuture<>();
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();
    private Flow.@Nullable Subscription subscription;

    Bounded(HttpResponse.ResponseInfo head, int maxBytes, long deadline) {
      this.head = head;
      this.maxBytes = maxBytes;
      this.deadline = deadline;
    }

    @Override
    public CompletionStage<Reply> getBody() {
      return reply;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // It is the reply again.
    public void onSubscribe(Flow.Subscription subscription) {
      this.subscription = subscription;
      subscription.request(Long.MAX_VALUE);
      if (!reply.isDone()) {
        reply
            .orTimeout(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)
            .whenComplete(
                (answer, failure) -> {
                  if (failure != null) {
                    subscription.cancel();
                  }
                });
      }
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
      for (ByteBuffer buffer : buffers) {
        byte[] bytes = new byte[Math.min(buffer.remaining(), maxBytes - body.size())];
        buffer.get(bytes);
        body.writeBytes(bytes);
        if (buffer.hasRemaining()) {
          finish(false);
          requireNonNull(subscription).cancel();
        }
      }
    }

    @Override
    public void onError(Throwable failure) {
      reply.completeExceptionally(failure);
    }

    @Override
    public void onComplete() {
      finish(true);
    }

    private void finish(boolean whole) {
      reply.complete(new Reply(head.statusCode(), retryAfter(head), body.toByteArray(), whole));
    }
  }
}
