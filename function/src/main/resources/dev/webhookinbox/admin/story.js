// One payment's whole story, in the order in which it happened.
import { offered } from './actions.js';
import { href, ofEvent, ofPayout } from './address.js';
import { routeOf } from './api.js';
import { message, time } from './clock.js';
import { badge, card, code, complaint, element, facts, heading, line, link, paragraph, quiet, visible } from './dom.js';
import { money, owner, sum, testMark, words } from './format.js';
import { panel } from './panel.js';
import * as rows from './rows.js';

const UNSENT = ['waiting', 'failed', 'dismissed', 'withheld'];

/** A payment's state, in a word or two. */
export function standing({ gross, refunded, charged_back: chargedBack }, entries) {
  if (gross === 0n) {
    return badge(
      entries.some((entry) => entry.kind === 'payment' && entry.void != null) ? 'Void' : 'No payment booked',
      'warn',
    );
  } else if (chargedBack > 0n) {
    return badge('Charged back', 'bad');
  }
  return refunded === 0n ? badge('Paid', 'good') : badge(refunded < gross ? 'Partly refunded' : 'Refunded', 'warn');
}

const step = (at, title, ...details) => ({ at: Date.parse(at), title, details });

const entryLine = (entry) =>
  line(
    [
      paragraph(words(entry.kind), ' ', rows.booked(entry)),
      quiet('In the ledger as ', code(entry.key), ', dated ', time(entry.at)),
      entry.void != null && quiet('Void because: ', visible(entry.void)),
    ],
    offered(entry),
  );

/** An event that came late stands where its money moved. */
function eventStep(event, entries) {
  const own = entries.filter((entry) => entry.event === event.cursor);
  const [at] = [event.received_at, ...own.map((entry) => entry.at)].sort((a, b) => Date.parse(a) - Date.parse(b));
  return step(
    at,
    [link(ofEvent(event), rows.typeName(event.type)), rows.originMark(event)],
    quiet('Received at ', time(event.received_at), own.length === 0 && '. It booked nothing new.'),
    own.map(entryLine),
    event.forwards.map(rows.forward(event)),
  );
}

const rowStep = (row) =>
  step(
    row.at,
    `The provider's statement has this ${row.category}`,
    paragraph(`${money(row.amount, row)}, less a fee of ${money(row.fee, row)}, leaves ${money(row.net, row)}.`),
    quiet(row.payout ? ['It is part of the payout ', code(row.payout), '.'] : 'No payout is known to hold it.'),
  );

const payoutStep = (payout) =>
  step(
    payout.created,
    ['Payout ', link(ofPayout(payout.source, payout.id), code(payout.id))],
    paragraph(
      rows.payoutStatus(payout),
      ` ${money(payout.amount, payout)} in all`,
      payout.arrival && `, due at the bank on ${payout.arrival}`,
      '.',
    ),
    payout.note && quiet('Note: ', message(payout.note), '.'),
  );

function summary(story) {
  const { payment, decimals, entries, events, rows: listed } = story;
  const isUnsent = events.some((event) => event.forwards.some(({ state }) => UNSENT.includes(state)));
  const shown = (minorUnits) => money(minorUnits, { ...payment, decimals });
  const fees = [...new Set(listed.map((row) => row.currency))]
    .map((currency) => listed.filter((row) => row.currency === currency))
    .map((same) => money(sum(same, 'fee'), same[0]));
  const searchFor = (text) => text && link(href('search', { text }), visible(text));
  return card(
    'payment',
    [standing(payment, entries), testMark(payment), isUnsent && [' ', badge('An app lacks one of its events', 'bad')]],
    null,
    facts(
      {
        Paid: shown(payment.gross),
        Refunded: shown(payment.refunded),
        'Charged back': shown(payment.charged_back),
        'Net, before fees': shown(payment.net),
        Fees: fees.join(' and ') || 'not known',
      },
      'figures',
    ),
    facts({
      Order: searchFor(payment.order),
      Customer: searchFor(payment.customer),
      Invoice: searchFor(payment.invoice),
      Source: owner(payment),
      Reference: code(payment.reference),
    }),
    story.excess > 0n &&
      line(
        complaint(
          `It is refunded by ${shown(story.excess)} more than was paid. Void the entry that is wrong, or accept it as it is.`,
        ),
        offered(story),
      ),
  );
}

function timeline({ events, entries, rows: listed, payouts }) {
  const steps = [
    ...events.map((event) => eventStep(event, entries)),
    ...listed.map(rowStep),
    ...payouts.map(payoutStep),
  ];
  return card(
    'story',
    'What happened',
    listed.length === 0 && quiet('No statement has been read for it, so its fee and payout are not known.'),
    element(
      'ol',
      { class: 'steps' },
      steps
        .sort((a, b) => a.at - b.at)
        .map(({ at, title, details }) =>
          element('li', {}, time(at), element('div', {}, element('h4', {}, title), details)),
        ),
    ),
  );
}

export const payment = ({ source, id = '' }) => [
  heading('Payment'),
  panel(
    'This payment',
    ({ get }) => get(routeOf('payments', source), { id }),
    (story) => [
      summary(story),
      story.differences.length > 0 &&
        card('differences', 'The provider disagrees', null, rows.differences(story.differences)),
      story.held.length > 0 && card('held', 'Held deliveries that mention it', null, rows.held(story.held)),
      timeline(story),
    ],
  ),
];
