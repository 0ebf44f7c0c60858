// Where a month stands, and what of it has not been proved.
import { instants, named } from './period.js';

const sourcesOf = (rows) => [...new Set(rows.map((row) => row.source))];

/**
 * Adds two lists of sources to the route's answer: those whose checked stretches leave `gaps` in the
 * month, and those with money that is `uncompared` with their statement.
 */
export async function standingOf(month, get) {
  const [standing, { steps }] = await Promise.all([get('close', { month }), get('statement', { month })]);
  const { since, until } = instants(named(month));
  const covered = (source) =>
    standing.checked
      .filter((each) => each.source === source && each.from)
      .reduce((sum, each) => sum + Date.parse(each.until) - Date.parse(each.from), 0);
  return {
    ...standing,
    gaps: sourcesOf(standing.checked).filter((source) => covered(source) < Date.parse(until) - Date.parse(since)),
    uncompared: sourcesOf(steps.filter((step) => step.not_compared)),
  };
}
