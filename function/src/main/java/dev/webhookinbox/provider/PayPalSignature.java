package dev.webhookinbox.provider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Problem.Code;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.event.Seal;
import dev.webhookinbox.http.Certificates;
import dev.webhookinbox.signature.Encoding;
import dev.webhookinbox.signature.Guess;
import dev.webhookinbox.signature.Header;
import dev.webhookinbox.signature.TimeFormat;
import dev.webhookinbox.signature.Verifier;
import dev.webhookinbox.text.Secret;
import dev.webhookinbox.text.Sha256;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * PayPal's RSA signature. It covers only a CRC32 of the body, which anyone can match: see {@link
 * #seal}.
 *
 * @param pinned null to fetch the certificate that each delivery names
 */
record PayPalSignature(Secret webhookId, @Nullable Pinned pinned, Certificates certificates)
    implements Verifier {
  /** Certificates that the operator trusts and, to play the sender, a private key. */
  record Pinned(List<X509Certificate> certificates, @Nullable PrivateKey key) {
    static Pinned read(Path file) throws IOException, GeneralSecurityException {
      String pem = new String(Files.readAllBytes(file), UTF_8);
      List<X509Certificate> certificates = new ArrayList<>();
      for (byte[] block : blocks(pem, "CERTIFICATE")) {
        certificates.add(Certificates.parse(block));
      }
      // A file may hold a whole chain, whose authorities sign certificates and not webhooks.
      List<X509Certificate> chain = List.copyOf(certificates);
      certificates.removeIf(each -> chain.stream().anyMatch(other -> isIssuedBy(other, each)));
      if (certificates.isEmpty()) {
        throw new CertificateException("the file has no certificate");
      }
      List<byte[]> keys = blocks(pem, "PRIVATE KEY");
      return new Pinned(
          certificates,
          keys.isEmpty()
              ? null
              : KeyFactory.getInstance("RSA")
                  .generatePrivate(new PKCS8EncodedKeySpec(keys.get(0))));
    }

    private static boolean isIssuedBy(X509Certificate certificate, X509Certificate authority) {
      return certificate.getIssuerX500Principal().equals(authority.getSubjectX500Principal())
          && !certificate.getSubjectX500Principal().equals(authority.getSubjectX500Principal());
    }

    private static List<byte[]> blocks(String pem, String label) {
      return Pattern.compile("-----BEGIN " + label + "-----([^-]*)-----END")
          .matcher(pem)
          .results()
          .map(block -> Base64.getMimeDecoder().decode(block.group(1)))
          .toList();
    }
  }

  static final String CERTIFICATE_URL = "PAYPAL-CERT-URL";

  /** The request names an algorithm too. That name is ignored, since a forger could choose it. */
  private static final String ALGORITHM = "SHA256withRSA";

  private static final Header ID = Header.named("PAYPAL-TRANSMISSION-ID");
  private static final Header TIME = Header.named("PAYPAL-TRANSMISSION-TIME");
  private static final Header SIGNATURE = Header.named("PAYPAL-TRANSMISSION-SIG");
  private static final Pattern PAYPALS_OWN =
      Pattern.compile(
          "https://api(-m)?(\\.sandbox)?\\.paypal\\.com/v1/notifications/certs/CERT-[A-Za-z0-9-]{1,100}");

  /** A transmission id is good for one body only. */
  static @Nullable Seal seal(Delivery delivery) {
    String id = ID.value(delivery);
    return id == null ? null : new Seal(Sha256.of(id), Sha256.of("", delivery.body()));
  }

  @Override
  public boolean matches(Delivery delivery) throws Refusal {
    String signature = SIGNATURE.value(delivery);
    String id = ID.value(delivery);
    if (signature == null || id == null) {
      throw new Refusal(
          Code.SIGNATURE_MISSING, "no signature: send it as " + SIGNATURE + ", with " + ID);
    }
    long signedAt = TimeFormat.ISO.read(TIME, delivery);
    try {
      byte[] bytes = Base64.getDecoder().decode(signature);
      byte[] text = signedText(id, requireNonNull(TIME.value(delivery)), delivery.body());
      return anyVerifies(
          pinned != null ? pinned.certificates : List.of(fetch(delivery, signedAt)), text, bytes);
    } catch (IllegalArgumentException | GeneralSecurityException e) {
      throw new Refusal(
          Code.SIGNATURE_MALFORMED,
          "expected an RSA signature in base64 as "
              + SIGNATURE
              + ", under a certificate that was valid then");
    }
  }

  /**
   * A key of the wrong size or kind cannot check the signature at all. This throws only if that is
   * true of every key.
   */
  private static boolean anyVerifies(List<X509Certificate> trusted, byte[] text, byte[] signature)
      throws GeneralSecurityException {
    int unfit = 0;
    for (X509Certificate certificate : trusted) {
      try {
        Signature rsa = Signature.getInstance(ALGORITHM);
        rsa.initVerify(certificate.getPublicKey());
        rsa.update(text);
        if (rsa.verify(signature)) {
          return true;
        }
      } catch (GeneralSecurityException e) {
        if (++unfit == trusted.size()) {
          throw e;
        }
      }
    }
    return false;
  }

  @Override
  public OptionalLong signedAt(Delivery delivery) throws Refusal {
    return OptionalLong.of(TimeFormat.ISO.read(TIME, delivery));
  }

  @Override
  public Delivery sign(Delivery unsigned, String eventId) throws GeneralSecurityException {
    if (pinned == null || pinned.key == null) {
      throw new GeneralSecurityException(
          "only PayPal has the private key: for a trial, set the source's CERTIFICATE to a PEM file"
              + " with a certificate and its key");
    }
    String id = UUID.randomUUID().toString();
    String time = TimeFormat.ISO.write(unsigned.receivedAt());
    Signature rsa = Signature.getInstance(ALGORITHM);
    rsa.initSign(pinned.key);
    rsa.update(signedText(id, time, unsigned.body()));
    Map<String, List<String>> headers = new HashMap<>(unsigned.headers());
    ID.write(id, headers);
    TIME.write(time, headers);
    SIGNATURE.write(Encoding.BASE64.encode(rsa.sign()), headers);
    headers.put("PAYPAL-AUTH-ALGO", List.of(ALGORITHM));
    return new Delivery(headers, unsigned.body(), unsigned.receivedAt());
  }

  @Override
  public List<Guess<Verifier>> mistakes() {
    return List.of(
        new Guess<>(
            new PayPalSignature(new Secret("WEBHOOK_ID"), pinned, certificates),
            List.of(
                "It comes from PayPal's simulator, which signs for the webhook id WEBHOOK_ID and"
                    + " not for yours.")));
  }

  @SuppressWarnings("JavaUtilDate") // The certificate's own API.
  private X509Certificate fetch(Delivery delivery, long signedAt)
      throws Refusal, CertificateException {
    String url = Header.named(CERTIFICATE_URL).value(delivery);
    if (url == null || !PAYPALS_OWN.matcher(url).matches()) {
      throw new Refusal(
          Code.SIGNATURE_MALFORMED,
          "expected one of PayPal's own certificates in " + CERTIFICATE_URL);
    }
    X509Certificate certificate = certificates.at(URI.create(url), delivery.receivedAt());
    certificate.checkValidity(new Date(signedAt * 1000));
    return certificate;
  }

  private byte[] signedText(String id, String time, byte[] body) {
    CRC32 checksum = new CRC32();
    checksum.update(body);
    return String.join("|", id, time, webhookId.reveal(), Long.toString(checksum.getValue()))
        .getBytes(UTF_8);
  }
}
