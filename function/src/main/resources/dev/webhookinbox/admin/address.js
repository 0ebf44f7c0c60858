// An address is a view's name and its parameters, after the # of the URL, which a browser never sends.
import { queryOf } from './api.js';

export function current() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)/s);
  return { view, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

export const href = (view, parameters = {}) => `#${view}?${queryOf(parameters)}`.replace(/\?$/, '');

/** The current address with other values for some parameters. A list then starts at its top again. */
export const changed = (changes) => href(current().view, { ...current().parameters, after: null, ...changes });

export const ofPayment = (source, id) => href('payment', { source, id });

export const ofPayout = (source, id) => href('payout', { source, id });

export const ofEvent = ({ source, id }) => href('event', { source, id });

/** Where a key such as stripe:refund:re_1 leads. Undefined if it names nothing that has a view. */
export function ofKey(key) {
  const [, source, kind, id] = key.match(/^([^:]*):(payout|payment|refund|chargeback)(?:_reversal)?:(.*)/s) ?? [];
  return kind && (kind === 'payout' ? ofPayout : ofPayment)(source, id);
}
