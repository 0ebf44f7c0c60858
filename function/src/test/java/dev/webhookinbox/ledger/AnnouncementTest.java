package dev.webhookinbox.ledger;

import static dev.webhookinbox.ledger.Examples.PAID;
import static dev.webhookinbox.ledger.Examples.capture;
import static dev.webhookinbox.ledger.Examples.day;
import static dev.webhookinbox.ledger.Examples.figure;
import static dev.webhookinbox.ledger.Examples.moved;
import static dev.webhookinbox.ledger.Examples.order;
import static dev.webhookinbox.ledger.Examples.refund;
import static dev.webhookinbox.ledger.Examples.refundedSoFar;
import static org.assertj.core.api.Assertions.assertThat;

import dev.webhookinbox.event.Entry.Kind;
import dev.webhookinbox.event.Observation;
import dev.webhookinbox.event.Observation.Authorised;
import dev.webhookinbox.event.Observation.DisputeReturned;
import dev.webhookinbox.event.Observation.LeftUncaptured;
import dev.webhookinbox.event.Observation.MayBeRelease;
import dev.webhookinbox.event.Refusal;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What effects and apps hear of each event: every cent once, and nothing of a rebook. */
class AnnouncementTest {
  private final MemoryLedger ledger = new MemoryLedger();

  @Test
  void historyIsAnnouncedOnlyByTheFirstWebhookThatStatesIt() throws Refusal {
    assertThat(ledger.importHistory(PAID)).isEmpty();

    assertThat(ledger.receive(order("1042"))).isEmpty();
    assertThat(ledger.receive(refund("part", 300, 1))).containsExactly("refund part 300");
    assertThat(ledger.receive(PAID)).containsExactly("payment pay 1000");
    assertThat(ledger.receive(PAID)).isEmpty();
  }

  @Test
  void entryThatIsDueAgainIsAnnouncedIfItNeverWasBefore() throws Refusal {
    ledger.importHistory(PAID, refund("rest", 400, 0), new MayBeRelease(figure("rest", 400, 0)));
    ledger.importHistory(new LeftUncaptured(figure("pay", 400, 0)));

    assertThat(ledger.receive(moved(Kind.REFUND_REVERSAL, "rest", 400, 1)))
        .containsExactly("refund rest 400", "refund_reversal rest 400");
  }

  @Test
  void moneyThatHistoryMovesToAnotherKeyIsNotAnnouncedAgain() throws Refusal {
    ledger.receive(PAID);
    assertThat(ledger.receive(refundedSoFar(300, 1))).containsExactly("refund sum 300");
    ledger.importHistory(refund("own", 300, 1));

    assertThat(ledger.receive(refund("own", 300, 1))).isEmpty();
  }

  @Test
  void capturesOfAPaymentThatARebookWithdrewAreAnnouncedOnlyBeyondItsAmount() throws Refusal {
    ledger.receive(PAID);
    ledger.rebook(1);

    assertThat(ledger.receive(capture("first", 600, 1))).isEmpty();
    assertThat(ledger.receive(capture("second", 600, 2))).containsExactly("payment second 200");
    assertThat(ledger.receive(capture("third", 600, 3))).containsExactly("payment third 600");
  }

  @Test
  void capturesThatComeTogetherShareWhatWasAnnouncedBeforeARebook() throws Refusal {
    ledger.receive(PAID);
    ledger.rebook(1);

    assertThat(ledger.receive(capture("first", 600, 1), capture("second", 600, 2)))
        .containsExactly("payment second 200");
  }

  @Test
  void moneyFromAnotherKeyAndFromBeforeARebookAreBothLeftOut() throws Refusal {
    ledger.receive(capture("misread", 1000, 0));
    ledger.rebook(1);
    ledger.receive(capture("first", 400, 1));

    // The authorisation becomes the sum of both captures, 700, and 1000 has been announced.
    assertThat(ledger.receive(PAID, capture("second", 300, 2))).isEmpty();
    assertThat(ledger.net()).isEqualTo(700);
  }

