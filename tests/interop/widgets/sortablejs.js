import Sortable from 'sortablejs';

const list = document.querySelector('main').appendChild(document.createElement('ul'));
list.innerHTML = ['Ash', 'Birch', 'Cedar', 'Damson']
  .map((name) => `<li data-id=${name} style="cursor:grab;padding:12px">${name}</li>`)
  .join('');
const sortable = new Sortable(list, { animation: 150, forceFallback: location.hash === '#pointer' });
window.state = () => sortable.toArray();
