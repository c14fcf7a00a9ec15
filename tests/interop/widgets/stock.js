// The data of the long grids. The address's fragment says how many rows and how many more columns, as in `#300x20`.
const [rowCount, moreColumns] = location.hash.match(/\d+/g).map(Number);

export const isPaged = location.hash.includes('paged');
export const fields = ['Item', 'Shelf', ...Array.from({ length: moreColumns }, (_, column) => `Week${column}`)];
// Each record comes three times in a row, so that equal rows have to be told apart.
export const rows = Array.from({ length: rowCount }, (_, row) =>
  fields.map((field) => `${field.toLowerCase()}-${Math.floor(row / 3)}`));
export const records = rows.map((row) => Object.fromEntries(fields.map((field, column) => [field, row[column]])));

export function publish() {
  window.state = () => ({ columns: fields, rows });
}
