// One word's row in a comparison.

function comparisonRow(pair, row, isCurrent) {
  const isFound = row.q !== null && row.q <= data.limits.q;
  const label = (...children) => html("span", { class: "label" }, children, " ");
  const fixed = (value) => value.toFixed(2);
  const chance = (name) => html("td", { class: "figure" }, label(name), row[name] === null ? "–" : row[name] < 0.001 ? "<0.001" : row[name].toFixed(3));
  const side = (letter) => html("td", { class: "side", style: pair.identities ? `--color: ${groupColors.get(pair[letter])}` : null },
    label(html("b", {}, groupName(pair[letter], pair.identities)), ":"),
    commas(row[`contexts_${letter}`].map(wordLink)),
    row[`quotes_${letter}`].map(quotation),
    note(`${counted(row[`mentions_${letter}`], "mention")} in ${counted(row[`documents_${letter}`], "text")}`));
  const times = (2 ** Math.abs(row.log2_ratio)).toFixed(1);
  // The address that the reader leaves names the row, for Back and for a reload.
  const onclick = ({ target }) => target.closest("a") && history.replaceState(null, "", address({ ...here(), row: row.word }));
  return html("tr", { class: `${isFound ? "" : "chance"} ${isCurrent ? "current" : ""}`, "data-sought": isCurrent ? "" : null, onclick },
    html("th", { scope: "row" }, wordLink(row.word)),
    html("td", { class: "figure" }, label("score"), fixed(row.score)),
    html("td", { class: "figure" }, label("effect"),
      html("span", { class: "effect" }, fixed(row.effect)), row.low !== null && html("small", {}, ` ${fixed(row.low)} to ${fixed(row.high)}`),
      effectMark(pair, row, isFound)),
    chance("p"), chance("q"), side("a"), side("b"),
    html("td", { class: "frequency" }, times === "1.0" ? "as frequent in both" : [`${times}× as frequent in `, html("bdi", {}, row.log2_ratio < 0 ? pair.b : pair.a)]));
}

function effectMark(pair, row, isFound) {
  // Rare words have very long intervals, so the first rows set the scale and the others are cut at it.
  const most = Math.max(0.01, ...pair.rows.slice(0, PAGE_ROWS).map((first) => first.high ?? first.effect));
  const place = (value) => 15 + 90 * Math.min(Math.max(value / most, -0.12), 1);
  return svg("svg", { width: 110, height: 14, "aria-hidden": true },
    svg("path", { d: `M${place(0)} 0v14`, stroke: "#aab2bc" }),
    row.low !== null && svg("path", { d: `M${place(row.low)} 7H${place(row.high)}`, stroke: "#5c6570", "stroke-width": 2 }),
    svg("circle", { cx: place(row.effect), cy: 7, r: 4, stroke: "#1d232b", fill: isFound ? "#1d232b" : "#fff" }));
}
