// Asks the browser's PDF plug-in for all of its text. It answers only the main world of its own frame, which holds none
// of a page's scripts. The text does not pass through the viewer, whose answers go to whichever window wrote to it last.

/* exported wholeText */
/** @returns {Promise<string>} */
function wholeText() {
  const plugin = /** @type {HTMLEmbedElement & { postMessage(message: object): void }} */ (document.querySelector('embed'));
  const messageId = `text-${Math.random()}`;
  // Presentation mode is the only message that drops a selection, or the focus of a form's field.
  const deselect = () => {
    for (const isOn of [true, false]) plugin.postMessage({ type: 'setPresentationMode', enablePresentationMode: isOn });
  };
  return new Promise((done) => {
    const hear = (/** @type {MessageEvent} */ event) => {
      if (event.target !== plugin || event.data?.messageId !== messageId) return;
      event.stopImmediatePropagation();
      removeEventListener('message', hear, true);
      done(String(event.data.selectedText).toWellFormed());
    };
    addEventListener('message', hear, true);
    // In a field, "select all" would take only the field's text.
    deselect();
    plugin.postMessage({ type: 'selectAll' });
    plugin.postMessage({ type: 'getSelectedText', messageId });
    deselect();
  });
}
