package dev.webhookinbox.provider;

import dev.webhookinbox.fixtures.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Base64;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** A certificate and its key, made for this run, that stand in for PayPal's. */
final class PayPalKeys {
  static final X509Certificate CERTIFICATE;
  static final PrivateKey KEY;

  /** Both as PEM, with a certificate that signs nothing before ours. */
  static final Path FILE;

  static {
    try {
      Path store = Scratch.folder().resolve("keys.p12");
      String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
      new ProcessBuilder(
              keytool,
              "-genkeypair",
              "-keyalg",
              "RSA",
              "-keysize",
              "1024", // Tests sign thousands of bodies, and a longer key takes six times as long.
              "-dname",
              "CN=stand-in",
              "-startdate",
              "2027/01/01",
              "-validity",
              "30",
              "-storepass",
              "secret",
              "-keystore",
              store.toString())
          .start()
          .waitFor();
      KeyStore keys = KeyStore.getInstance(store.toFile(), "secret".toCharArray());
      CERTIFICATE = (X509Certificate) keys.getCertificate("mykey");
      KEY = (PrivateKey) keys.getKey("mykey", "secret".toCharArray());
      Scratch.delete(store.getParent());
      FILE = Files.createTempFile("paypal", ".pem");
      FILE.toFile().deleteOnExit();
      Files.writeString(
          FILE,
          "\uFEFF"
              + pem("PRIVATE KEY", KEY.getEncoded())
              + pem("CERTIFICATE", anotherCertificate().getEncoded())
              + pem("CERTIFICATE", CERTIFICATE.getEncoded()));
    } catch (IOException | GeneralSecurityException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private PayPalKeys() {}

  private static X509Certificate anotherCertificate() throws GeneralSecurityException {
    TrustManagerFactory roots = TrustManagerFactory.getInstance("PKIX");
    roots.init((KeyStore) null);
    return ((X509TrustManager) roots.getTrustManagers()[0]).getAcceptedIssuers()[0];
  }

  static String pem(String label, byte[] bytes) {
    return "-----BEGIN %s-----\r\n%s\r\n-----END %1$s-----\r\n"
        .formatted(label, Base64.getMimeEncoder().encodeToString(bytes));
  }
}
