// The actions that send events to an app, or give that up. They are a part of those in actions.js.
import { change, get, routeOf } from './api.js';
import { dayField } from './dialog.js';
import { code, complaint, facts, paragraph, visible } from './dom.js';
import { appName, count, words } from './format.js';
import { instants, today } from './period.js';

const AS_NEW = { name: 'as_new', type: 'checkbox', label: 'Send as new, since the app took it and then mishandled it' };
const pair = ({ source, destination }) => ({ source, destination });

function retried({ matched, destinations: [left], forwards }) {
  const owed = left.queued + left.waiting + left.failed;
  const last = forwards.findLast((item) => item.status || item.answer);
  return owed === 0
    ? paragraph(
        matched
          ? `${words(appName(left))} took ${count(matched, 'event')}.`
          : 'No event was waiting. The next one will be sent.',
      )
    : [
        complaint(`${words(appName(left))} still lacks ${count(owed, 'event')} in all.`),
        last && paragraph('The last answer: ', visible([last.status, last.answer].filter(Boolean).join(' '))),
      ];
}

/** The record of the event says what came of it, whichever process made the attempt. */
async function sendOne(row, values) {
  await change('forwards/retry', { ...pair(row), id: row.id, ...values });
  const { forwards } = await get(routeOf('events', row.source), { id: row.id });
  const record = forwards.find((each) => each.destination === row.destination);
  return record.state === 'delivered'
    ? paragraph(`${words(appName(row))} took it, and answered ${record.last_answer}.`)
    : [
        complaint(`${words(appName(row))} has not taken it.`),
        record.last_answer && paragraph('The last answer: ', visible(record.last_answer)),
      ];
}

async function sendPeriod(row, { from, to, ...rest }) {
  const query = { ...pair(row), ...instants({ from, to }), ...rest };
  const { matched } = await change('forwards/retry', { ...query, dry_run: true });
  return matched === 0
    ? paragraph('No event matches, so nothing was sent.')
    : {
        title: `Send ${count(matched, 'event')} to ${appName(row)}`,
        warning: `They were received from ${from} to ${to}, and go ${rest.as_new ? 'as new, so the app will act on each again' : 'under their old ids'}. This cannot be undone.`,
        verb: 'Send',
        isFinal: true,
        run: () =>
          change('forwards/retry', query).then((answer) => [
            paragraph(`${count(matched, 'event was', 'events were')} queued.`),
            retried(answer),
          ]),
      };
}

export const SENDING = {
  retry: ['Retry now', (row) => ({ title: `Retry one event to ${appName(row)}`, run: () => sendOne(row) })],
  retry_all: [
    'Retry all now',
    (row) => ({
      title: `Retry all that ${appName(row)} lacks`,
      run: () => change('forwards/retry', pair(row)).then(retried),
    }),
  ],
  resend: [
    'Send again…',
    (row) => ({
      title: `Send this event to ${appName(row)} again`,
      about: facts({ Event: code(row.id) }),
      fields: [AS_NEW],
      verb: 'Send',
      warning: 'An app that has handled it should ignore the repeat, unless you send it as new. This cannot be undone.',
      run: (values) => sendOne(row, values),
    }),
  ],
  send: [
    'Send…',
    (row) => ({
      title: `Send this event to ${appName(row)}`,
      about: facts({ Event: code(row.id) }),
      verb: 'Send',
      warning: 'The app has not had it from this inbox, and will act on it. This cannot be undone.',
      run: () => sendOne(row),
    }),
  ],
  resend_period: [
    'Send a period again…',
    (row) => ({
      title: `Send events to ${appName(row)} again`,
      verb: 'Count them',
      warning: 'Choose the days on which the events were received. You will see how many there are before any is sent.',
      fields: [
        dayField('from', 'First day', today()),
        dayField('to', 'Last day', today()),
        { name: 'type', label: 'Only these types, such as invoice.* (optional)' },
        AS_NEW,
      ],
      run: (values) => sendPeriod(row, values),
    }),
  ],
  give_up: [
    'Give up…',
    (row) => ({
      title: `Give up sending this event to ${appName(row)}`,
      about: facts({ Event: code(row.id) }),
      verb: 'Give up',
      isFinal: true,
      warning:
        'It is no longer retried, so the app will not hear of it unless you send it again yourself. The books do not change.',
      run: () =>
        change('forwards/dismiss', { ...pair(row), id: row.id }).then(() => paragraph('It is no longer retried.')),
    }),
  ],
  stop: [
    'Forget this app…',
    (row) => ({
      title: `Forget ${appName(row)}`,
      verb: 'Forget it',
      isFinal: true,
      warning: `This server is no longer set to forward ${row.source}'s events to it. All that it is still owed is given up. This cannot be undone.`,
      run: () => change('forwards/stop', pair(row)).then(() => paragraph('It is owed nothing any more.')),
    }),
  ],
};
