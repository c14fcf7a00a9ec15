import { Terminal } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';

const terminal = new Terminal({ cols: 30, rows: 8 });
terminal.open(document.querySelector('main'));
terminal.write('$ ');
const lines = [''];
// The echo comes later, as from a server.
terminal.onData((data) => {
  if (data === '\r') lines.push('');
  else lines[lines.length - 1] += data;
  setTimeout(() => terminal.write(data === '\r' ? '\r\n$ ' : data), 30);
});
window.state = () => lines;
