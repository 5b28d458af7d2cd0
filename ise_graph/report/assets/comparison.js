// The table of words that two groups use differently.

const PAGE_ROWS = 15;

function showComparison(data, search) {
  const { a, b, rows, tested, found, notes } = data.comparison;
  const own = [a, b].map((name) => data.identities.find((identity) => identity.name === name)?.color);
  // Of many identities, two may have colors too alike to tell the sides apart.
  const colors = own[0] && own[1] && data.identities.length <= 3 ? own : data.comparison.colors;
  const tinted = (side) => ({ class: "side", style: `--color: ${colors[side]}` });
  // Rare words have very long intervals, so the first rows set the scale and the others are cut at it.
  const most = Math.max(0.01, ...rows.slice(0, PAGE_ROWS).map((row) => row.high ?? row.effect));
  const place = (value) => 15 + 90 * Math.min(Math.max(value / most, -0.12), 1);
  const fixed = (value) => (value === null ? "" : value.toFixed(2));
  const chance = (value) => (value === null ? "–" : value < 0.001 ? "<0.001" : value.toFixed(3));
  const state = { key: null, sign: 1, shown: PAGE_ROWS };

  const effect = (row) => [
    svg("svg", { width: 110, height: 14, "aria-hidden": true },
      svg("path", { d: `M${place(0)} 0v14`, stroke: "#aab2bc" }),
      row.low !== null && svg("path", { d: `M${place(row.low)} 7H${place(row.high)}`, stroke: "#5c6570", "stroke-width": 2 }),
      svg("circle", { cx: place(row.effect), cy: 7, r: 4, stroke: "#1d232b", fill: isFound(row) ? "#1d232b" : "#fff" })),
    html("div", {}, fixed(row.effect), row.low !== null && html("small", { class: "muted" }, ` ${fixed(row.low)} to ${fixed(row.high)}`)),
  ];
  const isFound = (row) => row.q !== null && row.q <= data.limits.q;
  const frequency = ({ log2_ratio: ratio }) =>
    html("span", { style: `color: ${colors[ratio < 0 ? 1 : 0]}`, title: `More frequent in ${ratio < 0 ? b : a}` }, `${(2 ** Math.abs(ratio)).toFixed(1)}×`);
  const side = (row, letter, at) => html("td", tinted(at),
    html("b", {}, commas(row[`contexts_${letter}`].map((word) => search.link(word)))),
    row[`quotes_${letter}`].map(quotation),
    html("div", {}, html("cite", {}, `${counted(row[`mentions_${letter}`], "mention")} in ${counted(row[`documents_${letter}`], "document")}`)));

  function update() {
    const typed = find("#filter").value.trim().toLowerCase();
    const matching = rows.filter((row) => row.word.includes(typed));
    const { key, sign } = state;
    if (key) matching.sort((x, y) => sign * ((x[key] > y[key]) - (x[key] < y[key])));
    const sortable = (label, column, first) => {
      const onclick = () => {
        Object.assign(state, { key: column, sign: key === column ? -sign : first });
        update();
      };
      const order = key !== column ? "none" : sign > 0 ? "ascending" : "descending";
      return html("th", { "aria-sort": order }, html("button", { class: "word", onclick }, label));
    };
    show(find("#comparison thead"), html("tr", {},
      sortable("word", "word", 1), sortable("effect", found === null ? "effect" : "low", -1), sortable("p", "p", 1), sortable("q", "q", 1),
      html("th", tinted(0), a), html("th", tinted(1), b), sortable("frequency", "log2_ratio", -1)));
    show(find("#comparison tbody"), matching.slice(0, state.shown).map((row) => html("tr", { class: isFound(row) ? "" : "chance" },
      [search.link(row.word), effect(row), chance(row.p), chance(row.q)].map((cell) => html("td", {}, cell)),
      side(row, "a", 0), side(row, "b", 1), html("td", {}, frequency(row)))));
    find("#more").hidden = matching.length <= state.shown;
    show(find("#listed"), `${number(Math.min(state.shown, matching.length))} of ${counted(matching.length, "word")}.`,
      rows.length < tested && ` This file holds the first ${number(rows.length)} of the ${number(tested)} compared.`);
  }

  show(find("#comparison h2"), "Word use in ", html("span", { style: `color: ${colors[0]}` }, a), " and ", html("span", { style: `color: ${colors[1]}` }, b));
  show(find("#verdict"),
    html("b", {}, found === null
      ? `${counted(tested, "word")} compared, without a test. `
      : `${number(found)} of ${counted(tested, "word")} tested differ${found === 1 ? "s" : ""} at q ≤ ${data.limits.q}. `),
    "The effect measures how much a word's surroundings differ: 0 is the same use, and 1 is as far apart as two unrelated words typically are, which stock phrases can exceed. ",
    found !== null && "p comes from shuffling the groups, and q allows for the number of words. ",
    found !== null && `Words with q ≤ ${data.limits.q} have filled dots and come first, by the lower end of the 95% interval; the rest follow by p. `,
    "Frequency is a separate matter: it says how many times more often the group of that color uses the word.");
  show(find("#caveats"), notes.map((note) => html("p", { class: "warning" }, note)));
  find("#filter").addEventListener("input", update);
  find("#more").onclick = () => {
    state.shown += 4 * PAGE_ROWS;
    update();
  };
  find("#comparison").hidden = false;
  update();
}
