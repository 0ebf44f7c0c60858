package dev.webhookinbox.admin;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.config.Settings;
import dev.webhookinbox.http.Activity;
import dev.webhookinbox.http.Outbound;
import dev.webhookinbox.http.Target;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.store.Database;
import dev.webhookinbox.store.StoreException;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Posts a notice when something begins or ceases to need attention. The database records what has
 * been posted, so that several instances do not repeat each other. A concern that only one instance
 * can see is remembered in its memory.
 */
public final class Notices {
  private record Notice(String text, List<Health.Concern> attention) {}

  private static final Set<Health.Kind> OF_THIS_INSTANCE =
      EnumSet.of(Health.Kind.DATABASE, Health.Kind.EFFECTS_MISSING, Health.Kind.REFUSED);

  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final Duration LEASE = Duration.ofSeconds(30);

  /** A source's first sync may take this long before a notice calls it overdue. */
  private static final Duration FIRST_SYNC = Duration.ofMinutes(15);

  private final Inbox inbox;
  private final Settings settings;
  private final Activity activity;
  private final Clock clock;
  private final Consumer<String> warn;
  private final Instant started;
  private final ReentrantLock lock = new ReentrantLock();
  private Set<String> postedHere = Set.of();

  public Notices(
      Inbox inbox, Settings settings, Activity activity, Clock clock, Consumer<String> warn) {
    this.inbox = inbox;
    this.settings = settings;
    this.activity = activity;
    this.clock = clock;
    this.warn = warn;
    started = clock.instant();
  }

  /** Never throws. A notice that could not be posted is tried again by the next call. */
  public void check() {
    Target target = settings.notifyTo();
    if (target == null || !lock.tryLock()) {
      return;
    }
    try {
      Health.Report report = Health.of(inbox, settings.sources(), activity, clock.instant());
      List<Health.Concern> all = report.status().attention();
      List<Health.Concern> local = all.stream().filter(Notices::isLocal).toList();
      postedHere = post(target, postedHere, local, all);
      if (all.stream().noneMatch(concern -> concern.kind() == Health.Kind.DATABASE)) {
        postShared(target, report);
      }
    } catch (StoreException e) {
      warn.accept("a notice waits: " + e.problem().inFull());
    } finally {
      lock.unlock();
    }
  }

  private static boolean isLocal(Health.Concern concern) {
    return OF_THIS_INSTANCE.contains(concern.kind());
  }

  private boolean awaitsFirstSync(Health.Concern concern, Health.Report report) {
    return concern.kind() == Health.Kind.SYNC_STALE
        && clock.instant().isBefore(started.plus(FIRST_SYNC))
        && requireNonNull(report.figures()).syncs().stream()
            .anyMatch(
                sync ->
                    sync.source().equals(concern.source())
                        && sync.completeAt() == null
                        && sync.error() == null);
  }

  /**
   * Posts the concerns that all instances can see. An instance gets the lease only if the record of
   * what was posted has not changed since it read it.
   */
  private void postShared(Target target, Health.Report report) {
    Database database = inbox.database();
    String stored =
        database
            .read(
                session -> session.first("SELECT told FROM @inbox_notice", row -> row.getString(1)))
            .orElse("");
    Set<String> posted = stored.lines().collect(Collectors.toSet());
    List<Health.Concern> concerns =
        report.status().attention().stream()
            .filter(concern -> !isLocal(concern))
            .filter(concern -> posted.contains(name(concern)) || !awaitsFirstSync(concern, report))
            .toList();
    String take =
        "INSERT INTO @inbox_notice AS n (id, told, leased_until) VALUES (1, '', ?) ON CONFLICT (id)"
            + " DO UPDATE SET leased_until = excluded.leased_until WHERE n.leased_until <= ? AND"
            + " n.told = ?";
    if (!posted.equals(names(concerns))
        && database.write(
                session ->
                    session.update(take, clock.millis() + LEASE.toMillis(), clock.millis(), stored))
            > 0) {
      String now = String.join("\n", post(target, posted, concerns, report.status().attention()));
      database.change(
          session -> session.update("UPDATE @inbox_notice SET told = ?, leased_until = 0", now));
    }
  }

  /**
   * Posts what has changed since {@code posted}. Returns the names of the concerns that the
   * receiver now knows of, which are the old ones if the post failed.
   */
  private Set<String> post(
      Target target, Set<String> posted, List<Health.Concern> concerns, List<Health.Concern> all) {
    List<String> lines = new ArrayList<>();
    concerns.stream()
        .filter(concern -> !posted.contains(name(concern)))
        .forEach(
            concern ->
                lines.add(
                    "Webhook Inbox needs attention (" + name(concern) + "). " + concern.message()));
    posted.stream()
        .filter(name -> !names(concerns).contains(name))
        .sorted()
        .forEach(name -> lines.add("Webhook Inbox no longer needs attention for " + name + "."));
    if (lines.isEmpty()) {
      return posted;
    }
    // Slack reads these three as markup, with which a sender's id could call a whole channel.
    String text =
        String.join("\n", lines).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    Map<String, List<String>> headers = new HashMap<>(target.headers());
    headers.put("Content-Type", List.of("application/json"));
    String failure;
    try {
      Outbound.Reply reply =
          Outbound.send(target.url(), headers, JsonText.bytes(new Notice(text, all)), 0, TIMEOUT);
      if (reply.isSuccess()) {
        return names(concerns);
      }
      failure = "answered " + reply.status();
    } catch (IOException e) {
      failure = e.getMessage();
    }
    warn.accept("the notice to " + target + " failed: " + failure);
    return posted;
  }

  private static Set<String> names(List<Health.Concern> concerns) {
    return concerns.stream().map(Notices::name).collect(Collectors.toCollection(TreeSet::new));
  }

  private static String name(Health.Concern concern) {
    return concern.kind().label()
        + (concern.source() == null ? "" : ", source " + concern.source())
        + (concern.destination() == null ? "" : ", destination " + concern.destination());
  }
}
