import TomSelect from 'tom-select';
import 'tom-select/dist/css/tom-select.css';

document.querySelector('main').innerHTML =
  '<select id=wood aria-label=Wood><option>Larch<option>Walnut</select><input id=uses aria-label=Uses>';
const wood = new TomSelect('#wood');
const uses = new TomSelect('#uses', { create: true });
window.state = () => ({ drawn: wood.getValue(), sent: wood.input.value, uses: uses.items });
