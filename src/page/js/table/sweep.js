// Scrolls through a virtual or endless list from its top, and keeps each row once.
//
// Each step leaves the last kept row in view. That row is then found again, and those after it are new. So no row is
// skipped, and equal rows are told apart by their number or their position.

import { nextFrame } from '../act/motion.js';
import { pageScroller, range } from '../act/panes.js';
import { isConnected, isWithin } from '../dom.js';
import { Refusal, advice } from '../refusal.js';
import { fillsWidth, hasUndrawnRows, isPinned, paneFor, paneOfUndrawnColumns, roomAround, viewOf } from './extent.js';
import { surroundingsOf } from './pagers.js';
import { numberIn } from './shapes.js';
import { Sheet } from './sheet.js';
import { draw } from './sources.js';
import { Changes, isPlaceholder, saysLoading, showsLoading } from './waiting.js';

/** @typedef {import('./shapes.js').Line} Line */
/** @typedef {import('./shapes.js').Entry} Entry */
/**
 * The last row that was kept. `y` is its place in the pane's content, as seen at `scrollTop`. `witnesses` is how many
 * rows before it must stay drawn to tell it from an equal one, and `reach` is their height.
 * @typedef {{ element: Element, index: number | null, y: number, scrollTop: number, left: number, height: number, cells: string[],
 *   witnesses: number, reach: number }} Anchor
 */
/** @typedef {'top' | 'lost' | 'undrawn' | 'placeholder' | 'blank' | 'spinner' | 'end'} Hitch */

/** All times are in milliseconds. The daemon looks at the network between two slices of work. */
const SLICE = 400;
const LONGEST_PAUSE = 150;
/** How long each hitch may last while no request is under way. @type {Record<Hitch, number>} */
const PATIENCE = { top: 1000, lost: 100, undrawn: 5000, placeholder: 8000, blank: 1500, spinner: 8000, end: 1200 };
/** A list that has as many rows as it says gets only the time to ask for more. */
const PATIENCE_IF_COUNTED = 300;
const MOST_RETREATS = 10;
const MOST_REREADINGS = 3;
const RECENT_ROWS = 12;

/** @type {(one: string[], other: string[]) => boolean} A cell that one of them has not drawn is no difference. */
const agree = (one, other) => one.every((text, column) => text === (other[column] ?? text));

export class Sweep {
  sheet;
  #find;
  #changes;
  #patience = { ...PATIENCE };
  #pane = pageScroller();
  /** @type {Element | undefined} */
  #sidePane;
  /** @type {Anchor | null} */
  #anchor = null;
  /** @type {Hitch | null} */
  #hitch = null;
  #waited = 0;
  #hasBegun = false;
  #isVirtual = false;
  #isStopped = false;
  /** How far below the pane's top the last row is put. It grows if the list lets go of rows early. */
  #margin = 0;
  #retreats = 0;
  #rereadings = 0;
  #takesBlanks = false;
  #hasNudged = false;
  #hasGrown = false;

  /** @param {() => import('./shapes.js').Source} find @param {import('./sheet.js').Limits} limits */
  constructor(find, limits) {
    this.#find = find;
    this.sheet = new Sheet(find(), limits);
    this.#changes = new Changes(find().root);
  }

  stop() {
    this.#isStopped = true;
    this.#changes.stop();
  }

