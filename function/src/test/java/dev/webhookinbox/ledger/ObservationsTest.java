package dev.webhookinbox.ledger;

import static dev.webhookinbox.ledger.Examples.PAID;
import static dev.webhookinbox.ledger.Examples.capture;
import static dev.webhookinbox.ledger.Examples.datedByReceipt;
import static dev.webhookinbox.ledger.Examples.figure;
import static dev.webhookinbox.ledger.Examples.order;
import static dev.webhookinbox.ledger.Examples.refund;
import static dev.webhookinbox.ledger.Examples.refundedSoFar;
import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.event.Observation;
import dev.webhookinbox.event.Observation.RefundedSoFar;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What can be read from the set of a payment's observations, before any entry is due. */
class ObservationsTest {
  @Test
  void oneMovementWithAnyLabelsNeedsNoFurtherSettling() {
    assertThat(of(PAID).isOneMovement()).isTrue();
    assertThat(of(order("1042"), PAID, order("1043")).isOneMovement()).isTrue();
    assertThat(of(order("1042")).isOneMovement()).isTrue();
  }

  @Test
  void secondMovementOrAnyOtherObservationNeedsFurtherSettling() {
    assertThat(of(PAID, capture("part", 600, 1)).isOneMovement()).isFalse();
    assertThat(of(refundedSoFar(300, 1)).isOneMovement()).isFalse();
  }

  @Test
  void runningSumIsTakenFromTheEventThatGivesTheSumBeforeIt() {
    RefundedSoFar withStep = new RefundedSoFar(figure("sum", 500, 2), 200);

    assertThat(of(refundedSoFar(500, 1), withStep).runningSums()).containsExactly(withStep);
    assertThat(of(withStep, refundedSoFar(500, 3)).runningSums()).containsExactly(withStep);
  }

  @Test
  void runningSumThatIsToldTwiceHasTheEarlierTime() {
    assertThat(of(refundedSoFar(500, 2), refundedSoFar(500, 1)).runningSums())
        .containsExactly(refundedSoFar(500, 1));
  }

  @Test
  void refundIsDatedByReceiptOnlyWhileItHasTheTimeOfItsOwnReceipt() {
    Observations observed = of(datedByReceipt(refund("late", 300, 2)));

    assertThat(observed.isDatedByReceipt(refund("late", 300, 2).entry())).isTrue();
    assertThat(observed.isDatedByReceipt(refund("late", 300, 1).entry())).isFalse();
    assertThat(observed.isDatedByReceipt(refund("other", 300, 2).entry())).isFalse();
  }

  @Test
  void captureThatIsDatedByReceiptSaysNothingOfTheRefundUnderItsReference() {
    Observations observed = of(datedByReceipt(capture("failed", 300, 2)), refund("failed", 300, 2));

    assertThat(observed.isDatedByReceipt(refund("failed", 300, 2).entry())).isFalse();
  }

  private static Observations of(Observation... observations) {
    return new Observations(List.of(observations));
  }
}
