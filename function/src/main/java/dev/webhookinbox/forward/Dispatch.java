package dev.webhookinbox.forward;

import dev.webhookinbox.text.Daemons;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends the parcels that it is given, on threads of its own, until the app proves not to be up.
 * First attempts about the same object are made one at a time, in the order given.
 */
final class Dispatch {
  /** A parcel whose attempt has ended, after {@code nanos}. */
  record Ended(Parcel parcel, Attempt attempt, long nanos) {}

  /**
   * What has happened since the last report.
   *
   * @param recovered whether the app has come back from an outage
   */
  record Report(List<Ended> ended, Standing standing, boolean recovered) {}

  /** A parcel, and those that wait for it. */
  private static final class Node {
    final Parcel parcel;
    final List<Node> followers = new ArrayList<>(0);
    int waitsFor;

    Node(Parcel parcel) {
      this.parcel = parcel;
    }
  }

  private static final int READY_EVENTS = 256;
  private static final int MAX_EVENTS = 5000;
  private static final long MAX_BYTES = 8 << 20;
  private static final Executor THREADS = Executors.newCachedThreadPool(Daemons.named("forward"));

  private final BiFunction<Parcel, Throttle.Turn, Attempt> send;
  private final Throttle throttle;
  private final int mostWorkers;
  private final BooleanSupplier mayStart;
  private final Runnable whenIdle;
  private final boolean isProbe;

  /**
   * Fresh events, and those that the operator asks for, go before retries, so that events which
   * keep failing delay no others.
   */
  private final Deque<Node> fresh = new ArrayDeque<>();

  private final Deque<Node> retries = new ArrayDeque<>();
  private final Map<String, Node> lastAbout = new HashMap<>();
  private List<Ended> ended = new ArrayList<>();
  private Standing standing;
  private boolean recovered;
  private boolean halted;
  private int workers;
  private int sending;
  private int events;
  private long freshBytes;
  private long retryBytes;

  Dispatch(
      BiFunction<Parcel, Throttle.Turn, Attempt> send,
      Throttle throttle,
      int mostWorkers,
      Standing standing,
      BooleanSupplier mayStart,
      Runnable whenIdle) {
    this.send = send;
    this.throttle = throttle;
    this.mostWorkers = mostWorkers;
    this.standing = standing;
    this.mayStart = mayStart;
    this.whenIdle = whenIdle;
    isProbe = standing.state() == Forwards.State.DOWN;
  }

  synchronized void add(List<Parcel> parcels) {
    for (Parcel parcel : parcels) {
      Node node = new Node(parcel);
      count(parcel, 1);
      for (String object : parcel.debt().attempts() == 0 ? parcel.objects() : List.<String>of()) {
        Node before = lastAbout.put(object, node);
        if (before != null) {
          before.followers.add(node);
          node.waitsFor++;
        }
      }
      offer(node);
    }
    startWorkers();
  }

  synchronized boolean hasRoomForFresh() {
    return fresh.size() < READY_EVENTS && events < MAX_EVENTS && freshBytes < MAX_BYTES;
  }

  synchronized boolean hasRoomForRetries() {
    return retries.size() < READY_EVENTS && events < MAX_EVENTS && retryBytes < MAX_BYTES / 2;
  }

  synchronized boolean isOpen() {
    return !halted && mayStart.getAsBoolean();
  }

  /** Whether no request is under way, and none will begin. */
  synchronized boolean isIdle() {
    return sending == 0 && (events == 0 || !isOpen());
  }

  synchronized boolean hasUnreported() {
    return !ended.isEmpty();
  }

  /** Starts no more requests. What has not been tried stays owed. */
  synchronized void halt() {
    halted = true;
  }

  synchronized Report report() {
    Report report = new Report(ended, standing, recovered);
    ended = new ArrayList<>();
    recovered = false;
    return report;
  }

  private void work() {
    while (true) {
      Throttle.Turn turn = throttle.enter();
      Node node = take();
      if (node == null) {
        throttle.leave(turn, null);
        return;
      }
      Attempt attempt = send.apply(node.parcel, turn);
      finish(node, attempt, System.nanoTime() - turn.began);
      throttle.leave(turn, attempt.result());
    }
  }

  private synchronized @Nullable Node take() {
    Node node = !isOpen() ? null : fresh.isEmpty() ? retries.poll() : fresh.poll();
    sending += node == null ? 0 : 1;
    workers -= node == null ? 1 : 0;
    return node;
  }

  private synchronized void finish(Node node, Attempt attempt, long nanos) {
    Standing before = standing;
    standing = before.after(attempt, isProbe, node.parcel.debt().attempts() == 0);
    recovered |= standing.state() == Forwards.State.UP && before.wasAnOutage(attempt.at());
    halted |= standing.state() != Forwards.State.UP;
    ended.add(new Ended(node.parcel, attempt, nanos));
    sending--;
    count(node.parcel, -1);
    node.parcel.objects().forEach(object -> lastAbout.remove(object, node));
    for (Node follower : node.followers) {
      follower.waitsFor--;
      offer(follower);
    }
    startWorkers();
    if (isIdle()) {
      whenIdle.run();
    }
  }

  private void offer(Node node) {
    if (node.waitsFor == 0) {
      (node.parcel.debt().dueAt() == 0 ? fresh : retries).add(node);
    }
  }

  private void startWorkers() {
    for (;
        !halted && workers < Math.min(mostWorkers, sending + fresh.size() + retries.size());
        workers++) {
      THREADS.execute(this::work);
    }
  }

  private void count(Parcel parcel, int sign) {
    events += sign;
    freshBytes += parcel.isFresh() ? sign * parcel.bytes() : 0;
    retryBytes += parcel.isFresh() ? 0 : sign * parcel.bytes();
  }
}
