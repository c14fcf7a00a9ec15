import { editor } from 'monaco-editor/editor/editor.api.js';

const main = document.querySelector('main');
main.style.height = '300px';
const view = editor.create(main, {
  value: 'old words\n'.repeat(2000),
  ariaLabel: 'Editor',
  editContext: location.hash !== '#textarea',
});
window.state = () => view.getValue();
