// Adds items to the local storage of a hidden page's origin, or returns all that it has.
// Both are JSON text, which alone can carry half a surrogate pair.

/* exported exchange */
/** @param {Storage} storage @param {string} added */
function exchange(storage, added) {
  if (!added) {
    const names = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '').sort();
    return JSON.stringify(names.map((name) => ({ name, value: storage.getItem(name) })));
  }
  for (const { name, value } of JSON.parse(added)) storage.setItem(name, value);
  return '';
}
