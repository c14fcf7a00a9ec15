import { AllCommunityModule, createGrid } from 'ag-grid-community';

import { fields, isPaged, publish, records } from './stock.js';

const main = document.querySelector('main');
main.style.height = '400px';
createGrid(main, {
  columnDefs: fields.map((field, at) => ({ field, headerName: field, filter: true, floatingFilter: true, pinned: at === 0 })),
  rowData: records,
  pagination: isPaged,
  paginationPageSize: 20,
  onFirstDataRendered: publish,
}, { modules: [AllCommunityModule] });
