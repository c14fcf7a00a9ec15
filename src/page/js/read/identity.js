// Records what an element meant when its ref was shown, and checks whether it still means that.

import { attributeOf, childrenOf, isConnected, isElement, isVisible, isWithin, parentOf, tagOf } from '../dom.js';
import { nameOf } from './names.js';
import {
  isListed, isRow, isSameRecord, piecesOf, recordIn, recordsAround, withoutBadges, withoutCounts,
} from './records.js';
import { CONTROL_ROLES, roleOf } from './roles.js';

/** @typedef {import('./records.js').RecordText} RecordText */

/**
 * @typedef {object} Place An element and its ancestors, as they were.
 * @property {WeakRef<Element>} element
 * @property {string} tag
 * @property {Place | null} parent
 */

/**
 * @typedef {object} Identity
 * @property {string} role
 * @property {string} name
 * @property {boolean} isControl A control, or something else that takes clicks.
 * @property {string} mark A link's address, or the first text of what is not a control.
 * @property {RecordText[]} records The rows or cards around a control, unless a link address identifies it.
 * @property {Place} place
 */

/** @typedef {{ records: import('./records.js').RecordCache, places: Map<Element, Place> }} Memo */

/** @type {WeakMap<Element, Place>} Cached, because few elements move between reads and WeakRefs are slow to create. */
const places = new WeakMap();

/** @returns {Memo} A cache for one read, whose elements share most of their ancestors. */
export function newMemo() {
  return { records: new Map(), places: new Map() };
}

/**
 * @param {Element} element
 * @param {{ role: string, isControl: boolean, isIcon?: boolean, name?: string }} known
 * @param {Memo} memo
 * @returns {Identity}
 */
export function identify(element, { role, isControl: takesClicks, isIcon, name }, memo) {
  // An icon has no text, so it is identified by its surroundings, like a control.
  const isControl = takesClicks || Boolean(isIcon);
  const place = placeOf(element, memo.places);
  if (!isControl) return { role, name: '', isControl, mark: piecesOf(element, 1)[0] ?? '', records: [], place };
  const mark = role === 'link' ? addressOf(element) : '';
  // A clickable element with no control role has no name, so its own text serves as its record.
  if (!CONTROL_ROLES.has(role)) return { role, name: '', isControl, mark, records: recordsAround(element, memo.records), place };
  const records = mark ? [] : recordsAround(parentOf(element), memo.records);
  return { role, name: name ?? nameOf(element, role), isControl, mark, records, place };
}

/** @type {(element: Element, like: Identity) => Identity} */
export const identifyAgain = (element, { isControl }) =>
  identify(element, { role: roleOf(element), isControl }, newMemo());

/** @type {(link: Element) => string} Empty for placeholders such as `#` and `javascript:`. */
function addressOf(link) {
  const address = attributeOf(link, 'href') ?? '';
  return /^(#[!/0]?$|javascript:)/i.test(address) ? '' : address;
}

/** @type {(element: Element, known: Map<Element, Place>) => Place} */
function placeOf(element, known) {
  const unknown = [];
  /** @type {Place | null} */
  let place = null;
  for (let at = /** @type {Element | null} */ (element); at && !(place = known.get(at) ?? null); at = parentOf(at)) unknown.push(at);
  for (let each = unknown.pop(); each; each = unknown.pop()) {
    const last = places.get(each);
    if (last && last.parent === place) place = last;
    else places.set(each, (place = { element: last?.element ?? new WeakRef(each), tag: tagOf(each), parent: place }));
    known.set(each, place);
  }
  return /** @type {Place} */ (place);
}

/** @type {(identity: Identity) => string} Equal for elements that no reader could tell apart. */
export const signatureOf = ({ role, name, mark, records }) =>
  [role, name, mark, ...records.map(({ id, pieces }) => [id, ...pieces].join('\t'))].join('\n');

/**
 * Says how the element's meaning has changed from `before` to `now`. Null if it has not.
 * @type {(element: Element, before: Identity, now: Identity) => string | null}
 */
export function changeOfMeaning(element, before, now) {
  if (before.role !== now.role && !(isField(before) && isField(now))) return `is now a ${now.role}`;
  if (!isSameName(before, now)) return `now reads ${JSON.stringify(now.name.slice(0, 80))}`;
  if (!before.isControl) {
    const isOther = before.mark !== now.mark && withoutCounts(before.mark) !== withoutCounts(now.mark);
    return isOther && before.mark && isInRow(element) ? 'now shows another record' : null;
  }
  if (before.mark !== now.mark) return 'now leads somewhere else';
  return before.records.every((record) => stillBelongs(element, record, now)) ? null : 'now belongs to another record';
}

/** @type {(identity: Identity) => boolean} */
const isField = ({ role }) => role === 'textbox' || role === 'combobox' || role === 'searchbox';

/** @type {(before: Identity, now: Identity) => boolean} */
function isSameName(before, now) {
  if (before.name === now.name || withoutBadges(before.name) === withoutBadges(now.name)) return true;
  // A field's label often grows to include a validation message or the chosen value.
  return isField(before) && (now.name.startsWith(`${before.name} `) || before.name.startsWith(`${now.name} `));
}

/** @type {(element: Element) => boolean} */
function isInRow(element) {
  const parent = parentOf(element);
  return isListed(element) || (parent !== null && isListed(parent)) || (Boolean(attributeOf(element, 'class')) && isRow(element));
}

/** @type {(element: Element, record: RecordText, now: Identity) => boolean} */
function stillBelongs(element, record, now) {
  const holder = record.holder.deref();
  // The text of a whole page says too little about one control on it.
  if (holder === document.body) return true;
  const current = now.records.find((each) => each.holder.deref() === holder);
  if (holder && (current || isWithin(element, holder))) return isSameRecord(record, current ?? recordIn(holder), holder);
  // The element has moved. That matters only if it went from one row to another, as a hover toolbar does.
  const nearest = now.records[0]?.holder.deref();
  const changedRows = holder && nearest && isListed(holder) && isListed(nearest);
  return !changedRows || isSameRecord(record, now.records[0], nearest);
}

/**
 * The nearest ancestor that is still in the page, and the tags that led from it to the element.
 * @type {(place: Place) => { anchor: Element | undefined, tags: string[] }}
 */
export function routeTo(place) {
  const tags = [place.tag];
  for (let at = place.parent; at; at = at.parent) {
    const anchor = at.element.deref();
    if (anchor && isConnected(anchor)) return { anchor, tags: tags.reverse() };
    tags.push(at.tag);
  }
  return { anchor: undefined, tags };
}

/**
 * The visible elements that are in a removed element's place and mean the same.
 * @type {(before: Identity) => Element[]}
 */
export function replacementsFor(before) {
  const { anchor, tags } = routeTo(before.place);
  let level = anchor ? [anchor] : [];
  for (const tag of tags) {
    level = level.flatMap((parent) => childrenOf(parent).filter(isElement).filter((child) => tagOf(child) === tag));
  }
  const memo = newMemo();
  const { role, isControl } = before;
  return level.filter(
    (element) =>
      roleOf(element) === role && isVisible(element) && isReplacement(before, identify(element, { role, isControl }, memo)),
  );
}

/** @type {(before: Identity, now: Identity) => boolean} */
function isReplacement(before, now) {
  if (before.name !== now.name || before.mark !== now.mark || before.records.length !== now.records.length) return false;
  return before.records.every((record, index) => {
    const holder = now.records[index].holder.deref();
    return holder !== undefined && isSameRecord(record, now.records[index], holder);
  });
}
