// The race's results as a Markdown table and as a plot.
import { PEERS, TABHAND } from './contenders.mjs';
import { figure, markdownTable, median, percentile } from './figures.mjs';

/** @typedef {import('./race.mjs').Result} Result */

const COLOURS = ['#d9480f', '#1c7ed6', '#2f9e44', '#868e96'];
const PLOT = { width: 780, left: 200, right: 130, top: 44, row: 26 };

/**
 * @param {Result[]} results
 * @param {string[]} entrants
 */
export function raceTable(results, entrants) {
  const cell = (/** @type {number[] | undefined} */ times) =>
    times ? `${figure(median(times))} (${figure(percentile(times, 0.95))})` : '';
  const rows = results.map((result) => {
    const ratio = lead(result);
    const medians = entrants.map((name) => cell(result.times.get(name)));
    return [result.name, ...medians, ratio === undefined ? '' : figure(ratio)];
  });
  return markdownTable(['ms: median (p95)', ...entrants, 'best peer ÷ tabhand'], rows);
}

/**
 * A dot for each median, on a logarithmic axis.
 * @param {Result[]} results
 * @param {string[]} entrants
 */
export function racePlot(results, entrants) {
  const { width, left, right, top, row } = PLOT;
  const powers = results.flatMap(({ times }) => [...times.values()].map((each) => Math.log10(median(each))));
  const [low, high] = [Math.floor(Math.min(...powers)), Math.floor(Math.max(...powers)) + 1];
  const x = (/** @type {number} */ ms) => left + ((Math.log10(ms) - low) / (high - low)) * (width - left - right);
  const bottom = top + results.length * row;

  const legend = entrants.map((name, at) => dot(left + at * 125, 16, at) + label(left + at * 125 + 10, 16, name));
  const ticks = Array.from({ length: high - low + 1 }, (_, step) => Number(`1e${low + step}`));
  const axis = ticks.map((ms) => line(x(ms), top - 8, x(ms), bottom) + label(x(ms), bottom + 14, `${ms} ms`, 'middle'));
  const rows = results.map((result, index) => {
    const y = top + (index + 0.4) * row;
    const ratio = lead(result);
    const dots = entrants.map((name, at) => {
      const times = result.times.get(name);
      return times ? dot(x(median(times)), y, at) : '';
    });
    const names = label(left - 12, y, result.name, 'end') + label(width - 16, y, ratio ? `${figure(ratio)}×` : '', 'end');
    return line(left, y, width - right, y) + names + dots.toReversed().join('');
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${bottom + 32}" font-family="sans-serif" font-size="12">`,
    '<title>Median time of each operation, by tool</title><rect width="100%" height="100%" rx="6" fill="#fff"/>',
    label(width - 16, top - 10, 'best peer ÷ tabhand', 'end'),
    ...legend,
    ...axis,
    ...rows,
    '</svg>\n',
  ].join('\n');
}

/** @param {Result} result */
function lead({ times }) {
  const medianOf = (/** @type {{ name: string }} */ { name }) => median(times.get(name) ?? [Infinity]);
  const best = Math.min(...PEERS.map(medianOf));
  return best === Infinity ? undefined : best / medianOf(TABHAND);
}

/** @type {(x: number, y: number, entrant: number) => string} */
const dot = (x, y, entrant) => `<circle cx="${x.toFixed(1)}" cy="${y.toFixed(1)}" r="5" fill="${COLOURS[entrant]}"/>`;

/** @type {(x1: number, y1: number, x2: number, y2: number) => string} */
const line = (...ends) => `<path d="M${ends.map((end) => end.toFixed(1)).join(' ')}" stroke="#dee2e6"/>`;

/** @type {(x: number, y: number, text: string, anchor?: string) => string} */
const label = (x, y, text, anchor = 'start') =>
  `<text x="${x.toFixed(1)}" y="${(y + 4).toFixed(1)}" text-anchor="${anchor}" fill="#212529">${text}</text>`;
