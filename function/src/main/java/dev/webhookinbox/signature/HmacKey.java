package dev.webhookinbox.signature;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** A shared secret. */
final class HmacKey implements Key {
  private final SecretKeySpec secret;
  private volatile @Nullable Mac prototype;

  HmacKey(Algorithm algorithm, byte[] secret) {
    this.secret = new SecretKeySpec(secret, algorithm.jdkName);
  }

  @Override
  public byte[] sign(List<byte[]> message) throws GeneralSecurityException {
    Mac mac = newMac();
    for (byte[] part : message) {
      mac.update(part);
    }
    return mac.doFinal();
  }

  @Override
  public boolean verify(List<byte[]> message, List<byte[]> signatures)
      throws GeneralSecurityException {
    byte[] expected = sign(message);
    boolean matched = false;
    for (byte[] signature : signatures) {
      matched |= MessageDigest.isEqual(expected, signature);
    }
    return matched;
  }

  /** Finding a JCA provider is slow, above all the first time, so it is done once, on first use. */
  private Mac newMac() throws GeneralSecurityException {
    Mac keyed = prototype;
    if (keyed == null) {
      keyed = Mac.getInstance(secret.getAlgorithm());
      keyed.init(secret);
      prototype = keyed;
    }
    try {
      return (Mac) keyed.clone();
    } catch (CloneNotSupportedException e) {
      throw new GeneralSecurityException(e);
    }
  }
}
