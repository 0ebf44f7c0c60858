package dev.webhookinbox.runner.command;

import dev.webhookinbox.admin.Operations;
import dev.webhookinbox.event.Money;
import dev.webhookinbox.ledger.PaymentState;
import dev.webhookinbox.runner.output.Terminal;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "accept",
    sortOptions = false,
    header = "Accept that a payment is refunded beyond its amount.",
    description = {"No total moves. The payment needs attention again if more is refunded.", ""},
    footer = {
      "",
      "Example: webhook-inbox accept paypal:payment:8MC585209K --why 'we paid the postage too'"
    })
final class AcceptCommand extends ResultCommand {
  @Parameters(paramLabel = "KEY", description = "The payment's, from status.")
  String key = "";

  @Option(names = "--why", paramLabel = "TEXT", description = "The reason, which is kept.")
  @Nullable String why;

  @Override
  int run(Operations operations) {
    PaymentState payment = operations.accept(arguments().with("key", key));
    result.print(
        payment,
        () ->
            Terminal.line(
                "Accepted that "
                    + new Money(payment.refunded(), payment.currency())
                    + " is refunded of a payment of "
                    + new Money(payment.gross(), payment.currency())
                    + "."));
    return 0;
  }
}
