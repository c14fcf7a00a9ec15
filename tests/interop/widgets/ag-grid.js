import { AllCommunityModule, createGrid } from 'ag-grid-community';

const main = document.querySelector('main');
main.style.height = '400px';
const grid = createGrid(main, {
  columnDefs: [{ field: 'tree', filter: true }, { field: 'height', editable: true }],
  rowData: [['Larch', 30], ['Alder', 20], ['Yew', 10]].map(([tree, height]) => ({ tree, height })),
  rowSelection: { mode: 'multiRow', checkboxes: false, headerCheckbox: false, enableClickSelection: true },
}, { modules: [AllCommunityModule] });

window.state = () => {
  const rows = [];
  grid.forEachNodeAfterFilterAndSort(({ data }) => rows.push(`${data.tree} ${data.height}`));
  return { rows, selected: grid.getSelectedRows().map(({ tree }) => tree) };
};
