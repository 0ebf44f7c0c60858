package dev.webhookinbox.runner.server;

import java.util.concurrent.LinkedBlockingQueue;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/**
 * Jetty's threads. After an answer, Jetty hands the connection to one of them, only to find that
 * the next request has not come yet. Waking a thread costs more than that look, so the thread that
 * sent the answer takes it. This is safe because {@link SmallBodies} never blocks.
 */
final class Threads extends QueuedThreadPool {
  private static final int MIN_THREADS = 8;
  private static final int MAX_THREADS = 1024;
  private static final ThreadLocal<Boolean> IS_ANSWERING = ThreadLocal.withInitial(() -> false);

  Threads() {
    // Jetty's own queue starts JMX to learn the size of a pointer, which delays the first answer.
    super(MAX_THREADS, MIN_THREADS, new LinkedBlockingQueue<>());
    setReservedThreads(0); // The selector itself takes in the deliveries.
  }

  /** Runs {@code send}, and then whatever its connection has to do next, on this thread. */
  static void answering(Runnable send) {
    IS_ANSWERING.set(true);
    try {
      send.run();
    } finally {
      IS_ANSWERING.set(false);
    }
  }

  @Override
  public void execute(Runnable job) {
    if (job instanceof Connection && IS_ANSWERING.get()) {
      IS_ANSWERING.set(false);
      job.run();
    } else {
      super.execute(job);
    }
  }
}
