import { EditorView, basicSetup } from 'codemirror';

const view = new EditorView({
  parent: document.querySelector('main'),
  // Far more lines than are ever drawn.
  doc: 'old words\n'.repeat(2000),
  extensions: [basicSetup, EditorView.contentAttributes.of({ 'aria-label': 'Editor' }), EditorView.theme({ '&': { height: '300px' } })],
});
window.state = () => view.state.doc.toString();
