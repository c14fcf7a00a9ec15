// Draws the list of what agents have done.

import { find, make } from './dom.js';

/**
 * @typedef {object} Entry
 * @property {number} startedAtMs
 * @property {string} verb
 * @property {string | null} ref
 * @property {string | null} element
 * @property {string | null} detail
 * @property {string | null} targetId
 * @property {{ status: string, reason?: string } | null} outcome
 * @property {number | null} tookMs
 */

/** @typedef {{ entries: Entry[], dropped?: number, agentTab: string | null }} Feed */

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

/**
 * @param {Feed} feed
 * @param {import('./connection.js').Tab[]} tabs
 */
export function drawFeed({ entries, dropped }, tabs) {
  const list = find('ol', 'feed');
  const items = entries.map((entry) => itemOf(entry, tabs.find(({ targetId }) => targetId === entry.targetId)));
  if (dropped) items.push(make('li', { className: 'dropped' }, make('small', {}, `${dropped} earlier ${dropped === 1 ? 'call was' : 'calls were'} dropped`)));
  // Redrawing would end a selection of the text.
  if (items.length !== list.children.length || items.some((item, index) => !item.isEqualNode(list.children[index]))) {
    list.replaceChildren(...items);
  }
}

/**
 * @param {Entry} entry
 * @param {import('./connection.js').Tab | undefined} tab
 */
function itemOf({ verb, ref, element, detail, outcome, startedAtMs, tookMs }, tab) {
  const took = tookMs !== null && (tookMs < 1000 ? `${tookMs} ms` : `${(tookMs / 1000).toFixed(1)} s`);
  const parts = [
    make('b', {}, verb),
    element && make('bdi', {}, element),
    ref && make('code', {}, ref),
    detail && make('bdi', {}, detail),
    outcome?.reason && make('p', {}, outcome.reason),
    make('small', {}, [CLOCK.format(startedAtMs), tab?.suggestedTargetId, took].filter(Boolean).join(' · ')),
  ];
  return make('li', { className: outcome?.status ?? 'running' }, ...parts.flatMap((part) => (part ? [part, ' '] : [])));
}
