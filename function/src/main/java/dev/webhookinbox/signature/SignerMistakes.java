package dev.webhookinbox.signature;

import dev.webhookinbox.text.Printable;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;

/** The ways in which a sender's key or recipe may differ from ours. */
final class SignerMistakes {
  private SignerMistakes() {}

  static List<Guess<Verifier>> of(Signer ours) {
    List<Guess<Verifier>> guesses = new ArrayList<>();
    recipes(ours.recipe()).forEach(recipe -> addKeys(guesses, recipe, ours.secret()));
    return guesses;
  }

  private static List<Guess<Recipe>> recipes(Recipe ours) {
    List<Guess<Recipe>> recipes = new ArrayList<>(List.of(Guess.of(ours)));
    Header header = ours.signature();
    Encoding other = ours.encoding() == Encoding.HEX ? Encoding.BASE64 : Encoding.HEX;
    String encoding =
        "The signature is written in "
            + other.label()
            + ", and must be in "
            + ours.encoding().label();
    recipes.add(Guess.of(ours.withSignature(header, other), encoding + "."));
    recipes.add(
        Guess.of(
            ours.withSignature(header.item("", header.separators()), ours.encoding()),
            "The signature lacks its prefix, " + Printable.quoted(header.prefix()) + "."));
    String mustSign = ", and must sign " + Printable.of(ours.signed()) + ".";
    for (String signed :
        List.of("{body}", "{timestamp}{body}", "{timestamp}.{body}", "{timestamp}:{body}")) {
      recipes.add(
          Guess.of(ours.over(signed, ours.timestamp()), "The sender signed " + signed + mustSign));
    }
    String mustUse = ", and must use " + ours.algorithm().jdkName + ".";
    for (Algorithm algorithm : Algorithm.HMACS) {
      String finding = "The sender used " + algorithm.jdkName + mustUse;
      recipes.add(Guess.of(ours.withKey(algorithm, ours.keyEncoding()), finding));
    }
    String url = ours.url();
    if (!url.isEmpty()) {
      String slash = url.endsWith("/") ? url.substring(0, url.length() - 1) : url + "/";
      String scheme =
          url.startsWith("https:")
              ? url.replaceFirst("https:", "http:")
              : url.replaceFirst("http:", "https:");
      for (String signed : List.of(slash, scheme)) {
        recipes.add(
            Guess.of(
                ours.withUrl(signed),
                "The sender signed the URL " + signed + ": set the source's URL to that."));
      }
    }
    return recipes;
  }

  private static void addKeys(List<Guess<Verifier>> guesses, Guess<Recipe> guess, String secret) {
    add(guesses, guess, secret);
    Recipe recipe = guess.value();
    for (Encoding encoding : Encoding.values()) {
      if (encoding != recipe.keyEncoding()) {
        String finding =
            "The key rule is wrong: the sender takes the secret as "
                + encoding.label()
                + ", and this source takes it as "
                + recipe.keyEncoding().label()
                + ".";
        add(guesses, guess.and(recipe.withKey(recipe.algorithm(), encoding), finding), secret);
      }
    }
    Recipe asText = recipe.withKey(recipe.algorithm(), Encoding.TEXT);
    add(
        guesses,
        guess.and(
            asText,
            "The key rule is wrong: the sender's key is the secret's text without its prefix."),
        Signer.withoutPrefix(secret));
    String quoted = "The sender's copy of the secret is in quotes: remove them.";
    for (String quote : List.of("\"", "'")) {
      add(guesses, guess.and(recipe, quoted), quote + secret + quote);
    }
    String newline = "The sender's copy of the secret ends in a newline: remove it.";
    for (String end : List.of("\n", "\r\n")) {
      add(guesses, guess.and(recipe, newline), secret + end);
    }
  }

  static void add(List<Guess<Verifier>> guesses, Guess<Recipe> recipe, String secret) {
    try {
      guesses.add(recipe.and(new Signer(recipe.value(), secret)));
    } catch (GeneralSecurityException e) {
      // The secret is not a valid key under this recipe, so the sender cannot have used it.
    }
  }
}
