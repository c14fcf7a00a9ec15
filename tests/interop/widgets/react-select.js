import { createElement as h, useState } from 'react';
import Select from 'react-select';

import { mount } from './mount.js';

const options = Array.from({ length: 40 }, (_, n) => ({ value: n, label: `Port ${n}` }));

mount(function Ports() {
  const [from, setFrom] = useState(null);
  const [stops, setStops] = useState([]);
  window.state = () => ({ from: from?.value, stops: stops.map((stop) => stop.value) });
  return h(
    'div',
    null,
    h(Select, { 'aria-label': 'From', options, isSearchable: false, value: from, onChange: setFrom }),
    h(Select, { 'aria-label': 'Stops', options, isMulti: true, value: stops, onChange: setStops }),
  );
});
