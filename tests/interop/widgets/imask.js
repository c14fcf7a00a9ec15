import IMask from 'imask';

const main = document.querySelector('main');
main.innerHTML = '<input aria-label=Phone value=1112223333>';
const mask = IMask(main.firstChild, { mask: '(000) 000-0000', lazy: false });
window.state = () => mask.unmaskedValue;
