// The Inspect and Annotate tools. Both work on a frozen picture, and on the elements that the page had when it froze.

import { bytesOf, find, make, setText, toast } from './dom.js';
import { boundsOf, drawMarks, featureAt, featuresMeant, flatten, markedBy, overlap } from './marks.js';

/** @typedef {import('./drafts.js').Draft} Draft */
/** @typedef {import('./marks.js').Feature} Feature */
/** @typedef {import('./marks.js').Mark} Mark */
/** @typedef {'inspect' | 'annotate'} Tool */

/**
 * @typedef {object} Listener
 * @property {(id: string, markup: object, png: string) => Promise<string>} save Says where the annotation went.
 * @property {(draft: Draft | undefined) => void} draft After each change of what is unsaved.
 * @property {() => void} change
 */

/** A stroke within this many pixels is a click. */
const CLICK_SIZE = 6;
const DRAFT_QUALITY = 0.95;
/** @type {Record<string, number>} */
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

export class Markup {
  /** @type {Tool | undefined} */
  tool;
  /** @type {Feature[] | undefined} None until the page has been read. */
  features;
  #screen;
  #on;
  #profile = '';
  /** @type {Draft | undefined} The unsaved annotation, whether shown or set aside. Only Save, Discard and Undo remove it. */
  #draft;
  /** Whether edits to the frozen picture go into the draft. False while another picture's draft is set aside. */
  #isOnDraft = false;
  #isSaving = false;
  /** Names the annotation of this frozen picture, so that saving it again makes no second one. */
  #id = '';
  #ink = find('canvas', 'ink');
  #form = find('form', 'markup');
  #note = find('textarea', 'note');
  /** @type {Mark[]} */
  #marks = [];
  /** @type {Mark | undefined} */
  #drawing;
  /** @type {Feature | undefined} */
  #current;
  /** @type {import('./screen.js').Point | undefined} */
  #pointer;
  /** Counts freezes, so that a late reply for an earlier one is ignored. */
  #freezes = 0;

