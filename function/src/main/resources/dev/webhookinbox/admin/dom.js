// Builds elements. Text only ever becomes a text node, never markup.

const INVISIBLE = /([\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]+)/u;
export const INVISIBLE_IN_BODY = /((?:(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}])+)/u;

const isPresent = (value) => value !== false && value != null;

/** Sets attributes, or listeners where the value is a function. False and null are left out. */
export function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') {
      node.addEventListener(name, value);
    } else if (isPresent(value)) {
      node.setAttribute(name, value);
    }
  }
  children
    .flat(Infinity)
    .filter(isPresent)
    .forEach((child) => node.append(child));
  return node;
}

export const element = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const $ = (id) => document.getElementById(id);

/** What tells a control from the others, and stays the same when it is drawn again. */
export const keyOf = (node) => node.dataset.key ?? node.getAttribute('href');

/** Moves the focus to the control with this key. Returns whether there is one. */
export function focusOn(parent, key) {
  const control = key && [...parent.querySelectorAll('[data-key], [href]')].find((node) => keyOf(node) === key);
  control?.focus({ preventScroll: true });
  return Boolean(control);
}

/**
 * Replaces the children, unless they are the same: selected text then stays selected. The focus moves
 * from "Show more" to the first new row, and otherwise stays with its control.
 */
export function fill(parent, ...children) {
  const next = build(parent.cloneNode(), {}, children);
  if (next.isEqualNode(parent)) {
    return;
  }
  const key = parent.contains(document.activeElement) ? keyOf(document.activeElement) : null;
  const rows = (root) => [...root.querySelectorAll('tbody tr')];
  const firstNew = key === 'more' && rows(next).find((row, i) => !row.isEqualNode(rows(parent)[i] ?? null));
  parent.replaceChildren(...next.childNodes);
  if (firstNew) {
    Object.assign(firstNew, { tabIndex: -1 }).focus();
  } else {
    focusOn(parent, key);
  }
}

/** Another's text, with an escape for each character that is unseen or that reorders others. */
export function visible(text, invisible = INVISIBLE) {
  const escape = (unit) => '\\u' + unit.charCodeAt(0).toString(16).padStart(4, '0');
  return element(
    'bdi',
    {},
    text.split(invisible).map((part, i) => (i % 2 ? span('escape', part.replace(/[^]/g, escape)) : part)),
  );
}

export const span = (className, ...children) => element('span', { class: className }, children);

export const paragraph = (...children) => element('p', {}, children);

export const quiet = (...children) => element('p', { class: 'quiet' }, children);

export const complaint = (...children) => element('p', { class: 'bad' }, children);

export const code = (text) => element('code', {}, visible(text));

/** A tone is good, warn, bad or test. */
export const badge = (text, tone = '') => span(`badge ${tone}`, text);

export const link = (href, ...children) => (href ? element('a', { href }, children) : children);

export const button = (label, key, click) => element('button', { type: 'button', 'data-key': key, click }, label);

export const buttons = (...children) => element('div', { class: 'buttons' }, children);

export const heading = (...children) => element('h2', { tabindex: -1, class: 'title' }, children);

/** The tools stand in the card's header, after its title. */
export const card = (id, title, tools, ...children) =>
  element('section', { id, class: 'card' }, element('header', {}, element('h3', {}, title), tools), children);

export const empty = (title, ...help) =>
  element('div', { class: 'empty' }, element('strong', {}, title), paragraph(help));

export const foot = (...children) => element('div', { class: 'foot' }, children);

/** A row of a card: some text, and its buttons beside it. */
export const line = (text, ...controls) =>
  element('div', { class: 'line' }, element('div', {}, text), buttons(controls));

/** Names and their values. A name with no value is left out. */
export const facts = (pairs, className = 'facts') =>
  element(
    'dl',
    { class: className },
    Object.entries(pairs)
      .filter(([, value]) => value)
      .map(([name, value]) => element('div', {}, element('dt', {}, name), element('dd', {}, value))),
  );

/** A column is its heading, its class, and the function that makes its cell. */
export function table(columns, rows) {
  const shown = columns.filter(Boolean);
  const headings = shown.map(([name, className]) => element('th', { scope: 'col', class: className }, name));
  const cells = (row) =>
    shown.map(([name, className, cell]) =>
      element('td', { class: className, 'data-label': name }, element('div', {}, cell(row))),
    );
  return element(
    'div',
    { class: 'table' },
    element(
      'table',
      {},
      element('thead', {}, element('tr', {}, headings)),
      element(
        'tbody',
        {},
        rows.map((row) => element('tr', {}, cells(row))),
      ),
    ),
  );
}
