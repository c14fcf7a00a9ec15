// Watches the browser's PDF viewer. The PDF's frame holds the viewer's, and that holds the plug-in's.

const FAILED = 'viewer-error-dialog, #error-dialog';
const LOCKED = 'viewer-password-dialog';

const whenLoaded = () => document.readyState === 'complete' || new Promise((done) => addEventListener('load', done, { once: true }));

/** Runs in the PDF's frame. Older browsers embed the viewer as a page of its own, which is none of the tab's frames. */
export async function hasViewerApart() {
  await whenLoaded();
  return document.querySelector('embed[internalid]') !== null;
}

/**
 * Runs in the viewer's frame, which no page can reach.
 * @returns {Promise<'loaded' | 'locked' | 'damaged'>}
 */
export async function loadOutcome() {
  await whenLoaded();
  const root = document.querySelector('pdf-viewer')?.shadowRoot ?? document;
  return new Promise((done) => {
    const end = (/** @type {'loaded' | 'locked' | 'damaged'} */ outcome) => {
      observer.disconnect();
      removeEventListener('message', hear);
      done(outcome);
    };
    const hear = (/** @type {MessageEvent} */ { source, data }) => {
      if (source === window && data?.type === 'getSelectedTextReply') end('loaded');
    };
    const showsDialog = () => {
      const outcome = root.querySelector(FAILED) ? 'damaged' : root.querySelector(LOCKED) ? 'locked' : null;
      if (outcome) end(outcome);
      return outcome !== null;
    };
    const observer = new MutationObserver(showsDialog);
    if (showsDialog()) return;
    observer.observe(root, { childList: true, subtree: true });
    addEventListener('message', hear);
    // The viewer holds back its answer until the document has loaded.
    postMessage({ type: 'getSelectedText' }, location.origin);
  });
}
