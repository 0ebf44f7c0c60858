// Whether a month is closed, what stands in the way, and what has changed since.
import { offered } from './actions.js';
import { href, ofKey } from './address.js';
import { message, time, zone } from './clock.js';
import { badge, buttons, card, code, element, line, link, quiet, table } from './dom.js';
import { CSV, download } from './download.js';
import { signed, testMark } from './format.js';
import { standingOf } from './month.js';
import { panel } from './panel.js';
import { monthName } from './period.js';
import * as rows from './rows.js';

const CAUSES = {
  webhook: 'A late webhook',
  sync: 'Recovered by sync',
  history: 'Imported',
  void: 'Made void',
  undo: 'Void undone',
  rebook: 'Booked anew',
  migration: 'An upgrade',
};

function coverage(standing) {
  return [...new Set(standing.checked.map((each) => each.source))].map((source) => {
    const own = standing.checked.filter((each) => each.source === source);
    const warn = (text) => element('p', { class: 'warn' }, text);
    return line(
      [
        own.map(rows.checked),
        standing.gaps.includes(source) && own[0].from && warn('That is not all of the month.'),
        standing.uncompared.includes(source) &&
          warn("Some of its money has not been compared with the provider's statement. Check it again."),
      ],
      offered({ ...own[0], since: standing.month + '-01' }),
    );
  });
}

const obstacle = ({ kind, source, message: text }) =>
  line(
    element('p', { class: kind === 'month_not_over' ? 'quiet' : 'bad' }, source && `${source}: `, message(text)),
    kind !== 'month_not_over' && link(href('attention'), 'Settle this under Attention'),
  );

const changes = (listed) =>
  table(
    [
      ['Recorded', 'time', (change) => time(change.recorded_at)],
      ['Cause', '', (change) => CAUSES[change.cause]],
      ['Entry', 'id', (change) => link(ofKey(change.key), code(change.key))],
      ['Dated', 'time', (change) => time(change.at)],
      ['Change', 'number', (change) => [signed(change.net, change), testMark(change)]],
    ],
    listed,
  );

export function closing(month) {
  async function load({ get, limit }) {
    const standing = await standingOf(month, get);
    return { standing, since: standing.changed ? (await get('changes', { month, limit })).changes : [] };
  }
  return panel('Closing', load, ({ standing, since }, { cut }) => {
    const state = standing.changed
      ? ['Changed since it was closed', 'bad']
      : standing.closed
        ? ['Closed', 'good']
        : ['Open'];
    return [
      card(
        'closing',
        [monthName(month), ' ', badge(...state)],
        [
          quiet(
            standing.closed && [
              'It was closed at ',
              time(standing.closing.closed_at),
              '. ',
              standing.closing.report.obstacles.map((each) => [
                'It was closed in spite of this: ',
                message(each.message),
                ' ',
              ]),
            ],
            standing.zone.replace(/^Z$/, 'UTC') !== zone && `Its days were counted in ${standing.zone}.`,
          ),
          buttons(offered(standing)),
        ],
        standing.obstacles.map(obstacle),
        coverage(standing),
        rows.notes(standing.notes),
      ),
      since.length > 0 &&
        card(
          'changes',
          'Changes since it was closed',
          buttons(download('Download as CSV', `changes-${month}.csv`, 'changes', { month, ...CSV })),
          cut(since, changes),
        ),
    ];
  });
}
