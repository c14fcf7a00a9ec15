import { TabulatorFull } from 'tabulator-tables';
import 'tabulator-tables/dist/css/tabulator.css';

import { fields, isPaged, publish, records } from './stock.js';

const table = new TabulatorFull('main', {
  columns: fields.map((field) => ({ field, title: field, width: 200 })),
  data: records,
  height: 300,
  pagination: isPaged,
  paginationSize: 20,
  renderHorizontal: 'virtual',
});
table.on('tableBuilt', publish);
