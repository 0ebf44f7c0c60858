// What each action says and does. Which of them a row allows is for the server to say.
import { change, get } from './api.js';
import { dayOf, message, time } from './clock.js';
import { dayField, perform } from './dialog.js';
import { button, code, complaint, element, facts, paragraph, table, visible } from './dom.js';
import { amounts, count, money, totalName } from './format.js';
import { standingOf } from './month.js';
import { monthName } from './period.js';
import { SENDING } from './sending.js';

const REASON = { name: 'why', label: 'Your reason, which is kept', required: true, pattern: '.*\\S.*' };

const list = (notes) =>
  notes.length > 0 &&
  element(
    'ul',
    {},
    notes.map((note) => element('li', {}, message(note))),
  );
const aboutHeld = (item) =>
  facts({
    Source: item.source,
    Event: item.event_id && code(item.event_id),
    Received: time(item.received_at),
    Reason: message(item.message),
  });
const aboutEntry = (entry) =>
  facts({
    Entry: code(entry.key),
    Order: entry.order && visible(entry.order),
    Amount: entry.net !== undefined && money(entry.net, entry),
    Difference: entry.message && message(entry.message),
  });

const changedEntry = (entry, what) => [
  paragraph(`Its ${money(entry.net, entry)} ${what}.`),
  paragraph("Where the provider's statement is read, the next sync compares the books with it again."),
];

const replayed = ({ applied, duplicate, still_held: stillHeld, notes }) => [
  applied > 0 && paragraph(count(applied, 'delivery was', 'deliveries were'), ' applied.'),
  duplicate > 0 && paragraph(count(duplicate, 'delivery had', 'deliveries had'), ' been applied before.'),
  stillHeld > 0 && complaint(count(stillHeld, 'delivery is', 'deliveries are'), ' still held.'),
  applied + duplicate + stillHeld === 0 && paragraph('Nothing was held any more.'),
  list(notes),
];

const synced = ({ recovered, imported, held, differences, complete, errors, notes }) => [
  paragraph(`Sync recovered ${count(recovered, 'event')} that had never arrived.`),
  imported > 0 && paragraph(`It imported ${count(imported, 'event')} of history.`),
  held > 0 &&
    complaint(`It found ${count(held, 'event')} that could not be applied, and holds ${held === 1 ? 'it' : 'them'}.`),
  differences.length > 0 &&
    complaint(`The provider disagrees with the books on ${count(differences.length, 'point')}.`),
  complete && differences.length === 0 && paragraph('It found no difference in what it checked.'),
  !complete && [complaint('It did not complete. The next run goes on from where it stopped.'), list(errors)],
  list(notes),
];

/** The figures are read afresh, since the record cannot be removed. */
const close = ({ month }) => ({
  title: `Close ${monthName(month)}`,
  run: () => standingOf(month, get).then(confirmClosing),
});

function confirmClosing({ month, totals, obstacles, gaps, uncompared }) {
  const anyway = obstacles.length > 0;
  const nets = (rows) => rows.length <= 10 && table([['Total', '', totalName], amounts('Net', 'net')], rows);
  return {
    title: `Close ${monthName(month)}`,
    about: [
      nets(totals),
      anyway && [complaint('These obstacles are recorded with it:'), list(obstacles.map((each) => each.message))],
      gaps.length > 0 &&
        complaint(`Not all of the month has been checked against the provider for: ${gaps.join(', ')}.`),
      uncompared.length > 0 &&
        complaint(`Some money has not been compared with the provider's statement for: ${uncompared.join(', ')}.`),
    ],
    warning:
      "This records the month's totals, of every source and seller. The record cannot be removed. " +
      'Money that arrives late still goes to this month, which then needs attention until you close it again.',
    verb: anyway ? 'Close it anyway' : 'Close the month',
    isFinal: anyway,
    run: () =>
      change('close', { month, anyway }).then((report) =>
        report.closed
          ? [paragraph(`${monthName(month)} is closed.`), nets(report.totals)]
          : [
              complaint('It was not closed, since something now stands in the way.'),
              list(report.obstacles.map((each) => each.message)),
            ],
      ),
  };
}

