package dev.webhookinbox.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.cloud.functions.HttpRequest;
import dev.webhookinbox.books.Progress;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.http.Activity;
import dev.webhookinbox.http.Answer;
import dev.webhookinbox.http.Bodies;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.signature.Diagnosis;
import dev.webhookinbox.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The routes under {@code /admin}. All but the page's own files need the token. */
public final class Admin {
  /** The page loads this first. It needs no database, so the page opens during an outage too. */
  private record Setup(boolean readOnly, String zone, Set<String> sources) {}

  /** The page's files, by their endings. */
  private static final Map<String, String> FILE_TYPES =
      Map.of(
          "html",
          "text/html; charset=utf-8",
          "css",
          "text/css; charset=utf-8",
          "js",
          "text/javascript; charset=utf-8",
          "svg",
          "image/svg+xml");

  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

  private final Settings settings;
  private final Clock clock;
  private final Inbox inbox;
  private final Bodies bodies;
  private final List<Routes.Route> routes;

  public Admin(
      Settings settings, Clock clock, Inbox inbox, Activity activity, Bodies bodies, Tick tick) {
    this.settings = settings;
    this.clock = clock;
    this.inbox = inbox;
    this.bodies = bodies;
    routes = Routes.of(new Operations(inbox, settings, clock, Progress.NONE), activity, tick);
    routes.add(new Routes.Route("POST", "explain", this::explain));
    routes.add(new Routes.Route("GET", "setup", this::setup));
  }

  /** Answers a request for {@code path}, which is what follows {@code /admin}. */
  public Answer answer(String path, HttpRequest request) throws IOException {
    Answer answer;
    try {
      answer = route(path, request);
    } catch (Refusal refusal) {
      answer = Answer.of(refusal.problem());
    } catch (UsageException e) {
      answer = Answer.of(e.problem());
    } catch (StoreException e) {
      answer = Answer.of(new Problem(e.problem().code(), e.problem().inFull()));
    }
    return answer
        .with("Cache-Control", "no-store")
        .with("X-Content-Type-Options", "nosniff")
        .with("Content-Security-Policy", POLICY);
  }

  private Answer route(String path, HttpRequest request) throws IOException, Refusal {
    if (!settings.hasAdminToken() && !settings.hasReadToken()) {
      throw UsageException.notFound("/admin is off: set WEBHOOK_ADMIN_TOKEN to turn it on");
    }
    if (path.isEmpty()) {
      // Relative, since a proxy or cloudfunctions.net may put more in front of our paths.
      return Answer.json(302, "{}").with("Location", "admin/");
    }
    String file = path.equals("/") ? "index.html" : path.substring(1);
    String fileType =
        file.matches("[a-z]+\\.[a-z]+") ? FILE_TYPES.get(file.split("\\.", 2)[1]) : null;
    if (fileType != null) {
      return request.getMethod().equals("GET")
          ? file(file, fileType)
          : Answer.methodNotAllowed("GET");
    }
    String token = token(request);
    if (!settings.isAdminToken(token) && !settings.isReadToken(token)) {
      return Answer.of(
              new Problem(
                  Code.UNAUTHORIZED, "send the admin token as Authorization: Bearer <token>"))
          .with("WWW-Authenticate", "Bearer");
    }
    List<String> allowed = new ArrayList<>();
    for (Routes.Route route : routes) {
      if (file.matches(route.path().replaceAll(":\\w+", "[^/]+") + "/?")) {
        if (route.method().equals(request.getMethod())) {
          if (!route.isOpenToReaders() && !settings.isAdminToken(token)) {
            return Answer.of(
                new Problem(Code.FORBIDDEN, "the read token changes nothing: use the admin token"));
          }
          return run(route, arguments(route, file, request), request);
        }
        allowed.add(route.method());
      }
    }
    if (allowed.isEmpty()) {
      throw UsageException.notFound("there is no such route under /admin");
    }
    return Answer.methodNotAllowed(String.join(", ", allowed));
  }

  private Answer run(Routes.Route route, Arguments arguments, HttpRequest request) throws Refusal {
    boolean withActions = arguments.flag("actions");
    Object result = route.action().run(arguments.without("actions"), request);
    if (result instanceof Answer answer) {
      return answer;
    }
    return Answer.json(
        200,
        withActions
            ? ActionsMember.write(
                result, new Offers(settings, inbox, settings.isAdminToken(token(request))))
            : JsonText.write(result));
  }

  /**
   * Collects the arguments from the path and the query. The query overrides the path, because
   * servers refuse some ids in a path, such as those with a slash.
   */
  private static Arguments arguments(Routes.Route route, String path, HttpRequest request) {
    Arguments arguments = new Arguments();
    String[] names = route.path().split("/", -1);
    String[] segments = path.split("/", -1);
    for (int i = 0; i < names.length; i++) {
      if (names[i].startsWith(":")) {
        arguments.with(names[i].substring(1), decode(segments[i].replace("+", "%2B")));
      }
    }
    // Parsed here, since one invoker's getQueryParameters consumes a form body.
    for (String pair : request.getQuery().orElse("").split("&", -1)) {
      String[] nameAndValue = pair.split("=", 2);
      if (!pair.isEmpty()) {
        arguments.with(
            decode(nameAndValue[0]), nameAndValue.length < 2 ? "" : decode(nameAndValue[1]));
      }
    }
    return arguments;
  }

  private Diagnosis explain(Arguments arguments, HttpRequest request) throws Refusal {
    try (Bodies.Lease lease = bodies.lease()) {
      Delivery captured = new Delivery(request.getHeaders(), lease.read(request), clock.instant());
      return Operations.explain(arguments, captured, settings.sources());
    }
  }

  private Setup setup(Arguments arguments, HttpRequest request) {
    arguments.allow();
    return new Setup(
        !settings.isAdminToken(token(request)),
        settings.zone().getId(),
        settings.sources().keySet());
  }

  private static String token(HttpRequest request) {
    String header = request.getFirstHeader("Authorization").orElse("");
    return header.regionMatches(true, 0, "Bearer ", 0, 7) ? header.substring(7).strip() : "";
  }

  private static Answer file(String name, String type) throws IOException {
    try (InputStream in =
        UsageException.found(
            Optional.ofNullable(Admin.class.getResourceAsStream(name)),
            "the page has no such file")) {
      return Answer.of(200, type, in.readAllBytes());
    }
  }

  private static String decode(String text) {
    try {
      return URLDecoder.decode(text, UTF_8);
    } catch (IllegalArgumentException e) {
      throw new UsageException("the URL has a broken percent escape");
    }
  }
}
