import { TabulatorFull } from 'tabulator-tables';
import 'tabulator-tables/dist/css/tabulator.css';

const table = new TabulatorFull(document.querySelector('main').appendChild(document.createElement('div')), {
  columns: [
    { title: 'Tree', field: 'tree' },
    { title: 'Height', field: 'height', editor: 'number' },
    { title: 'Native', field: 'isNative', formatter: 'tickCross' },
  ],
  data: [['Larch', 30, false], ['Alder', 20, true], ['Yew', 10, true]].map(([tree, height, isNative]) => ({ tree, height, isNative })),
  selectableRows: true,
});

table.on('tableBuilt', () => {
  window.state = () => ({
    rows: table.getData('active').map(({ tree, height }) => `${tree} ${height}`),
    selected: table.getSelectedData().map(({ tree }) => tree),
  });
});
