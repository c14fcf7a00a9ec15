// Keeps this document's refs: which element each number stands for, and what it meant when it was shown.

import { isConnected } from './dom.js';
import {
  changeOfMeaning, identify, identifyAgain, replacementsFor, newMemo, routeTo, signatureOf,
} from './read/identity.js';
import { Refusal, newSnapshot } from './refusal.js';

/** @typedef {import('./read/identity.js').Identity} Identity */

/**
 * @typedef {object} Binding
 * @property {number} key
 * @property {WeakRef<Element>} element
 * @property {Identity} identity
 * @property {boolean} mayRebind
 * @property {number} firstReading The numbers of the first and the last reading that showed it.
 * @property {number} lastReading
 */

/** How many stale refs to keep, whose elements left the page or changed meaning. The oldest are dropped first. */
const MOST_STALE = 5000;

/** @type {Map<number, Binding>} */
const bindings = new Map();
/** @type {WeakMap<Element, Binding>} The latest binding of each element. */
const latest = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const adopted = new Map();
/** @type {WeakMap<Element, number>} */
const adoptedKeys = new WeakMap();
const forgetAdopted = new FinalizationRegistry((/** @type {number} */ key) => adopted.delete(key));
let next = 1;
let nextAdopted = -1;
let reading = 0;

/** @param {number} first The lowest number to give out, so that refs of the tab's earlier documents are not reused. */
export function numberFrom(first) {
  next = Math.max(next, first);
}

/** @returns {number} */
export function nextNumber() {
  return next;
}

/**
 * A negative key for an element that no snapshot showed. It is never checked or rebound.
 * @param {Element} element
 * @returns {number}
 */
export function adopt(element) {
  let key = adoptedKeys.get(element);
  if (key === undefined) {
    key = nextAdopted--;
    adoptedKeys.set(element, key);
    adopted.set(key, new WeakRef(element));
    forgetAdopted.register(element, key);
  }
  return key;
}

/**
 * The element that a key stands for. Refuses if it is gone, or now means something else.
 * @param {number} key
 * @returns {Element}
 */
export function resolve(key) {
  const binding = bindings.get(key);
  if (!binding && key >= 0) throw new Refusal('no snapshot of the current page has this ref', newSnapshot());
  const element = inPage(binding?.element ?? adopted.get(key));
  if (!element) {
    const redrawn = binding && rebind(binding);
    if (redrawn) return redrawn;
    throw new Refusal(`${binding ? describe(binding) : 'the element'} is no longer in the page`, newSnapshot());
  }
  const change = binding && changeOfMeaning(element, binding.identity, identifyAgain(element, binding.identity));
  if (change) throw new Refusal(`${describe(binding)} ${change}`, newSnapshot());
  return element;
}

/** @type {(element: Element) => number | undefined} The ref that a reading last gave it. */
export const keyOf = (element) => latest.get(element)?.key;

/**
 * What a dead ref stood for, and the ref that its element has now if that is still in the page. Null if it works.
 * @param {number} key
 */
export function formerly(key) {
  const binding = bindings.get(key);
  const element = inPage(binding?.element);
  if (!binding || (element && keyOf(element) === key)) return null;
  const { role, name, mark, records } = binding.identity;
  return { role, name: name || mark, successor: element && keyOf(element), wasInRow: records.length > 0 };
}

/**
 * Updates a ref after our own action changed its element, as when "Play" becomes "Pause". The ref is not updated if the
 * element now shows another one's record, as when a list closes up after "Delete".
 * @param {number} key
 */
export function refreshRef(key) {
  const binding = bindings.get(key);
  const element = inPage(binding?.element);
  if (!binding || !element) return;
  const now = identifyAgain(element, binding.identity);
  if (!changeOfMeaning(element, binding.identity, now) || !tookOverAnother(element, now)) binding.identity = now;
}

/** @type {(element: Element, now: Identity) => boolean} */
function tookOverAnother(element, now) {
  const signature = signatureOf(now);
  return bindingsWithSameName(now).some((other) => {
    const holder = inPage(other.element);
    if (holder === element || signatureOf(other.identity) !== signature) return false;
    return !holder || signatureOf(identifyAgain(holder, other.identity)) !== signature;
  });
}

/** @type {(reference: WeakRef<Element> | undefined) => Element | undefined} */
function inPage(reference) {
  const element = reference?.deref();
  return element && isConnected(element) ? element : undefined;
}

/**
 * The role and name that a ref was shown with.
 * @param {number} key
 */
export function meaningOf(key) {
  const { role, name } = bindings.get(key)?.identity ?? {};
  return name ? `${role === 'generic' ? '' : `${role} `}“${name.slice(0, 80).toWellFormed()}”` : role;
}

/** @type {(binding: Binding) => string} */
function describe({ identity: { role, name } }) {
  const kind = role === 'generic' ? 'element' : role;
  return name ? `the ${kind} ${JSON.stringify(name.slice(0, 80).toWellFormed())}` : `the ${kind}`;
}

