// The controls that narrow a view. Each changes the address, which keeps what the others have chosen.
import { changed } from './address.js';
import { element, link, span, visible } from './dom.js';
import { panel } from './panel.js';
import * as periods from './period.js';

/** What the routes call the money that is no seller's. */
const OWN = 'own';

/** With these the menu of sellers is there at once after each choice, and so keeps the focus. */
let lastTotals = [];

const go = (changes) => location.assign(changed(changes));

const option =
  (chosen) =>
  ([value, label]) =>
    element('option', { value, selected: value === chosen }, label);

const menu = (id, label, change, ...options) =>
  element(
    'label',
    {},
    span('quiet', label),
    element('select', { id, 'data-key': id, change: ({ target }) => change(target.value) }, options),
  );

export const bar = (...controls) => element('div', { class: 'filters' }, controls);

/** A menu for one parameter, whose choices are pairs of a value and its label. */
export const choice = (name, label, chosen = '', choices) =>
  menu(name, label, (value) => go({ [name]: value }), choices.map(option(chosen)));

/** Typed days count only once they are submitted, so that a year which is half typed changes nothing. */
export function period(name) {
  const days = periods.named(name);
  const isTyped = name.includes('..');
  const date = (id, label) =>
    element(
      'label',
      {},
      span('quiet', label),
      element('input', {
        id,
        'data-key': id,
        type: 'date',
        required: true,
        min: '2000-01-01',
        max: '2999-12-31',
        value: days?.[id] ?? periods.today(),
      }),
    );
  const submit = (event) => {
    event.preventDefault();
    go({ period: [form.elements.from.value, form.elements.to.value].sort().join('..') });
  };
  const form = element(
    'form',
    { hidden: !isTyped, submit },
    date('from', 'First day'),
    date('to', 'Last day'),
    element('button', { id: 'show', 'data-key': 'show' }, 'Show'),
  );
  const months = new Set([...periods.lastMonths(25), name].filter(periods.isMonth));
  const choices = [
    ['all', 'All time'],
    ['typed', 'Chosen days…'],
    ['week', 'This week'],
    ['last-week', 'Last week'],
    ['30', 'Last 30 days'],
    ['90', 'Last 90 days'],
    ...[...months].map((month) => [month, periods.monthName(month)]),
  ];
  const choose = (value) => {
    form.hidden = value !== 'typed';
    if (form.hidden) {
      go({ period: value });
    }
  };
  return [menu('period', 'Period', choose, choices.map(option(isTyped ? 'typed' : name))), form];
}

/** The parameters that choose one total and no other. */
export const scopeOf = (total) => ({
  source: total.source,
  account: total.account ?? OWN,
  currency: total.currency,
  mode: total.live ? 'live' : 'test',
});

export const isIn = (scope) => (total) =>
  Object.entries(scopeOf(total)).every(([name, value]) => !scope[name] || scope[name] === value);

/** A menu of the sources and their sellers, which are those that have a total. */
export function whose({ source = '', account = '', currency, mode }) {
  const choose = (value) => {
    const [, nextSource, nextAccount] = value.match(/^(\S*) (.*)/s);
    go({ source: nextSource, account: nextAccount, currency: null, mode: null });
  };
  const draw = (totals) => {
    lastTotals = totals;
    const known = [
      ...totals.filter((total) => !total.placeholder).map(scopeOf),
      ...(source ? [{ source, account }] : []),
    ];
    const groups = [...new Set(known.map((each) => each.source))].map((name) => {
      const accounts = [
        ...new Set(known.filter((each) => each.source === name && each.account).map((each) => each.account)),
      ].sort();
      const isPlain = accounts.every((each) => each === OWN) && account !== OWN;
      return element(
        'optgroup',
        { label: name },
        [
          [`${name} `, `All of ${name}`],
          ...(isPlain ? [] : accounts).map((each) => [
            `${name} ${each}`,
            each === OWN ? `${name}, with no seller` : each,
          ]),
        ].map(option(`${source} ${account}`)),
      );
    });
    return menu('whose', 'Source or seller', choose, option(`${source} ${account}`)([' ', 'All']), groups);
  };
  return [
    panel('Sellers', async ({ get }) => (await get('totals')).totals, draw, { atFirst: draw(lastTotals) }),
    (currency || mode) &&
      element(
        'p',
        { id: 'only' },
        'Only ',
        visible([mode, currency].filter(Boolean).join(' ')),
        '. ',
        link(changed({ source: null, account: null, currency: null, mode: null }), 'Show all'),
      ),
  ];
}
