// What goes to the user's apps, and what is fetched from the providers. The status says what is wrong with each.
import { offered } from './actions.js';
import { href } from './address.js';
import { concernsOf, describe, differencesCard, owedCard } from './attention.js';
import { time } from './clock.js';
import { card, code, element, empty, heading, line, link, paragraph, quiet } from './dom.js';
import { appName, count, words } from './format.js';
import { panel } from './panel.js';
import * as rows from './rows.js';

const OF_SYNC = ['sync_stale', 'sync_differs', 'unchecked', 'endpoint', 'not_sent'];

const withStatus =
  (route, query = () => ({})) =>
  async ({ get, status, limit }) => {
    const [answer, known] = await Promise.all([get(route, query(limit)), status]);
    return { ...answer, concerns: concernsOf(known) };
  };

function app(summary, concerns) {
  const { source, destination, queued, waiting, failed, withheld } = summary;
  return line(
    [
      paragraph(element('strong', {}, words(appName(summary))), ` gets the events of ${source}.`),
      quiet(
        queued + waiting + failed === 0
          ? 'No event is waiting for it.'
          : `Not tried yet: ${queued}. Waiting for a retry: ${waiting}. No longer retried: ${failed}.`,
      ),
      withheld > 0 &&
        element(
          'p',
          { class: 'warn' },
          `It was not sent ${count(withheld, 'event')} that sync found from before it was set up. Open one among the `,
          link(href('events', { source, origin: 'sync' }), 'recovered events'),
          ' to send it, or send their period.',
        ),
      concerns.filter((each) => each.destination === destination && (each.source ?? source) === source).map(describe),
    ],
    offered(summary),
  );
}

function source(sync, { recovered, concerns }) {
  const found = recovered.find((each) => each.source === sync.source);
  return line(
    [
      sync.checked.map(rows.checked),
      quiet(
        sync.complete_at ? ['Sync last completed at ', time(sync.complete_at), '. '] : 'Sync has never completed. ',
        found
          ? [
              'It has recovered ',
              link(href('events', { source: sync.source, origin: 'sync' }), count(found.count, 'event')),
              ' in all, the latest at ',
              time(found.latest_at),
              '.',
            ]
          : 'It has recovered no events.',
      ),
      rows.notes(sync.notes),
      concerns.filter((each) => each.source === sync.source && OF_SYNC.includes(each.kind)).map(describe),
    ],
    offered(sync),
  );
}

export const connections = () => [
  heading('Apps and sync'),
  panel(
    'Apps',
    withStatus('forwards', (limit) => ({ limit })),
    (page, tools) => [
      card(
        'apps',
        'Apps',
        quiet('Each event is pushed to your apps until they take it.'),
        page.destinations.length
          ? page.destinations.map((each) => app(each, page.concerns))
          : empty('Nothing is forwarded', 'An engineer turns that on with ', code('WEBHOOK_FORWARD_TO'), '.'),
      ),
      owedCard(page, tools),
    ],
  ),
  panel('Sync', withStatus('sync'), (state, tools) => [
    card(
      'sync',
      'Sync',
      quiet('It asks each provider for what never arrived, and compares the books with its own.'),
      state.sources.length
        ? state.sources.map((each) => source(each, state))
        : empty('No source is synced', 'An engineer turns that on with ', code('WEBHOOK_<NAME>_API_KEY'), '.'),
    ),
    differencesCard(state, tools),
    state.dismissed.length > 0 &&
      card('dismissed', 'Dismissed differences', null, tools.cut(state.dismissed, rows.differences)),
  ]),
];
