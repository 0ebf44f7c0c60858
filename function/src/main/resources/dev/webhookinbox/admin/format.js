// Amounts, counts and names as people read them.
import { badge, span, visible } from './dom.js';

/** A BigInt of minor units, in major units. */
export function amount(minorUnits, decimals) {
  const size = minorUnits < 0n ? -minorUnits : minorUnits;
  const unit = 10n ** BigInt(decimals);
  const fraction = decimals ? '.' + String(size % unit).padStart(decimals, '0') : '';
  return (minorUnits < 0n ? '−' : '') + (size / unit).toLocaleString('en-US') + fraction;
}

export const money = (minorUnits, { decimals, currency }) =>
  amount(minorUnits, decimals) + (currency ? ' ' + currency : '');

export const signed = (minorUnits, row) =>
  span(minorUnits < 0n && 'bad', minorUnits > 0n && '+', money(minorUnits, row));

export const sum = (rows, name) => rows.reduce((total, row) => total + row[name], 0n);

/** A table's column of amounts, where null stands for one that is not known. */
export const amounts = (title, name) => [
  title,
  `number ${name}`,
  (row) => span(!row[name] && 'quiet', row[name] === null ? 'unknown' : amount(row[name], row.decimals)),
];

export const count = (number, one, many = one + 's') =>
  `${number.toLocaleString('en-US')} ${number === 1 ? one : many}`;

export const words = (label) => label[0].toUpperCase() + label.slice(1).replaceAll('_', ' ');

export const testMark = ({ live }) => live === false && [' ', badge('Test', 'test')];

export const owner = ({ source, account }) => visible([source, account].filter(Boolean).join(' · '));

export const totalName = (total) => [owner(total), total.currency && ` · ${total.currency}`, testMark(total)];

export const appName = ({ destination }) => (destination === 'default' ? 'your app' : destination);
