// The token, and requests to the routes.

const TOKEN_KEY = 'webhook-inbox-token';
const PATIENCE_MS = 20_000;
const AMOUNTS = [
  'amount',
  'net',
  'gross',
  'refunded',
  'charged_back',
  'left',
  'excess',
  'fee',
  'opening',
  'payments',
  'refunds',
  'disputes',
  'fees',
  'other',
  'payouts',
  'closing',
  'ledger',
  'conversion',
  'timing',
  'not_booked',
  'not_compared',
  'unexplained',
  'statement',
];
const AMOUNT = new RegExp(`"(${AMOUNTS.join('|')})":(-?\\d+)`, 'g');

export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  set: (value) => sessionStorage.setItem(TOKEN_KEY, value),
  forget: () => sessionStorage.removeItem(TOKEN_KEY),
};

/** A request that did not succeed. Its status is 0 if no answer came. */
export class Failure extends Error {
  constructor(status, message, isOurs = false) {
    super(message);
    this.status = status;
    /** False if no answer came, or a proxy gave one: what was asked may then have been done. */
    this.isOurs = isOurs;
  }
}

/** Leaves out each parameter that has no value. */
export const queryOf = (parameters) =>
  String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null && value !== '')));

/** Resolves to the answer's bytes. A refused token raises the event "refused" on the window. */
export async function request(route, query = {}, options = {}) {
  const unreachable = () => {
    throw new Failure(0, options.signal?.aborted ? 'the inbox did not answer in time' : 'the inbox cannot be reached');
  };
  const sent = token.get();
  const headers = { Authorization: 'Bearer ' + sent };
  const response = await fetch(`${route}?${queryOf(query)}`, { ...options, headers }).catch(unreachable);
  if (response.ok) {
    return response.blob().catch(unreachable);
  }
  if (response.status === 401 && token.get() === sent) {
    dispatchEvent(new Event('refused'));
  }
  const problem = await response.json().catch(() => null);
  throw new Failure(
    response.status,
    problem?.message ?? `the answer was HTTP ${response.status}`,
    Boolean(problem?.error),
  );
}

/** Amounts become BigInt by way of strings, since JSON.parse would round those past 2^53. */
async function json(route, query, options) {
  const text = await (await request(route, query, options)).text();
  return JSON.parse(text.replace(AMOUNT, '"$1":{"exact":"$2"}'), (name, value) =>
    value?.exact ? BigInt(value.exact) : value,
  );
}

/** Reads a route. Each row of the answer says which actions it allows. */
export const get = (route, query, ...signals) =>
  json(route, { ...query, actions: true }, { signal: AbortSignal.any([...signals, AbortSignal.timeout(PATIENCE_MS)]) });

export const change = (route, query, method = 'POST') => json(route, query, { method });

/** The route of one thing. Its id goes in the query, since servers refuse some ids in a path. */
export const routeOf = (kind, source) => `${kind}/${encodeURIComponent(source)}/-`;