  /**
   * @param {import('./screen.js').Screen} screen
   * @param {Listener} on
   */
  constructor(screen, on) {
    this.#screen = screen;
    this.#on = on;
    this.#followPointer();
    this.#ink.addEventListener('keydown', (event) => this.#press(event));
    this.#note.addEventListener('input', () => this.#noteChange());
    this.#note.addEventListener('keydown', (event) => {
      if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      if (!event.repeat) find('button', 'save').click();
    });
    find('button', 'undo').addEventListener('click', () => this.#undo());
    find('button', 'discard').addEventListener('click', () => this.#discard());
    this.#form.addEventListener('submit', (event) => {
      event.preventDefault();
      this.#save().catch(toast);
    });
  }

  get isSetAside() {
    return this.#draft !== undefined && !this.#isOnDraft;
  }

  /** Whether the picture must stay even when its tab has gone. */
  get isAnnotating() {
    return this.tool === 'annotate' || (this.#draft !== undefined && this.#isOnDraft);
  }

  /**
   * @param {Tool} tool
   * @param {string} profile
   * @param {() => Promise<{ url: string, features: Feature[] }>} survey
   */
  async open(tool, profile, survey) {
    if (tool === 'annotate' && this.isSetAside) return this.#resume();
    const wasFrozen = this.tool !== undefined;
    if (!wasFrozen) [this.#profile, this.#isOnDraft, this.#id] = [profile, !this.#draft, crypto.getRandomValues(new Uint32Array(2)).join('-')];
    this.#use(tool);
    this.#ink.focus({ preventScroll: true });
    return wasFrozen ? undefined : this.#read(survey);
  }

  /** @param {Draft} draft One that another view left, or this one before a reload. */
  async adopt(draft) {
    [this.#draft, this.#isOnDraft] = [draft, false];
    if (draft.work.isOpen && !this.tool) await this.#resume();
    else this.#on.change();
  }

  /** @param {() => Promise<{ url: string, features: Feature[] }>} survey */
  async #read(survey) {
    const freeze = ++this.#freezes;
    const { url, features } = await survey().catch((error) => (toast(error), { url: this.#screen.header?.url, features: [] }));
    if (freeze !== this.#freezes) return;
    const isSamePage = url === this.#screen.header?.url;
    if (!isSamePage) toast('The tab has left this page, so its elements are unknown.');
    this.features = isSamePage ? features : [];
    for (const mark of this.#marks) mark.features = featuresMeant(this.features, mark.stroke);
    this.#point(this.#pointer && featureAt(this.features, this.#pointer));
    this.#use(this.tool);
    this.#noteChange();
  }

  /** Leaves the tool. An unsaved annotation is set aside, not lost. */
  close() {
    if (!this.tool) return;
    if (this.#drawing) this.#endStroke(this.#drawing.stroke);
    this.#noteChange(false);
    if (this.#draft && this.#isOnDraft) toast('Your annotation is not saved yet. “Resume” brings it back.');
    this.#freezes++;
    this.#isOnDraft = false;
    [this.features, this.#marks, this.#drawing, this.#pointer, this.#note.value] = [undefined, [], undefined, undefined, ''];
    this.#point(undefined);
    this.#use(undefined);
  }

  async #resume() {
    if (!this.#draft) return;
    const [{ scene, work }, freeze] = [this.#draft, ++this.#freezes];
    const image = await createImageBitmap(new Blob([bytesOf(scene.jpeg)]));
    if (freeze !== this.#freezes || !this.#draft) return;
    this.#id = this.#draft.id;
    this.#screen.freezeOn(scene.header, image);
    const byRef = new Map(scene.features.map((feature) => [feature.ref, feature]));
    this.#marks = work.marks.map(({ stroke, refs }) => ({ stroke, features: refs.flatMap((ref) => byRef.get(ref) ?? []) }));
    [this.features, this.#profile, this.#note.value, this.#isOnDraft] = [scene.features, scene.profile, work.note, true];
    this.#point(undefined);
    this.#use('annotate');
    this.#ink.focus({ preventScroll: true });
    this.#noteChange();
  }

  #discard() {
    this.#on.draft((this.#draft = undefined));
    this.#isOnDraft = false;
    if (this.tool === 'annotate') this.close();
    else this.#on.change();
  }

  #noteChange(isOpen = true) {
    const { header, canvas } = this.#screen;
    if (!this.#isOnDraft || !header) return;
    const marks = this.#marks.map(({ stroke, features }) => ({ stroke, refs: features.map(({ ref }) => ref) }));
    const note = this.#note.value.toWellFormed();
    if (note.trim() || marks.some(({ stroke, refs }) => stroke.length + refs.length > 0)) {
      const jpeg = this.#draft?.scene.jpeg ?? canvas.toDataURL('image/jpeg', DRAFT_QUALITY).split(',')[1];
      const earlier = this.#draft?.scene;
      const isSame = earlier && earlier.features === (this.features ?? earlier.features);
      const scene = isSame ? earlier : { profile: this.#profile, header, features: this.features ?? [], jpeg };
      this.#draft = { id: this.#id, scene, work: { marks, note, isOpen } };
    } else {
      this.#draft = undefined;
    }
    this.#on.draft(this.#draft);
  }

  /** @param {Tool | undefined} tool */
  #use(tool) {
    this.tool = tool;
    this.#screen.setFrozen(tool !== undefined);
    this.#ink.hidden = !tool;
    this.#form.hidden = tool !== 'annotate';
    this.#redraw();
    this.#on.change();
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
      if (!this.#endStroke(stroke) && event.button === 0) this.#pick(featureAt(this.features ?? [], stroke[0]));
      this.#redraw();
      this.#noteChange();
    });
  }

  /**
   * @param {import('./screen.js').Point[]} stroke
   * @returns {boolean} Whether it was more than a click.
   */
  #endStroke(stroke) {
    const { width, height } = boundsOf(stroke);
    const isStroke = Math.max(width, height) > CLICK_SIZE;
    this.#drawing = undefined;
    if (isStroke) this.#marks.push({ stroke, features: featuresMeant(this.features ?? [], stroke) });
    return isStroke;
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
      this.#noteChange();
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
    this.#noteChange();
  }

  #redraw() {
    const { width = 1, height = 1 } = this.#screen.header ?? {};
    const pen = Object.assign(this.#ink, { width: width * devicePixelRatio, height: height * devicePixelRatio }).getContext('2d');
    pen?.scale(devicePixelRatio, devicePixelRatio);
    if (pen) drawMarks(pen, this.#drawing ? [...this.#marks, this.#drawing] : this.#marks);
    setText(find('output', 'marked'), markedBy(this.#marks).map(({ ref }) => ref).join(' '));
    find('button', 'save').disabled = !this.features;
  }

  async #save() {
    if (!this.#screen.header || this.#isSaving || this.tool !== 'annotate') return;
    const { url, targetId, width } = this.#screen.header;
    const [refs, note] = [markedBy(this.#marks), this.#note.value.trim().toWellFormed()];
    const marked = refs.map(({ ref, role, name }) => `${ref} ${role}${name && ` “${name}”`}`).join(', ');
    const png = flatten(this.#screen.canvas, width, this.#marks, [url, marked, note].filter(Boolean));
    const [work, freeze] = [JSON.stringify(this.#draft?.work), this.#freezes];
    this.#isSaving = true;
    const saving = this.#on.save(this.#id, { profile: this.#profile, url, targetId, note, refs }, png);
    const outcome = await saving.finally(() => (this.#isSaving = false));
    // What was added while it was being saved is still unsaved.
    const isAll = JSON.stringify(this.#draft && { ...this.#draft.work, isOpen: true }) === work;
    if (isAll && (this.#draft || freeze === this.#freezes)) this.#discard();
    toast(outcome);
  }
}
