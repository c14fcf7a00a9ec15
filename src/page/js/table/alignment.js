// Puts the fields of many cards into columns by their structure, so that a field which one card lacks leaves a gap.

import { halvesOf, leavesOf } from './parts.js';

/** @typedef {import('./parts.js').Part} Part */

/**
 * @typedef {object} Slot A place in the structure that all cards share.
 * @property {Part} model The first part that went there.
 * @property {string[]} marks Those that all of its parts have.
 * @property {Slot[]} slots
 * @property {Map<number, Part>} parts By the number of the card.
 */

/** Class names that say how a field looks, and not what it is. */
const STYLING = /^(?:(?!id$)[a-z]{1,2}|text|font|bg|col|row|cell|item|flex|grid|block|inline|bold|small|muted|left|right|center|truncate|css|sc|gap|rounded|border|items|justify|leading|tracking|line|min|max)(?:-|$)|[\d:[]|^Mui/;
const STATES = /(?:^|[_-])(?:red|green|amber|yellow|orange|blue|gr[ae]y|success|warning|danger|good|bad|positive|negative|up|down|yes|no|on|off)$/;
/** Aligning takes time by the square of this. */
const MOST_ALIGNED = 200;

/**
 * @param {Part[]} cards
 * @param {string[]} titles From the header, for the fields of the fullest card.
 * @returns {{ columns: string[], rows: string[][] }}
 */
export function aligned(cards, titles) {
  if (!cards.length) return { columns: titles.filter(Boolean), rows: [] };
  labelByText(cards);
  const sizes = cards.map((card) => leavesOf(card).length);
  // The fullest cards go first, so that the others find their slots there.
  const order = [...cards.keys()].sort((one, other) => sizes[other] - sizes[one]);
  const root = slotFor(cards[order[0]]);
  for (const number of order) add(root, cards[number], number);
  const columns = root.slots.flatMap(columnsOf).map((slot) => {
    const [first] = [...slot.parts.values()].flatMap((part) => leavesOf(part).find(({ label }) => label) ?? []);
    return { slot, title: slot.model.label ?? first?.label, texts: cards.map((_, number) => textOf(slot.parts.get(number))) };
  });
  const kept = columns.filter(({ slot, title, texts }) => titles.includes(title ?? '\n') || texts.some(Boolean) || halvesOf(slot.model));
  const names = kept.map(({ slot, title }) => title ?? nameFrom(slot.marks));
  return {
    columns: names.map((name, at) => (name && names.indexOf(name) === names.lastIndexOf(name) ? name : kept[at].title ?? `Column ${at + 1}`)),
    rows: cards.map((_, number) => kept.map(({ texts }) => texts[number])),
  };
}

/**
 * Texts such as "Beds: 2" go by their labels if a card has several that recur. One alone may be a speaker and a message.
 * @type {(cards: Part[]) => void}
 */
function labelByText(cards) {
  /** @type {(part: Part) => { part: Part, label: string }[]} */
  const leadsIn = (part) => {
    const halves = halvesOf(part);
    return part.label ? [] : (part.parts?.flatMap(leadsIn) ?? (halves ? [{ part, label: halves.label }] : []));
  };
  const leads = cards.map(leadsIn);
  const byLabel = Map.groupBy(leads.flat(), ({ label }) => label);
  const recurring = leads.map((own) => own.filter(({ label }) => Number(byLabel.get(label)?.length) > 1));
  if (!recurring.some((own) => own.length > 1)) return;
  const tags = new Set(recurring.flat().map(({ part }) => part.tag));
  for (const { part, label } of leads.flat()) if (tags.has(part.tag) || part.text.endsWith(':')) part.label = label;
}

/** @type {(model: Part) => Slot} */
const slotFor = (model) => ({ model, marks: model.marks, slots: [], parts: new Map() });

/** @type {(slot: Slot, part: Part, number: number) => void} */
function add(slot, part, number) {
  slot.parts.set(number, part);
  slot.marks = slot.marks.filter((mark) => part.marks.includes(mark));
  const parts = part.parts ?? [];
  const matches = matched(parts, slot.slots);
  let next = 0;
  parts.forEach((inner, at) => {
    const place = matches[at] ?? slotFor(inner);
    if (matches[at]) next = slot.slots.indexOf(place) + 1;
    else slot.slots.splice(next++, 0, place);
    add(place, inner, number);
  });
}

/** @type {(parts: Part[], slots: Slot[]) => (Slot | undefined)[]} The pairing in order that fits best. */
function matched(parts, slots) {
  if (Math.max(parts.length, slots.length) > MOST_ALIGNED) return slots.slice(0, parts.length);
  const fits = parts.map((part) => slots.map((slot) => fit(part, slot)));
  // A row with as many cells as the others has no gap, whatever its cells hold.
  if (parts.length === slots.length && fits.every((row, at) => row[at] >= 1)) return [...slots];
  // A featured card may have the same fields in other tags.
  const isRestyled = (/** @type {Part} */ part, /** @type {number} */ at) =>
    isHeading(part) === isHeading(slots[at].model) && !part.label && !slots[at].model.label && !(nameFrom(part.marks) && nameFrom(slots[at].marks));
  if (parts.length === slots.length && parts.length > 1 && fits.flat().every((each) => each < 1) && parts.every(isRestyled)) return [...slots];
  const best = Array.from({ length: parts.length + 1 }, () => new Array(slots.length + 1).fill(0));
  for (let p = parts.length - 1; p >= 0; p--) {
    for (let s = slots.length - 1; s >= 0; s--) best[p][s] = Math.max(fits[p][s] + best[p + 1][s + 1], best[p + 1][s], best[p][s + 1]);
  }
  const matches = [];
  for (let p = 0, s = 0; p < parts.length && s < slots.length; ) {
    if (fits[p][s] > 0 && best[p][s] === fits[p][s] + best[p + 1][s + 1]) matches[p++] = slots[s++];
    else if (best[p][s] === best[p][s + 1]) s++;
    else p++;
  }
  return matches;
}

/** @type {(part: Part, slot: Slot) => number} 0 if the part is surely another field. */
function fit(part, { model, marks }) {
  const [label, known] = [part, model].map((each) => each.label ?? (each.parts?.length === 1 ? each.parts[0].label : undefined));
  if (label && known) return label === known ? 8 : 0;
  const shared = marks.filter((mark) => part.marks.includes(mark)).length;
  const [text, example] = [part, model].map((each) => leavesOf(each)[0].text);
  const looks = text === example ? 1 : formOf(text) === formOf(example) ? 0.75 : 0;
  if (shared) return 1 + (4 * shared) / Math.max(marks.length, part.marks.length) + looks;
  const [name, other] = [nameFrom(part.marks), nameFrom(model.marks)];
  if (name && other && name !== other) return part.tag === model.tag && isState(name, text) && isState(other, example) ? 1 : 0;
  if (part.tag === model.tag) return (part.marks.length === marks.length ? 1.5 : 1) + looks;
  // The price of an offer has another tag than a plain one.
  const isSamePrice = looks > 0 && /\p{Sc}/u.test(text) && !part.parts && !model.parts;
  return isSamePrice || (isHeading(part) && isHeading(model)) ? 0.5 : 0;
}

/** @type {(part: Part) => boolean} */
const isHeading = ({ tag }) => /^h\d$/.test(tag);

/** @type {(name: string, text: string) => boolean} A class such as "paid" or "red" gives the state of a field, and not its name. */
const isState = (name, text) => text.toLowerCase().replace(/\W/g, '').includes(name.toLowerCase().replace(/[\W_]/g, '')) || STATES.test(name);

/** @type {(text: string) => string} Tells a price from a date and from words. */
const formOf = (text) => text.slice(0, 40).replace(/\p{L}[\p{L}\s]*/gu, 'a').replace(/\d[\d.,]*/g, '0');

/** @type {(slot: Slot) => Slot[]} A slot is one column if any card has plain text there, or if it holds a list of tags. */
function columnsOf(slot) {
  const parts = [...slot.parts.values()];
  const lists = parts.flatMap((part) => (part.parts ? [part.parts] : []));
  const [first] = lists[0] ?? [];
  /** @type {(part: Part) => boolean} */
  const isTag = ({ tag, marks, label }) => !label && tag === first.tag && marks[0] === first.marks[0] && (marks.length > 0 || tag === 'li' || tag === 'a');
  const isList = lists.some((list) => list.length !== lists[0].length) && lists.every((list) => list.every(isTag));
  return !lists.length || isList || slot.model.label || parts.some(({ text }) => text) ? [slot] : slot.slots.flatMap(columnsOf);
}

/** @type {(part: Part | undefined) => string} */
function textOf(part) {
  if (!part) return '';
  if (!part.label && part.parts?.length === 1) return textOf(part.parts[0]);
  const halves = halvesOf(part);
  return halves && halves.label === part.label ? halves.value : leavesOf(part).map(({ text }) => text).filter(Boolean).join('\n');
}

/** @type {(marks: string[]) => string} As "price" from `card__price`. */
function nameFrom(marks) {
  const names = marks.map((mark) => mark.split('__').findLast((word) => !STYLING.test(word)) ?? '');
  return names.find((name) => /^[a-z][a-z_-]+$/i.test(name)) ?? '';
}
