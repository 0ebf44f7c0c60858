// The payments and the events, newest first. A page's cursor is in the address, so that Back leads to the newer ones.
import { changed } from './address.js';
import { buttons, card, empty, foot, heading, link, quiet } from './dom.js';
import { CSV, download } from './download.js';
import * as filters from './filters.js';
import { panel } from './panel.js';
import * as periods from './period.js';
import * as rows from './rows.js';

const PAGE = 25;

const pages = (after, older) =>
  (after || older) && foot(after && link(changed({}), 'Newest'), older && link(changed({ after: older }), 'Older'));

/** As in ledger-stripe-acct_1-2027-01-01-to-2027-01-31.csv. */
export const fileName = (name, { source, account, currency, mode }, period, ending = 'csv') =>
  [name, source, account, currency, mode, period && `${period.from}-to-${period.to}`].filter(Boolean).join('-') +
  '.' +
  ending;

export function payments({ period = 'all', source, account, currency, mode, after, void: isVoid }) {
  const scope = { source, account, currency, mode };
  const days = periods.named(period);
  const query = { ...days, ...scope, void: isVoid };
  return [
    heading('Payments'),
    filters.bar(
      filters.period(period),
      filters.whose(scope),
      filters.choice('void', 'Entries', isVoid, [
        ['', 'Those that count'],
        ['true', 'Void ones'],
      ]),
    ),
    panel(
      'Payments',
      ({ get }) => get('ledger', { ...query, newest: true, after, limit: PAGE }),
      ({ entries, next }) =>
        card(
          'entries',
          isVoid ? 'Void entries' : 'Payments, refunds and chargebacks',
          [
            quiet('Newest first. Open one for its whole story.'),
            buttons(
              download('Download as CSV', fileName(isVoid ? 'void' : 'ledger', scope, days), 'ledger', {
                ...query,
                ...CSV,
              }),
            ),
          ],
          entries.length ? rows.entries(entries) : empty(after ? 'There are no older entries' : 'No entries match'),
          pages(after, entries.length === PAGE && next),
        ),
    ),
  ];
}

export function events({ period = 'all', source, origin, after }, { sources }) {
  const days = periods.named(period);
  const query = { ...(days && periods.instants(days)), source, origin };
  return [
    heading('Events'),
    filters.bar(
      filters.period(period),
      filters.choice('source', 'Source', source, [['', 'All'], ...sources.map((name) => [name, name])]),
      filters.choice('origin', 'Came by', origin, [
        ['', 'Webhook or sync'],
        ['webhook', 'Webhook'],
        ['sync', 'Sync'],
        ['history', 'An import of history'],
      ]),
    ),
    panel(
      'Events',
      ({ get }) => get('events', { ...query, before: after, last: PAGE + 1 }),
      (page) => {
        const shown = page.events.toReversed().slice(0, PAGE);
        return card(
          'events',
          'Applied events',
          quiet('Newest first. A delivery that was held or refused is under Attention.'),
          shown.length ? rows.events(shown) : empty('No events match'),
          pages(after, page.events.length > PAGE && shown.at(-1).cursor),
        );
      },
    ),
  ];
}
