import { TabulatorFull } from 'tabulator-tables';
import 'tabulator-tables/dist/css/tabulator.css';

const heard = [];
const table = new TabulatorFull('main', {
  data: [{ tree: 'Alder', height: 20 }, { tree: 'Rowan', height: 12 }],
  columns: [{ title: 'Tree', field: 'tree', formatter: (cell) => `<a href=#>${cell.getValue()}</a>` }, { title: 'Height', field: 'height' }],
  rowContextMenu: [{ label: 'Fell', action: (_, row) => heard.push(`fell ${row.getData().tree}`) }],
});
table.on('rowContext', (_, row) => {
  heard.push(`menu ${row.getData().tree}`);
  row.reformat();
});
window.state = () => heard;
