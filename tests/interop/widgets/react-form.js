import { createElement as h, useState } from 'react';

import { mount } from './mount.js';

mount(function Form() {
  const [state, setState] = useState({ name: 'old', code: '', day: '', level: '0', size: 's', gift: false, sent: 0 });
  window.state = () => state;
  const set = (name, value) => setState((before) => ({ ...before, [name]: value }));
  const bind = (name, accept = (value) => value) => ({
    value: state[name],
    onChange: (event) => set(name, accept(event.target.value)),
  });
  const onSubmit = (event) => {
    event.preventDefault();
    set('sent', state.sent + 1);
  };
  return h(
    'form',
    { onSubmit },
    h('label', null, 'Name', h('input', bind('name'))),
    h('label', null, 'Code', h('input', bind('code', (value) => (/^\d*$/.test(value) ? value : state.code)))),
    h('label', null, 'Day', h('input', { type: 'date', ...bind('day') })),
    h('label', null, 'Level', h('input', { type: 'range', ...bind('level') })),
    h('label', null, 'Size', h('select', bind('size'), h('option', { value: 's' }, 'Small'), h('option', { value: 'l' }, 'Large'))),
    h('label', null, 'Gift', h('input', { type: 'checkbox', checked: state.gift, onChange: () => set('gift', !state.gift) })),
    h('button', null, 'Send'),
  );
});
