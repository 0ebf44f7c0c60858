package dev.webhookinbox.books;

import dev.webhookinbox.inbox.Inbox;

/** The listing of events, for tests that want no paging. */
public final class Queries {
  private Queries() {}

  /** The first thousand events of this origin that this id leads to. A null matches all. */
  public static Events.Page list(Inbox inbox, String origin, String find) {
    long never = Long.MAX_VALUE;
    return new Events(inbox.database())
        .list(
            new Events.Query(
                null,
                null,
                origin,
                find,
                null,
                Long.MIN_VALUE,
                never,
                0,
                never,
                1000,
                false,
                false));
  }
}
