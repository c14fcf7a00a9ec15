import { createElement as h } from 'react';
import { List } from 'react-window';

import { mount } from './mount.js';
import { fields, publish, rows } from './stock.js';

const cellsOf = (texts) => texts.map((text, key) => h('div', { key, style: { width: 150 } }, text));
const Row = ({ index, style, ariaAttributes }) => h('div', { style: { ...style, display: 'flex' }, ...ariaAttributes }, cellsOf(rows[index]));

mount(() => h('div', {},
  h('div', { style: { display: 'flex' } }, cellsOf(fields)),
  h(List, { rowComponent: Row, rowCount: rows.length, rowHeight: 30, rowProps: {}, style: { height: 300 }, onRowsRendered: publish })));
