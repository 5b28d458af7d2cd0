// The map: points, as many labels as fit, and the marks of the word that was looked up.

const AROUND = [[0, -1], [0, 1], [1, 0], [-1, 0], [1, -1], [-1, -1], [1, 1], [-1, 1]];
const MARGIN = 44;
const PIXELS_PER_LABEL = 3400;
const HIDDEN_MAP = 3000; // hiding every point would be as bad as this many more pixels of distance
const BOXED_IDENTITIES = 24; // more are named in plain text, as their boxes would cover the map
const HALO = { stroke: "#fff", "stroke-width": 3, "stroke-opacity": 0.8, "stroke-linejoin": "round", "paint-order": "stroke" };
const FONT = "system-ui, sans-serif";

class SenseMap {
  constructor(data, { onPick, describe }) {
    this.data = data;
    this.root = find("#map");
    this.points = data.points.map(([word, identity, count, x, y]) => {
      const { color } = data.identities[identity];
      const r = Math.min(2 + 0.45 * Math.log(count), 5.5).toFixed(1);
      return { word, identity, color, x, y, dot: svg("circle", { r, fill: color }) };
    });
    this.chosen = new Set();
    this.marks = [];
    this.view = { zoom: 1, x: 0.5, y: 0.5 };
    this.widths = new Map();
    this.ruler = html("canvas").getContext("2d");
    this.dots = svg("g", { class: "dots" }, this.points.map((point) => point.dot));
    this.labels = svg("g", { "font-family": FONT, "text-anchor": "middle" });
    this.root.append(svg("rect", { width: "100%", height: "100%", fill: "#fff" }), this.dots, this.labels);
    this.buildLegend();
    this.listen(onPick, describe);
    new ResizeObserver(() => this.draw()).observe(find("#stage"));
  }

  isShown(identity) {
    return !this.chosen.size || this.chosen.has(identity);
  }

  buildLegend() {
    const choose = (identity) => {
      if (identity === null) this.chosen.clear();
      else if (!this.chosen.delete(identity)) this.chosen.add(identity);
      for (const [row, button] of buttons) {
        button.setAttribute("aria-pressed", row === null ? !this.chosen.size : this.chosen.has(row));
      }
      this.fit();
    };
    const button = (row, name, color) => {
      const attributes = { style: `--color: ${color}`, title: name, "aria-pressed": row === null };
      return [row, html("button", { ...attributes, onclick: () => choose(row) }, name)];
    };
    const buttons = [
      button(null, "All", "#5c6570"),
      ...this.data.identities.flatMap(({ name, color, center }, row) => (center.length ? [button(row, name, color)] : [])),
    ];
    show(find("#legend"), buttons.map(([, node]) => node));
  }

  // A mark is { word, identity, point, note }. Its point is another sense's if it is not mapped itself.
  mark(marks) {
    this.marks = marks;
    const hidden = ({ point }) => !this.inside(...this.pixels(this.points[point]));
    if (marks.some((mark) => this.isShown(mark.identity) && hidden(mark))) this.fit();
    else this.draw();
  }

  fit() {
    const marked = this.marks.filter((mark) => this.isShown(mark.identity)).map((mark) => this.points[mark.point]);
    const shown = [...this.points.filter((point) => this.isShown(point.identity)), ...marked];
    const [x, y] = ["x", "y"].map((axis) => shown.map((point) => point[axis]).sort((a, b) => a - b));
    const extent = Math.max(x.at(-1) - x[0], y.at(-1) - y[0]);
    this.view = { zoom: extent ? Math.min(1 / extent, 40) : 1, x: (x[0] + x.at(-1)) / 2, y: (y[0] + y.at(-1)) / 2 };
    this.draw();
  }

  pixels({ x, y }) {
    const { width, height, view } = this;
    return [
      width / 2 + (x - view.x) * view.zoom * (width - 2 * MARGIN),
      height / 2 - (y - view.y) * view.zoom * (height - 2 * MARGIN),
    ];
  }

  inside(x, y, halfWidth = 0, halfHeight = 0) {
    return x >= halfWidth && y >= halfHeight && x <= this.width - halfWidth && y <= this.height - halfHeight;
  }

  move(dx, dy) {
    this.view.x -= dx / (this.view.zoom * (this.width - 2 * MARGIN));
    this.view.y += dy / (this.view.zoom * (this.height - 2 * MARGIN));
    this.frame ||= requestAnimationFrame(() => this.draw());
  }

