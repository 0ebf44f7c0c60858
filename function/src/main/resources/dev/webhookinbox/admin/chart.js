// Net per day, as bars. Amounts stay BigInt; only positions on the screen are floating point.

import { build, element, fill } from './dom.js';
import { amount, money, sum } from './format.js';
import { daysOf } from './period.js';

const HEIGHT = 200;
const TOP = 10;
const BOTTOM = HEIGHT - 26;
const DIGIT_WIDTH = 7;
const DATE_WIDTH = 64;
const NOTHING = { net: 0n, gross: 0n, refunded: 0n, charged_back: 0n };
const SHORT_DATE = new Intl.DateTimeFormat('en-US', { month: 'short', day: 'numeric', timeZone: 'UTC' });

const shape = (tag, attributes, ...children) =>
  build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** Round amounts that span zero and every value, in a few equal steps. */
function ticks(values) {
  const low = values.reduce((a, b) => (b < a ? b : a), 0n);
  const high = values.reduce((a, b) => (b > a ? b : a), 0n);
  const rough = (high - low) / 5n;
  const power = 10n ** BigInt(String(rough).length - 1);
  const step = [1n, 2n, 5n, 10n].map((times) => times * power).find((size) => size >= rough);
  const marks = [0n];
  while (marks[0] > low) marks.unshift(marks[0] - step);
  while (marks.at(-1) < high) marks.push(marks.at(-1) + step);
  return marks;
}

function tickLabels(marks, decimals) {
  const unit = 10n ** BigInt(decimals);
  const whole = marks.every((mark) => mark % unit === 0n);
  const labels = marks.map((mark) => (whole ? amount(mark / unit, 0) : amount(mark, decimals)));
  // Long labels would leave a phone no room for the bars. A tick has few digits besides its zeros.
  return labels.some((label) => label.length > 13)
    ? marks.map((mark) => (mark / unit).toLocaleString('en-US', { notation: 'compact', maximumSignificantDigits: 3 }))
    : labels;
}

function describe(period, sums, total) {
  const parts = { Gross: sums.gross, Refunded: sums.refunded, 'Charged back': sums.charged_back };
  return [
    element(
      'p',
      {},
      element('strong', { class: sums.net < 0n && 'bad' }, money(sums.net, total)),
      ' ',
      element('span', { class: 'quiet' }, period),
    ),
    element(
      'p',
      { class: 'quiet' },
      Object.entries(parts).map(([name, value]) => [
        element('span', {}, `${name} ${amount(value, total.decimals)}`),
        ' ',
      ]),
    ),
  ];
}

/** One stop for Tab; the arrow keys, Home and End move between the days. */
function moveFocus(event) {
  const bars = [...event.currentTarget.children];
  const at = bars.indexOf(event.target);
  const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: bars.length - 1 }[event.key];
  if (bars[to]) {
    event.preventDefault();
    bars.forEach((bar, i) => bar.setAttribute('tabindex', i === to ? 0 : -1));
    bars[to].focus();
  }
}

/**
 * Draws a total's rows over a period. The readout has the day that is pointed at or focused, or
 * else the sums of all the days.
 */
function draw(container, readout, total, period, rows) {
  const days = daysOf(period).map((day) => rows.find((row) => row.day === day) ?? { day, ...NOTHING });
  const sums = Object.fromEntries(Object.keys(NOTHING).map((name) => [name, sum(days, name)]));
  const showAll = () => fill(readout, describe(`from ${period.from} to ${period.to}`, sums, total));

  const marks = ticks(days.map((day) => day.net));
  const labels = tickLabels(marks, total.decimals);
  const width = container.clientWidth || document.getElementById('chart')?.clientWidth || 0;
  const left = Math.max(...labels.map((label) => label.length)) * DIGIT_WIDTH + 10;
  const slot = Math.max(width - left, days.length) / days.length;
  const x = (i) => left + i * slot;
  const y = (value) =>
    Math.round(BOTTOM - ((BOTTOM - TOP) * Number(value - marks[0])) / Number(marks.at(-1) - marks[0] || 1n));

  const grid = marks.map((mark, i) => [
    shape('line', { class: mark === 0n && 'zero', x1: left, x2: width, y1: y(mark) + 0.5, y2: y(mark) + 0.5 }),
    shape('text', { x: left - 8, y: y(mark) + 4, 'text-anchor': 'end' }, labels[i]),
  ]);

  const every = 7 * Math.ceil(DATE_WIDTH / (7 * slot));
  const axis = days.map(
    ({ day }, i) =>
      (days.length - 1 - i) % every === 0 &&
      shape(
        'text',
        { x: Math.min(x(i + 0.5), width - 20), y: HEIGHT - 6, 'text-anchor': 'middle' },
        SHORT_DATE.format(new Date(day)),
      ),
  );

  const tabStop = days.find(({ day }) => day === document.activeElement.dataset.key) ?? days.at(-1);
  const bars = days.map((day, i) => {
    const show = () => fill(readout, describe(`on ${day.day}`, day, total));
    const height = day.net === 0n ? 0 : Math.max(1, Math.abs(y(day.net) - y(0n)));
    return shape(
      'g',
      {
        class: day.net < 0n ? 'day loss' : 'day',
        role: 'img',
        'aria-label': `${day.day}: ${money(day.net, total)}`,
        'data-key': day.day,
        tabindex: day === tabStop ? 0 : -1,
        pointerenter: show,
        focus: show,
        blur: showAll,
      },
      shape('rect', { class: 'slot', x: x(i), y: TOP, width: slot, height: BOTTOM - TOP }),
      shape('rect', {
        class: 'bar',
        x: x(i + 0.17),
        y: day.net < 0n ? y(0n) + 1 : y(0n) - height,
        width: slot * 0.66,
        height,
      }),
    );
  });

  const flat =
    marks.length === 1 &&
    shape(
      'text',
      { x: (left + width) / 2, y: HEIGHT / 2, 'text-anchor': 'middle' },
      'Net was zero on each of these days.',
    );
  showAll();
  fill(
    container,
    shape(
      'svg',
      { width, height: HEIGHT, class: !total.live && 'test', role: 'group', 'aria-label': 'Net per day' },
      shape('g', { 'aria-hidden': true }, grid, axis, flat),
      shape(
        'g',
        {
          keydown: moveFocus,
          // A finger leaves as soon as it lifts, and the day that it tapped should stay.
          pointerleave: (event) => event.pointerType === 'mouse' && showAll(),
        },
        bars,
      ),
    ),
  );
}

/** It starts as wide as the chart that it replaces, and is drawn again whenever its width changes. */
export function chart(total, period, rows) {
  const readout = element('div', { id: 'readout' });
  const container = element('div', { id: 'chart' });
  draw(container, readout, total, period, rows);
  new ResizeObserver(() => container.isConnected && draw(container, readout, total, period, rows)).observe(container);
  return [readout, container];
}
