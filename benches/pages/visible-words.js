/** The words that a person can see on the page, after scrolling if need be, in lower case. */
export function visibleWords() {
  const words = new Set();
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    range.selectNode(text);
    const { width, right, bottom } = range.getBoundingClientRect();
    let isSeen = width > 0 && right + scrollX > 0 && bottom + scrollY > 0;
    isSeen &&= Boolean(text.parentElement?.checkVisibility({ opacityProperty: true, visibilityProperty: true }));
    for (let above = text.parentElement; isSeen && above && above !== document.body; above = above.parentElement) {
      const box = above.getBoundingClientRect();
      const { overflow, position } = getComputedStyle(above);
      isSeen = (overflow === 'visible' || Math.min(box.width, box.height) > 2) && (position !== 'fixed' || box.left < innerWidth);
    }
    for (const word of (isSeen && text.textContent?.toLowerCase().match(/[\p{L}\p{N}]{2,}/gu)) || []) words.add(word);
  }
  return [...words];
}
