// The frame: the token's gate, the choice of a view by its address, and the state at the top.
import { current, href } from './address.js';
import { get, token } from './api.js';
import { attention } from './attention.js';
import { age, message, setZone, time, zone } from './clock.js';
import { connections } from './connections.js';
import { event, held, payout } from './details.js';
import { $, build, element, fill, focusOn, keyOf, link } from './dom.js';
import { count } from './format.js';
import { events, payments } from './lists.js';
import { money } from './money.js';
import { forgetPanels, renewPanels } from './panel.js';
import { today } from './period.js';
import { search } from './search.js';
import { payment } from './story.js';

const REST_MS = 15_000;
const WRONG_TOKEN = 'That token was refused. Check it for a slip, or ask whoever runs this inbox.';
const VIEWS = new Map(
  Object.entries({ attention, payments, events, money, connections, search, payment, event, held, payout }),
);

/** The tab under which the view of one thing belongs. */
const TABS = { payment: 'payments', event: 'events', held: 'attention', payout: 'money' };

/** What the server has said of itself and of this token. Undefined until it has accepted that. */
let setup;
let shownView;
let shownDay;
let knownAt;
let latestRound;
let timer;

// The gate

function showSession(isOpen) {
  document.querySelectorAll('.session').forEach((node) => (node.hidden = !isOpen));
  $('gate').hidden = isOpen;
}

function unlock(text) {
  // A token is ASCII. With other text fetch would fail, as if the server were away.
  if (/[^ -~]/.test(text)) {
    lock(WRONG_TOKEN);
    return;
  }
  token.set(text);
  $('token').value = '';
  setup = undefined;
  showSession(true);
  renew();
}

function lock(complaint = '') {
  token.forget();
  forgetPanels();
  clearTimeout(timer);
  setup = shownView = knownAt = latestRound = undefined;
  document.title = 'Webhook Inbox';
  $('dialog').close();
  $('search').reset();
  ['view', 'health', 'about', 'dialog'].forEach((id) => fill($(id)));
  showSession(false);
  $('gate-error').textContent = complaint;
  $('token').focus();
}

/** A link can carry the token after its #. It leaves the address at once, so that it is not shared. */
function arrive() {
  const linked = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')).get('token');
  if (linked) {
    history.replaceState(null, '', location.pathname);
    unlock(linked);
  } else if (setup) {
    showView();
    startRound(Promise.resolve());
  } else if (token.get()) {
    unlock(token.get());
  } else {
    lock();
  }
}

// The view

function showView() {
  const { view: name, parameters } = current();
  const view = VIEWS.has(name) ? name : 'attention';
  const key = view === shownView ? keyOf(document.activeElement) : null;
  forgetPanels();
  $('dialog').close();
  $('text').value = view === 'search' ? (parameters.text ?? '') : '';
  document
    .querySelectorAll('nav a')
    .forEach((tab) => (tab.ariaCurrent = tab.hash === href(TABS[view] ?? view) ? 'page' : null));
  $('view').replaceChildren();
  build($('view'), {}, VIEWS.get(view)(parameters, setup));
  document.title = `${$('view').firstChild.textContent} · Webhook Inbox`;
  if (!focusOn($('view'), key) && shownView) {
    $('view').firstChild.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  shownView = view;
  shownDay = today();
}

/** One request tries the token before any other goes, so that a wrong one is refused only once. */
function renew({ isUnasked } = {}) {
  const asked = token.get();
  startRound(
    get('setup').then((answer) => {
      if (token.get() === asked) {
        const isNew = JSON.stringify(answer) !== JSON.stringify(setup);
        setup = answer;
        setZone(setup.zone);
        // A period such as "this week" ends on the day on which its view was built.
        if (isNew || (shownDay !== today() && !$('dialog').open)) {
          showView();
          startRound(Promise.resolve());
        }
      }
    }),
    isUnasked,
  );
}

/** Reads the status and every panel once `ready`. The next round comes a while after this one has ended. */
async function startRound(ready, isUnasked) {
  clearTimeout(timer);
  const round = (latestRound = { ready });
  round.status = ready.then(() => (round === latestRound ? get('status') : latestRound?.status));
  const ifLatest = (action) => (value) => round === latestRound && action(value);
  await Promise.all([round.status.then(ifLatest(showHealth), ifLatest(showUnknown)), renewPanels(round, isUnasked)]);
  if (round === latestRound) {
    timer = setTimeout(renewIfWatched, REST_MS);
  }
}

function renewIfWatched() {
  if (!document.hidden && token.get()) {
    renew({ isUnasked: true });
  }
}

// The state at the top

function showState(tone, ...text) {
  fill($('health'), element('span', { class: `health ${tone}` }, text));
  fill(
    $('about'),
    knownAt && ['As of ', time(knownAt), '. '],
    setup && [`All times are in ${zone}.`, setup.read_only && ' This token can only read.'],
  );
}

function showHealth({ attention: needed, failing = [], checked = [] }) {
  const unchecked = checked.filter((each) => !each.from).map((each) => each.source);
  const say = (tone, text) => showState(tone, link(href('attention'), text));
  knownAt = Date.now();
  if (needed.length) {
    say(
      'bad',
      `${count(needed.length, 'thing needs', 'things need')} attention` +
        (failing.length ? `, and ${failing.length} more may soon` : ''),
    );
  } else if (failing.length) {
    say('warn', `${count(failing.length, 'thing is', 'things are')} failing`);
  } else if (unchecked.length) {
    say('unknown', `Nothing needs attention, but not checked against the provider: ${unchecked.join(', ')}`);
  } else {
    say('good', 'Nothing needs attention');
  }
}

function showUnknown(failure) {
  showState(
    'bad',
    'The state is not known, since ',
    message(failure.message),
    '. ',
    knownAt && `It was last read ${age(knownAt)}. `,
    'This page keeps trying.',
  );
}

// Wiring

const onSubmit = (form, action) =>
  form.addEventListener('submit', (submission) => {
    submission.preventDefault();
    action();
  });

onSubmit($('gate'), () => unlock($('token').value.trim()));
onSubmit($('search'), () => {
  const address = href('search', { text: $('text').value.trim() });
  if (address === location.hash) {
    renew();
  } else {
    location.assign(address);
  }
});
$('refresh').addEventListener('click', () => renew());
$('lock').addEventListener('click', () => {
  history.replaceState(null, '', location.pathname);
  lock();
});
addEventListener('refused', () => lock(WRONG_TOKEN));
addEventListener('changed', () => renew());
addEventListener('hashchange', arrive);
document.addEventListener('visibilitychange', renewIfWatched);
arrive();
