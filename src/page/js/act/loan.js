// Lends a text to the clipboard of a browser that has no window, so that the browser's own paste can bring it.

/** @typedef {{ text: string, stage: 'writing' | 'lent' | 'arrived' }} Loan */

/** @type {Loan | null} */
let loan = null;

const withLineFeeds = (/** @type {string} */ text) => text.replace(/\r\n?/g, '\n');

/** Needs a user's gesture. False if the browser would not copy, as in a password field. @param {string} text */
export function lend(text) {
  loan = { text, stage: 'writing' };
  globalThis.tabhandLoan = inspect;
  Document.prototype.execCommand.call(document, 'copy');
  return loan.stage === 'lent';
}

/** Empties the clipboard. Returns whether the page got the paste. */
export function takeBack() {
  const stage = loan?.stage;
  if (stage === 'lent' || stage === 'arrived') lend('');
  [loan, globalThis.tabhandLoan] = [null, undefined];
  return stage === 'arrived';
}

/** Hears events before the page does, and keeps all but the paste from it. @param {Event} event */
function inspect(event) {
  if (!loan || !event.isTrusted) return false;
  const data = event instanceof ClipboardEvent ? event.clipboardData : null;
  if (event.type === 'copy' && loan.stage === 'writing') {
    data?.setData('text/plain', loan.text);
    loan.stage = 'lent';
  } else if (event.type === 'paste') {
    // Another tab may have copied since.
    if (loan.stage === 'lent' && data?.types.length === 1 && withLineFeeds(data.getData('text/plain')) === withLineFeeds(loan.text)) {
      loan.stage = 'arrived';
      return false;
    }
  } else if (event.type !== 'keydown') {
    return false;
  }
  // The key only carries the command, which must still run.
  if (event.type !== 'keydown') event.preventDefault();
  event.stopImmediatePropagation();
  return true;
}
