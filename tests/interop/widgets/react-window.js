import { createElement as h } from 'react';
import { List } from 'react-window';

import { mount } from './mount.js';

const opened = [];
window.state = () => opened;

function Row({ index, style }) {
  return h('div', { style }, h('button', { onClick: () => opened.push(index) }, `Open order ${index}`));
}

mount(() => h(List, { rowComponent: Row, rowCount: 5000, rowHeight: 30, rowProps: {}, style: { height: 300 } }));
