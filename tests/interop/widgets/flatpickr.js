import flatpickr from 'flatpickr';
import 'flatpickr/dist/flatpickr.css';

document.querySelector('main').innerHTML = '<input id=day aria-label=Arrival><input aria-label=Guests>';
const picker = flatpickr('#day', { allowInput: true, minDate: '2030-01-01' });
window.state = () => picker.selectedDates.map((date) => date.toDateString());
