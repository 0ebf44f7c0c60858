package dev.webhookinbox.config;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.forward.Destination;
import dev.webhookinbox.forward.Destinations;
import dev.webhookinbox.http.Target;
import dev.webhookinbox.inbox.Address;
import dev.webhookinbox.provider.Options;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.text.Secret;
import dev.webhookinbox.text.Zones;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Every setting, checked. Immutable, and its string holds no secret. */
public final class Settings {
  private static final Pattern SOURCE_SECRET = Pattern.compile("(?s)WEBHOOK_(.*)_SECRET");
  private static final Pattern APP_URL = Pattern.compile("(?s)WEBHOOK_FORWARD_(.*)_TO");
  private static final Pattern SOURCE_NAME = Pattern.compile("[a-z0-9][a-z0-9_-]{0,63}");
  private static final int MIN_TOKEN_LENGTH = 16;
  private static final ZoneId UTC = ZoneId.ofOffset("UTC", ZoneOffset.UTC);

  private final Map<String, Source> sources;
  private final @Nullable Address database;
  private final int maxBodyBytes;
  private final @Nullable Secret adminToken;
  private final @Nullable Secret readToken;
  private final List<Destination> destinations;
  private final @Nullable Target notifyTo;
  private final ZoneId zone;
  private final boolean onCloudRun;
  private final boolean logsJson;
  private final List<String> warnings;

  private Settings(Environment environment, boolean needsDatabase, boolean needsSources) {
    Options options = environment.under(Environment.PREFIX);
    onCloudRun = environment.onCloudRun;
    logsJson =
        options
            .choose("LOG_FORMAT", onCloudRun ? List.of("json", "text") : List.of("text", "json"))
            .equals("json");
    zone = zone(options);
    sources = needsSources ? sources(environment, zone) : Map.of();
    if (needsSources && !hasSource(environment)) {
      options.reject(
          "SECRET", "no source is set up: set it, or a provider's, such as WEBHOOK_STRIPE_SECRET");
    }
    database = database(options, needsDatabase);
    boolean allowSqlite = options.choose("ALLOW_SQLITE", List.of(false, true));
    if (onCloudRun && database != null && database.isSqlite() && !allowSqlite) {
      options.reject(
          "DATABASE",
          "on Cloud Run a SQLite file vanishes with its instance: use PostgreSQL or, on a real"
              + " disk, set WEBHOOK_ALLOW_SQLITE=true");
    }
    // GitHub sends up to 25 MB, and never retries what was refused.
    boolean github =
        sources.values().stream().anyMatch(source -> source.provider().equals("github"));
    maxBodyBytes =
        (int) options.number("MAX_BODY_BYTES", (github ? 25 : 10) << 20, 256 << 20, "bytes");

    adminToken = token(options, "ADMIN_TOKEN");
    readToken = token(options, "READ_TOKEN");
    if (adminToken != null && isReadToken(adminToken.reveal())) {
      options.reject(
          "READ_TOKEN", "it is the admin token, and so could delete everything: use another");
    }
    destinations = destinations(environment, sources);
    String notify = options.get("NOTIFY_TO");
    notifyTo = notify == null ? null : Target.parse(notify).orElse(null);
    if (notify != null && notifyTo == null) {
      options.reject("NOTIFY_TO", "set it to " + Target.EXPECTED);
    }
    warnings = environment.warnings();
  }

  private static Settings checked(
      Map<String, String> variables, boolean needsDatabase, boolean needsSources) {
    Environment environment = new Environment(variables);
    Settings settings = new Settings(environment, needsDatabase, needsSources);
    environment.check();
    return settings;
  }

  /**
   * Reads variables such as {@code System.getenv()}.
   *
   * @throws SettingsException naming every one that is wrong
   */
  public static Settings from(Map<String, String> variables) {
    return checked(variables, true, true);
  }

  /** Like {@link #from}, for a caller that brings its own inbox. */
  public static Settings withoutDatabase(Map<String, String> variables) {
    return checked(variables, false, true);
  }

  /** Like {@link #withoutDatabase}, for a command that needs no secret. */
  public static Settings withoutSources(Map<String, String> variables) {
    return checked(variables, false, false);
  }

  /**
   * What {@link #warnings} would say, even if some settings are wrong. It opens no secret's file.
   */
  public static List<String> warningsAbout(Map<String, String> variables) {
    return new Settings(new Environment(variables).withoutOpeningFiles(), false, true).warnings;
  }

  /** The database alone, for a command that needs no secret. */
  public static Address database(Map<String, String> variables) {
    Environment environment = new Environment(variables);
    Address address = database(environment.under(Environment.PREFIX), true);
    environment.check();
    return requireNonNull(address);
  }

  /** Whether {@code variables} set {@code name}, in whatever form, and even to nothing. */
  public static boolean isSet(Map<String, String> variables, String name) {
    return new Environment(variables).names().contains(name);
  }

