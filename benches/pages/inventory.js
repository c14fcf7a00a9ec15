/** What a snapshot must not leave out: the words that show on the page, and the count of its visible controls. */
export function inventory() {
  const controls = [...document.querySelectorAll('a[href], button, input, select, textarea')];
  return {
    words: [...new Set(document.body.innerText.match(/\p{L}{2,}/gu))],
    controls: controls.filter((control) => control.checkVisibility({ visibilityProperty: true })).length,
  };
}
