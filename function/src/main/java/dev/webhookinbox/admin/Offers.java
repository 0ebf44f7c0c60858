package dev.webhookinbox.admin;

import dev.webhookinbox.books.HeldDeliveries;
import dev.webhookinbox.config.Settings;
import dev.webhookinbox.event.Problem;
import dev.webhookinbox.forward.Destination;
import dev.webhookinbox.forward.Forwards;
import dev.webhookinbox.forward.Records;
import dev.webhookinbox.inbox.Inbox;
import dev.webhookinbox.provider.Source;
import dev.webhookinbox.sync.Coverage;
import dev.webhookinbox.sync.Difference;
import dev.webhookinbox.sync.SyncStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Says which actions each row of an answer allows, by its state and by this server's settings. The
 * page shows a button for each, and has no such rules of its own.
 */
final class Offers {
  private final Settings settings;
  private final HeldDeliveries held;
  private final boolean mayAct;

  /** {@code mayAct} is false for the read token, which is offered nothing. */
  Offers(Settings settings, Inbox inbox, boolean mayAct) {
    this.mayAct = mayAct;
    this.settings = settings;
    this.held = new HeldDeliveries(inbox.database());
  }

  /** Null for a kind of row that never allows any. */
  @Nullable List<String> of(Object row) {
    Names names = new Names();
    if (row instanceof Health.Concern concern) {
      offer(concern, names);
    } else if (row instanceof HeldDeliveries.Page page) {
      names.add("replay_all", page.count() > 1);
    } else if (row instanceof HeldDeliveries.Item item) {
      offer(item, names);
    } else if (row instanceof Forwards.Summary summary) {
      boolean isSetUp = isSetUp(summary.source(), summary.destination());
      boolean owes = summary.queued() + summary.waiting() + summary.failed() > 0;
      names
          .add("retry_all", isSetUp && (owes || summary.state() == Forwards.State.PAUSED))
          .add("resend_period", isSetUp)
          .add("stop", !isSetUp);
    } else if (row instanceof Forwards.Item item) {
      names
          .add("retry", !item.isUntried() && isSetUp(item.source(), item.destination()))
          .add("give_up", true);
    } else if (row instanceof Records.Item item) {
      boolean canSend =
          destination(item.event().source(), item.destination())
              .filter(app -> app.canSend(item.event()))
              .isPresent();
      names
          .add(item.isOwed() ? "retry" : item.mayHaveIt() ? "resend" : "send", canSend)
          .add("give_up", item.isOwed());
    } else if (row instanceof SyncStatus sync) {
      names.add("sync", syncs(sync.source())).add("sync_since", syncs(sync.source()));
    } else if (row instanceof Coverage.Checked checked) {
      names.add("sync_since", syncs(checked.source()));
    } else if (row instanceof Difference difference) {
      boolean isOpen = difference.dismissedAt() == null;
      names
          .add("sync_since", isOpen && difference.mayYieldToSync() && syncs(difference.source()))
          .add("void", isOpen && difference.isSettledByAVoid())
          .add("dismiss_difference", isOpen);
    } else if (row instanceof Story story) {
      names.add("accept", story.excess() > 0);
    } else if (row instanceof Story.Entry entry) {
      names.add("void", entry.entry().voided() == null).add("undo_void", entry.isVoidByItself());
    } else if (row instanceof MonthEnd.Standing month) {
      names.add(
          month.report().obstacles().isEmpty() ? "close" : "close_anyway",
          !month.report().closed() || month.changed());
    } else {
      return null;
    }
    return mayAct ? names.list : List.of();
  }

  private void offer(Health.Concern concern, Names names) {
    switch (concern.kind()) {
      case FORWARD_FAILED, FORWARD_LATE -> {
        boolean isSetUp = isSetUp(concern.source(), concern.destination());
        names.add(isSetUp ? "retry_all" : "stop", true);
      }
      case SYNC_STALE, UNCHECKED, ENDPOINT, NOT_SENT, QUIET, REFUSED ->
          names.add("sync", syncs(concern.source()));
      default -> {}
    }
  }

  private void offer(HeldDeliveries.Item item, Names names) {
    Source source = settings.sources().get(item.source());
    if (source != null && !item.reason().equals(HeldDeliveries.ERASED)) {
      names.add(mayBeNew(item, source) ? "apply" : "replay", true);
    }
    names.add("dismiss_held", true);
  }

  /**
   * Whether the operator may apply the delivery as a new event. An event that reuses an id and
   * moves money can never be applied.
   */
  private boolean mayBeNew(HeldDeliveries.Item item, Source source) {
    return item.reason().equals(Problem.Code.POSSIBLE_REPEAT.label())
        || (item.reason().equals(Problem.Code.ID_REUSED.label())
            && held.delivery(item.id()).stream()
                .flatMap(delivery -> source.read(delivery).events().stream())
                .anyMatch(event -> event.entries().isEmpty()));
  }

  private boolean syncs(@Nullable String name) {
    Source source = name == null ? null : settings.sources().get(name);
    return source != null && source.api() != null;
  }

  private boolean isSetUp(@Nullable String source, @Nullable String name) {
    return destination(source, name).isPresent();
  }

  private Optional<Destination> destination(@Nullable String source, @Nullable String name) {
    return settings.destinations().stream()
        .filter(each -> each.name().equals(name) && each.source().name().equals(source))
        .findFirst();
  }

  private static final class Names {
    final List<String> list = new ArrayList<>();

    Names add(String name, boolean isAllowed) {
      if (isAllowed) {
        list.add(name);
      }
      return this;
    }
  }
}