  @Test
  void paymentThatProvesSmallerOrLargerIsCorrectedByARefundOrAReversal() throws Refusal {
    ledger.receive(PAID);

    assertThat(ledger.receive(capture("first", 600, 1))).containsExactly("refund pay/evt2 400");
    assertThat(ledger.receive(capture("second", 300, 2)))
        .containsExactly("refund_reversal pay/evt3 300");
    assertThat(ledger.net()).isEqualTo(900);
  }

  @Test
  void correctionHasTheDateOfTheEntryThatItCorrects() throws Refusal {
    ledger.receive(capture("pay", 1000, 1), refund("other", 100, 2));
    ledger.receive(refund("rest", 400, 3), new MayBeRelease(figure("rest", 400, 3)));

    // This event also gives the payment an earlier date, which needs no correction.
    assertThat(ledger.receive(PAID, new LeftUncaptured(figure("pay", 400, 3))))
        .containsExactly("refund_reversal pay/evt3 400");
    assertThat(ledger.line("refund_reversal pay/evt3 400").entry().at()).isEqualTo(day(3));
  }

  @Test
  void eventThatCorrectsAPaymentAndAChargebackDatesEachCorrectionByItsOwnEntry() throws Refusal {
    ledger.receive(PAID, new DisputeReturned(figure("dispute", 300, 9)));

    assertThat(ledger.receive(capture("first", 600, 1), moved(Kind.CHARGEBACK, "dispute", 500, 5)))
        .containsExactly("refund pay/evt2 400", "chargeback pay/evt2 200");
    assertThat(ledger.line("refund pay/evt2 400").entry().at()).isEqualTo(day(0));
    assertThat(ledger.line("chargeback pay/evt2 200").entry().at()).isEqualTo(day(5));
  }

  @Test
  void paymentThatARebookWithdrewIsNotAnnouncedAgainWhenItIsDueAgain() throws Refusal {
    ledger.receive(PAID);
    ledger.rebook(1);

    assertThat(ledger.receive(new Authorised(figure("pay", 1000, 1)), capture("all", 1000, 1)))
        .isEmpty();
    assertThat(ledger.net()).isEqualTo(1000);
  }

  @Test
  void captureThatIsDueAgainAfterARebookDoesNotHideANewOne() throws Refusal {
    ledger.receive(capture("first", 600, 1));
    ledger.rebook(1);

    assertThat(ledger.receive(capture("first", 600, 1), capture("second", 400, 2)))
        .containsExactly("payment second 400");
  }

  @ParameterizedTest
  @CsvSource({"0 1 2", "0 2 1", "1 0 2", "1 2 0", "2 0 1", "2 1 0"})
  void paymentThatARebookWithdrewIsNotAnnouncedAgainInAnyOrderOfItsCaptures(String order)
      throws Refusal {
    List<Observation> said =
        List.of(
            new Authorised(figure("pay", 1000, 0)),
            capture("first", 600, 1),
            capture("second", 400, 2));
    ledger.receive(PAID);
    ledger.rebook(1);

    long heard = 0;
    for (String position : order.split(" ")) {
      for (String entry : ledger.receive(said.get(Integer.parseInt(position)))) {
        heard += Amounts.of(ledger.line(entry).entry()).net();
      }
    }

    assertThat(heard).isZero();
    assertThat(ledger.net()).isEqualTo(1000);
  }

  @ParameterizedTest
  @EnumSource(names = {"REFUND", "CHARGEBACK"})
  void outflowThatARebookWithdrewIsNotAnnouncedAgainWhenItIsDueAgain(Kind kind) throws Refusal {
    ledger.receive(PAID, moved(kind, "out", 300, 1));
    ledger.rebook(1, PAID);

    assertThat(ledger.receive(moved(kind, "out", 300, 1))).isEmpty();
    assertThat(ledger.net()).isEqualTo(700);
  }
}