  /** @type {(isFetching: boolean) => Promise<'moving' | 'waiting' | 'done'>} */
  async advance(isFetching) {
    if (!this.#hasBegun) await this.#begin();
    if (this.#hitch && !isFetching && this.#isOutOfPatience() && (await this.#giveUp(this.#hitch))) return 'done';
    for (const end = performance.now() + SLICE; performance.now() < end && !this.#isStopped; ) {
      const began = performance.now();
      const hitch = await this.#step();
      if (this.sheet.isCut) return 'done';
      if (hitch !== this.#hitch) this.#waited = 0;
      this.#hitch = hitch;
      if (!hitch) continue;
      await this.#changes.next(LONGEST_PAUSE);
      // A page that never stops changing must not be read in a tight loop.
      if (this.#waited > LONGEST_PAUSE) await nextFrame();
      if (!isFetching) this.#waited += performance.now() - began;
      if (!isFetching && this.#isOutOfPatience()) break;
    }
    return this.#hitch ? 'waiting' : 'moving';
  }

  #isOutOfPatience() {
    const isCounted = this.#hitch === 'end' && this.sheet.isAsStated && !this.#hasGrown;
    return this.#hitch !== null && this.#waited >= (isCounted ? PATIENCE_IF_COUNTED : this.#patience[this.#hitch]);
  }

  async #begin() {
    this.#hasBegun = true;
    const source = this.#find();
    const { lines } = draw(source);
    this.#pane = paneFor(source, lines, 'y') ?? pageScroller();
    if (this.#pane !== pageScroller()) this.#pane.scrollIntoView({ block: 'nearest', behavior: 'instant' });
    const before = this.#pane.scrollTop;
    await this.#scrollTo(-this.#pane.scrollHeight);
    if (before !== this.#pane.scrollTop) await this.#changes.next(LONGEST_PAUSE);
    if (!draw(this.#find()).lines.length) source.root.scrollIntoView({ block: 'start', behavior: 'instant' });
    await this.#changes.lull();
  }

  /** @type {(top: number) => Promise<boolean>} Whether it moved. */
  async #scrollTo(top) {
    const before = this.#pane.scrollTop;
    this.#pane.scrollTo({ top, behavior: 'instant' });
    const hasMoved = Math.abs(this.#pane.scrollTop - before) >= 1;
    if (hasMoved) await nextFrame();
    return hasMoved;
  }

  /** @type {(line: Line) => number} */
  #yOf = ({ box }) => box.top - viewOf(this.#pane).top + this.#pane.scrollTop;

  /** @type {(anchor: Anchor) => number} */
  #placeFor = ({ y, height, reach }) => y + Math.max(0, height - this.#pane.clientHeight / 2) - Math.min(this.#margin + reach, this.#pane.clientHeight * 0.6);

  /** @type {(lines: Line[], last: number) => { witnesses: number, reach: number }} Up to the first row that differs. */
  #witnessesOf(lines, last) {
    const reachOf = (/** @type {number} */ count) => lines[last].box.top - lines[last - count].box.top;
    // The rows before a tall one have to leave the view, to make room for those after it.
    const isNeeded = this.#isVirtual && lines[last].index === null && lines[last].box.height <= this.#pane.clientHeight / 2;
    let witnesses = 0;
    while (isNeeded && witnesses < Math.min(last, RECENT_ROWS - 1) && reachOf(witnesses + 1) < this.#pane.clientHeight * 0.4) {
      if (!agree(lines[last - ++witnesses].read().cells, lines[last].read().cells)) break;
    }
    return { witnesses, reach: reachOf(witnesses) };
  }

  /** Draws the table, and sets the rows that scroll apart from those that are pinned. */
  #look() {
    const source = this.#find();
    const drawing = draw(source);
    if (!isConnected(this.#pane) || this.#pane === pageScroller()) this.#pane = paneFor(source, drawing.lines, 'y') ?? pageScroller();
    const isInPane = drawing.lines.some(({ elements }) => elements.some((row) => isWithin(row, this.#pane)));
    const { pinned = [], lines = [] } = Object.groupBy(drawing.lines, (line) =>
      line.isFooter || (this.#isVirtual && isInPane && isPinned(line, this.#pane)) ? 'pinned' : 'lines');
    this.sheet.describe(source, drawing);
    return { source, drawing, pinned, lines };
  }

  /** @returns {Promise<Hitch | null>} Null if it got on. */
  async #step() {
    let seen = this.#look();
    if (!this.#isVirtual && (hasUndrawnRows(seen.lines, this.#pane) || (this.sheet.stated ?? 0) > seen.lines.length + seen.drawing.otherRows)) {
      this.#isVirtual = true;
      seen = this.#look();
    }
    this.#sidePane ??= paneOfUndrawnColumns(seen.source, seen.drawing);
    const { source, drawing, lines, pinned } = seen;
    const view = viewOf(this.#pane);
    if (!this.#anchor && this.#isVirtual && this.#patience.top && roomAround(lines, this.#pane).above > view.height / 2) return 'top';
    const from = this.#anchor ? this.#indexOf(this.#anchor, lines) + 1 : 0;
    if (this.#anchor && !from) return lines.length ? 'lost' : 'undrawn';
    if (this.#anchor) Object.assign(this.#anchor, { element: lines[from - 1].elements[0], y: this.#yOf(lines[from - 1]) });
    // A grid keeps the row with the focus drawn, however far away it is.
    const apart = lines.findIndex(({ box }, at) => at >= Math.max(from, 1) && box.top > view.bottom && box.top - lines[at - 1].box.bottom > box.height);
    const fresh = lines.slice(from, apart < 0 || !this.#isVirtual ? undefined : apart);
    const places = fresh.map(this.#yOf);
    const entries = await this.#read([...fresh, ...pinned], fresh.length > 0);
    if (!entries) return null;

    const hitches = fresh.map((line, at) => this.#hitchOf(line, entries[at]));
    const count = hitches.some(Boolean) ? hitches.findIndex(Boolean) : fresh.length;
    const isAbove = (/** @type {Line} */ line) => !line.isFooter && line.box.top < view.top + view.height / 2;
    if (!this.#anchor && count) pinned.forEach((line, at) => isAbove(line) && this.sheet.add(entries[fresh.length + at]));
    if (count) this.sheet.footers = entries.slice(fresh.length).filter((_, at) => !isAbove(pinned[at]));
    entries.slice(0, count).forEach((entry) => this.sheet.add(entry));
    if (count) {
      const { elements: [element], index, box: { left, height } } = fresh[count - 1];
      const witnesses = this.#witnessesOf(lines, from + count - 1);
      const isLater = this.#anchor !== null && !this.#isVirtual;
      this.#anchor = { element, index, y: places[count - 1], scrollTop: this.#pane.scrollTop, left, height, cells: entries[count - 1].cells, ...witnesses };
      this.#retreats = 0;
      this.#takesBlanks = this.#hasNudged = false;
      if (this.#hitch === 'end') this.#patience.end = Math.max(this.#patience.end, this.#waited * 2);
      if (isLater || this.#hitch === 'end' || this.#hitch === 'spinner') {
        this.#hasGrown = true;
        // The page has to see its end leave the view.
        await nextFrame();
      }
      await this.#scrollTo(this.#placeFor(this.#anchor));
      return null;
    }
    if (fresh.length) return hitches[0];
    if (this.#anchor && this.#hitch === 'lost' && (await this.#scrollTo(this.#placeFor(this.#anchor)))) return null;
    const isAtEnd = this.#pane.scrollTop >= range(this.#pane, 'y') - 1;
    if (this.#isVirtual && !(isAtEnd && apart < 0) && (apart >= 0 || roomAround(lines, this.#pane).below > (this.#anchor?.height ?? 0))) {
      if (!this.#hitch || this.#waited < 4 * LONGEST_PAUSE || apart >= 0) return 'undrawn';
      // The room may be a margin. If rows come instead, the last one is lost, and the list is scrolled back to it.
      await this.#scrollTo(this.#pane.scrollTop + view.height / 2);
      return 'undrawn';
    }
    // What loads more rows may watch the end of the list, or the end of the page.
    if (!isAtEnd && this.#hitch) await this.#scrollTo(this.#pane.scrollHeight);
    if (this.#isVirtual && lines.length && roomAround(lines, this.#pane).below > view.height) return 'undrawn';
    if (isAtEnd && (this.#hasGrown || !this.#isVirtual) && !this.#hasNudged && this.#waited > 2 * LONGEST_PAUSE) await this.#nudge();
    if (saysLoading(drawing.notice) || showsLoading(surroundingsOf(source), drawing.lines)) return 'spinner';
    return 'end';
  }

  /** A page hears of its end only when that comes into view, and it may never have left. */
  async #nudge() {
    this.#hasNudged = true;
    const top = this.#pane.scrollTop;
    if (await this.#scrollTo(top - this.#pane.clientHeight * 2)) await nextFrame();
    await this.#scrollTo(top);
    await this.#changes.lull();
  }

  /** @type {(line: Line, entry: Entry) => Hitch | null} */
  #hitchOf(line, entry) {
    if (isPlaceholder(line, entry, this.#isVirtual)) return 'placeholder';
    const isThin = this.#isVirtual && !entry.part && this.sheet.names.some((_, column) => entry.cells[column] === undefined);
    return !this.#takesBlanks && (isThin || !entry.cells.some(Boolean)) ? 'blank' : null;
  }

  /** @type {(lines: Line[], areNew: boolean) => Promise<Entry[] | null>} Null if the rows changed meanwhile. */
  async #read(lines, areNew) {
    const entries = lines.map((line) => line.read());
    if (areNew && this.#sidePane) return this.#readAcross(this.#sidePane, lines, entries);
    // A cell's content may be drawn a frame after its row.
    if (!areNew || !this.#isVirtual || entries.every(({ cells }) => cells.every(Boolean))) return entries;
    const texts = () => lines.map(({ elements }) => elements.map((row) => row.textContent)).join();
    const before = texts();
    await nextFrame();
    this.#rereadings = texts() === before ? 0 : (this.#rereadings + 1) % (MOST_REREADINGS + 1);
    return this.#rereadings ? null : entries;
  }

  /** @type {(pane: Element, lines: Line[], entries: Entry[]) => Promise<Entry[]>} Scrolls sideways for the other columns. */
  async #readAcross(pane, lines, entries) {
    const isPlaced = lines[0].cells.every((cell) => numberIn(cell, 'aria-colindex')) || lines[0].cells.length < this.sheet.names.length;
    if (!isPlaced) throw new Refusal('the grid draws only some of its columns, and does not number them', advice('widen the window with resize'));
    const keyOf = (/** @type {Line} */ line) => line.index ?? Math.round(this.#yOf(line));
    const wanted = new Map(lines.map((line, at) => [keyOf(line), entries[at].cells]));
    const [width, step] = [range(pane, 'x'), Math.max(pane.clientWidth / 2, 50)];
    const sign = getComputedStyle(pane).direction === 'rtl' ? -1 : 1;
    const stops = Array.from({ length: Math.ceil(width / step) + 1 }, (_, at) => sign * Math.min(at * step, width));
    for (const left of Math.abs(pane.scrollLeft) > width / 2 ? stops.reverse() : stops) {
      pane.scrollTo({ left, behavior: 'instant' });
      await nextFrame();
      const drawn = () => {
        const { lines: moving, pinned } = this.#look();
        return [...moving, ...pinned].filter((line) => wanted.has(keyOf(line)));
      };
      let now = drawn();
      for (const end = performance.now() + 2 * LONGEST_PAUSE; !now.every((line) => fillsWidth(line, pane)) && performance.now() < end; now = drawn()) {
        await this.#changes.next(LONGEST_PAUSE);
      }
      for (const line of now) {
        const cells = wanted.get(keyOf(line)) ?? [];
        line.read().cells.forEach((text, column) => (cells[column] = text || (cells[column] ?? '')));
      }
    }
    return entries;
  }

  /** @type {(anchor: Anchor, lines: Line[]) => number} Where the last kept row is now, or -1. */
  #indexOf(anchor, lines) {
    if (anchor.index !== null && lines.every(({ index }) => index !== null)) {
      const at = lines.findIndex(({ index }) => index === anchor.index);
      // The numbers may count only the rows that are drawn.
      const entry = lines[at]?.read();
      if (!entry || isPlaceholder(lines[at], entry, true) || !entry.cells.some(Boolean) || entry.cells.some((text, column) => text === anchor.cells[column])) return at;
    }
    const offset = this.#pane.scrollTop - viewOf(this.#pane).top;
    const isTiled = lines.some(({ box }, at) => at > 0 && box.top < lines[at - 1].box.bottom - box.height / 2 && box.left !== lines[at - 1].box.left);
    const there = lines.findIndex(({ box }) => Math.abs(box.top + offset - anchor.y) < anchor.height / 2 && (!isTiled || Math.abs(box.left - anchor.left) < box.width / 2));
    const recent = this.sheet.entries.slice(-RECENT_ROWS).reverse();
    /** @type {(at: number) => boolean} Whether the rows up to this one are those that were kept last. */
    const fits = (at) => at >= 0 && recent.every(({ cells }, back) => back > at || agree(lines[at - back].read().cells, cells));
    /** @type {(at: number) => number} */
    const driftOf = (at) => Math.abs(lines[at].box.top + offset - anchor.y);
    // Rows shift a little when a list measures them. An element that now shows another row has moved with the scrolling.
    const own = lines.findIndex(({ elements }) => elements[0] === anchor.element);
    if (fits(own) && driftOf(own) < Math.abs(this.#pane.scrollTop - anchor.scrollTop) / 2) return own;
    const isWitnessed = (/** @type {number} */ at) => at >= anchor.witnesses && fits(at);
    if (isWitnessed(there)) return there;
    const [nearest, rival] = [...lines.keys()].filter(isWitnessed).sort((one, other) => driftOf(one) - driftOf(other));
    const isUnique = recent.filter(({ cells }) => agree(cells, anchor.cells)).length === 1;
    const isVaried = recent.slice(0, nearest + 1).some(({ cells }) => !agree(cells, anchor.cells));
    if (nearest !== undefined && rival === undefined && (isUnique || isVaried)) return nearest;
    // Live figures may have changed.
    const startsAlike = (/** @type {number} */ at) => recent.every(({ cells }, back) => back > at || lines[at - back].read().cells[0] === cells[0]);
    const same = there < 0 ? 0 : lines[there].read().cells.filter((text, column) => text === anchor.cells[column]).length;
    return same * 2 >= anchor.cells.length && there >= anchor.witnesses && startsAlike(there) ? there : -1;
  }

  /** @type {(hitch: Hitch) => Promise<boolean>} Whether the list has ended. */
  async #giveUp(hitch) {
    const after = `after ${this.sheet.entries.length} rows`;
    this.#waited = 0;
    if (hitch === 'end') return true;
    if (hitch === 'top') this.#patience.top = 0;
    else if (hitch === 'blank') {
      // This table has rows that stay empty, so the next ones get less time.
      this.#takesBlanks = true;
      this.#patience.blank = LONGEST_PAUSE;
    } else if (hitch === 'lost') {
      if (!this.#anchor || ++this.#retreats > MOST_RETREATS) throw new Refusal(`the rows changed while they were being read, ${after}`);
      // A list that guessed its rows' heights may have gone far past it. No step is so long as to miss it.
      const [{ height }, { clientHeight, scrollTop }] = [this.#anchor, this.#pane];
      if (this.#retreats === 1) this.#margin = Math.min(this.#margin + height, clientHeight / 2);
      const step = Math.min(height * 2 ** (this.#retreats - 1), clientHeight * 0.75);
      // Or its rows have turned out taller, and pushed it out below.
      const isAhead = (this.#look().lines.at(-1)?.index ?? Infinity) < (this.#anchor.index ?? -1);
      const back = this.#retreats === 1 ? Math.min(scrollTop - step, this.#placeFor(this.#anchor)) : scrollTop - step;
      await this.#scrollTo(isAhead ? scrollTop + clientHeight * 0.75 : back);
    } else throw new Refusal(hitch === 'undrawn' ? `the list has room for more rows, but drew none ${after}` : `the list is still loading ${after}`);
    return false;
  }
}
