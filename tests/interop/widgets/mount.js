import { createElement } from 'react';
import { createRoot } from 'react-dom/client';

export function mount(Component) {
  createRoot(document.querySelector('main')).render(createElement(Component));
}
