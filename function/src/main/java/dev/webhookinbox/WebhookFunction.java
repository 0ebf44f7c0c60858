package dev.webhookinbox;

import com.google.cloud.functions.HttpFunction;
import com.google.cloud.functions.HttpRequest;
import com.google.cloud.functions.HttpResponse;
import dev.webhookinbox.admin.Admin;
import dev.webhookinbox.admin.Notices;
import dev.webhookinbox.admin.Tick;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.event.Effect;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.forward.Forwarder;
import dev.webhookinbox.http.Activity;
import dev.webhookinbox.http.Answer;
import dev.webhookinbox.http.Bodies;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.sync.Sync;
import dev.webhookinbox.text.Printable;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Receives webhooks and applies each exactly once. A 200 is sent only after the commit is on disk.
 *
 * <p>Deploy it as it is, with any {@link Effect}s listed for {@link ServiceLoader}, or extend it
 * and pass them to {@link #WebhookFunction(List)}. Each constructor checks the settings, and throws
 * {@link dev.webhookinbox.config.SettingsException} if any is wrong.
 */
public class WebhookFunction implements HttpFunction {

  private final Settings settings;
  private final Clock clock;
  private final Inbox inbox;
  private final Bodies bodies;
  private final Activity activity = new Activity();
  private final Forwarder forwarder;
  private final Receiver receiver;
  private final Readiness readiness;
  private final Tick tick;
  private final @Nullable Background background;
  private @Nullable Admin admin;

  /**
   * The platform calls this one. It reads the environment, and takes effects from {@link
   * ServiceLoader}.
   */
  public WebhookFunction() {
    this(installedEffects());
  }

  /** Reads the environment, and runs these effects and no others. */
  public WebhookFunction(List<Effect> effects) {
    this(settingsAtStart(), effects);
  }

  /** Reads the sources from the environment. The caller closes {@code inbox}. */
  public WebhookFunction(Clock clock, Inbox inbox) {
    this(Settings.withoutDatabase(System.getenv()), clock, inbox);
  }

  private WebhookFunction(Settings settings, List<Effect> effects) {
    this(settings, Clock.systemUTC(), Inbox.open(settings.database(), effects));
    Sync.noteSetUp(inbox, settings.sources().values(), clock);
  }

  /** Reads nothing from the environment. The caller closes {@code inbox}. */
  public WebhookFunction(Settings settings, Clock clock, Inbox inbox) {
    this.settings = settings;
    this.clock = clock;
    this.inbox = inbox;
    Log log = new Log(System.out, settings.logsJson(), settings.onCloudRun());
    readiness = new Readiness(inbox, clock);
    // A caller's own inbox need have no database, unless a source is synced.
    Sync.noteSetUp(
        inbox,
        settings.sources().values().stream().filter(source -> source.api() != null).toList(),
        clock);
    settings.warnings().forEach(log::warn);
    inbox.warnings().forEach(log::warn);
    bodies = new Bodies(settings.maxBodyBytes(), Runtime.getRuntime().maxMemory());
    forwarder =
        new Forwarder(inbox, settings.destinations(), clock, !settings.onCloudRun(), log::warn);
    receiver = new Receiver(clock, inbox, forwarder, bodies, log, activity);
    tick = new Tick(new Notices(inbox, settings, activity, clock, log::warn), log::warn, log::sync);
    background =
        settings.onCloudRun()
            ? null
            : new Background(
                settings, clock, inbox, log, activity, tick.notices()::check, forwarder::wake);
  }

  /**
   * Stops the sync and forwarding that go on between requests. Call it before closing the inbox.
   */
  public final void stopBackgroundWork() {
    forwarder.close();
    if (background != null) {
      background.close();
    }
  }

  private static List<Effect> installedEffects() {
    List<Effect> effects = new ArrayList<>();
    ServiceLoader.load(Effect.class).forEach(effects::add);
    return effects;
  }

  private static Settings settingsAtStart() {
    JsonText.preload();
    return Settings.from(System.getenv());
  }

  @Override
  public final void service(HttpRequest request, HttpResponse response) throws IOException {
    Answer answer = route(request);
    // The server closes a connection whose body was left unread, so warn the sender.
    boolean unread =
        answer.status() == 413
            || (answer.status() >= 400
                && request.getMethod().equals("POST")
                && (request.getContentLength() < 0
                    || request.getContentLength() > Bodies.SMALL_BYTES));
    (unread ? answer.with("Connection", "close") : answer).writeTo(response);
  }

  /**
   * Internal, for a server that has read a small POST and would rather not block a thread on it.
   * Null if this one may have to wait for more than its commit, and so must go to {@link #service}.
   */
  public final @Nullable CompletableFuture<Answer> offer(
      String path, Map<String, List<String>> headers, byte[] body) {
    Source source = sourceAt(path);
    return source == null || source.isSlowToVerify() || settings.onCloudRun()
        ? null
        : receiver.receive(source, headers, body, inbox::applyAsync);
  }

  private @Nullable Source sourceAt(String path) {
    String plain = plain(path);
    return settings
        .sources()
        .get(
            plain.equals("/webhook")
                ? Source.DEFAULT
                : plain.startsWith("/webhook/") ? plain.substring("/webhook/".length()) : "");
  }

  private static String plain(String path) {
    return (path.endsWith("/") ? path.substring(0, path.length() - 1) : path)
        .toLowerCase(Locale.ROOT);
  }

  /** It is made at its first request, so that a cold start does not wait for it. */
  private synchronized Admin admin() {
    if (admin == null) {
      admin = new Admin(settings, clock, inbox, activity, bodies, tick);
    }
    return admin;
  }

  private Answer route(HttpRequest request) throws IOException {
    String path = request.getPath();
    if (path.equals("/admin") || path.startsWith("/admin/") || path.equals("/metrics")) {
      Answer answer = admin().answer(path.replaceFirst("^/admin", ""), request);
      if (background != null && answer.status() < 300 && !request.getMethod().equals("GET")) {
        forwarder.wake();
        background.reconsider();
      }
      if (answer.status() == 401) {
        receiver.refuse(
            new Problem(
                Code.UNAUTHORIZED,
                "a wrong token, or none, was sent to " + Printable.quoted(path)));
      }
      return answer;
    }
    String method = request.getMethod();
    String plain = plain(path);
    if (plain.equals("/health") || plain.equals("/ready")) {
      if (!method.equals("GET") && !method.equals("HEAD")) {
        return Answer.methodNotAllowed("GET, HEAD");
      }
      return plain.equals("/ready") ? readiness.answer() : Readiness.OK;
    }
    Source source = sourceAt(path);
    if (source != null) {
      return method.equals("POST")
          ? receiver.receive(source, request)
          : Answer.methodNotAllowed("POST");
    }
    Problem unknown =
        new Problem(
            Problem.Code.NOT_FOUND,
            "no source is set up at "
                + Printable.quoted(path)
                + ": post to /webhook/<name>, and set WEBHOOK_<NAME>_SECRET");
    return method.equals("POST") ? receiver.refuse(unknown) : Answer.of(unknown);
  }
}
