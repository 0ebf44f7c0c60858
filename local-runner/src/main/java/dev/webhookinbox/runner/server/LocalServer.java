package dev.webhookinbox.runner.server;

import static java.util.Objects.requireNonNull;

import com.google.cloud.functions.HttpFunction;
import com.google.cloud.functions.HttpRequest;
import com.google.cloud.functions.HttpResponse;
import com.google.cloud.functions.invoker.HttpFunctionExecutor;
import dev.webhookinbox.WebhookFunction;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.http.Answer;
import dev.webhookinbox.http.Bodies;
import dev.webhookinbox.runner.output.Terminal;
import dev.webhookinbox.text.Daemons;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.UnresolvedAddressException;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/**
 * Hosts Google's invoker in a server of our own. The stock server listens on every interface,
 * shares a taken port in silence, reads multipart bodies without limit, and cannot stop gracefully.
 */
public final class LocalServer implements AutoCloseable {

  /** Each can hold a small body, and together those may take a quarter of the heap. */
  private static final int MAX_CONNECTIONS =
      (int) Math.min(4096, Runtime.getRuntime().maxMemory() / 4 / Bodies.SMALL_BYTES);

  private static final long STOP_MILLIS = 8000;

  /** Held here, since the logging framework forgets a logger's level along with the logger. */
  private static final Logger JETTY_LOG = Logger.getLogger("org.eclipse.jetty");

  private final ServerSocketChannel channel = ServerSocketChannel.open();
  private final CompletableFuture<ServerConnector> connector;
  private final String host;

  /**
   * Takes the port, but answers nothing until {@link #start}. Jetty is set up on another thread,
   * while the caller opens the database.
   */
  public LocalServer(String host, int port) throws IOException {
    JETTY_LOG.setLevel(Level.WARNING);
    this.host = host;
    try {
      channel.bind(new InetSocketAddress(host, port), MAX_CONNECTIONS);
    } catch (IOException | UnresolvedAddressException e) {
      channel.close();
      String cause = e instanceof BindException ? e.getMessage() : "no such host";
      throw new IOException(
          "cannot listen on "
              + host
              + " port "
              + port
              + " ("
              + cause
              + "): choose another with --port or --host",
          e);
    }
    connector =
        CompletableFuture.supplyAsync(
            LocalServer::setUp, work -> Daemons.named("set-up").newThread(work).start());
  }

  private static ServerConnector setUp() {
    Server server = new Server(new Threads());
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    http.setUriCompliance(UriCompliance.UNSAFE); // No path names a file, and ids hold anything.
    http.setHeaderCacheCaseSensitive(true);
    ServerConnector connector = new ServerConnector(server, new HttpConnectionFactory(http));
    server.addConnector(connector);
    server.setErrorHandler(LocalServer::refuse);
    server.setStopTimeout(STOP_MILLIS);
    NetworkConnectionLimit limit = new NetworkConnectionLimit(MAX_CONNECTIONS, server);
    limit.setEndPointIdleTimeout(1000); // At the limit, idle connections make room.
    server.addBean(limit);
    return connector;
  }

  public void start(WebhookFunction function, int maxBodyBytes) throws Exception {
    Handler invoker;
    synchronized (LocalServer.class) {
      Hosted.next = function;
      invoker = HttpFunctionExecutor.forClass(Hosted.class);
    }
    connector.join().open(channel);
    Server server = connector.join().getServer();
    server.setHandler(new GracefulHandler(new SmallBodies(function, invoker, maxBodyBytes)));
    server.start();
  }

  public String url() {
    String name =
        host.equals("0.0.0.0") ? "127.0.0.1" : host.contains(":") ? "[" + host + "]" : host;
    return "http://" + name + ":" + channel.socket().getLocalPort();
  }

  /** Finishes the requests in flight, and takes no more. */
  @Override
  public void close() {
    try (channel) {
      connector.join().getServer().stop();
    } catch (Exception e) {
      Terminal.error("some requests did not finish within " + STOP_MILLIS + " ms");
    }
  }

  /** What Jetty refuses by itself, such as headers that are too long, in the function's shape. */
  private static boolean refuse(Request request, Response response, Callback callback) {
    int status = response.getStatus();
    Object cause =
        status >= 500
            ? "the server is stopping, or failed: try again later"
            : request.getAttribute(ErrorHandler.ERROR_MESSAGE);
    Problem.Code code = status >= 500 ? Problem.Code.OVERLOADED : Problem.Code.BAD_REQUEST;
    response.getHeaders().put("Content-Type", "application/json");
    if (status == 503) {
      response.getHeaders().put("Retry-After", "5");
    }
    Content.Sink.write(
        response, true, Answer.body(new Problem(code, String.valueOf(cause))), callback);
    return true;
  }

  /** The invoker insists on constructing its function, so this one passes requests on to ours. */
  public static final class Hosted implements HttpFunction {
    private static @Nullable HttpFunction next;

    private final HttpFunction function = requireNonNull(next);

    @Override
    public void service(HttpRequest request, HttpResponse response) throws Exception {
      function.service(request, response);
    }
  }
}