/** By the server's name for each: its button's label, and the action for a row. */
const ACTIONS = {
  replay: [
    'Replay',
    ({ id }) => ({ title: 'Replay a held delivery', run: () => change('replay', { id }).then(replayed) }),
  ],
  replay_all: [
    'Replay all',
    () => ({ title: 'Replay every held delivery', run: () => change('replay').then(replayed) }),
  ],
  apply: [
    'Apply as new…',
    (item) => ({
      title: 'Apply this as a new event',
      about: aboutHeld(item),
      verb: 'Apply',
      isFinal: true,
      warning:
        'If it only repeats an earlier event, your effects and your app will hear of that twice. This cannot be undone.',
      run: () => change(`held/${item.id}/apply`).then(replayed),
    }),
  ],
  dismiss_held: [
    'Dismiss…',
    (item) => ({
      title: 'Dismiss this delivery',
      about: aboutHeld(item),
      verb: 'Dismiss',
      isFinal: true,
      warning: 'Its body is deleted, and nothing is booked. This cannot be undone.',
      run: () => change(`held/${item.id}`, {}, 'DELETE').then(() => paragraph('It was dismissed.')),
    }),
  ],
  ...SENDING,
  sync: ['Sync now', ({ source }) => ({ title: `Sync ${source}`, run: () => change('sync', { source }).then(synced) })],
  sync_since: [
    'Check from a day…',
    ({ source, since, at }) => ({
      title: `Check ${source} against its provider`,
      fields: [dayField('since', 'From this day on', since ?? dayOf(at ?? Date.now()))],
      verb: 'Check',
      warning:
        'Sync compares all money since that day with the provider, and books what the inbox lacks. Nothing is counted twice. ' +
        'What it finds from before the first webhook goes into the totals as history, of which no app is told.',
      run: (values) => change('sync', { source, ...values }).then(synced),
    }),
  ],
  dismiss_difference: [
    'Dismiss…',
    (difference) => ({
      title: 'Dismiss this difference',
      about: facts({ About: code(difference.key), Difference: message(difference.message) }),
      warning:
        'The books stay as they are. It no longer needs attention or stands in the way of closing, unless its figures change. This cannot be undone.',
      fields: [REASON],
      verb: 'Dismiss',
      isFinal: true,
      run: ({ why }) => change('sync/dismiss', { id: difference.id, why }).then(() => paragraph('It was dismissed.')),
    }),
  ],
  void: [
    'Void…',
    (entry) => ({
      title: 'Void this entry',
      about: aboutEntry(entry),
      fields: [REASON],
      verb: 'Void',
      warning:
        'It is taken out of the totals. No money moves at the provider, and no app is told. ' +
        'If its month is closed, you will have to close that again. You can undo this.',
      run: ({ why }) => change('void', { key: entry.key, why }).then((now) => changedEntry(now, 'no longer counts')),
    }),
  ],
  undo_void: [
    'Undo the void',
    ({ key }) => ({
      title: 'Undo a void',
      run: () => change('void', { key, undo: true }).then((now) => changedEntry(now, 'counts again')),
    }),
  ],
  accept: [
    'Accept…',
    ({ payment }) => ({
      title: 'Accept that this payment is refunded beyond its amount',
      fields: [REASON],
      verb: 'Accept',
      isFinal: true,
      warning:
        'The books stay as they are. It needs attention again only if still more is refunded. This cannot be undone.',
      run: ({ why }) =>
        change('accept', { key: `${payment.source}:payment:${payment.reference}`, why }).then(() =>
          paragraph('It was accepted.'),
        ),
    }),
  ],
  close: ['Close the month…', close],
  close_anyway: ['Close it anyway…', close],
};

/** A button for each action that the row allows. */
export const offered = (row) =>
  row.actions.map((name) => {
    const [label, actionFor] = ACTIONS[name];
    const key = [name, row.source, row.destination, row.id, row.key, row.month].join(' ');
    return button(label, key, (event) => perform(actionFor(row), event.currentTarget));
  });
