// Inspect and Annotate. Both work on a frozen picture, and on the elements that the page had when it froze.

import { find, make, setText, toast } from './dom.js';
import { boundsOf, drawMarks, featureAt, featuresMeant, flatten, markedBy, overlap } from './marks.js';

/** @typedef {import('./marks.js').Feature} Feature */
/** @typedef {import('./marks.js').Mark} Mark */
/** @typedef {'inspect' | 'annotate'} Tool */

/** A stroke within this many pixels is a click. */
const CLICK_SIZE = 6;
/** @type {Record<string, number>} */
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

export class Markup {
  /** @type {Tool | undefined} */
  tool;
  /** @type {Feature[] | undefined} None until the page has been read. */
  features;
  #screen;
  #onChange;
  #ink = find('canvas', 'ink');
  #form = find('form', 'markup');
  #note = find('input', 'note');
  /** @type {Mark[]} */
  #marks = [];
  /** @type {Mark | undefined} */
  #drawing;
  /** @type {Feature | undefined} */
  #current;
  /** @type {import('./screen.js').Point | undefined} */
  #pointer;
  /** Tells the answer for this freeze from that for an earlier one. */
  #freezes = 0;

  /**
   * @param {import('./screen.js').Screen} screen
   * @param {(markup: object, png: string) => Promise<string>} save Gives the file's path.
   * @param {() => void} onChange
   */
  constructor(screen, save, onChange) {
    this.#screen = screen;
    this.#onChange = onChange;
    this.#followPointer();
    this.#ink.addEventListener('keydown', (event) => this.#press(event));
    find('button', 'undo').addEventListener('click', () => this.#undo());
    this.#form.addEventListener('submit', (event) => {
      event.preventDefault();
      this.#save(save).catch(toast);
    });
  }

  /**
   * @param {Tool} tool
   * @param {() => Promise<{ url: string, features: Feature[] }>} survey
   */
  async open(tool, survey) {
    const wasFrozen = this.tool !== undefined;
    this.#use(tool);
    this.#ink.focus({ preventScroll: true });
    if (wasFrozen) return;
    const freeze = ++this.#freezes;
    const { url, features } = await survey().catch((error) => (toast(error), { url: this.#screen.header?.url, features: [] }));
    if (freeze !== this.#freezes) return;
    const isSamePage = url === this.#screen.header?.url;
    if (!isSamePage) toast('The tab has left this page, so its elements are unknown.');
    this.features = isSamePage ? features : [];
    for (const mark of this.#marks) mark.features = featuresMeant(this.features, mark.stroke);
    this.#point(this.#pointer && featureAt(this.features, this.#pointer));
    this.#use(this.tool);
  }

  close() {
    if (!this.tool) return;
    this.#freezes++;
    [this.features, this.#marks, this.#drawing, this.#pointer, this.#note.value] = [undefined, [], undefined, undefined, ''];
    this.#point(undefined);
    this.#use(undefined);
  }

  /** @param {Tool | undefined} tool */
  #use(tool) {
    this.tool = tool;
    this.#screen.setFrozen(tool !== undefined);
    this.#ink.hidden = !tool;
    this.#form.hidden = tool !== 'annotate';
    this.#redraw();
    this.#onChange();
  }

  #followPointer() {
    const ink = this.#ink;
    ink.addEventListener('pointerdown', (event) => {
      if (event.button !== 0 || this.tool !== 'annotate') return;
      ink.setPointerCapture(event.pointerId);
      this.#drawing = { stroke: [this.#screen.pointOf(event)], features: [] };
    });
    ink.addEventListener('pointermove', (event) => {
      this.#pointer = this.#screen.pointOf(event);
      this.#point(this.#drawing ? undefined : featureAt(this.features ?? [], this.#pointer));
      if (this.#drawing?.stroke.push(this.#pointer)) this.#redraw();
    });
    ink.addEventListener('pointerleave', () => this.#point(undefined));
    ink.addEventListener('pointerup', (event) => {
      const stroke = this.#drawing?.stroke ?? [this.#screen.pointOf(event)];
      const { width, height } = boundsOf(stroke);
      this.#drawing = undefined;
      if (Math.max(width, height) > CLICK_SIZE) this.#marks.push({ stroke, features: featuresMeant(this.features ?? [], stroke) });
      else if (event.button === 0) this.#pick(featureAt(this.features ?? [], stroke[0]));
      this.#redraw();
    });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const features = this.features ?? [];
    if (event.key in STEPS) {
      const from = this.#current ? features.indexOf(this.#current) : Math.max(-1, -STEPS[event.key] - 1);
      this.#point(features.at((from + STEPS[event.key]) % features.length));
    } else if (event.key === 'Enter' || event.key === ' ') {
      this.#pick(this.#current);
      this.#redraw();
    } else if (event.key === 'z' && (event.ctrlKey || event.metaKey)) {
      this.#undo();
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {Feature | undefined} feature */
  #point(feature) {
    if (feature === this.#current) return;
    this.#current = feature;
    const [outline, tip] = [find('div', 'outline'), find('div', 'tip')];
    outline.hidden = tip.hidden = !feature;
    if (!feature || !this.#screen.header) return;
    const { role, name, ref, width, height } = feature;
    const size = make('small', {}, `${Math.round(width)} × ${Math.round(height)}`);
    tip.replaceChildren(make('b', {}, role), ' ', make('bdi', {}, name && `“${name}” `), make('code', {}, ref), ' ', size);
    const box = overlap(feature, { x: 0, y: 0, ...this.#screen.header });
    this.#screen.place(outline, box);
    const scale = this.#screen.header.height / this.#ink.offsetHeight;
    const above = box.y - (tip.offsetHeight + 6) * scale;
    this.#screen.place(tip, { x: box.x, y: above >= 0 ? above : box.y + box.height + 6 * scale });
  }

  /** @param {Feature | undefined} feature */
  #pick(feature) {
    if (!feature) return;
    if (this.tool === 'inspect') {
      navigator.clipboard.writeText(feature.ref).then(() => toast(`Copied ${feature.ref}`), toast);
    } else if (markedBy(this.#marks).includes(feature)) {
      for (const mark of this.#marks) mark.features = mark.features.filter((other) => other !== feature);
    } else {
      this.#marks.push({ stroke: [], features: [feature] });
    }
  }

  #undo() {
    this.#marks.pop();
    this.#redraw();
  }

  #redraw() {
    const { width = 1, height = 1 } = this.#screen.header ?? {};
    const pen = Object.assign(this.#ink, { width: width * devicePixelRatio, height: height * devicePixelRatio }).getContext('2d');
    pen?.scale(devicePixelRatio, devicePixelRatio);
    if (pen) drawMarks(pen, this.#drawing ? [...this.#marks, this.#drawing] : this.#marks);
    setText(find('output', 'marked'), markedBy(this.#marks).map(({ ref }) => ref).join(' '));
    find('button', 'save').disabled = !this.features;
  }

  /** @param {(markup: object, png: string) => Promise<string>} save */
  async #save(save) {
    if (!this.#screen.header) return;
    const { url, targetId, width } = this.#screen.header;
    const [refs, note] = [markedBy(this.#marks), this.#note.value.trim()];
    const marked = refs.map(({ ref, role, name }) => `${ref} ${role}${name && ` “${name}”`}`).join(', ');
    const png = flatten(this.#screen.canvas, width, this.#marks, [url, marked, note].filter(Boolean));
    const path = await save({ url, targetId, note, refs }, png);
    toast(`Saved ${path}. The agent finds it with “tabhand annotations”.`);
    this.close();
  }
}
