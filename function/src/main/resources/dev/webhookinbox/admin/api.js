// The token, and requests to the routes.

const TOKEN_KEY = 'webhook-inbox-token';

export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  set: (value) => sessionStorage.setItem(TOKEN_KEY, value),
  forget: () => sessionStorage.removeItem(TOKEN_KEY),
};

class Failure extends Error {
  constructor(status, message, isOurs = false) {
    super(message);
    this.status = status;
    /** False if no answer came, or a proxy gave one: what was asked may then have been done. */
    this.isOurs = isOurs;
  }
}

/** Resolves to the answer's bytes. A refused token raises the event "refused" on the window. */
export async function request(path, options) {
  const headers = { Authorization: 'Bearer ' + token.get() };
  const unreachable = () => {
    throw new Failure(0, options?.signal?.aborted ? 'no answer came in time' : 'no answer came; check that the server is running');
  };
  const response = await fetch(path, { ...options, headers }).catch(unreachable);
  if (response.ok) {
    return response.blob().catch(unreachable);
  }
  if (response.status === 401) {
    dispatchEvent(new Event('refused'));
  }
  const problem = await response.json().catch(() => null);
  throw new Failure(response.status, problem?.message ?? `the answer was HTTP ${response.status}`, Boolean(problem?.error));
}

/** Amounts become BigInt by way of strings, since JSON.parse would round those past 2^53. */
export async function json(path, options) {
  const text = await (await request(path, options)).text();
  return JSON.parse(
    text.replace(/"(net|gross|refunded|charged_back|amount|left)":(-?\d+)/g, '"$1":{"exact":"$2"}'),
    (name, value) => (value?.exact ? BigInt(value.exact) : value));
}

export const url = (route, query = {}) =>
  `${route}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value != null))}`;

const PATIENCE_MS = 20_000;

/**
 * Returns a function that loads what one part of the page shows. It resolves to {value} or
 * {failure}; or to null, if a later call or a Lock has superseded it.
 */
export function loader() {
  let latest = new AbortController();
  return async (load) => {
    latest.abort();
    const mine = (latest = new AbortController());
    const timer = setTimeout(() => mine.abort(), PATIENCE_MS);
    const result = await load((route, query) => json(url(route, query), { signal: mine.signal }))
      .then((value) => ({ value }), (failure) => ({ failure }));
    clearTimeout(timer);
    return mine === latest && token.get() ? result : null;
  };
}