  // Keeps what lies under the pixel (x, y) in place.
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const [dx, dy] = [x - this.width / 2, y - this.height / 2];
    this.move(-dx, -dy);
    this.view.zoom = Math.min(Math.max(this.view.zoom * factor, 0.8), 200);
    this.move(dx, dy);
  }

  listen(onPick, describe) {
    const tooltip = find("#tooltip");
    const place = (event) => {
      const box = this.root.getBoundingClientRect();
      return [event.clientX - box.left, event.clientY - box.top];
    };
    let pressed = null;
    this.root.addEventListener("wheel", (event) => {
      if (event.deltaY > 0 && this.view.zoom <= 1) return; // zoomed out, the wheel scrolls the page
      event.preventDefault();
      tooltip.hidden = true;
      const factor = Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002));
      this.zoom(Math.max(factor, 1 / this.view.zoom), ...place(event));
    }, { passive: false });
    this.root.addEventListener("pointerdown", (event) => {
      pressed = { last: place(event), distance: 0 };
      this.root.setPointerCapture(event.pointerId);
    });
    this.root.addEventListener("pointermove", (event) => {
      const [x, y] = place(event);
      const sense = pressed ? null : this.senseAt(x, y);
      tooltip.hidden = !sense;
      this.root.style.cursor = sense ? "pointer" : "";
      if (pressed) {
        const [dx, dy] = [x - pressed.last[0], y - pressed.last[1]];
        pressed = { last: [x, y], distance: pressed.distance + Math.hypot(dx, dy) };
        this.move(dx, dy);
      } else if (sense) {
        show(tooltip, describe(sense));
        tooltip.style.left = `${Math.max(0, x + 300 > this.width ? x - 14 - tooltip.offsetWidth : x + 14)}px`;
        tooltip.style.top = `${Math.min(y + 14, this.height - tooltip.offsetHeight)}px`;
      }
    });
    this.root.addEventListener("pointerup", (event) => {
      const sense = pressed?.distance < 4 && this.senseAt(...place(event));
      pressed = null;
      if (sense) onPick(sense);
    });
    this.root.addEventListener("pointercancel", () => (pressed = null));
    this.root.addEventListener("pointerleave", () => (tooltip.hidden = true));
    find("#zoom-in").onclick = () => this.zoom(1.6);
    find("#zoom-out").onclick = () => this.zoom(1 / 1.6);
    find("#fit").onclick = () => this.fit();
    for (const format of ["png", "svg"]) find(`#save-${format}`).onclick = () => this.save(format);
  }

  // The sense whose label is under a pixel, or else whose point is near it.
  senseAt(x, y) {
    const label = this.taken.find((box) => box.sense && Math.abs(box.x - x) < box.w && Math.abs(box.y - y) < box.h);
    const distance = (point) => Math.hypot(point.px - x, point.py - y);
    return label?.sense ?? this.visible.filter((point) => distance(point) < 10).sort((a, b) => distance(a) - distance(b))[0];
  }

  draw() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    ({ clientWidth: this.width, clientHeight: this.height } = find("#stage"));
    for (const point of this.points) {
      [point.px, point.py] = this.pixels(point);
      const opacity = this.isShown(point.identity) ? 0.42 : 0.06;
      fill(point.dot, { cx: point.px.toFixed(1), cy: point.py.toFixed(1), opacity }, []);
    }
    this.visible = this.points.filter((point) => this.isShown(point.identity) && this.inside(point.px, point.py));
    const tools = find("#tools");
    const [w, h] = [tools.offsetWidth / 2, tools.offsetHeight / 2];
    this.taken = [{ x: tools.offsetLeft + w, y: tools.offsetTop + h, w, h }];
    // Space is claimed in order of importance, and drawn in the reverse.
    const marks = this.drawMarks();
    const headings = this.drawHeadings();
    show(this.labels, this.drawWords(), headings, marks);
  }

  drawMarks() {
    const marks = this.marks
      .filter((mark) => this.isShown(mark.identity))
      .slice(0, this.data.limits.marked)
      .map((mark) => ({ mark, at: this.points[mark.point] }))
      .filter(({ at }) => this.inside(at.px, at.py));
    for (const { mark, at } of marks) this.taken.push({ x: at.px, y: at.py, w: 9, h: 9, sense: mark });
    const drawn = marks.map(({ mark, at }) => {
      const { name, color } = this.data.identities[mark.identity];
      const [title, note] = [`${shorten(mark.word, 24)} · ${shorten(name, 28)}`, shorten(mark.note, 40)];
      const width = Math.max(this.measure(title, 13, 700), this.measure(note, 12.5, 400));
      const gaps = [14, 30, 50, 70, 95, 125, 170];
      const box = this.claim(at.px, at.py, width / 2 + 8, note ? 21 : 14, gaps, AROUND, mark, this.hiding);
      const mapped = at.word === mark.word && at.identity === mark.identity;
      const look = mapped ? { fill: color, stroke: "#fff" } : { fill: "#fff", stroke: color };
      return {
        line: box && svg("line", { x1: at.px, y1: at.py, x2: box.x, y2: box.y, stroke: color, "stroke-width": 1.5 }),
        rest: svg("g", { class: "mark" },
          svg("circle", { cx: at.px, cy: at.py, r: mapped ? 8 : 6, "stroke-width": 2.5, ...look }),
          box && [
            this.plate(box, { fill: "#fff", stroke: color, "stroke-width": 1.5 }),
            svg("text", { x: box.x, y: box.y + (note ? -3 : 5), fill: color, "font-size": 13, "font-weight": 700 }, title),
            note && svg("text", { x: box.x, y: box.y + 13, fill: "#39424d", "font-size": 12.5 }, note),
          ]),
      };
    });
    return [drawn.map(({ line }) => line), drawn.map(({ rest }) => rest)];
  }

  drawHeadings() {
    const boxed = new Set(this.visible.map((point) => point.identity)).size <= BOXED_IDENTITIES;
    const size = boxed ? 12 : 11;
    return this.data.identities.map(({ name, color, center }, row) => {
      if (!center.length || !this.isShown(row)) return null;
      const [x, y] = this.pixels({ x: center[0], y: center[1] });
      const text = shorten(name, boxed ? 26 : 18);
      const [w, h] = [this.measure(text, size, 700) / 2 + (boxed ? 7 : 3), boxed ? 11 : 8];
      const box = this.inside(x, y) && this.claim(x, y, w, h, [2, 12, 24], AROUND, null, this.hiding);
      const look = { "font-size": size, "font-weight": 700, ...(boxed ? { fill: "#fff" } : { fill: color, ...HALO }) };
      return box && svg("g", { class: "heading" },
        boxed && this.plate(box, { fill: color }), svg("text", { x: box.x, y: box.y + size / 3, ...look }, text));
    });
  }

  drawWords() {
    const words = svg("g", { class: "words", "font-size": 12.5, ...HALO });
    const marked = (point) => this.marks.some((mark) => mark.word === point.word && this.points[mark.point] === point);
    let room = (this.width * this.height) / PIXELS_PER_LABEL;
    for (const point of this.visible) {
      if (room < 1) break;
      const text = shorten(point.word, 20);
      const half = this.measure(text, 12.5, 400) / 2 + 3;
      const box = !marked(point) && this.claim(point.px, point.py, half, 8, [1], AROUND.slice(0, 4), point);
      if (!box) continue;
      words.append(svg("text", { x: box.x.toFixed(1), y: (box.y + 4).toFixed(1), fill: point.color }, text));
      room -= 1;
    }
    return words;
  }

  plate({ x, y, w, h }, look) {
    return svg("rect", { x: x - w + 1, y: y - h + 1, width: 2 * w - 2, height: 2 * h - 2, rx: 6, ...look });
  }

  // Take the cheapest free box of half size (w, h) near a pixel, if there is one.
  claim(px, py, w, h, gaps, directions, sense, cost = () => 0) {
    let best = null;
    for (const gap of gaps) {
      for (const [dx, dy] of directions) {
        const box = { x: px + dx * (w + gap), y: py + dy * (h + gap), w, h, sense };
        const clear = (other) => Math.abs(other.x - box.x) >= other.w + w || Math.abs(other.y - box.y) >= other.h + h;
        if (best?.cost <= gap || !this.inside(box.x, box.y, w, h) || !this.taken.every(clear)) continue;
        box.cost = gap * Math.hypot(dx, dy) + cost(box);
        if (!best || box.cost < best.cost) best = box;
      }
    }
    if (best) this.taken.push(best);
    return best;
  }

  // A plate hides what is under it, which is worse than a longer way to its point.
  hiding = ({ x, y, w, h }) =>
    (HIDDEN_MAP / Math.max(this.visible.length, 500)) *
    this.visible.filter(({ px, py }) => Math.abs(px - x) < w + 5 && Math.abs(py - y) < h + 5).length;

  measure(text, size, weight) {
    const font = `${weight} ${size}px ${FONT}`;
    if (!this.widths.has(font + text)) {
      this.ruler.font = font;
      this.widths.set(font + text, this.ruler.measureText(text).width);
    }
    return this.widths.get(font + text);
  }

  async save(format) {
    const copy = fill(this.root.cloneNode(true), { width: this.width, height: this.height }, []);
    let href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
    if (format === "png") {
      const image = html("img", { src: href });
      await image.decode();
      const canvas = html("canvas", { width: 3 * this.width, height: 3 * this.height });
      canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
      href = canvas.toDataURL();
    }
    html("a", { href, download: `${this.data.name}-map.${format}` }).click();
  }
}
