// A panel is a part of a view that loads its own figures. If it cannot renew them, it says how old they are.
import { Failure, get } from './api.js';
import { age, message, time } from './clock.js';
import { button, element, empty, fill, foot, quiet } from './dom.js';

/** One less than a route's longest page, since one more row is read to learn whether a list goes on. */
const MAX_ROWS = 999;

const panels = new Set();

/** What panels wait for: the check of the token, and the status, which they all share with the top of the page. */
let round;

export function forgetPanels() {
  panels.forEach((each) => each.loading.abort());
  panels.clear();
}

/** Resolves when each panel has its answer. A costly one is not waited for, since the status would grow old meanwhile. */
export function renewPanels(nextRound, isUnasked) {
  round = nextRound;
  [...panels].filter((each) => each.isCostly && (!isUnasked || each.hasFailed)).forEach((each) => each.renew());
  return Promise.all([...panels].filter((each) => !each.isCostly).map((each) => each.renew()));
}

/**
 * `load` is given {get, status, show, limit, signal}, where `show` draws a result that is not whole
 * yet and `limit` is how many rows to read. `draw` is given what that resolves to, and {cut, renew}.
 * `cut` draws as much of a list as has been asked for, with "Show more" if it goes on. A
 * panel that `isCostly` is renewed only when the user asks, or after a failure.
 */
export function panel(name, load, draw, { rows = 10, isCostly = false, atFirst = quiet('Loading…') } = {}) {
  const warning = element('div', { class: 'banner', role: 'status' });
  const body = element('div', {}, atFirst);
  const node = element('div', { class: 'panel', tabindex: -1, 'aria-busy': true }, warning, body);
  const self = { loading: new AbortController(), isCostly, renew };
  let loadedAt;
  let wasFound = false;

  function showMore() {
    rows = Math.min(rows * 5, MAX_ROWS);
    renew();
  }

  function cut(items, drawItems) {
    const more = rows < MAX_ROWS ? button('Show more', 'more', showMore) : `Only the first ${MAX_ROWS} are shown.`;
    return [drawItems(items.slice(0, rows)), items.length > rows && foot(more)];
  }

  function show(value) {
    loadedAt = Date.now();
    wasFound = true;
    node.classList.remove('stale');
    fill(warning);
    fill(body, draw(value, { cut, renew }));
  }

  function fail(failure) {
    self.hasFailed = true;
    const isGone = failure.isOurs && failure.status === 404;
    loadedAt = isGone ? undefined : loadedAt;
    node.classList.toggle('stale', Boolean(loadedAt));
    fill(
      warning,
      !isGone && [
        loadedAt
          ? [`${name}: as of `, time(loadedAt), `, ${age(loadedAt)}. Renewing failed: `]
          : `${name}: reading failed: `,
        message(failure.message),
        '.',
      ],
    );
    if (!loadedAt) {
      fill(
        body,
        isGone &&
          element(
            'div',
            { class: 'card' },
            wasFound
              ? empty('It is gone now')
              : empty('Not found', 'The inbox says that ', message(failure.message), '.'),
          ),
      );
    }
  }

  async function renew() {
    self.loading.abort();
    self.hasFailed = false;
    const { signal } = (self.loading = new AbortController());
    const showIfWanted = (value) => !signal.aborted && show(value);
    const { ready, status } = round;
    try {
      await ready;
      showIfWanted(
        await load({
          get: (route, query) => get(route, query, signal),
          status,
          show: showIfWanted,
          limit: rows + 1,
          signal,
        }),
      );
    } catch (failure) {
      if (!signal.aborted) {
        fail(failure);
      }
      if (!(failure instanceof Failure)) {
        reportError(failure);
      }
    }
    node.setAttribute('aria-busy', signal.aborted);
  }

  panels.add(self);
  return node;
}
