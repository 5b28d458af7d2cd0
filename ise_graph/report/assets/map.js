// The map's points, and the part of them that is in view.

const MARGIN = 44;

class SenseMap {
  constructor() {
    this.root = find("#plane");
    this.points = data.points.map(([word, identity, count, x, y]) => {
      const { color } = data.identities[identity];
      const r = Math.min(2 + 0.45 * Math.log(count), 5.5);
      return { word, identity, color, x, y, r, dot: svg("circle", { r: r.toFixed(1), fill: color }) };
    });
    this.chosen = [];
    this.marks = [];
    this.view = { zoom: 1, x: 0.5, y: 0.5 };
    this.layer = svg("g", { "font-family": FONT, "text-anchor": "middle" });
    const dots = svg("g", { class: "dots" }, this.points.map((point) => point.dot));
    this.root.append(svg("rect", { width: "100%", height: "100%", fill: "#fff" }), dots, this.layer);
    new ResizeObserver(() => this.draw()).observe(find("#stage"));
  }

  isShown(identity) {
    return !this.chosen.length || this.chosen.includes(identity);
  }

  // A mark is { word, identity, point, note }. Its point is another sense's if it is not mapped itself.
  update(chosen, marks) {
    const changed = `${chosen}` !== `${this.chosen}`;
    Object.assign(this, { chosen, marks });
    this.draw();
    // The reader's zoom stays, unless it would show nothing of the word.
    const shown = marks.filter(({ identity }) => this.isShown(identity));
    if (changed || (shown.length && !shown.some(({ point }) => this.inside(...this.pixels(this.points[point]))))) this.fit();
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

  // The sense at a pixel: that of the label there, which covers any dot, or else the nearest dot within reach.
  senseAt(x, y, reach = 10) {
    const label = this.labels.at(x, y);
    const distance = (point) => Math.hypot(point.px - x, point.py - y);
    const [point] = this.visible.filter((near) => distance(near) < reach).sort((a, b) => distance(a) - distance(b));
    return label ? label.sense : point;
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
    this.labels = new Labels(this);
    show(this.layer, this.labels.nodes);
  }
}
