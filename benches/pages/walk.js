/**
 * The least that a snapshot must do: ask whether each element shows, and read its text.
 * @param {string} selector
 */
export function walk(selector) {
  let text = '';
  for (const element of document.body.querySelectorAll(selector)) {
    if (!element.checkVisibility()) continue;
    for (let child = element.firstChild; child; child = child.nextSibling) {
      if (child.nodeType === Node.TEXT_NODE) text += child.nodeValue;
    }
    text += '\n';
  }
  return text;
}
