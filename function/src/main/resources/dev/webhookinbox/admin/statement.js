// The provider's own figures for a period, and the step to them from the ledger's net.
import { changed } from './address.js';
import { buttons, card, element, empty, link, quiet, table } from './dom.js';
import { CSV, download } from './download.js';
import { scopeOf } from './filters.js';
import { amounts, totalName } from './format.js';
import { fileName } from './lists.js';
import { panel } from './panel.js';
import * as rows from './rows.js';

const STEPS = [
  ['Conversion', 'conversion', 'is money that was paid in one currency and settled in another.'],
  ['Timing', 'timing', 'is money that the two date in different periods, or that only one of them has so far.'],
  [
    'Not booked',
    'not_booked',
    'is rows that the ledger does not book, such as transfers, or that are from before it began.',
  ],
  ['Not compared', 'not_compared', 'is money that sync has not compared yet. Check the period against the provider.'],
  ['Unexplained', 'unexplained', 'is money in which sync has found a difference, which may have been dismissed.'],
];

const account = ['Account', 'name', (row) => link(changed({ ...scopeOf(row), currency: null }), totalName(row))];

const balances = (listed) =>
  table(
    [
      account,
      amounts('Opening', 'opening'),
      amounts('Payments', 'payments'),
      amounts('Refunds', 'refunds'),
      amounts('Disputes', 'disputes'),
      amounts('Fees', 'fees'),
      amounts('Other', 'other'),
      amounts('Payouts', 'payouts'),
      amounts('Closing', 'closing'),
    ],
    listed,
  );

const steps = (listed) => [
  table(
    [
      account,
      amounts("Ledger's net", 'ledger'),
      ...STEPS.map(([title, name]) => amounts(title, name)),
      amounts('Statement', 'statement'),
      amounts('After fees', 'after_fees'),
    ],
    listed,
  ),
  element(
    'ul',
    { class: 'notes quiet' },
    STEPS.filter(([, name]) => listed.some((row) => row[name])).map(([title, , meaning]) =>
      element('li', {}, `${title} ${meaning}`),
    ),
  ),
];

function afterFees(bridges, statements) {
  const key = (row) => JSON.stringify(scopeOf(row));
  const fees = new Map(statements.map((row) => [key(row), row.fees]));
  return bridges.map((row) => ({ ...row, after_fees: row.statement + (fees.get(key(row)) ?? 0n) }));
}

/** It is not narrowed by currency, since money may be settled in another than it was paid in. */
export function statement(period, { source, account: seller, mode }) {
  const scope = { source, account: seller, mode };
  const query = { ...period, ...scope };
  const file = (label, ending, format) =>
    download(label, fileName('statement', scope, period, ending), 'statement', { ...query, ...format });
  return [
    panel(
      'The statement',
      ({ get }) => get('statement', query),
      ({ statements: listed, steps: bridges, notes }, { cut }) => [
        card(
          'statement',
          "The provider's statement",
          listed.length > 0 && [
            quiet('Its balance, and all that moved it.'),
            buttons(
              file('Rows and fees as CSV', 'csv', CSV),
              file('hledger journal', 'journal', { format: 'hledger' }),
              file('Beancount journal', 'beancount', { format: 'beancount' }),
            ),
          ],
          listed.length ? cut(listed, balances) : empty('No statement has been read for this period'),
          rows.notes(notes),
        ),
        bridges.length > 0 &&
          card(
            'steps',
            'From the ledger to the statement',
            quiet(
              "The ledger's net and the five amounts after it add up to the statement's payments, refunds and disputes.",
            ),
            cut(afterFees(bridges, listed), steps),
          ),
      ],
    ),
    panel(
      'Payouts',
      ({ get, limit }) => get('payouts', { ...query, limit }),
      ({ payouts }, { cut }) =>
        payouts.length > 0 &&
        card(
          'payouts',
          'Payouts',
          [
            quiet(
              'By the day on which the bank should have them. The statement counts each earlier, when it leaves the balance.',
            ),
            download('Download as CSV', fileName('payouts', scope, period), 'payouts', { ...query, ...CSV }),
          ],
          cut(payouts, rows.payouts),
        ),
    ),
  ];
}