/** @type {(identity: Identity) => Binding[]} */
const bindingsWithSameName = ({ role, name }) =>
  [...bindings.values()].filter(({ identity }) => identity.role === role && identity.name === name);

/** @type {(identity: Identity) => string} */
const placeAndSignature = (identity) => `${routeTo(identity.place).tags.join('>')}\n${signatureOf(identity)}`;

/**
 * Moves the ref to a new, identical element in the same place, if there is exactly one.
 * @type {(binding: Binding) => Element | undefined}
 */
function rebind(binding) {
  if (!binding.mayRebind) return undefined;
  const [element, rival] = replacementsFor(binding.identity);
  if (!element || rival || isAmbiguous(element, binding)) return undefined;
  binding.element = new WeakRef(element);
  binding.identity = identifyAgain(element, binding.identity);
  if (!latest.has(element)) latest.set(element, binding);
  return element;
}

/**
 * Whether `element` could be a different element from the same snapshot as `binding`, or a redraw of one.
 * @type {(element: Element, binding: Binding) => boolean}
 */
function isAmbiguous(element, binding) {
  if ((latest.get(element)?.firstReading ?? Infinity) <= binding.lastReading) return true;
  const now = identifyAgain(element, binding.identity);
  return bindingsWithSameName(now).some(
    (other) =>
      other !== binding &&
      other.firstReading <= binding.lastReading &&
      other.lastReading >= binding.lastReading &&
      signatureOf(other.identity) === signatureOf(now) &&
      isInSamePlace(now, other.identity),
  );
}

/** @typedef {'snapshot' | 'scoped' | 'comparison'} Purpose `Purpose` in `page/read/mod.rs` describes each. */
/** @typedef {{ element: Element, role: string, isControl: boolean, name?: string, key: number }} Shown */

/**
 * Gives each element of a snapshot its key. An element keeps its old key if it still means the same. A redrawn element
 * gets the key of the one it replaced. Any other gets a new key.
 * @param {Shown[]} shown
 * @param {Purpose} purpose
 */
export function assignKeys(shown, purpose) {
  const mayRebind = purpose !== 'scoped';
  reading++;
  const memo = newMemo();
  const identities = shown.map((each) => identify(each.element, each, memo));
  const inherited = mayRebind ? inheritedBindings(shown, identities) : new Map();
  shown.forEach((each, index) => {
    const { element } = each;
    const identity = identities[index];
    let binding = latest.get(element) ?? inherited.get(element);
    if (!binding || !continues(binding, element, identity)) {
      const key = next++;
      binding = { key, element: identity.place.element, identity, mayRebind, firstReading: reading, lastReading: reading };
    } else if (inherited.has(element)) binding.element = new WeakRef(element);
    binding.identity = identity;
    if (purpose !== 'comparison') binding.mayRebind = mayRebind;
    binding.lastReading = reading;
    bindings.set(binding.key, binding);
    latest.set(element, binding);
    each.key = binding.key;
  });
  if (bindings.size > shown.length + MOST_STALE) forgetStale();
}

/** @type {(binding: Binding, element: Element, now: Identity) => boolean} */
function continues({ identity }, element, now) {
  return identity.isControl === now.isControl ? !changeOfMeaning(element, identity, now) : identity.role === now.role;
}

/**
 * Maps each new element to the binding of the removed element that it replaces, if the match is unique both ways.
 * @type {(shown: Shown[], identities: Identity[]) => Map<Element, Binding>}
 */
function inheritedBindings(shown, identities) {
  if (shown.every(({ element }) => latest.has(element))) return new Map();
  const removed = [...bindings.values()].filter((each) => each.mayRebind && !inPage(each.element));
  if (!removed.length) return new Map();
  const newcomers = shown.flatMap(({ element }, index) => (latest.has(element) ? [] : { element, index }));
  const candidates = Map.groupBy(newcomers, ({ index }) => signatureOf(identities[index]));
  const inherited = new Map();
  for (const [binding, twin] of Map.groupBy(removed, ({ identity }) => placeAndSignature(identity)).values()) {
    const [candidate, rival] = candidates.get(signatureOf(binding.identity)) ?? [];
    if (candidate && !rival && !twin && isInSamePlace(identities[candidate.index], binding.identity)) inherited.set(candidate.element, binding);
  }
  return inherited;
}

/** @type {(now: Identity, before: Identity) => boolean} */
function isInSamePlace(now, before) {
  const { anchor, tags } = routeTo(before.place);
  /** @type {import('./read/identity.js').Place | null} */
  let at = now.place;
  for (const tag of tags.reverse()) at = at?.tag === tag ? at.parent : null;
  return at !== null && at.element.deref() === anchor;
}

function forgetStale() {
  const stale = [...bindings.values()].filter((binding) => {
    const element = inPage(binding.element);
    return !element || latest.get(element) !== binding;
  });
  for (const { key } of stale.slice(0, -MOST_STALE)) bindings.delete(key);
}
