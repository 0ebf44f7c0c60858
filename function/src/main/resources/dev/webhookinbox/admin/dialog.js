// Takes the operator through one action: what it will do, then the wait, then what came of it.
import { Failure, token } from './api.js';
import { message } from './clock.js';
import { $, buttons, element, focusOn, keyOf, paragraph } from './dom.js';
import { today } from './period.js';

/** The second tap of a double tap lands on whatever has appeared under the finger meanwhile. */
const DOUBLE_TAP_MS = 600;

const dialog = $('dialog');
let openedAt;
let opener;
let isBusy = false;

/**
 * An action has a `title`, and `run`, which is given the values of any `fields`. That resolves to
 * what to say, or to a further action. With a `warning`, nothing runs until the operator has
 * pressed the button named by `verb`.
 */
export function perform(action, control) {
  opener = { key: keyOf(control), panel: control.closest('.panel') ?? $('view') };
  openedAt = performance.now();
  if (isBusy) {
    dialog.showModal();
  } else if (action.warning) {
    ask(action);
  } else {
    run(action, {});
  }
}

export const dayField = (name, label, value) => ({
  name,
  label,
  value,
  type: 'date',
  required: true,
  min: '2000-01-01',
  max: today(),
});

function show(title, text, ...controls) {
  dialog.replaceChildren(
    element('h2', { id: 'dialog-title', tabindex: -1 }, title),
    element('div', { id: 'dialog-text' }, text),
    ...controls,
  );
  dialog.showModal();
  (dialog.querySelector('input, button') ?? $('dialog-title')).focus();
}

const closer = (label) => element('button', { type: 'button', id: 'close', click: () => dialog.close() }, label);

function ask(action, values = {}, complaint) {
  const field = ({ label, value, ...attributes }) =>
    element(
      'label',
      { class: attributes.type },
      label,
      Object.assign(
        element('input', { autocomplete: 'off', ...attributes }),
        attributes.type === 'checkbox'
          ? { value: true, checked: attributes.name in values }
          : { value: values[attributes.name] ?? value ?? '' },
      ),
    );
  const submit = (event) => {
    event.preventDefault();
    run(action, Object.fromEntries(new FormData(event.target)));
  };
  show(
    action.title,
    [action.about, paragraph(action.warning), complaint],
    element(
      'form',
      { submit },
      action.fields?.map(field),
      buttons(
        closer('Cancel'),
        element('button', { id: 'confirm', class: action.isFinal ? 'danger' : 'primary' }, action.verb),
      ),
    ),
  );
}

async function run(action, values) {
  isBusy = true;
  show(action.title, paragraph('Working…'));
  const outcome = await action.run(values).catch((failure) => failure);
  isBusy = false;
  if (!token.get()) {
    return;
  }
  dispatchEvent(new Event('changed'));
  if (outcome.status === 400 && action.fields) {
    ask(action, values, failed(outcome));
  } else if (outcome.run) {
    ask(outcome);
  } else {
    show(action.title, outcome instanceof Error ? failed(outcome) : outcome, buttons(closer('Done')));
  }
}

function failed(failure) {
  if (!(failure instanceof Failure)) {
    reportError(failure);
  }
  // A database that goes away may have committed first.
  const isCertain = failure.isOurs && failure.status < 500;
  return element(
    'p',
    { class: 'bad', role: 'alert' },
    isCertain
      ? 'Nothing was done, since '
      : 'This may or may not have happened. Look before you try again. The cause: ',
    message(failure.message),
    '.',
  );
}

dialog.addEventListener(
  'click',
  (event) => {
    if (event.detail > 1 && event.timeStamp - openedAt < DOUBLE_TAP_MS) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  true,
);

// The control may have been drawn again since, or have gone with its row.
dialog.addEventListener(
  'close',
  () => !dialog.open && !focusOn(opener.panel, opener.key) && opener.panel.focus({ preventScroll: true }),
);
