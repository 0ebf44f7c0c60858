// One event, one held delivery, or one payout.
import { offered } from './actions.js';
import { ofKey, ofPayment, ofPayout } from './address.js';
import { request, routeOf } from './api.js';
import { message, time } from './clock.js';
import {
  INVISIBLE_IN_BODY,
  button,
  buttons,
  card,
  code,
  element,
  empty,
  facts,
  heading,
  link,
  quiet,
  table,
  visible,
} from './dom.js';
import { CSV, download, save } from './download.js';
import { amounts, count, money, owner, testMark, words } from './format.js';
import { panel } from './panel.js';
import * as rows from './rows.js';

const PREVIEW_BYTES = 50_000;

/** The start of a body as text, and all of its bytes as a download. */
function body(route, query, fileName, whyNone) {
  async function load({ signal }) {
    const blob = await request(route, query, { signal }).catch((failure) =>
      failure.status === 404 ? null : Promise.reject(failure),
    );
    const start = await blob?.slice(0, PREVIEW_BYTES).arrayBuffer();
    return { blob, text: new TextDecoder('utf-8', { ignoreBOM: true }).decode(start) };
  }
  const draw = ({ blob, text }) =>
    blob
      ? card(
          'body',
          'Body, as it was received',
          [
            quiet(
              blob.size > PREVIEW_BYTES && `The first ${PREVIEW_BYTES.toLocaleString('en-US')} of `,
              count(blob.size, 'byte'),
            ),
            button('Download', 'download', () => save(blob, fileName)),
          ],
          element('pre', { tabindex: 0, role: 'region', 'aria-label': 'Body' }, visible(text, INVISIBLE_IN_BODY)),
        )
      : whyNone && card('body', 'Body', null, empty('There is none', whyNone));
  return panel('The body', load, draw, { isCostly: true });
}

export const event = ({ source, id }) => [
  heading('Event'),
  panel(
    'This event',
    ({ get }) => get(routeOf('events', source), { id }),
    (found) => [
      card(
        'event',
        [rows.typeName(found.type), rows.originMark(found)],
        null,
        facts({
          'Event id': code(found.id),
          "Sender's id": found.sender_id && code(found.sender_id),
          Source: found.source,
          Received: time(found.received_at),
          Payment:
            found.payment && link(ofPayment(found.source, found.payment.reference), code(found.payment.reference)),
        }),
        found.forwards.map(rows.forward(found)),
      ),
      card(
        'entries',
        'What it booked',
        null,
        found.entries.length
          ? rows.entries(found.entries)
          : empty('Nothing new', 'It moves no money, or an earlier event told of the same.'),
      ),
    ],
  ),
  body(
    routeOf('events', source) + '/body',
    { id },
    'event.body',
    'Once a body is pruned or erased, only its id and its entries are kept.',
  ),
];

export const held = ({ id }) => [
  heading('Held delivery'),
  panel(
    'This delivery',
    ({ get }) => get('held/-', { id }),
    (item) =>
      card(
        'held',
        'Signed by the provider, but not in the books',
        buttons(offered(item)),
        facts({
          'Event id': item.event_id && code(item.event_id),
          Type: item.type && visible(item.type),
          Source: item.source,
          Received: time(item.received_at),
          Reason: rows.why(item),
          'Held as': code(item.id),
        }),
      ),
  ),
  body('held/-/body', { id }, 'held.body'),
];

const payoutRows = (listed) =>
  table(
    [
      ['Date', 'time', (row) => time(row.at)],
      ['Kind', '', (row) => words(row.category)],
      [
        'About',
        'id',
        (row) =>
          link(
            row.category === 'payout' ? ofPayout(row.source, row.reference) : row.key && ofKey(row.key),
            code(row.key?.replace(/^.*?:.*?:/, '') ?? row.reference),
          ),
      ],
      ['Order', '', (row) => row.order && visible(row.order)],
      amounts('Amount', 'amount'),
      amounts('Fee', 'fee'),
      amounts('Net', 'net'),
    ],
    listed,
  );

export const payout = ({ source, id }) => [
  heading('Payout'),
  panel(
    'This payout',
    ({ get, limit }) => get(routeOf('payouts', source), { id, limit }),
    (found, { cut }) => [
      card(
        'payout',
        [money(found.amount, found), ' ', rows.payoutStatus(found), testMark(found)],
        null,
        facts({
          Payout: code(found.id),
          Source: owner(found),
          Made: time(found.created),
          'Due at the bank': found.arrival,
          "The bank's reference": found.trace && code(found.trace),
          'Its rows add up to it': rows.explained(found),
          'Fees on its rows': found.rows.length > 0 && money(found.fees, found),
          Note: found.note && message(found.note),
        }),
      ),
      found.rows.length > 0 &&
        card(
          'rows',
          'What it holds',
          [
            quiet(`In ${found.currency}.`),
            download('Download as CSV', `payout-${found.id}.csv`, routeOf('payouts', source), { id, ...CSV }),
          ],
          cut(found.rows, payoutRows),
        ),
    ],
    { rows: 50 },
  ),
];
