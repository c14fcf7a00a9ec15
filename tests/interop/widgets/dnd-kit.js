import { DndContext, PointerSensor, closestCenter, useSensor, useSensors } from '@dnd-kit/core';
import { SortableContext, arrayMove, useSortable, verticalListSortingStrategy } from '@dnd-kit/sortable';
import { createElement as h, useState } from 'react';

import { mount } from './mount.js';

function Item({ id }) {
  const { attributes, listeners, setNodeRef, transform, transition } = useSortable({ id });
  const style = { padding: 12, transition, transform: transform ? `translateY(${transform.y}px)` : undefined };
  return h('div', { ref: setNodeRef, style, ...attributes, ...listeners }, id);
}

mount(function Trees() {
  const [items, setItems] = useState(['Ash', 'Birch', 'Cedar', 'Damson']);
  window.state = () => items;
  const sensors = useSensors(useSensor(PointerSensor, { activationConstraint: { distance: 8 } }));
  const onDragEnd = ({ active, over }) => setItems(arrayMove(items, items.indexOf(active.id), items.indexOf(over.id)));
  const list = h('div', null, ...items.map((id) => h(Item, { id, key: id })));
  return h(
    DndContext,
    { sensors, collisionDetection: closestCenter, onDragEnd },
    h(SortableContext, { items, strategy: verticalListSortingStrategy }, list),
  );
});
