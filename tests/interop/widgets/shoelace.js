import '@shoelace-style/shoelace/dist/components/button/button.js';
import '@shoelace-style/shoelace/dist/components/checkbox/checkbox.js';
import '@shoelace-style/shoelace/dist/components/dialog/dialog.js';
import '@shoelace-style/shoelace/dist/components/input/input.js';
import '@shoelace-style/shoelace/dist/components/option/option.js';
import '@shoelace-style/shoelace/dist/components/select/select.js';
import '@shoelace-style/shoelace/dist/components/switch/switch.js';
import '@shoelace-style/shoelace/dist/themes/light.css';

const main = document.querySelector('main');
main.innerHTML = `<sl-button onclick="nextElementSibling.show()">Book</sl-button>
  <sl-dialog label=Booking><form>
    <sl-input name=guest label=Guest></sl-input>
    <sl-select name=room label=Room hoist><sl-option value=one>Single</sl-option><sl-option value=two>Double</sl-option></sl-select>
    <sl-checkbox name=cot>Cot</sl-checkbox><sl-switch name=late>Late arrival</sl-switch>
    <sl-button type=submit>Confirm</sl-button>
  </form></sl-dialog>`;
let booking;
main.addEventListener('submit', (event) => {
  event.preventDefault();
  booking = Object.fromEntries(new FormData(event.target));
});
window.state = () => booking;
