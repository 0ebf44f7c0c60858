// What the one search box finds. The server answers in steps, and each is shown as it comes.
import { href, ofPayment } from './address.js';
import { time } from './clock.js';
import { button, card, code, element, empty, foot, heading, line, link, quiet, table, visible } from './dom.js';
import { count, money, owner, testMark } from './format.js';
import { panel } from './panel.js';
import * as rows from './rows.js';
import { standing } from './story.js';

/** The search rests once it has this many events, until the user asks for more. */
const ENOUGH = 50;

const payments = (found) =>
  table(
    [
      ['Paid', 'time', ({ entries }) => entries.length > 0 && time(entries[0].at)],
      ['Payment', 'id', (payment) => link(ofPayment(payment.source, payment.reference), code(payment.reference))],
      ['Order', '', (payment) => payment.order && visible(payment.order)],
      ['Customer', 'id', ({ customer }) => customer && link(href('search', { text: customer }), code(customer))],
      ['Source', '', (payment) => [owner(payment), testMark(payment)]],
      ['State', '', (payment) => standing(payment, payment.entries)],
      ['Amount', 'number', (payment) => money(payment.gross, payment)],
    ],
    found,
  );

function draw(steps, isResting, goOn) {
  const all = (name) => steps.flatMap((step) => step[name]);
  const distinct = [...new Map(all('payments').map((each) => [`${each.source} ${each.reference}`, each])).values()];
  const { next, read_back_to: readBackTo } = steps.at(-1);
  const cards = [
    distinct.length > 0 &&
      card(
        'payments',
        count(distinct.length, 'payment'),
        quiet('Open one for its whole story.'),
        payments(distinct),
        steps.some((step) => step.more_payments) &&
          foot("There are older ones. The ledger's CSV, under Payments, has them all."),
      ),
    all('payouts').length > 0 &&
      card('payouts', count(all('payouts').length, 'payout'), null, rows.payouts(all('payouts'))),
    all('held').length > 0 && card('held', 'Held, and not applied', null, rows.held(all('held'))),
    all('events').length > 0 &&
      card('events', steps.length > 1 ? 'Events that hold this text' : 'Events', null, rows.events(all('events'))),
  ].filter(Boolean);
  const progress =
    next &&
    line(
      [
        isResting ? 'The search has paused. ' : 'Searching the text of the events… ',
        readBackTo && ['It has read back to ', time(readBackTo), '.'],
      ],
      isResting && button('Search further back', 'further', goOn),
    );
  const nothing =
    !next &&
    !cards.length &&
    empty(
      'Nothing matches',
      'No payment, payout or event has this id, and no stored event holds this text. ',
      "The text of events that were pruned or erased cannot be searched, so try an order's number or a payment's id.",
    );
  return [
    quiet('As of ', time(steps[0].at), '. Search again to renew it.'),
    (progress || nothing) && element('section', { id: 'progress', class: 'card' }, progress, nothing),
    cards,
  ];
}

export function search({ text = '' }) {
  let kept = [];
  async function load({ get, show }) {
    const steps = kept;
    kept = [];
    for (let found = 0; found < ENOUGH && steps.at(-1)?.next !== null; found += steps.at(-1).events.length) {
      steps.push({ at: Date.now(), ...(await get('search', { text, after: steps.at(-1)?.next })) });
      show({ steps });
    }
    return { steps, isResting: true };
  }
  return [
    heading('Search for ', visible(text)),
    panel(
      'This search',
      load,
      ({ steps, isResting }, { renew }) =>
        draw(steps, isResting, () => {
          kept = steps;
          renew();
        }),
      { isCostly: true },
    ),
  ];
}
