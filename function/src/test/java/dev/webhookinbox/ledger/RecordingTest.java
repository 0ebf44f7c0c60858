package dev.webhookinbox.ledger;

import static dev.webhookinbox.ledger.Examples.PAID;
import static dev.webhookinbox.ledger.Examples.capture;
import static dev.webhookinbox.ledger.Examples.figure;
import static dev.webhookinbox.ledger.Examples.moved;
import static dev.webhookinbox.ledger.Examples.order;
import static dev.webhookinbox.ledger.Examples.refund;
import static dev.webhookinbox.ledger.Examples.refundedSoFar;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.webhookinbox.event.Entry.Kind;
import dev.webhookinbox.event.Labels;
import dev.webhookinbox.event.Observation.Attempted;
import dev.webhookinbox.event.Observation.Moved;
import dev.webhookinbox.event.Observation.RefundedIfCaptured;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.ledger.Line.Standing;
import dev.webhookinbox.ledger.Payment.Form;
import dev.webhookinbox.ledger.Payment.Observed;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a settlement leaves in the ledger: its lines, their events and their voids. */
class RecordingTest {
  private final MemoryLedger ledger = new MemoryLedger();

  @Test
  void newLineBelongsToTheEventThatMadeItDue() throws Refusal {
    ledger.importHistory(new RefundedIfCaptured(figure("doubtful", 300, 1)));
    ledger.importHistory(PAID);

    assertThat(ledger.line("refund doubtful 300").seq()).isEqualTo(2);
  }

  @Test
  void lineThatARebookAddsBelongsToTheFirstEventThatSpokeOfIt() throws Refusal {
    ledger.receive(order("1042"));
    ledger.receive(new RefundedIfCaptured(figure("doubtful", 300, 1)));
    ledger.receive(new RefundedIfCaptured(figure("doubtful", 300, 1)));

    ledger.rebook(1, PAID);

    assertThat(ledger.line("payment pay 1000").seq()).isEqualTo(1);
    assertThat(ledger.line("refund doubtful 300").seq()).isEqualTo(2);
  }

  @Test
  void observationOfAnUnknownEventGivesNoLineItsEvent() throws Refusal {
    RefundedIfCaptured doubtful = new RefundedIfCaptured(figure("doubtful", 300, 1));
    List<Observed> observed = List.of(new Observed(0, doubtful), new Observed(7, doubtful));
    MemoryLedger stored =
        new MemoryLedger(new Payment("shop", "pay", observed, List.of(), 1, Form.STORED));

    stored.rebook(9, PAID);

    assertThat(stored.line("refund doubtful 300").seq()).isEqualTo(7);
  }

  @Test
  void lineThatNoEventNamesBelongsToThePaymentsLatestEvent() throws Refusal {
    ledger.receive(PAID);
    ledger.receive(refund("failed", 300, 1), moved(Kind.REFUND_REVERSAL, "failed", 300, 2));
    ledger.receive(order("1042"));

    ledger.rebook(1, PAID, new Attempted(figure("failed", 300, 3), true));

    assertThat(ledger.line("refund failed/again 300").seq()).isEqualTo(3);
  }

  @Test
  void voidFollowsItsMoneyAndNoMore() throws Refusal {
    ledger.receive(PAID, refundedSoFar(300, 1));
    ledger.makeVoid("refund sum 300");

    ledger.receive(refund("in", 300, 1), refund("later", 200, 2));

    assertThat(ledger.lines())
        .containsExactlyInAnyOrder(
            "payment pay 1000 counted",
            "refund sum 300 withdrawn",
            "refund in 300 void",
            "refund later 200 counted");
    assertThat(ledger.net()).isEqualTo(800);
  }

  @Test
  void rebookIsRefusedIfAVoidCaptureWouldBecomePartOfAnEntryThatCounts() throws Refusal {
    ledger.receive(order("1042"));
    ledger.receive(capture("good", 600, 1), capture("bad", 400, 2));
    ledger.makeVoid("payment bad 400");

    assertThatThrownBy(() -> ledger.rebook(1, PAID))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll("bad", "is void", "undo that void first");
  }

  @Test
  void rebookMayDropAVoidEntryWhoseMoneyGoesNowhere() throws Refusal {
    ledger.receive(capture("good", 600, 1));
    ledger.receive(capture("bad", 400, 2));
    ledger.makeVoid("payment bad 400");

    ledger.rebook(2);

    assertThat(ledger.lines())
        .containsExactlyInAnyOrder("payment good 600 counted", "payment bad 400 withdrawn");
    assertThat(ledger.net()).isEqualTo(600);
  }

  @Test
  void rebookMayAddMoneyWhileAVoidMovesToAnotherKey() throws Refusal {
    ledger.receive(PAID);
    ledger.receive(refundedSoFar(300, 1));
    ledger.makeVoid("refund sum 300");

    ledger.rebook(2, refund("in", 300, 1), refund("later", 200, 2));

    assertThat(ledger.lines()).contains("refund in 300 void", "refund later 200 counted");
    assertThat(ledger.net()).isEqualTo(800);
  }

  @Test
  void rebookMayShrinkAVoidEntryAndAddOneThatIsTooLargeToBeItsMoney() throws Refusal {
    ledger.receive(PAID);
    ledger.receive(refund("bad", 300, 1));
    ledger.makeVoid("refund bad 300");

    ledger.rebook(2, refund("bad", 200, 1), refund("good", 500, 2));

    assertThat(ledger.lines()).contains("refund bad 200 void", "refund good 500 counted");
    assertThat(ledger.net()).isEqualTo(500);
  }

  @Test
  void migratedPaymentGainsLabelsAndOtherwiseStaysAsItWasBooked() throws Refusal {
    MemoryLedger migrated = bookedTwiceByAnEarlierVersion();

    assertThat(migrated.receive(order("1042"))).isEmpty();

    assertThat(migrated.lines())
        .containsExactly("payment pay 1000 counted", "payment all 1000 counted");
    assertThat(migrated.line("payment all 1000").labels().order()).isEqualTo("1042");
    assertThat(migrated.net()).isEqualTo(2000);
  }

  @Test
  void voidOfAMigratedLineTakesOutThatLineAloneAndCanBeUndone() throws Refusal {
    MemoryLedger migrated = bookedTwiceByAnEarlierVersion();

    migrated.makeVoid("payment all 1000");
    assertThat(migrated.lines())
        .containsExactly("payment pay 1000 counted", "payment all 1000 void");
    assertThat(migrated.net()).isEqualTo(1000);

    migrated.undoVoid("payment all 1000");
    assertThat(migrated.net()).isEqualTo(2000);
  }

  /** An authorisation and its capture as two payments, which today's rules would make one. */
  private static MemoryLedger bookedTwiceByAnEarlierVersion() {
    Moved captured = capture("all", 1000, 1);
    List<Observed> observed = List.of(new Observed(1, PAID), new Observed(2, captured));
    List<Line> lines =
        List.of(
            new Line(1, PAID.entry(), 1000L, Standing.COUNTED, null, Labels.NONE),
            new Line(2, captured.entry(), 1000L, Standing.COUNTED, null, Labels.NONE));
    return new MemoryLedger(new Payment("shop", "pay", observed, lines, 1, Form.MIGRATED));
  }
}
