package dev.webhookinbox.signature;

import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Refusal;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.spec.EdECPrivateKeySpec;
import java.security.spec.NamedParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** A sender's public key, with its private key too if we sign as that sender. */
final class Ed25519Key implements Key {
  private static final String NAME = Algorithm.ED25519.jdkName;
  private static final int KEY_BYTES = 32;
  private static final byte[] X509_PREFIX = HexFormat.of().parseHex("302a300506032b6570032100");

  /** The number is limited because each costs a pass over the body, and anyone can send them. */
  private static final int MAX_SIGNATURES = 4;

  private final PublicKey publicKey;
  private final byte[] seed;

  /** Takes a public key, or a private seed followed by its public key. */
  Ed25519Key(byte[] key) throws GeneralSecurityException {
    if (key.length != KEY_BYTES && key.length != 2 * KEY_BYTES) {
      throw new InvalidKeyException("an Ed25519 key has 32 or 64 bytes");
    }
    seed = Arrays.copyOf(key, key.length - KEY_BYTES);
    ByteBuffer x509 = ByteBuffer.allocate(X509_PREFIX.length + KEY_BYTES);
    x509.put(X509_PREFIX).put(key, seed.length, KEY_BYTES);
    publicKey = KeyFactory.getInstance(NAME).generatePublic(new X509EncodedKeySpec(x509.array()));
    Signature.getInstance(NAME).initVerify(publicKey); // Refuses a point that is off the curve.
  }

  @Override
  public byte[] sign(List<byte[]> message) throws GeneralSecurityException {
    if (seed.length == 0) {
      throw new InvalidKeyException("a public key (whpk_) cannot sign: use the secret key (whsk_)");
    }
    Signature signer = Signature.getInstance(NAME);
    signer.initSign(
        KeyFactory.getInstance(NAME)
            .generatePrivate(new EdECPrivateKeySpec(NamedParameterSpec.ED25519, seed)));
    return withMessage(signer, message).sign();
  }

  @Override
  public boolean verify(List<byte[]> message, List<byte[]> signatures)
      throws GeneralSecurityException, Refusal {
    if (signatures.size() > MAX_SIGNATURES) {
      throw new Refusal(
          Problem.Code.SIGNATURE_MALFORMED,
          "send at most " + MAX_SIGNATURES + " Ed25519 signatures");
    }
    for (byte[] signature : signatures) {
      Signature verifier = Signature.getInstance(NAME);
      verifier.initVerify(publicKey);
      try {
        if (withMessage(verifier, message).verify(signature)) {
          return true;
        }
      } catch (SignatureException e) {
        // The signature is not a point on the curve, which makes it simply a wrong one.
      }
    }
    return false;
  }

  private static Signature withMessage(Signature signature, List<byte[]> message)
      throws SignatureException {
    for (byte[] part : message) {
      signature.update(part);
    }
    return signature;
  }
}
