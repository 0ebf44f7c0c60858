// The tables and lines that more than one view shows.
import { offered } from './actions.js';
import { href, ofEvent, ofKey, ofPayment, ofPayout } from './address.js';
import { message, time } from './clock.js';
import { badge, buttons, code, element, line, link, paragraph, quiet, span, table, visible } from './dom.js';
import { appName, count, money, owner, signed, testMark, words } from './format.js';

const DIFFERENCES = {
  missing: 'Missing from the books',
  other_amount: 'Another amount',
  not_at_provider: 'Not at the provider',
  not_in_statement: 'Not in the statement',
};

const FORWARDS = {
  queued: ['Not tried yet'],
  waiting: ['Waits for a retry', 'warn'],
  failed: ['Failed', 'bad'],
  delivered: ['Delivered', 'good'],
  dismissed: ['Given up', 'warn'],
  withheld: ['Not sent: it happened before the app was set up', 'warn'],
  not_sent: ['Not sent: history, or not of its types'],
  no_record: ['No record'],
};

const LISTS = { objects: 'lists of payments' };

const strong = (...text) => element('strong', {}, text);
const actionsOf = (rows) =>
  rows.some((row) => row.actions.length) && ['Actions', 'actions', (row) => buttons(offered(row))];

/** A long type breaks between its words. */
export const typeName = (type) => type.split(/(?<=[._/])/).map((part) => [visible(part), element('wbr', {})]);

export const originMark = ({ origin }) =>
  origin !== 'webhook' && [' ', badge(origin === 'sync' ? 'Recovered by sync' : 'Imported')];

export const why = ({ reason, message: text }) => [strong(words(reason)), quiet(message(text))];

export const booked = (entry) => [
  entry.void != null && [badge('Void', 'warn'), ' '],
  span(entry.void != null && 'void', signed(entry.net, entry)),
  testMark(entry),
];

export const entries = (rows) =>
  table(
    [
      ['Date', 'time', (entry) => time(entry.at)],
      ['Kind', '', (entry) => [words(entry.kind), entry.void != null && quiet(visible(entry.void))]],
      ['Payment', 'id', (entry) => link(ofKey(entry.key), code(entry.payment ?? entry.reference))],
      ['Order', '', (entry) => entry.order && visible(entry.order)],
      ['Source', '', owner],
      ['Amount', 'number', booked],
    ],
    rows,
  );

export const events = (rows) =>
  table(
    [
      ['Received', 'time', (event) => time(event.received_at)],
      ['Event', 'id', (event) => [link(ofEvent(event), code(event.id)), originMark(event)]],
      ['Type', 'type', (event) => typeName(event.type)],
      ['Source', '', (event) => event.source],
      [
        'Payment',
        'id',
        ({ payment }) => payment && link(ofPayment(payment.source, payment.reference), code(payment.reference)),
      ],
      [
        'Booked',
        'number',
        (event) =>
          event.entries.length ? event.entries.map((entry) => paragraph(booked(entry))) : span('quiet', 'no new money'),
      ],
    ],
    rows,
  );

export const held = (rows) =>
  table(
    [
      ['Received', 'time', (item) => time(item.received_at)],
      [
        'Delivery',
        'id',
        (item) => [link(href('held', { id: item.id }), code(item.event_id ?? item.id)), quiet(item.source)],
      ],
      ['Reason', 'wide', why],
      actionsOf(rows),
    ],
    rows,
  );

export const differences = (rows) =>
  table(
    [
      ['Date', 'time', (row) => time(row.at)],
      ['About', 'id', (row) => link(ofKey(row.key), code(row.key))],
      [
        'Difference',
        'wide',
        (row) => [
          strong(DIFFERENCES[row.problem] ?? words(row.problem)),
          quiet(message(row.message)),
          row.dismissed_at && paragraph('Dismissed at ', time(row.dismissed_at), ': ', visible(row.why)),
        ],
      ],
      actionsOf(rows),
    ],
    rows,
  );

export const owed = (rows) =>
  table(
    [
      ['Event', 'id', (item) => [link(ofEvent(item), code(item.id)), quiet(typeName(item.type))]],
      ['To', '', (item) => [words(appName(item)), quiet(`from ${item.source}`)]],
      [
        'State',
        'wide',
        (item) => [
          badge(...FORWARDS[item.state]),
          item.attempts > 0 && ` after ${count(item.attempts, 'attempt')}`,
          (item.status || item.answer) &&
            quiet('Last answer: ', visible([item.status, item.answer].filter(Boolean).join(' '))),
          item.next_attempt_at && quiet('Next attempt: ', time(item.next_attempt_at)),
        ],
      ],
      actionsOf(rows),
    ],
    rows,
  );

/** What one app was sent of an event, and what it answered. */
export const forward = (event) => (record) =>
  line(
    [
      paragraph(
        `To ${appName(record)}: `,
        badge(...FORWARDS[record.state]),
        record.attempts > 0 && ` after ${count(record.attempts, 'attempt')}`,
      ),
      record.last_answer &&
        quiet(
          'Last answer: ',
          visible(record.last_answer),
          record.delivered_at && ['. Taken at ', time(record.delivered_at)],
        ),
    ],
    offered({ ...record, source: event.source, id: event.id }),
  );

export const payoutStatus = ({ status }) =>
  badge(words(status), { paid: 'good', failed: 'bad', canceled: 'bad' }[status]);

export const explained = (payout) =>
  payout.explained === null
    ? span('quiet', 'Not known')
    : badge(...(payout.explained ? ['Yes', 'good'] : ['No', 'bad']));

export const payouts = (rows) =>
  table(
    [
      ['Due at the bank', 'time', (payout) => payout.arrival ?? ['Made at ', time(payout.created)]],
      [
        'Payout',
        'id',
        (payout) => [
          link(ofPayout(payout.source, payout.id), code(payout.id)),
          payout.note && quiet(message(words(payout.note[0]) + payout.note.slice(1))),
        ],
      ],
      ['Source', '', (payout) => [owner(payout), testMark(payout)]],
      ['Status', '', payoutStatus],
      ['Rows add up', '', explained],
      ['Amount', 'number', (payout) => money(payout.amount, payout)],
    ],
    rows,
  );

/** One stretch for which a source's books are known to agree with its provider. */
export const checked = ({ source, from, until, against }) =>
  paragraph(
    strong(source),
    from
      ? [
          ` was checked against the provider's ${new Intl.ListFormat('en-GB').format(against.map((list) => LISTS[list] ?? list))} from `,
          time(from),
          ' until ',
          time(until),
          '.',
        ]
      : ' is not known to agree with its provider.',
  );

export const notes = (texts = []) =>
  texts.length > 0 &&
  element(
    'ul',
    { class: 'notes quiet' },
    texts.map((text) => element('li', {}, message(text), '.')),
  );
