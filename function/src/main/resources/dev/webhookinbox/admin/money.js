// The money of a period: its totals, its days, the provider's statement, and the closing of a month.
import { changed, href } from './address.js';
import { chart } from './chart.js';
import { closing } from './closing.js';
import { buttons, card, empty, heading, link, quiet, table } from './dom.js';
import { CSV, download } from './download.js';
import * as filters from './filters.js';
import { amounts, count, sum, testMark, totalName } from './format.js';
import { fileName } from './lists.js';
import { panel } from './panel.js';
import * as periods from './period.js';
import { statement } from './statement.js';

const MAX_BARS = 366;
const SUMS = ['gross', 'refunded', 'charged_back', 'net'];
const COLUMNS = [
  amounts('Gross', 'gross'),
  amounts('Refunded', 'refunded'),
  amounts('Charged back', 'charged_back'),
  amounts('Net', 'net'),
];

/** For each currency and mode that has several totals, their sum. */
function together(totals) {
  const groups = Map.groupBy(totals, ({ currency, live }) => `${currency} ${live}`);
  return [...groups.values()]
    .filter((group) => group.length > 1)
    .map((group) => ({
      ...group[0],
      size: group.length,
      ...Object.fromEntries(SUMS.map((name) => [name, sum(group, name)])),
    }));
}

const totalsTable = (all) => (shown) =>
  table(
    [
      [
        'Source',
        'name',
        (total) =>
          total.size
            ? [`All ${count(total.size, 'total')} in ${total.currency ?? 'no currency'}`, testMark(total)]
            : link(changed(filters.scopeOf(total)), totalName(total)),
      ],
      ...COLUMNS,
    ],
    [...together(all), ...shown],
  );

/** Amounts in different currencies do not compare, but the largest is most often the main one. */
const largest = (totals) => totals.reduce((a, b) => (b.live === a.live && b.gross > a.gross ? b : a), totals[0]);

function totals(name, period, scope) {
  async function load({ get }) {
    const all = (await get('totals', period)).totals;
    const listed = all
      .filter((total) => total.currency || total.gross)
      .filter(filters.isIn(scope))
      .sort((a, b) => b.live - a.live);
    const total = largest(listed);
    const { from, to } = period ?? periods.named('30');
    const bars = { from, to: from <= periods.today() && periods.today() < to ? periods.today() : to };
    if (!total || periods.length(bars) > MAX_BARS) {
      return { listed };
    }
    const { source, account } = filters.scopeOf(total);
    const { days } = await get('days', { ...bars, source, account });
    return { listed, total, bars, days: days.filter(filters.isIn(filters.scopeOf(total))) };
  }
  return panel('Totals', load, ({ listed, total, bars, days }, { cut }) => [
    card(
      'totals',
      'Totals',
      [
        quiet(`${periods.describe(period)}. Net is after refunds and chargebacks, and before fees.`),
        listed.length > 0 &&
          buttons(
            link(href('payments', { period: name, ...scope }), 'See the entries'),
            download('Ledger as CSV', fileName('ledger', scope, period), 'ledger', { ...period, ...scope, ...CSV }),
          ),
      ],
      listed.length ? cut(listed, totalsTable(listed)) : empty('No money moved in this period'),
    ),
    days &&
      card(
        'days',
        'Net per day',
        quiet(totalName(total), listed.length > 1 && '. Choose a total above to see its days.'),
        chart(total, bars, days),
      ),
  ]);
}

export function money({ period: name = periods.lastMonths(1)[0], source, account, currency, mode }) {
  const period = periods.named(name);
  const scope = { source, account, currency, mode };
  const month = periods.isMonth(name) && closing(name);
  const isPast = name < periods.lastMonths(1)[0];
  return [
    heading('Money'),
    filters.bar(filters.period(name), filters.whose(scope)),
    isPast && month,
    totals(name, period, scope),
    statement(period, scope),
    !isPast && month,
  ];
}
