// The map's labels: as many as fit, and boxes for the senses of the word that was looked up.

const AROUND = [[0, -1], [0, 1], [1, 0], [-1, 0], [1, -1], [-1, -1], [1, 1], [-1, 1]];
const PIXELS_PER_LABEL = 3400;
const HIDDEN_MAP = 3000; // hiding every point would be as bad as this many more pixels of distance
const BOXED_IDENTITIES = 24; // more are named in plain text, as their boxes would cover the map
const HALO = { stroke: "#fff", "stroke-width": 3, "stroke-opacity": 0.8, "stroke-linejoin": "round", "paint-order": "stroke" };
const FONT = "system-ui, sans-serif";

const ruler = html("canvas").getContext("2d");
const textWidths = new Map();

function textWidth(text, size, weight) {
  const font = `${weight} ${size}px ${FONT}`;
  if (!textWidths.has(font + text)) {
    ruler.font = font;
    textWidths.set(font + text, ruler.measureText(text).width);
  }
  return textWidths.get(font + text);
}

// The labels of one drawing of the map. `taken` holds their boxes, each as a center and half its size.
class Labels {
  constructor(map) {
    this.map = map;
    const tools = find("#tools");
    const [w, h] = [tools.offsetWidth / 2, tools.offsetHeight / 2];
    this.taken = [{ x: tools.offsetLeft + w, y: tools.offsetTop + h, w, h }];
    // Space is claimed in order of importance, and drawn in the reverse.
    const marks = this.drawMarks();
    const headings = this.drawHeadings();
    this.nodes = [this.drawWords(), headings, marks];
  }

  at(x, y) {
    return this.taken.find((box) => Math.abs(box.x - x) < box.w && Math.abs(box.y - y) < box.h);
  }

  drawMarks() {
    const marks = this.map.marks
      .filter((mark) => this.map.isShown(mark.identity))
      .slice(0, data.limits.marked)
      .map((mark) => ({ mark, at: this.map.points[mark.point] }))
      .filter(({ at }) => this.map.inside(at.px, at.py));
    for (const { mark, at } of marks) this.taken.push({ x: at.px, y: at.py, w: 9, h: 9, sense: mark });
    const drawn = marks.map(({ mark, at }) => {
      const { name, color } = data.identities[mark.identity];
      const [title, note] = [`${shorten(mark.word, 24)} · ${shorten(name, 28)}`, shorten(mark.note, 40)];
      const width = Math.max(textWidth(title, 13, 700), textWidth(note, 12.5, 400));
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
    const boxed = new Set(this.map.visible.map((point) => point.identity)).size <= BOXED_IDENTITIES;
    const size = boxed ? 12 : 11;
    return data.identities.map(({ name, color, center }, row) => {
      if (!center.length || !this.map.isShown(row)) return null;
      const [x, y] = this.map.pixels({ x: center[0], y: center[1] });
      const text = shorten(name, boxed ? 26 : 18);
      const [w, h] = [textWidth(text, size, 700) / 2 + (boxed ? 7 : 3), boxed ? 11 : 8];
      const box = this.map.inside(x, y) && this.claim(x, y, w, h, [2, 12, 24], AROUND, null, this.hiding);
      const look = { "font-size": size, "font-weight": 700, ...(boxed ? { fill: "#fff" } : { fill: color, ...HALO }) };
      return box && svg("g", { class: "heading" },
        boxed && this.plate(box, { fill: color }), svg("text", { x: box.x, y: box.y + size / 3, ...look }, text));
    });
  }

  drawWords() {
    const words = svg("g", { class: "words", "font-size": 12.5, ...HALO });
    const marked = (point) => this.map.marks.some((mark) => mark.word === point.word && this.map.points[mark.point] === point);
    let room = (this.map.width * this.map.height) / PIXELS_PER_LABEL;
    for (const point of this.map.visible) {
      if (room < 1) break;
      const text = shorten(point.word, 20);
      const half = textWidth(text, 12.5, 400) / 2 + 3;
      const box = !marked(point) && this.claim(point.px, point.py, half, 8, [1], AROUND.slice(0, 4), point, this.hiding);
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
        if (best?.cost <= gap || !this.map.inside(box.x, box.y, w, h) || !this.taken.every(clear)) continue;
        box.cost = gap * Math.hypot(dx, dy) + cost(box);
        if (!best || box.cost < best.cost) best = box;
      }
    }
    if (best) this.taken.push(best);
    return best;
  }

  // A plate hides what is under it, which is worse than a longer way to its point.
  hiding = ({ x, y, w, h }) =>
    (HIDDEN_MAP / Math.max(this.map.visible.length, 500)) *
    this.map.visible.filter(({ px, py }) => Math.abs(px - x) < w + 5 && Math.abs(py - y) < h + 5).length;
}
