// Periods of whole days. A day is a date and not an instant, so the arithmetic is in UTC.
import { dayOf, startOf } from './clock.js';

const DAY_MS = 86_400_000;
const MONTH_NAME = new Intl.DateTimeFormat('en-US', { month: 'long', year: 'numeric', timeZone: 'UTC' });

export const shift = (day, by) => new Date(Date.parse(day) + by * DAY_MS).toISOString().slice(0, 10);

export const length = ({ from, to }) => (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;

export const daysOf = (period) => Array.from({ length: length(period) }, (_, i) => shift(period.from, i));

export const today = () => dayOf(Date.now());

export const isMonth = (name) => /^2\d{3}-(0[1-9]|1[0-2])$/.test(name);

export const monthName = (month) => MONTH_NAME.format(new Date(month));

/** This month and those before it, newest first. */
export function lastMonths(count) {
  const months = [today().slice(0, 7)];
  while (months.length < count) {
    months.push(shift(months.at(-1) + '-01', -1).slice(0, 7));
  }
  return months;
}

/**
 * The days that a name in an address stands for: a month, a choice of the menu, or two days joined
 * by two full stops. Any other name stands for all time, which is null. Weeks begin on Monday.
 */
export function named(name = '') {
  const monday = shift(today(), -((new Date(today()).getUTCDay() + 6) % 7));
  const [from, to] = name.split('..');
  if (isMonth(name)) {
    return { from: name + '-01', to: shift(shift(name + '-01', 31).slice(0, 8) + '01', -1) };
  } else if ([from, to].every((day) => /^[12]\d{3}-\d\d-\d\d$/.test(day) && !Number.isNaN(Date.parse(day)))) {
    return { from, to };
  }
  return (
    new Map([
      ['week', { from: monday, to: today() }],
      ['last-week', { from: shift(monday, -7), to: shift(monday, -1) }],
      ['30', { from: shift(today(), -29), to: today() }],
      ['90', { from: shift(today(), -89), to: today() }],
    ]).get(name) ?? null
  );
}

/** For the routes that take instants. */
export const instants = ({ from, to }) => ({ since: startOf(from), until: startOf(shift(to, 1)) });

export const describe = (period) => (period ? `${period.from} to ${period.to}` : 'All time');
