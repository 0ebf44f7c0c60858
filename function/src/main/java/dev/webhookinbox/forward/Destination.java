package dev.webhookinbox.forward;

import static java.util.Objects.requireNonNull;

import dev.webhookinbox.books.StoredEntry;
import dev.webhookinbox.books.StoredEvent;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Origin;
import dev.webhookinbox.http.Target;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.signature.Verifier;
import dev.webhookinbox.text.Sha256;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Where one source's events go for one app, and in which form. Its string holds no credential. */
public final class Destination {
  /** The name of the destination that is set up by the variables that name no app. */
  public static final String DEFAULT = "default";

  private record Envelope(String type, Instant timestamp, StoredEvent data) {}

  private static final String SIGNATURE = "webhook-signature";

  private final String name;
  private final Source source;
  private final Target target;
  private final Filter filter;
  private final int concurrency;

  /** Empty for the form {@code provider}, which the source signs. */
  private final List<Verifier> signers;

  Destination(
      String name,
      Source source,
      Target target,
      Filter filter,
      int concurrency,
      List<Verifier> signers) {
    this.name = name;
    this.source = source;
    this.target = target;
    this.filter = filter;
    this.concurrency = concurrency;
    this.signers = signers;
  }

  public String name() {
    return name;
  }

  public Source source() {
    return source;
  }

  Target target() {
    return target;
  }

  Filter filter() {
    return filter;
  }

  int concurrency() {
    return concurrency;
  }

  /** Whether the destination has the form {@code provider}, which sends the original body. */
  boolean needsBody() {
    return signers.isEmpty();
  }

  /** Whether the operator can have this event sent, whether or not it has been. */
  public boolean canSend(StoredEvent event) {
    return !event.origin().equals(Origin.HISTORY.label())
        && filter.wants(event, source)
        && (event.bodyBytes() != null || !needsBody());
  }

  /** The time in the body, or else that of the latest entry, or else the time of receipt. */
  Instant occurredAt(StoredEvent event, byte @Nullable [] body) {
    return Optional.ofNullable(body)
        .flatMap(source::occurredAt)
        .or(() -> event.entries().stream().map(StoredEntry::at).max(Comparator.naturalOrder()))
        .orElse(event.receivedAt());
  }

  /** Builds the request for a parcel, signed at {@code now}. */
  Delivery request(Parcel parcel, Instant now) throws GeneralSecurityException {
    StoredEvent event = parcel.event();
    long generation = parcel.debt().generation();
    // The id is made only of values that restoring a backup cannot change.
    String id =
        "msg_"
            + Sha256.of(
                    event.source() + '\0' + event.id() + (generation == 0 ? "" : "\0" + generation))
                .substring(0, 32);
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.put("Content-Type", List.of("application/json"));
    headers.put("webhook-id", List.of(id));
    headers.putAll(target.headers());
    if (needsBody()) {
      byte[] body = requireNonNull(parcel.body());
      Delivery signed =
          source.sign(
              new Delivery(event.delivery(source, body).headers(), body, now),
              generation == 0 ? event.id() : id);
      headers.putAll(signed.headers());
      return new Delivery(headers, signed.body(), now);
    }
    byte[] body =
        JsonText.bytes(
            new Envelope(
                event.type(), occurredAt(event, parcel.body()), event.withBody(parcel.body())));
    List<String> signatures = new ArrayList<>();
    for (Verifier signer : signers) {
      headers.putAll(signer.sign(new Delivery(Map.of(), body, now), id).headers());
      signatures.addAll(requireNonNull(headers.get(SIGNATURE)));
    }
    headers.put(SIGNATURE, List.of(String.join(" ", signatures)));
    return new Delivery(headers, body, now);
  }

  @Override
  public String toString() {
    return (name.equals(DEFAULT) ? "" : name + " at ") + target;
  }
}
