// What the mouse, fingers and keys do on the map.

function listenToMap(map, onPick, describe) {
  const tooltip = find("#tooltip");
  const listen = (type, handler) => map.root.addEventListener(type, handler, { passive: false });
  const place = (event) => {
    const box = map.root.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };
  const pressed = new Map(); // where each pointer that is down was last seen
  let travelled = 0;
  const grip = () => {
    const [[x1, y1], [x2, y2] = [x1, y1]] = pressed.values();
    return { x: (x1 + x2) / 2, y: (y1 + y2) / 2, span: Math.hypot(x2 - x1, y2 - y1) };
  };

  function drag(event) {
    const before = grip();
    pressed.set(event.pointerId, place(event));
    const after = grip();
    travelled += Math.hypot(after.x - before.x, after.y - before.y) + Math.abs(after.span - before.span);
    if (event.pointerType === "touch" && pressed.size < 2) return; // the page scrolls
    map.move(after.x - before.x, after.y - before.y);
    if (before.span && after.span) map.zoom(after.span / before.span, after.x, after.y);
  }

  function hover(x, y) {
    const sense = map.senseAt(x, y);
    tooltip.hidden = !sense;
    map.root.style.cursor = sense ? "pointer" : "";
    if (!sense) return;
    show(tooltip, describe(sense));
    tooltip.style.left = `${Math.max(0, x + 300 > map.width ? x - 14 - tooltip.offsetWidth : x + 14)}px`;
    tooltip.style.top = `${Math.min(y + 14, map.height - tooltip.offsetHeight)}px`;
  }

  listen("wheel", (event) => {
    if (event.deltaY > 0 && map.view.zoom <= 1) return; // zoomed out, the wheel scrolls the page
    event.preventDefault();
    tooltip.hidden = true;
    const factor = Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002));
    map.zoom(Math.max(factor, 1 / map.view.zoom), ...place(event));
  });
  listen("pointerdown", (event) => {
    travelled = pressed.size ? Infinity : 0;
    pressed.set(event.pointerId, place(event));
    map.root.setPointerCapture(event.pointerId);
    tooltip.hidden = true;
  });
  listen("pointermove", (event) => (pressed.has(event.pointerId) ? drag(event) : hover(...place(event))));
  listen("pointerup", (event) => {
    const sense = pressed.delete(event.pointerId) && travelled < 6 && map.senseAt(...place(event));
    if (sense) onPick(sense);
  });
  listen("keydown", (event) => {
    const [center, step] = [[map.width / 2, map.height / 2], 40];
    const pick = () => {
      const sense = map.senseAt(...center, Infinity);
      if (sense) onPick(sense);
    };
    const action = {
      ArrowLeft: () => map.move(step, 0), ArrowRight: () => map.move(-step, 0), ArrowUp: () => map.move(0, step), ArrowDown: () => map.move(0, -step),
      "+": () => map.zoom(1.6), "=": () => map.zoom(1.6), "-": () => map.zoom(1 / 1.6), 0: () => map.fit(), Enter: pick,
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  listen("pointercancel", (event) => pressed.delete(event.pointerId));
  listen("pointerleave", () => (tooltip.hidden = true));
}
