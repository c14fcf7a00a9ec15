import IMask from 'imask';

const main = document.querySelector('main');
main.innerHTML = '<form><input aria-label=Amount></form>';
const mask = IMask(main.querySelector('input'), { mask: Number, scale: 2, radix: '.', mapToRadix: [], thousandsSeparator: ',' });
const sent = [];
main.addEventListener('submit', (event) => {
  event.preventDefault();
  sent.push(mask.typedValue);
});
window.state = () => sent;
