package dev.webhookinbox.signature;

import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.event.Refusal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Why a captured delivery's signature fails, found by trying the mistakes that people make until it
 * matches. It never shows an expected signature.
 *
 * @param authentic whether the delivery passes as it is
 * @param findings each mistake, in a sentence that says how to mend it
 */
public record Diagnosis(boolean authentic, List<String> findings) {
  /**
   * Examines {@code delivery} as sent to the owner of {@code keyring}.
   *
   * @param others the other sources' keys, by what to say if one of them signed it
   */
  public static Diagnosis of(Delivery delivery, Keyring keyring, Map<String, Keyring> others) {
    Problem problem;
    try {
      String secret = keyring.authenticate(delivery);
      return new Diagnosis(
          true, List.of("The signature is right, under the " + secret + " secret."));
    } catch (Refusal refusal) {
      problem = refusal.problem();
    }
    List<Guess<Verifier>> signers = suspects(keyring, others);
    for (Guess<Supplier<byte[]>> body : BodyMistakes.of(delivery.body())) {
      Delivery guess = new Delivery(delivery.headers(), body.value().get(), delivery.receivedAt());
      for (Guess<Verifier> signer : signers) {
        if (matches(signer.value(), guess)) {
          List<String> findings = new ArrayList<>(body.findings());
          findings.addAll(signer.findings());
          try {
            keyring.window().check(signer.value(), guess);
          } catch (Refusal late) {
            findings.add(
                (findings.isEmpty()
                        ? "The signature is right, but not the time; "
                        : "The time is wrong too; ")
                    + late.problem().message()
                    + ".");
          }
          return new Diagnosis(false, findings);
        }
      }
    }
    // The compressed bytes cannot be rebuilt and tested, so this finding is only a suspicion.
    boolean unpacked =
        delivery.header("Content-Encoding").stream()
                .anyMatch(value -> value.toLowerCase(Locale.ROOT).contains("gzip"))
            && !Arrays.equals(Arrays.copyOf(delivery.body(), 2), new byte[] {0x1f, (byte) 0x8b});
    if (unpacked && problem.code() == Problem.Code.SIGNATURE_MISMATCH) {
      return new Diagnosis(
          false,
          List.of(
              "The headers say gzip, and the body is not: if the sender signed the compressed"
                  + " bytes, stop whatever unpacks them on the way."));
    }
    return new Diagnosis(
        false,
        List.of(
            problem.code() == Problem.Code.SIGNATURE_MISMATCH
                ? "No common mistake explains it. Most likely the secret is another endpoint's or"
                    + " another mode's, or the body's content was changed."
                : "The headers cannot be checked; " + problem.message() + "."));
  }

  /** Our own verifiers, then every mistaken one; those with the fewest mistakes first. */
  private static List<Guess<Verifier>> suspects(Keyring keyring, Map<String, Keyring> others) {
    List<Guess<Verifier>> guesses = new ArrayList<>();
    for (Verifier ours : keyring.verifiers()) {
      guesses.add(Guess.of(ours));
      guesses.addAll(ours.mistakes());
    }
    others.forEach(
        (finding, other) -> {
          for (Verifier theirs : other.verifiers()) {
            guesses.add(Guess.of(theirs, finding));
            if (keyring.current() instanceof Signer ours && theirs instanceof Signer their) {
              SignerMistakes.add(guesses, Guess.of(ours.recipe(), finding), their.secret());
            }
          }
        });
    guesses.sort(Comparator.comparingInt(guess -> guess.findings().size()));
    return guesses;
  }

  private static boolean matches(Verifier verifier, Delivery delivery) {
    try {
      return verifier.matches(delivery);
    } catch (Refusal unfit) {
      return false;
    }
  }
}
