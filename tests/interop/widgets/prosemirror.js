import { exampleSetup } from 'prosemirror-example-setup';
import { schema } from 'prosemirror-schema-basic';
import { EditorState } from 'prosemirror-state';
import { EditorView } from 'prosemirror-view';
import 'prosemirror-view/style/prosemirror.css';

const paragraphs = ['old', 'words'].map((text) => schema.node('paragraph', null, schema.text(text)));
const view = new EditorView(document.querySelector('main'), {
  attributes: { 'aria-label': 'Editor' },
  state: EditorState.create({ doc: schema.node('doc', null, paragraphs), plugins: exampleSetup({ schema, menuBar: false }) }),
});
window.state = () => view.state.doc.textBetween(0, view.state.doc.content.size, '\n');
