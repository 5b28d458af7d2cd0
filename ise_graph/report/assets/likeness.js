// Which groups speak alike: a heat map in which alike groups are neighbors.

const NUMBERED_GROUPS = 10; // more leave a cell no room for its distance

const measured = (data.distances?.rows ?? []).filter(({ distance }) => distance !== null);
const pairKey = (a, b) => JSON.stringify([a, b].sort());
const distances = new Map(measured.map((row) => [pairKey(row.a, row.b), row]));
const distanceOf = (a, b) => distances.get(pairKey(a, b));
const pairName = ({ a, b }) => [groupName(a, isIdentity(null)), " and ", groupName(b, isIdentity(null))];
const fine = (value) => (Math.abs(value) < 0.0005 ? 0 : value).toFixed(3);

const likeness = ({ distance, low, high, words, shared_words: shared }) => [
  html("p", {}, `Their distance is ${fine(distance)}`, low !== null && ` (95% interval: ${fine(low)} to ${fine(high)})`, `, over ${counted(shared, "shared word")}. `,
    words.length > 0 && ["They differ most clearly in ", commas(words.map(wordLink))]),
];

function groupsView(state) {
  const title = heading("Which groups use their words alike");
  if (!measured.length) return [title, html("p", {}, "There are no distances. ", whyNone("distances") ?? "")];
  const chosen = distanceOf(state.a, state.b);
  if (("a" in state || "b" in state) && !chosen) complain("This file has no distance between ", quoted(state.a ?? ""), " and ", quoted(state.b ?? ""), ".");
  const listed = (name, rows) => [html("h3", {}, name), html("ol", {}, rows.map((row) =>
    html("li", {}, change({ a: row.a, b: row.b }, {}, pairName(row)), " ", html("small", {}, fine(row.distance)))))];
  const count = Math.min(5, Math.floor(measured.length / 2));
  return [
    title,
    html("p", {}, "The darker a square, the more alike its pair uses the words that it shares. Click one for the words that set the two apart."),
    html("div", { class: "likeness" }, heatMap(state), html("section", {},
      chosen && html("div", { id: "pair", class: "panel", "data-sought": "" }, closer({ a: null, b: null }), html("h3", {}, pairName(chosen)), likeness(chosen),
        pairTable(state.a, state.b) && html("p", {}, html("a", { href: address({ comparison: "", a: state.a, b: state.b }) }, "Compare them word by word"))),
      listed("Most alike", measured.slice(0, count || 1)), count > 0 && listed("Least alike", measured.slice(-count).reverse()))),
    note(data.distances.scale),
    caveats(data.distances),
  ];
}

function heatMap(state) {
  const { groups } = data.distances;
  const [least, most] = [measured[0].distance, Math.max(measured.at(-1).distance, measured[0].distance + 0.002)];
  const shade = (part) => `hsl(212 62% ${22 + 75 * part}%)`;
  const cell = (a, b) => {
    const row = distanceOf(a, b);
    if (!row) return html("td", {}, html("span", { class: "unseen" }, a === b ? "itself" : "too few shared words"));
    const part = (row.distance - least) / (most - least);
    const label = `${a} and ${b}: ${fine(row.distance)}`;
    return html("td", {}, change({ a, b }, {
      style: `background: ${shade(part)}; color: ${part < 0.36 ? "#fff" : "#000"}`, title: label, "aria-label": label, tabindex: -1,
      "aria-current": (a === state.a && b === state.b) || null,
    }, groups.length <= NUMBERED_GROUPS && fine(row.distance)));
  };
  // The map is one stop for Tab, and the arrow keys move within it.
  const onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -groups.length, ArrowDown: groups.length }[event.key];
    if (!step) return;
    event.preventDefault();
    const cells = [...table.querySelectorAll("tbody td")];
    let at = cells.indexOf(event.target.parentNode) + step;
    while (cells[at] && !cells[at].querySelector("a")) at += step;
    cells[at]?.querySelector("a").focus();
  };
  const table = html("table", { id: "heat", class: groups.length <= NUMBERED_GROUPS ? "numbered" : null, onkeydown },
    html("thead", {}, html("tr", {}, html("td"), groups.map((name) => html("th", { scope: "col" }, html("bdi", {}, shorten(name, 28)))))),
    html("tbody", {}, groups.map((a) => html("tr", {}, html("th", { scope: "row" }, html("bdi", {}, shorten(a, 28))), groups.map((b) => cell(a, b))))));
  (table.querySelector("[aria-current]") ?? table.querySelector("a")).tabIndex = 0;
  return html("div", {}, html("div", { class: "scrolls" }, table),
    html("p", { class: "note ramp" }, `most alike, ${fine(least)}`, html("span", { style: `background: linear-gradient(to right in hsl, ${shade(0)}, ${shade(1)})` }), `${fine(most)}, least`));
}
