package dev.webhookinbox.provider;

import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.text.Secret;
import dev.webhookinbox.text.Sha256;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * What one source needs to call its provider's API.
 *
 * @param live whether what it lists is live money
 */
public record ApiAccess(Api api, Secret key, URI url, boolean live, SyncSettings settings) {
  /** Null unless the source has a key. */
  static @Nullable ApiAccess of(Provider provider, boolean sandbox, Options options, ZoneId zone) {
    Secret key = options.secret("API_KEY");
    if (key == null) {
      return null;
    }
    Api api = provider.api(key);
    if (api == null) {
      options.reject(
          "API_KEY",
          "this provider has no sync: only stripe, paypal, paddle, square and razorpay do");
      return null;
    }
    String url = options.get("API_URL", api.url(sandbox)).replaceFirst("/+$", "");
    if (!isSafeOrigin(url)) {
      options.reject(
          "API_URL",
          "set it to https://, a host, and perhaps a port; http:// is only for loopback");
      return null;
    }
    boolean live = requireNonNullElse(api.isLive(), !sandbox && !url.contains("sandbox"));
    if (!key.reveal().matches("[!-~]+")) {
      options.reject("API_KEY", "it has a space, or a character that no key has: copy it again");
    } else if (api.login() != null && !key.reveal().matches("[^:]+:[^:]+")) {
      options.reject("API_KEY", "set it to the app's client id, a colon, and its secret");
    } else if (live && sandbox) {
      options.reject("API_KEY", "it is a live key, and this source is a sandbox");
    } else if (!live && !sandbox && !api.marksItsMode()) {
      options.reject(
          "API_KEY",
          "it is for test mode, and this source counts as live: set "
              + options.variable("LIVE")
              + "=false, or use a live key");
    }
    return new ApiAccess(
        api, key, URI.create(url), live, SyncSettings.of(provider, api, options, zone));
  }

  /** Tells one key and host from another, and reveals neither. */
  public String fingerprint() {
    return Sha256.of(url + " " + key.reveal()).substring(0, 12);
  }

  private static boolean isSafeOrigin(String url) {
    if (!url.matches("(?i)(https://[^/?#@]+|http://(127(\\.\\d+){3}|localhost|\\[::1])(:\\d+)?)")) {
      return false;
    }
    try {
      URI parsed = new URI(url);
      return parsed.getHost() != null && parsed.getPort() <= 65_535;
    } catch (URISyntaxException e) {
      return false;
    }
  }
}
