package dev.webhookinbox.runner.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.admin.UsageException;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Unusable;
import dev.webhookinbox.fixtures.Samples;
import dev.webhookinbox.json.JsonText;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.runner.output.Terminal;
import dev.webhookinbox.text.Printable;
import dev.webhookinbox.text.Sha256;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

@Command(
    name = "send",
    sortOptions = false,
    header = "Sign an event as its provider would, post it, and print the answer.",
    description = {
      "The body is a file, standard input, a sample, or a native event made from --id and --amount."
          + " Exits with 1 unless the answer is 200.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  webhook-inbox send --id order-1 --amount 500",
      "  webhook-inbox send --source stripe --sample payment_intent.succeeded",
      "  webhook-inbox send --source stripe --sample payment_intent.succeeded --id b --amount 900"
          + " --order 1043",
      "  webhook-inbox send --source github --type push event.json"
    })
final class SendCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "FILE",
      arity = "0..1",
      description = "The body, sent byte for byte. - is standard input, the default.")
  @Nullable String file;

  @Option(
      names = "--source",
      paramLabel = "NAME",
      description = "The source to send as. Default: the only one, or else default.")
  @Nullable String sourceName;

  @Option(
      names = "--id",
      paramLabel = "ID",
      description =
          "The id of a native event, or of an event whose provider sends it in a header. With"
              + " --sample, letters and digits that make it another payment's.")
  @Nullable String id;

  @Option(
      names = "--amount",
      converter = MinorUnits.class,
      paramLabel = "N",
      description = "The amount of a native event or a sample, in minor units such as cents.")
  @Nullable Long amount;

  @Option(
      names = "--order",
      paramLabel = "ID",
      description = "The order that a sample's payment is for.")
  @Nullable String order;

  @Option(
      names = "--sample",
      paramLabel = "NAME",
      description =
          "Send one of the provider's samples. Paddle's, Square's and Razorpay's book as live"
              + " money.")
  @Nullable String sample;

  @Option(names = "--samples", description = "List the provider's samples, and send nothing.")
  boolean listSamples;

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      description = "The event type, for a provider that sends it in a header.")
  @Nullable String type;

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "The server, if it is not on this machine, with or without the source's path.")
  @Nullable String url;

  @Mixin PortOption port;

  static final class MinorUnits implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      try {
        return Long.valueOf(text.strip());
      } catch (NumberFormatException e) {
        throw new TypeConversionException(
            "give a whole number of minor units, such as 900 for 9.00");
      }
    }
  }

  @Override
  public Integer call() throws Exception {
    Source source = Operations.source(sourceName, Workspace.settings().sources());
    if (listSamples) {
      Samples.of(source.provider()).keySet().forEach(Terminal::line);
      Terminal.note("Send one with --sample NAME.");
      return 0;
    }
    String target = target(source);
    String eventType =
        type == null && sample != null ? Samples.typeOf(sample.toLowerCase(Locale.ROOT)) : type;
    if (eventType == null && source.sendsTypeInHeader()) {
      throw new UsageException(
          source.provider() + " sends the event's type in a header: give --type");
    }
    if ((type != null && !source.sendsTypeInHeader())
        || (id != null && sample == null && !source.sendsIdInHeader() && !source.isNative())) {
      throw new UsageException(
          source.provider() + " has no header for that: put the id or type in the body");
    }
    byte[] body = sample == null ? body(source) : sample(source, sample, eventType);
    // The same body gets the same id, so that sending it again is a retry.
    Delivery delivery =
        source.sign(
            body,
            Instant.now(),
            id != null && amount == null && (sample == null || source.moneyTypes().isEmpty())
                ? id
                : "msg_" + Sha256.of("", body).substring(0, 24),
            eventType);
    if (sample != null && source.provider().equals("shopify")) {
      delivery.headers().put("X-Shopify-Test", List.of("true"));
    }
    Client.Reply reply = Client.post(target, delivery);
    Terminal.lines(reply.toString());
    if (source.read(delivery) instanceof Unusable unusable && reply.status() == 200) {
      Terminal.note("It is held, and not applied: " + unusable.problem().message());
    } else if (reply.body().contains("\"held\":true")) {
      Terminal.note(
          "It is held, since it conflicts with what the inbox has. The command held says how.");
    }
    return reply.status() == 200 ? 0 : 1;
  }

  private byte[] body(Source source) throws IOException {
    if (order != null || (file != null && amount != null)) {
      throw new UsageException("--order goes only with --sample, and --amount never with a FILE");
    }
    if (source.isNative() ? (id == null) != (amount == null) : amount != null) {
      throw new UsageException(
          "--id and --amount go together, and make an event for a native source only");
    }
    if (id != null && id.indexOf('\uFFFD') >= 0) {
      throw new UsageException(
          "--id has non-ASCII text that this locale cannot read: set LC_ALL=C.UTF-8");
    }
    if (id != null && amount != null) {
      return payment(id, amount);
    }
    if (file == null && Terminal.isInteractive()) {
      throw new UsageException("nothing to send: give a FILE, --sample, or --id and --amount");
    }
    return Input.read(requireNonNullElse(file, "-"));
  }

  private byte[] sample(Source source, String name, @Nullable String eventType) {
    if (file != null) {
      throw new UsageException("give only one of FILE and --sample");
    }
    Map<String, byte[]> samples = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    samples.putAll(Samples.of(source.provider()));
    byte[] body = samples.get(name);
    if (body == null) {
      throw new UsageException(
          source.provider()
              + " has no sample "
              + Printable.quoted(name)
              + "; it has "
              + samples.keySet());
    }
    if (id == null && amount == null && order == null) {
      return body;
    }
    // With no id, each order or amount is a payment of its own.
    String mark = id != null ? id : order != null ? order : String.valueOf(amount);
    return new SampleVariant(
            mark.matches("[A-Za-z0-9]{1,32}") ? mark : Sha256.of(mark).substring(0, 8),
            amount,
            order)
        .of(new Delivery(source.headers(name, eventType), body, Instant.now()), source);
  }

  static byte[] payment(String id, long amount) {
    return ("{\"id\":" + JsonText.quote(id) + ",\"amount\":" + amount + "}").getBytes(UTF_8);
  }

  private String target(Source source) {
    if (url == null) {
      return "http://127.0.0.1:" + port.port() + source.path();
    }
    if (!url.matches("(?i)https?://[^\\s/]+\\S*")) {
      throw new UsageException("--url must start with http:// or https://");
    }
    String base = url.replaceFirst("/+$", "");
    return base.matches(".*[^/]/webhook(/[^/]+)?") ? base : base + source.path();
  }
}
