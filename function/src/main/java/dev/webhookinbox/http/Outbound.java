package dev.webhookinbox.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.text.Printable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import okhttp3.Call;
import okhttp3.ConnectionPool;
import okhttp3.ConnectionSpec;
import okhttp3.EventListener;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** Our own requests: bounded in time and size, and never redirected. */
public final class Outbound {
  /**
   * An answer.
   *
   * @param location where a redirect leads, without its query
   * @param whole false if the body went on past the limit, and was cut off there
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
  public record Reply(
      int status,
      @Nullable Duration retryAfter,
      @Nullable String location,
      byte[] body,
      boolean whole) {
    public boolean isSuccess() {
      return status / 100 == 2;
    }
  }

  /** Notes the status of a call's answer, as soon as its head has come. */
  private static final class Status extends EventListener {
    private volatile int code;

    @Override
    public void responseHeadersEnd(Call call, Response response) {
      code = response.code();
    }
  }

  /** The client of this process, with the proxy and the roots that its environment names. */
  public static final Outbound SHARED = new Outbound(new Network(System.getenv()));

  private static final int IDLE_CONNECTIONS = 256;

  private final Network network;
  private final ConnectionPool pool = new ConnectionPool(IDLE_CONNECTIONS, 1, TimeUnit.MINUTES);

  /** Each client is made on first use, because loading the trusted roots is slow. */
  private final Map<Network.Route, OkHttpClient> clients = new HashMap<>();

  Outbound(Network network) {
    this.network = network;
  }

  /**
   * Sends a POST, or a GET if there is no body.
   *
   * @throws ConnectException if the host cannot be reached, so that nothing was sent
   * @throws IOException if no whole answer came in time; its message holds no URL
   */
  public static Reply send(
      URI url,
      Map<String, List<String>> headers,
      byte @Nullable [] body,
      int maxBytes,
      Duration timeout)
      throws IOException {
    return SHARED.call(url, headers, body, maxBytes, timeout, cancel -> {});
  }

  public static void closeIdleConnections() {
    SHARED.pool.evictAll();
  }

  /** Like {@link #send}, and gives {@code canceller} a way to end the request from any thread. */
  public Reply call(
      URI url,
      Map<String, List<String>> headers,
      byte @Nullable [] body,
      int maxBytes,
      Duration timeout,
      Consumer<Runnable> canceller)
      throws IOException {
    long began = System.nanoTime();
    Status status = new Status();
    Request.Builder builder =
        new Request.Builder()
            .url(url.toString())
            .tag(Status.class, status)
            .header("User-Agent", "webhook-inbox");
    headers.forEach((name, values) -> values.forEach(value -> builder.addHeader(name, value)));
    Request request = (body == null ? builder : builder.post(RequestBody.create(body))).build();
    Call call = client(network.routeTo(request.url())).newCall(request);
    call.timeout().timeout(Math.max(1, timeout.toMillis()), TimeUnit.MILLISECONDS);
    canceller.accept(call::cancel);
    try (Response response = call.execute()) {
      InputStream in = response.body().byteStream();
      byte[] bytes = in.readNBytes(maxBytes);
      return new Reply(
          response.code(), retryAfter(response), location(response), bytes, in.read() < 0);

    } catch (UnknownHostException e) {
      throw new ConnectException("no such host");
    } catch (ConnectException e) {
      throw new ConnectException("cannot connect");
    } catch (IOException e) {
      if (call.isCanceled() || e instanceof InterruptedIOException) {
        throw new IOException(
            "no answer within "
                + Math.min(timeout.toMillis(), (System.nanoTime() - began) / 1_000_000)
                + " ms",
            e);
      }
      // Some frameworks give a 204 a length, which the client takes for a fault.
      if (e instanceof ProtocolException && status.code == 204) {
        return new Reply(status.code, null, null, new byte[0], true);
      }
      throw new IOException(Printable.firstLine(e), e);
    }
  }

  private synchronized OkHttpClient client(Network.Route route) throws IOException {
    OkHttpClient client = clients.get(route);
    if (client == null) {
      OkHttpClient.Builder builder =
          new OkHttpClient.Builder()
              .protocols(List.of(Protocol.HTTP_1_1))
              .connectionSpecs(
                  List.of(route.secure() ? ConnectionSpec.MODERN_TLS : ConnectionSpec.CLEARTEXT))
              .connectionPool(pool)
              .followRedirects(false)
              .readTimeout(Duration.ZERO)
              .writeTimeout(Duration.ZERO)
              .eventListenerFactory(call -> requireNonNull(call.request().tag(Status.class)));
      client = network.configure(builder, route).build();
      clients.put(route, client);
    }
    return client;
  }

  private static @Nullable String location(Response response) {
    HttpUrl target =
        response.isRedirect()
            ? response.request().url().resolve(requireNonNullElse(response.header("Location"), ""))
            : null;
    return target == null
        ? null
        : target.newBuilder().username("").password("").query(null).toString();
  }

  /** Reads {@code Retry-After}, which is a number of seconds or a date, and limits it to a day. */
  private static @Nullable Duration retryAfter(Response response) {
    String text = response.header("Retry-After");
    if (text == null) {
      return null;
    }
    Instant date = response.headers().getInstant("Retry-After");
    Duration asked =
        text.matches("[0-9]{1,9}")
            ? Duration.ofSeconds(Long.parseLong(text))
            : date == null ? null : Duration.between(Instant.now(), date);
    return asked == null ? null : Collections.min(List.of(asked, Duration.ofDays(1)));
  }
}
