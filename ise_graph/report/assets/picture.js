// The map's view as a picture. It travels without the page, so it has a title, a legend and the caveat.

function savedPicture(map) {
  const [width, edge, line] = [map.width, 12, 18];
  let y = 10;
  // Lays pieces side by side, and starts a new line where one does not fit.
  const flow = (pieces, size, weight, gap) => {
    let x = Infinity;
    return pieces.map(([text, color]) => {
      const length = textWidth(text, size, weight);
      if (x + length > width - edge) [x, y] = [edge, y + line];
      x += length + gap;
      return svg("text", { x: x - length - gap, y, fill: color, "font-size": size, "font-weight": weight }, text);
    });
  };
  const words = (text, color) => text.split(" ").map((word) => [shorten(word, 60), color]);
  const title = flow(words(`${data.name}: each group's typical words`, "#1d232b"), 16, 700, 5);
  const shown = new Set(map.visible.map(({ identity }) => identity));
  y += 4;
  const legend = flow(data.identities.filter((_, row) => shown.has(row)).map(({ name, color }) => [`● ${shorten(name, 40)}`, color]), 12, 400, 14);
  const plane = svg("svg", { y: y + 8, width, height: map.height }, [...map.root.cloneNode(true).children]);
  y += 8 + map.height;
  const caption = flow(words(data.caption, "#555e69"), 12, 400, 4);
  return svg("svg", { width, height: y + edge, "font-family": FONT },
    svg("rect", { width: "100%", height: "100%", fill: "#fff" }), title, legend, plane, caption);
}

async function savePicture(map, format) {
  let href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(new XMLSerializer().serializeToString(savedPicture(map)))}`;
  if (format === "png") {
    const image = html("img", { src: href });
    await image.decode();
    const canvas = html("canvas", { width: 3 * image.width, height: 3 * image.height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  html("a", { href, download: `${data.name}-map.${format}` }).click();
}
