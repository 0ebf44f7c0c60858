// What needs a person, each thing with its remedy. The status decides what is shown.
import { offered } from './actions.js';
import { href, ofKey } from './address.js';
import { message, time } from './clock.js';
import { badge, buttons, card, element, empty, heading, line, link, paragraph, quiet, span, table } from './dom.js';
import { words } from './format.js';
import { panel } from './panel.js';
import { monthName } from './period.js';
import * as rows from './rows.js';

const TITLES = {
  database: 'The database fails',
  effects_missing: 'Effects are missing',
  held: 'Held deliveries',
  forward_failed: 'An app has missed events',
  forward_late: 'An app is not getting its events',
  forward_filter: 'A filter seems mistyped',
  sync_stale: 'Sync does not complete',
  sync_differs: 'The provider disagrees',
  unchecked: 'The statement is not checked',
  endpoint: 'Webhooks do not arrive',
  not_sent: 'Payments that no app heard of',
  closed_month_changed: 'A closed month has changed',
  implausible: 'Refunded beyond its amount',
  quiet: 'A source is quiet',
  refused: 'Deliveries are refused',
};

/** Those that need attention, and then those that will if they last. */
export const concernsOf = ({ attention, failing = [] }) => [
  ...attention,
  ...failing.map((each) => ({ ...each, isYoung: true })),
];

export const describe = (concern) =>
  element(
    'div',
    {},
    paragraph(
      element('strong', { class: concern.isYoung ? 'warn' : 'bad' }, TITLES[concern.kind] ?? words(concern.kind)),
      concern.source && [' ', badge(concern.source)],
    ),
    paragraph(message(concern.message), concern.isYoung && span('quiet', ' This is recent, and may pass by itself.')),
  );

function remedy(concern) {
  const apps = () => link(href('connections'), 'Send a period again');
  const place = {
    forward_filter: apps,
    not_sent: apps,
    closed_month_changed: () => link(href('money', { period: concern.subject }), `Open ${monthName(concern.subject)}`),
    implausible: () => link(ofKey(concern.subject), 'Open the payment'),
  }[concern.kind];
  return [place?.(), offered(concern)];
}

/** Reads a route only while the status has one of these kinds. */
const whileConcerned = (kinds, load) => async (tools) =>
  concernsOf(await tools.status).some(({ kind }) => kinds.includes(kind)) && load(tools);

const concerns = () =>
  panel(
    'What needs attention',
    ({ status }) => status,
    (status) =>
      element(
        'section',
        { id: 'concerns', class: 'card' },
        concernsOf(status).length
          ? concernsOf(status).map((each) => line(describe(each), remedy(each)))
          : empty(
              'Nothing needs attention',
              'Below is what has been checked against each provider, and for which time.',
            ),
      ),
  );

const held = () =>
  panel(
    'Held deliveries',
    whileConcerned(['held'], ({ get, limit }) => get('held', { limit })),
    (page, { cut }) =>
      page &&
      page.count > 0 &&
      card(
        'held',
        'Held deliveries',
        [
          quiet(
            'Their signatures are good, but they are not in the totals. Replay one once its cause is mended, or dismiss it.',
          ),
          buttons(offered(page)),
        ],
        cut(page.held, rows.held),
      ),
    { rows: 5 },
  );

export const owedCard = (page, { cut }) =>
  page &&
  page.forwards.length > 0 &&
  card('owed', 'Events that an app does not have', quiet('Oldest first.'), cut(page.forwards, rows.owed));

export const differencesCard = (state, { cut }) =>
  state &&
  state.differences.length > 0 &&
  card(
    'differences',
    'Differences',
    quiet('Void an entry that is wrong, check again, or dismiss a difference that you can explain.'),
    cut(state.differences, rows.differences),
  );

const checked = () =>
  panel(
    'What has been checked',
    ({ status }) => status,
    ({ checked: stretches = [], notes }) =>
      stretches.length > 0 &&
      card(
        'checked',
        'What has been checked',
        null,
        stretches.map((each) => line(rows.checked(each), !each.from && offered(each))),
        rows.notes(notes),
      ),
  );

const refusals = () =>
  panel(
    'Refused requests',
    ({ get }) => get('refusals'),
    ({ refusals: all }, { cut }) =>
      all.length > 0 &&
      card(
        'refusals',
        'Refused requests',
        quiet('The latest at the server that answered, since it started. Nothing of them was stored.'),
        cut(all, (some) =>
          table(
            [
              ['Refused', 'time', (refusal) => time(refusal.at)],
              ['Source', '', (refusal) => refusal.source || span('quiet', 'none')],
              ['Reason', 'wide', rows.why],
              ['Answer', 'number', (refusal) => refusal.status],
            ],
            some,
          ),
        ),
      ),
    { rows: 5 },
  );

export const attention = () => [
  heading('Attention'),
  concerns(),
  held(),
  panel(
    'Events that an app does not have',
    whileConcerned(['forward_failed', 'forward_late'], ({ get, limit }) => get('forwards', { limit })),
    owedCard,
    { rows: 5 },
  ),
  panel(
    'Differences',
    whileConcerned(['sync_differs'], ({ get }) => get('sync')),
    differencesCard,
    { rows: 5 },
  ),
  checked(),
  refusals(),
];
