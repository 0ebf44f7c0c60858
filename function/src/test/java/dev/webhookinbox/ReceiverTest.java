package dev.webhookinbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import com.google.cloud.functions.HttpRequest;
import dev.webhookinbox.event.Delivery;
import dev.webhookinbox.event.Event;
import dev.webhookinbox.event.Outcome;
import dev.webhookinbox.forward.Forwarder;
import dev.webhookinbox.http.Activity;
import dev.webhookinbox.http.Bodies;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.inbox.Readings;
import dev.webhookinbox.provider.Source;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The bound on the memory that parsing takes. */
class ReceiverTest {
  private final Source source = mock(Source.class);
  private final Inbox inbox = mock(Inbox.class);
  private final Receiver receiver =
      new Receiver(
          Clock.systemUTC(),
          inbox,
          new Forwarder(inbox, List.of(), Clock.systemUTC(), true, warning -> {}),
          new Bodies(1 << 20, 0),
          new Log(new PrintStream(OutputStream.nullOutputStream()), false, false),
          new Activity());

  @Test
  @Timeout(60)
  void largeBodiesAreParsedInTurnAndASmallOneWaitsForNone() throws Exception {
    Semaphore parsing = new Semaphore(0);
    Semaphore mayFinish = new Semaphore(0);
    when(inbox.apply(any())).thenReturn(new Outcome.Accepted());
    when(source.name()).thenReturn("shop");
    when(source.read(any()))
        .thenAnswer(
            call -> {
              Delivery delivery = call.getArgument(0);
              if (delivery.body().length > Bodies.SMALL_BYTES) {
                parsing.release();
                mayFinish.acquire();
              }
              return new Event("shop", "a", "told", "", List.of(), null, delivery, Readings.PLAIN);
            });

    List<Future<Integer>> large =
        List.of(receive(Bodies.SMALL_BYTES + 1), receive(Bodies.SMALL_BYTES + 1));
    parsing.acquire();

    assertThat(receive(Bodies.SMALL_BYTES).get()).isEqualTo(200);
    assertThat(parsing.tryAcquire(200, TimeUnit.MILLISECONDS)).as("a second parse").isFalse();
    mayFinish.release(2);
    assertThat(large).extracting(Future::get).containsExactly(200, 200);
  }

  private Future<Integer> receive(int bytes) throws IOException {
    HttpRequest request = Request.of("POST", "/webhook/shop").body(" ".repeat(bytes)).toMock();
    return CompletableFuture.supplyAsync(
        () -> receiver.receive(source, request).status(), work -> new Thread(work).start());
  }
}
