package dev.webhookinbox.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.webhookinbox.text.Printable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import okhttp3.Credentials;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import org.jspecify.annotations.Nullable;

/**
 * The proxy and the extra trusted roots that {@code HTTPS_PROXY}, {@code HTTP_PROXY}, {@code
 * NO_PROXY} and {@code SSL_CERT_FILE} name.
 */
record Network(Map<String, String> variables) {
  private static final Pattern ADDRESS = Pattern.compile("[0-9]{1,3}(\\.[0-9]{1,3}){3}|.*:.*");

  /** How a request goes. {@code proxy} is null if the variables name none for it. */
  record Route(boolean secure, @Nullable HttpUrl proxy) {}

  Route routeTo(HttpUrl url) throws IOException {
    String name = url.isHttps() ? "HTTPS_PROXY" : "HTTP_PROXY";
    String text = get(name);
    if (text.isEmpty() || isDirect(url.host())) {
      return new Route(url.isHttps(), null);
    }
    HttpUrl proxy = HttpUrl.parse(text.contains("://") ? text : "http://" + text);
    if (proxy == null || proxy.isHttps()) {
      throw new IOException(name + " must be an http:// URL");
    }
    return new Route(url.isHttps(), proxy);
  }

  OkHttpClient.Builder configure(OkHttpClient.Builder client, Route route) throws IOException {
    HttpUrl proxy = route.proxy;
    if (proxy != null) {
      client.proxy(
          new Proxy(
              Proxy.Type.HTTP, InetSocketAddress.createUnresolved(proxy.host(), proxy.port())));
      String credentials = Credentials.basic(proxy.username(), proxy.password(), UTF_8);
      client.proxyAuthenticator(
          (any, refused) ->
              proxy.username().isEmpty() || refused.request().header("Proxy-Authorization") != null
                  ? null
                  : refused
                      .request()
                      .newBuilder()
                      .header("Proxy-Authorization", credentials)
                      .build());
    }
    if (route.secure && !get("SSL_CERT_FILE").isEmpty()) {
      try {
        X509TrustManager trust = trusting(Path.of(get("SSL_CERT_FILE")));
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, new TrustManager[] {trust}, null);
        client.sslSocketFactory(tls.getSocketFactory(), trust);
      } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
        throw new IOException(
            "SSL_CERT_FILE must be a readable file of PEM certificates: " + Printable.firstLine(e),
            e);
      }
    }
    return client;
  }

  /** Whether the host is on this machine or a private network, or is named in {@code NO_PROXY}. */
  boolean isDirect(String host) {
    InetAddress address = address(host);
    if (address == null ? !host.contains(".") || host.endsWith(".localhost") : isPrivate(address)) {
      return true;
    }
    return Stream.of(get("NO_PROXY").toLowerCase(Locale.ROOT).split("[,\\s]+"))
        .map(entry -> entry.replaceFirst("^\\*?\\.", "").replaceFirst("^([^:]*):[0-9]+$", "$1"))
        .anyMatch(entry -> entry.equals("*") || ("." + host).endsWith("." + entry));
  }

  private static @Nullable InetAddress address(String host) {
    try {
      return ADDRESS.matcher(host).matches() ? InetAddress.getByName(host) : null;
    } catch (UnknownHostException e) {
      return null;
    }
  }

  private static boolean isPrivate(InetAddress address) {
    byte[] bytes = address.getAddress();
    return address.isLoopbackAddress()
        || address.isSiteLocalAddress()
        || address.isLinkLocalAddress()
        || (bytes.length == 16 && (bytes[0] & 0xfe) == 0xfc);
  }

  private String get(String name) {
    return variables
        .getOrDefault(name.toLowerCase(Locale.ROOT), variables.getOrDefault(name, ""))
        .strip();
  }

  private static X509TrustManager trusting(Path file) throws IOException, GeneralSecurityException {
    List<Certificate> roots = new ArrayList<>(List.of(trustManager(null).getAcceptedIssuers()));
    try (InputStream in = Files.newInputStream(file)) {
      roots.addAll(CertificateFactory.getInstance("X.509").generateCertificates(in));
    }
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    for (int i = 0; i < roots.size(); i++) {
      store.setCertificateEntry("root" + i, roots.get(i));
    }
    return trustManager(store);
  }

  /** With no store, it trusts the JDK's roots. */
  private static X509TrustManager trustManager(@Nullable KeyStore store)
      throws GeneralSecurityException {
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return (X509TrustManager) factory.getTrustManagers()[0];
  }
}