  /** Whether {@code variables} turn on any source. */
  public static boolean hasSource(Map<String, String> variables) {
    return hasSource(new Environment(variables));
  }

  private static boolean hasSource(Environment environment) {
    return environment.names().stream().anyMatch(name -> name.endsWith("_SECRET"));
  }

  private static Map<String, Source> sources(Environment environment, ZoneId zone) {
    Map<String, Source> sources = new TreeMap<>();
    for (String variable : environment.names()) {
      Matcher named = SOURCE_SECRET.matcher(variable);
      String name = named.matches() ? named.group(1).toLowerCase(Locale.ROOT) : Source.DEFAULT;
      if (named.matches()
          && (name.equals(Source.DEFAULT) || !SOURCE_NAME.matcher(name).matches())) {
        environment.reject(
            variable,
            "name the source with up to 64 letters, digits and _, and not DEFAULT, which is"
                + " WEBHOOK_SECRET's");
      } else if (variable.endsWith("_SECRET")) {
        Options options =
            environment.under(variable.substring(0, variable.length() - "SECRET".length()));
        Source.of(name, options, zone).ifPresent(source -> sources.put(name, source));
      }
    }
    return Collections.unmodifiableMap(sources);
  }

  private static List<Destination> destinations(
      Environment environment, Map<String, Source> sources) {
    List<Destination> destinations = new ArrayList<>();
    Options shared = environment.under(Environment.PREFIX + "FORWARD_");
    for (Source source : sources.values()) {
      Options own =
          source.name().equals(Source.DEFAULT)
              ? shared
              : environment.under(source.variable("FORWARD_"));
      Destinations.byDefault(source, own, shared).ifPresent(destinations::add);
    }
    for (String variable : sources.isEmpty() ? Set.<String>of() : environment.names()) {
      Matcher app = APP_URL.matcher(variable);
      String name = app.matches() ? app.group(1).toLowerCase(Locale.ROOT) : null;
      if (name != null
          && (name.equals(Destination.DEFAULT) || !SOURCE_NAME.matcher(name).matches())) {
        environment.reject(
            variable,
            "name the app with up to 64 letters, digits and _, and not DEFAULT, which is"
                + " WEBHOOK_FORWARD_TO's");
      } else if (name != null) {
        destinations.addAll(
            Destinations.named(name, environment.under(variable.replaceFirst("TO$", "")), sources));
      }
    }
    return List.copyOf(destinations);
  }

  private static @Nullable Address database(Options options, boolean required) {
    String text =
        required
            ? options.require("DATABASE", "the path of a SQLite file, or a postgres:// URL")
            : options.get("DATABASE", "");
    String password = options.get("DATABASE_PASSWORD");
    try {
      return text.isEmpty() ? null : Address.parse(text, password);
    } catch (IllegalArgumentException e) {
      options.reject("DATABASE", String.valueOf(e.getMessage()));
      return null;
    }
  }

  private static @Nullable Secret token(Options options, String key) {
    Secret token = options.secret(key);
    options.warnOfComment(key);
    if (token != null && !token.reveal().matches("[ -~]{" + MIN_TOKEN_LENGTH + ",}")) {
      options.reject(
          key,
          "use " + MIN_TOKEN_LENGTH + " ASCII characters or more, as from: openssl rand -hex 24");
    }
    return token;
  }

  private static ZoneId zone(Options options) {
    String name = options.get("TIME_ZONE");
    Optional<ZoneId> zone = name == null ? Optional.of(UTC) : Zones.parse(name);
    if (zone.isEmpty()) {
      options.reject("TIME_ZONE", "set it to " + Zones.EXPECTED);
    }
    return zone.orElse(UTC);
  }

  /** Where days and months begin. */
  public ZoneId zone() {
    return zone;
  }

  /** The sources, by name. */
  public Map<String, Source> sources() {
    return sources;
  }

  public Address database() {
    return requireNonNull(database, "WEBHOOK_DATABASE is not set");
  }

  public int maxBodyBytes() {
    return maxBodyBytes;
  }

  public boolean hasAdminToken() {
    return adminToken != null;
  }

  public boolean isAdminToken(String candidate) {
    return adminToken != null && adminToken.is(candidate);
  }

  public boolean hasReadToken() {
    return readToken != null;
  }

  public boolean isReadToken(String candidate) {
    return readToken != null && readToken.is(candidate);
  }

  /** Null unless notices are on. */
  public @Nullable Target notifyTo() {
    return notifyTo;
  }

  /** One for each app and source. */
  public List<Destination> destinations() {
    return destinations;
  }

  public boolean onCloudRun() {
    return onCloudRun;
  }

  public boolean logsJson() {
    return logsJson;
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  @Override
  public String toString() {
    return "Settings[sources=" + sources.values() + ", database=" + database + "]";
  }
}
