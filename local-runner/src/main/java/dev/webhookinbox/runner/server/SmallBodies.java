package dev.webhookinbox.runner.server;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.WebhookFunction;
import dev.webhookinbox.http.Answer;
import dev.webhookinbox.http.Bodies;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.io.Content.Chunk;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.Invocable;
import org.jspecify.annotations.Nullable;

/**
 * Waits for a small body without a thread, so that slow senders cannot use them all up. It copies
 * the bytes: Jetty's own handler for this keeps each chunk, at many times the size of a tiny one. A
 * small delivery needs no thread while it waits for its commit either. All else goes to the
 * invoker, on a thread that may block.
 */
final class SmallBodies extends Handler.Wrapper {
  private final WebhookFunction function;
  private final int maxBytes;

  SmallBodies(WebhookFunction function, Handler invoker, int maxBodyBytes) {
    super(invoker);
    this.function = function;
    maxBytes = Math.min(maxBodyBytes, Bodies.SMALL_BYTES);
  }

  @Override
  public InvocationType getInvocationType() {
    return InvocationType.NON_BLOCKING;
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    Gathered gathered = new Gathered(request, response, callback);
    if (request.getLength() > maxBytes) {
      gathered.passOn();
    } else {
      gathered.gather();
    }
    return true;
  }

  /** A request that yields what was gathered, and then whatever follows. */
  private final class Gathered extends Request.Wrapper {
    private final Response response;
    private final Callback callback;
    private ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final Queue<Chunk> ready = new ArrayDeque<>(2);

    Gathered(Request request, Response response, Callback callback) {
      super(request);
      this.response = response;
      this.callback = callback;
    }

    void gather() {
      for (Chunk chunk = super.read(); chunk != null; chunk = super.read()) {
        Chunk end = Chunk.isFailure(chunk) ? chunk : chunk.isLast() ? Chunk.EOF : overdue();
        bytes.writeBytes(BufferUtil.toArray(chunk.getByteBuffer()));
        chunk.release();
        if (end != null || bytes.size() > maxBytes) {
          byte[] body = bytes.toByteArray();
          // Frees the buffer, so that a waiting request holds one copy of its body.
          bytes = new ByteArrayOutputStream(0);
          if (!Chunk.EOF.equals(end) || body.length > maxBytes || !offer(body)) {
            ready.add(Chunk.from(ByteBuffer.wrap(body), false));
            ready.add(requireNonNullElse(end, Chunk.EMPTY));
            passOn();
          }
          return;
        }
      }
      demand(() -> attempt(this::gather));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure goes to the callback.
    private boolean offer(byte[] body) {
      Map<String, List<String>> headers = new HashMap<>();
      for (HttpField header : getHeaders()) {
        headers
            .computeIfAbsent(header.getName(), name -> new ArrayList<>(1))
            .add(header.getValue());
      }
      CompletableFuture<Answer> later =
          getMethod().equals("POST") ? function.offer(getHttpURI().getPath(), headers, body) : null;
      if (later != null) {
        later
            .thenAccept(answer -> Threads.answering(() -> send(answer)))
            .exceptionally(
                failure -> {
                  callback.failed(failure);
                  return null;
                });
      }
      return later != null;
    }

    private void send(Answer answer) {
      try {
        response.setStatus(answer.status());
        response.write(true, ByteBuffer.wrap(answer.render(response.getHeaders()::put)), callback);
      } catch (IOException e) {
        callback.failed(e);
      }
    }

    private @Nullable Chunk overdue() {
      return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - getBeginNanoTime())
              < Bodies.MAX_READ_SECONDS
          ? null
          : Chunk.from(new IOException("too slow"));
    }

    private void passOn() {
      getComponents()
          .getExecutor()
          .execute(() -> attempt(() -> getHandler().handle(this, response, callback)));
    }

    /** Outside Jetty's first call to us, a failure would leave the request open. */
    private void attempt(Invocable.Callable work) {
      try {
        work.call();
      } catch (Throwable e) {
        callback.failed(e);
      }
    }

    @Override
    public @Nullable Chunk read() {
      return ready.isEmpty() ? super.read() : ready.remove();
    }
  }
}
