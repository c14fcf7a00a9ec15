import { registerRichText } from '@lexical/rich-text';
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from 'lexical';

const main = document.querySelector('main');
main.innerHTML = '<div contenteditable=true role=textbox aria-label=Editor></div>';
const editor = createEditor();
editor.setRootElement(main.firstChild);
registerRichText(editor);
editor.update(() => $getRoot().append(...['old', 'words'].map((text) => $createParagraphNode().append($createTextNode(text)))));
window.state = () => editor.read(() => $getRoot().getChildren().map((block) => block.getTextContent()).join('\n'));
