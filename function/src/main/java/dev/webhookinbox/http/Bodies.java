package dev.webhookinbox.http;

import com.google.cloud.functions.HttpRequest;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Reads bodies, which anyone can send, within a limit for each and a budget for all. Small ones are
 * outside the budget, so that a flood of large ones cannot shut out ordinary events.
 */
public final class Bodies {
  public static final int SMALL_BYTES = 32 << 10;

  /** This limit keeps server threads free for small bodies, however many large ones trickle in. */
  private static final int MAX_LARGE_AT_ONCE = 256;

  /** How long a body may take to arrive. */
  public static final long MAX_READ_SECONDS = 30;

  private final int limit;
  private final Semaphore budget;
  private final Semaphore places = new Semaphore(MAX_LARGE_AT_ONCE);

  /** The budget is a quarter of the heap, and always enough for one body. */
  public Bodies(int limit, long heapBytes) {
    this.limit = limit;
    budget = new Semaphore((int) Math.min(Integer.MAX_VALUE, Math.max(heapBytes / 4, 2L * limit)));
  }

  /** A share of the budget, for one request. Close it when the body is no longer needed. */
  public Lease lease() {
    return new Lease();
  }

  /** One request's share of the budget. */
  public final class Lease implements AutoCloseable {
    private int reserved;

    private Lease() {}

    /** The buffer grows as bytes arrive, so a false length in a header reserves little memory. */
    public byte[] read(HttpRequest request) throws Refusal {
      long declared = request.getContentLength();
      if (declared > limit) {
        throw tooLarge();
      }
      int most = declared > 0 ? (int) declared : limit;
      long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(MAX_READ_SECONDS);
      byte[] buffer =
          declared > SMALL_BYTES
              ? grow(new byte[0], SMALL_BYTES)
              : new byte[Math.min(most, SMALL_BYTES)];
      int size = 0;
      try {
        InputStream in = request.getInputStream();
        while (size < most) {
          if (size == buffer.length) {
            buffer = grow(buffer, (int) Math.min(most, 4L * size));
          }
          int count = in.read(buffer, size, buffer.length - size);
          if (count < 0) {
            return Arrays.copyOf(buffer, size);
          }
          size += count;
          if (System.nanoTime() - deadline > 0) {
            throw new IOException("too slow");
          }
        }
        if (in.read() >= 0) {
          throw tooLarge();
        }
        return buffer;
      } catch (IOException e) {
        throw new Refusal(
            Code.BODY_INCOMPLETE,
            "the body was cut off, or took over "
                + MAX_READ_SECONDS
                + " s to arrive: send it again");
      }
    }

    private byte[] grow(byte[] buffer, int capacity) throws Refusal {
      boolean first = reserved == 0;
      if (first && !places.tryAcquire()) {
        throw overloaded();
      }
      if (!budget.tryAcquire(capacity - reserved)) {
        places.release(first ? 1 : 0);
        throw overloaded();
      }
      reserved = capacity;
      return Arrays.copyOf(buffer, capacity);
    }

    @Override
    public void close() {
      if (reserved > 0) {
        budget.release(reserved);
        places.release();
        reserved = 0;
      }
    }
  }

  private Refusal tooLarge() {
    return new Refusal(
        Code.BODY_TOO_LARGE,
        "the body is over the limit of "
            + limit
            + " bytes: send less, or raise WEBHOOK_MAX_BODY_BYTES");
  }

  private static Refusal overloaded() {
    return new Refusal(Code.OVERLOADED, "too many large bodies are in flight: try again later");
  }
}
