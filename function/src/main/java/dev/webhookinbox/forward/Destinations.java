package dev.webhookinbox.forward;

import dev.webhookinbox.http.Target;
import dev.webhookinbox.provider.Options;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.signature.Verifier;
import dev.webhookinbox.text.Secret;
import dev.webhookinbox.text.TypeList;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Reads the settings of forwarding. */
public final class Destinations {
  /** The Standard Webhooks specification asks for no less. */
  private static final int MIN_KEY_BYTES = 24;

  private static final int USUAL_CONCURRENCY = 32;
  private static final int MAX_CONCURRENCY = 1024;
  private static final String NEW_KEY = "as from: echo whsec_$(openssl rand -base64 24)";

  private Destinations() {}

  /**
   * Reads the destination {@code default}. Each setting comes from the source's {@code own} options
   * if it is set there, and otherwise from the {@code shared} ones.
   */
  public static Optional<Destination> byDefault(Source source, Options own, Options shared) {
    return of(Destination.DEFAULT, source, key -> own.get(key) != null ? own : shared);
  }

  /** Reads a named destination, once for each of its sources. It inherits no setting. */
  public static List<Destination> named(String name, Options options, Map<String, Source> sources) {
    List<String> wanted = TypeList.parse(options.get("SOURCES", "*")).names();
    if (!wanted.contains("*") && (wanted.isEmpty() || !sources.keySet().containsAll(wanted))) {
      options.reject("SOURCES", "set it to some of " + sources.keySet());
    }
    return sources.values().stream()
        .filter(source -> wanted.contains("*") || wanted.contains(source.name()))
        .flatMap(source -> of(name, source, key -> options).stream())
        .toList();
  }

  private static Optional<Destination> of(
      String name, Source source, Function<String, Options> holder) {
    String url = holder.apply("TO").get("TO");
    if (url == null) {
      return Optional.empty();
    }
    Filter filter = Filter.parse(holder.apply("TYPES").get("TYPES", ""));
    int concurrency =
        (int)
            holder
                .apply("CONCURRENCY")
                .number("CONCURRENCY", USUAL_CONCURRENCY, MAX_CONCURRENCY, "requests");
    List<Verifier> signers = new ArrayList<>();
    if (holder.apply("AS").choose("AS", List.of("inbox", "provider")).equals("inbox")) {
      signer(holder.apply("KEY"), "KEY").ifPresent(signers::add);
      // The previous key is read beside the key that replaced it, so that a source with a key of
      // its own does not inherit the shared previous key.
      Options previous = holder.apply("KEY_PREVIOUS");
      previous =
          previous.get("KEY") == null && previous.get("KEY_PREVIOUS") != null
              ? previous
              : holder.apply("KEY");
      if (previous.get("KEY_PREVIOUS") != null) {
        signer(previous, "KEY_PREVIOUS").ifPresent(signers::add);
      }
    } else {
      try {
        source.checkCanSign();
      } catch (GeneralSecurityException e) {
        holder
            .apply("AS")
            .reject(
                "AS",
                "we cannot sign as the sender of "
                    + source
                    + ", since "
                    + e.getMessage()
                    + "; use the form inbox");
      }
    }
    Optional<Target> target = Target.parse(url);
    if (target.isEmpty()) {
      holder.apply("TO").reject("TO", "set it to your app's address, as " + Target.EXPECTED);
    }
    return target.map(found -> new Destination(name, source, found, filter, concurrency, signers));
  }

  private static Optional<Verifier> signer(Options options, String key) {
    String text = options.get(key, "");
    try {
      Verifier signer = Source.standardWebhooks(new Secret(text));
      int bytes = text.replaceFirst("^wh(sec|sk)_", "").replace("=", "").length() * 3 / 4;
      if (key.equals("KEY") && bytes < MIN_KEY_BYTES) {
        options.reject(
            key,
            "it has "
                + bytes
                + " bytes, and needs "
                + MIN_KEY_BYTES
                + ", "
                + NEW_KEY
                + "; keep this one in "
                + options.variable("KEY_PREVIOUS")
                + " until your app has the new one");
      }
      return Optional.of(signer);
    } catch (GeneralSecurityException e) {
      options.reject(key, "set it to a secret that your app shares, " + NEW_KEY);
      return Optional.empty();
    }
  }
}
