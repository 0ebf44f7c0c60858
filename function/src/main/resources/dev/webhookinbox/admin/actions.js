// What each action says and does. Which of them a row allows is for the server to say.
import { change, get, request, routeOf } from './api.js';
import { dayOf, message, time } from './clock.js';
import { perform } from './dialog.js';
import { button, code, element, facts, paragraph, table, visible } from './dom.js';
import { amounts, appName, count, money, totalName, words } from './format.js';
import { standingOf } from './month.js';
import { instants, monthName, today } from './period.js';

const REASON = { name: 'why', label: 'Your reason, which is kept', required: true, pattern: '.*\\S.*' };
const AS_NEW = { name: 'as_new', type: 'checkbox', label: 'Send as new, since the app took it and then mishandled it' };
const day = (name, label, value) => ({ name, label, value, type: 'date', required: true, min: '2000-01-01', max: today() });

const list = (notes) => notes.length > 0 && element('ul', {}, notes.map((note) => element('li', {}, message(note))));
const complaint = (...text) => element('p', { class: 'bad' }, text);
const pair = ({ source, destination }) => ({ source, destination });

const aboutHeld = (item) => facts({
  Source: item.source, Event: item.event_id && code(item.event_id), Received: time(item.received_at), Reason: message(item.message),
});
const aboutEntry = (entry) => facts({
  Entry: code(entry.key), Order: entry.order && visible(entry.order), Amount: entry.net !== undefined && money(entry.net, entry),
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

function retried({ matched, destinations: [left], forwards }) {
  const owed = left.queued + left.waiting + left.failed;
  const last = forwards.findLast((item) => item.status || item.answer);
  return owed === 0
    ? paragraph(matched ? `${words(appName(left))} took ${count(matched, 'event')}.` : 'No event was waiting. The next one will be sent.')
    : [complaint(`${words(appName(left))} still lacks ${count(owed, 'event')} in all.`),
      last && paragraph('The last answer: ', visible([last.status, last.answer].filter(Boolean).join(' ')))];
}

/** The record of the event says what came of it, whichever process made the attempt. */
async function sendOne(row, values) {
  await change('forwards/retry', { ...pair(row), id: row.id, ...values });
  const { forwards } = await get(routeOf('events', row.source), { id: row.id });
  const record = forwards.find((each) => each.destination === row.destination);
  return record.state === 'delivered'
    ? paragraph(`${words(appName(row))} took it, and answered ${record.last_answer}.`)
    : [complaint(`${words(appName(row))} has not taken it.`), record.last_answer && paragraph('The last answer: ', visible(record.last_answer))];
}

async function sendPeriod(row, { from, to, ...rest }) {
  const query = { ...pair(row), ...instants({ from, to }), ...rest };
  const { matched } = await change('forwards/retry', { ...query, dry_run: true });
  return matched === 0 ? paragraph('No event matches, so nothing was sent.') : {
    title: `Send ${count(matched, 'event')} to ${appName(row)}`,
    warning: `They were received from ${from} to ${to}, and go ${rest.as_new ? 'as new, so the app will act on each again' : 'under their old ids'}. This cannot be undone.`,
    verb: 'Send', isFinal: true,
    run: () => change('forwards/retry', query).then((answer) => [paragraph(`${count(matched, 'event was', 'events were')} queued.`), retried(answer)]),
  };
}

const synced = ({ recovered, imported, held, differences, complete, errors, notes }) => [
  paragraph(`Sync recovered ${count(recovered, 'event')} that had never arrived.`),
  imported > 0 && paragraph(`It imported ${count(imported, 'event')} of history.`),
  held > 0 && complaint(`It found ${count(held, 'event')} that could not be applied, and holds ${held === 1 ? 'it' : 'them'}.`),
  differences.length > 0 && complaint(`The provider disagrees with the books on ${count(differences.length, 'point')}.`),
  complete && differences.length === 0 && paragraph('It found no difference between the books and the provider.'),
  !complete && [complaint('It did not complete. The next run goes on from where it stopped.'), list(errors)],
  list(notes),
];

/** The figures are read afresh, since the record cannot be removed. */
const close = ({ month }) => ({ title: `Close ${monthName(month)}`, run: () => standingOf(month, get).then(confirmClosing) });

function confirmClosing({ month, totals, obstacles, gaps, uncompared }) {
  const anyway = obstacles.length > 0;
  const nets = (rows) => rows.length <= 10 && table([['Total', '', totalName], amounts('Net', 'net')], rows);
  return {
    title: `Close ${monthName(month)}`,
    about: [
      nets(totals),
      anyway && [complaint('These obstacles are recorded with it:'), list(obstacles.map((each) => each.message))],
      gaps.length > 0 && complaint(`Not all of the month has been checked against the provider for: ${gaps.join(', ')}.`),
      uncompared.length > 0 && complaint(`Some money has not been compared with the provider's statement for: ${uncompared.join(', ')}.`),
    ],
    warning: "This records the month's totals, of every source and seller. The record cannot be removed. "
      + 'Money that arrives late still goes to this month, which then needs attention until you close it again.',
    verb: anyway ? 'Close it anyway' : 'Close the month', isFinal: anyway,
    run: () => change('close', { month, anyway }).then((report) => (report.closed
      ? [paragraph(`${monthName(month)} is closed.`), nets(report.totals)]
      : [complaint('It was not closed, since something now stands in the way.'), list(report.obstacles.map((each) => each.message))])),
  };
}

/** By the server's name for each: its button's label, and the action for a row. */
const ACTIONS = {
  replay: ['Replay', ({ id }) => ({ title: 'Replay a held delivery', run: () => change('replay', { id }).then(replayed) })],
  replay_all: ['Replay all', () => ({ title: 'Replay every held delivery', run: () => change('replay').then(replayed) })],
  apply: ['Apply as new…', (item) => ({
    title: 'Apply this as a new event', about: aboutHeld(item), verb: 'Apply', isFinal: true,
    warning: 'If it only repeats an earlier event, your effects and your app will hear of that twice. This cannot be undone.',
    run: () => change(`held/${item.id}/apply`).then(replayed),
  })],
  dismiss_held: ['Dismiss…', (item) => ({
    title: 'Dismiss this delivery', about: aboutHeld(item), verb: 'Dismiss', isFinal: true,
    warning: 'Its body is deleted, and nothing is booked. This cannot be undone.',
    run: () => change(`held/${item.id}`, {}, 'DELETE').then(() => paragraph('It was dismissed.')),
  })],
  retry: ['Retry now', (row) => ({ title: `Retry one event to ${appName(row)}`, run: () => sendOne(row) })],
  retry_all: ['Retry all now', (row) => ({
    title: `Retry all that ${appName(row)} lacks`, run: () => change('forwards/retry', pair(row)).then(retried),
  })],
  resend: ['Send again…', (row) => ({
    title: `Send this event to ${appName(row)} again`, about: facts({ Event: code(row.id) }), fields: [AS_NEW], verb: 'Send',
    warning: 'An app that has handled it should ignore the repeat, unless you send it as new. This cannot be undone.',
    run: (values) => sendOne(row, values),
  })],
  send: ['Send…', (row) => ({
    title: `Send this event to ${appName(row)}`, about: facts({ Event: code(row.id) }), verb: 'Send',
    warning: 'The app has not had it from this inbox, and will act on it. This cannot be undone.',
    run: () => sendOne(row),
  })],
  resend_period: ['Send a period again…', (row) => ({
    title: `Send events to ${appName(row)} again`, verb: 'Count them',
    warning: 'Choose the days on which the events were received. You will see how many there are before any is sent.',
    fields: [day('from', 'First day', today()), day('to', 'Last day', today()),
      { name: 'type', label: 'Only these types, such as invoice.* (optional)' }, AS_NEW],
    run: (values) => sendPeriod(row, values),
  })],
  give_up: ['Give up…', (row) => ({
    title: `Give up sending this event to ${appName(row)}`, about: facts({ Event: code(row.id) }), verb: 'Give up', isFinal: true,
    warning: 'It is no longer retried, so the app will not hear of it unless you send it again yourself. The books do not change.',
    run: () => change('forwards/dismiss', { ...pair(row), id: row.id }).then(() => paragraph('It is no longer retried.')),
  })],
  stop: ['Forget this app…', (row) => ({
    title: `Forget ${appName(row)}`, verb: 'Forget it', isFinal: true,
    warning: `This server is no longer set to forward ${row.source}'s events to it. All that it is still owed is given up. This cannot be undone.`,
    run: () => change('forwards/stop', pair(row)).then(() => paragraph('It is owed nothing any more.')),
  })],
  sync: ['Sync now', ({ source }) => ({ title: `Sync ${source}`, run: () => change('sync', { source }).then(synced) })],
  sync_since: ['Check from a day…', ({ source, since, at }) => ({
    title: `Check ${source} against its provider`, fields: [day('since', 'From this day on', since ?? dayOf(at ?? Date.now()))], verb: 'Check',
    warning: 'Sync compares all money since that day with the provider, and books what the inbox lacks. Nothing is counted twice. '
      + 'What it finds from before the first webhook goes into the totals as history, of which no app is told.',
    run: (values) => change('sync', { source, ...values }).then(synced),
  })],
  dismiss_difference: ['Dismiss…', (difference) => ({
    title: 'Dismiss this difference', about: facts({ About: code(difference.key), Difference: message(difference.message) }),
    warning: 'The books stay as they are. It no longer needs attention or stands in the way of closing, unless its figures change. This cannot be undone.',
    fields: [REASON], verb: 'Dismiss', isFinal: true,
    run: ({ why }) => change('sync/dismiss', { id: difference.id, why }).then(() => paragraph('It was dismissed.')),
  })],
  void: ['Void…', (entry) => ({
    title: 'Void this entry', about: aboutEntry(entry), fields: [REASON], verb: 'Void',
    warning: 'It is taken out of the totals. No money moves at the provider, and no app is told. '
      + 'If its month is closed, you will have to close that again. You can undo this.',
    run: ({ why }) => change('void', { key: entry.key, why }).then((now) => changedEntry(now, 'no longer counts')),
  })],
  undo_void: ['Undo the void', ({ key }) => ({
    title: 'Undo a void',
    run: () => change('void', { key, undo: true }).then((now) => changedEntry(now, 'counts again')),
  })],
  accept: ['Accept…', ({ payment }) => ({
    title: 'Accept that this payment is refunded beyond its amount', fields: [REASON], verb: 'Accept', isFinal: true,
    warning: 'The books stay as they are. It needs attention again only if still more is refunded. This cannot be undone.',
    run: ({ why }) => change('accept', { key: `${payment.source}:payment:${payment.reference}`, why }).then(() => paragraph('It was accepted.')),
  })],
  close: ['Close the month…', close],
  close_anyway: ['Close it anyway…', close],
};

/** A button for each action that the row allows. */
export const offered = (row) => row.actions.map((name) => {
  const [label, actionFor] = ACTIONS[name];
  const key = [name, row.source, row.destination, row.id, row.key, row.month].join(' ');
  return button(label, key, (event) => perform(actionFor(row), event.currentTarget));
});

export function save(blob, fileName) {
  const href = URL.createObjectURL(blob);
  element('a', { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A link could not carry the token, so the file is fetched and then saved. */
export const download = (label, fileName, route, query) => button(label, fileName, (event) => perform({
  title: `Download ${fileName}`,
  run: () => request(route, query).then(
    (blob) => (save(blob, fileName), paragraph('It is among your downloads.')),
    (failure) => complaint('It could not be read: ', message(failure.message), '.')),
}, event.currentTarget));

export const CSV = { format: 'csv', locale: navigator.language };
