package dev.webhookinbox.signature;

import java.util.List;

/** The algorithms with which a sender may sign. */
public enum Algorithm {
  SHA256("HmacSHA256", 32),
  SHA512("HmacSHA512", 64),
  SHA1("HmacSHA1", 20),
  ED25519("Ed25519", 64);

  public static final List<Algorithm> HMACS = List.of(SHA256, SHA512, SHA1);

  final String jdkName;
  final int signatureBytes;

  Algorithm(String jdkName, int signatureBytes) {
    this.jdkName = jdkName;
    this.signatureBytes = signatureBytes;
  }
}
