import { createElement as h, useState } from 'react';
import DatePicker from 'react-datepicker';
import 'react-datepicker/dist/react-datepicker.css';

import { mount } from './mount.js';

mount(function Arrival() {
  const [day, setDay] = useState(new Date(2031, 0, 10));
  window.state = () => day.toDateString();
  return h('div', null, h('label', { htmlFor: 'day' }, 'Arrival'), h(DatePicker, { id: 'day', selected: day, onChange: setDay }));
});
