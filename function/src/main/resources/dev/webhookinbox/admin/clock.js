// Times, in the zone that the inbox is set to and never in the browser's own.
import { element, visible } from './dom.js';

const TIME = /(\d{4}-\d\d-\d\dT\d\d:\d\d(?::[\d.]+)?(?:Z|[+-]\d\d:\d\d))/;

export let zone;
let format;
let offsetMs;

/** A browser knows zones by name, and may not know a bare offset. */
export function setZone(id) {
  const [, sign, hours, minutes] = id.match(/([+-])(\d\d):(\d\d)$/) ?? [];
  zone = id === 'Z' ? 'UTC' : id;
  offsetMs = sign ? Number(sign + 1) * (hours * 60 + Number(minutes)) * 60_000 : 0;
  format = new Intl.DateTimeFormat('sv', { dateStyle: 'short', timeStyle: 'medium', timeZone: sign ? 'UTC' : zone });
}

/** As 2027-01-31 09:30:00. */
const local = (instant) => format.format(new Date(instant).getTime() + offsetMs);

export const dayOf = (instant) => local(instant).slice(0, 10);

/** The instant at which a day begins. The second step corrects for a change of the clocks near it. */
export function startOf(day) {
  const step = (guess) => guess - (Date.parse(local(guess).replace(' ', 'T') + 'Z') - Date.parse(day));
  const [first, second] = [step(Date.parse(day)), step(step(Date.parse(day)))];
  return new Date(dayOf(second) === day ? second : first).toISOString();
}

export const time = (instant) => element('time', { datetime: new Date(instant).toISOString() }, local(instant));

export function age(instant) {
  const seconds = Math.round((Date.now() - instant) / 1000);
  const [size, unit] = [
    [86_400, 'day'],
    [3600, 'hour'],
    [60, 'minute'],
  ].find(([each]) => seconds >= each) ?? [1, 'second'];
  return new Intl.RelativeTimeFormat('en').format(-Math.floor(seconds / size), unit);
}

/** A message of the server's, with the times in it brought into the zone. */
export const message = (text) =>
  text.split(TIME).map((part, i) => (i % 2 && Date.parse(part) ? time(part) : visible(part)));
