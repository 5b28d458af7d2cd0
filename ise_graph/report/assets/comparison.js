// The words that two groups use in different contexts.

const PAGE_ROWS = 15;
const SORTS = new Map([["word", 1], ["score", -1], ["effect", -1], ["p", 1], ["q", 1], ["frequency", -1]]); // each one's first direction

function comparisonView(state) {
  if (!data.comparisons.length) return [heading("Compare groups"), html("p", {}, withCode(data.uncompared))];
  const pair = data.comparisons.find(({ a, b }) => a === state.a && b === state.b) ?? data.comparisons[0];
  const { a, b, tested, found, notes, scale } = pair;
  const results = html("div", {}, comparisonTable(pair, state));
  const onchange = ({ target }) => {
    const chosen = data.comparisons[target.selectedIndex];
    go(address({ ...here(), a: chosen.a, b: chosen.b, rows: null, row: null }), target, true);
  };
  const oninput = ({ target }) => {
    history.replaceState(null, "", address({ ...here(), filter: target.value || null, rows: null, row: null }));
    show(results, comparisonTable(pair, here()));
  };
  return [
    heading("Words that ", groupName(a, pair.identities), " and ", groupName(b, pair.identities), " use differently"),
    html("p", { id: "verdict" },
      html("b", {}, found === null
        ? `${counted(tested, "word")} compared, without a test. `
        : `${number(found)} of ${counted(tested, "word")} tested differ${found === 1 ? "s" : ""} at q ≤ ${data.limits.q}. `),
      found === 0 ? "Any of the differences below may be chance." : "Their contexts differ; their meanings may not."),
    notes.length > 0 && html("p", { class: "warning" }, withCode(notes.join(" "))),
    html("div", { class: "controls" },
      data.comparisons.length > 1 && html("select", { id: "pair", "aria-label": "The two groups", onchange },
        data.comparisons.map((other) => html("option", { selected: other === pair ? "" : null }, `${other.a} and ${other.b}`))),
      html("input", { id: "filter", type: "search", value: state.filter ?? "", placeholder: "Filter words", "aria-label": "Filter words", autocomplete: "off", oninput })),
    results,
    note("The score orders the list: it is the effect, less what could be luck or repeated boilerplate. ", `${scale} `, found !== null && `Its line is a 95% interval, and its dot is filled if q ≤ ${data.limits.q}. p comes from shuffling the groups, and q allows for the number of words tested. `,
      "Frequency is a separate matter: it says which group uses the word more often, for its amount of text."),
  ];
}

function comparisonTable(pair, state) {
  const typed = spell(state.filter ?? "");
  const rows = pair.rows.filter((row) => row.word.includes(typed));
  const key = SORTS.has(state.sort) ? state.sort : "score";
  const sign = SORTS.get(key) * ("reversed" in state ? -1 : 1);
  const value = (row) => (key === "frequency" ? row.log2_ratio : row[key]);
  rows.sort((x, y) => sign * ((value(x) > value(y)) - (value(x) < value(y))));
  const count = Math.max(Number(state.rows) || PAGE_ROWS, rows.findIndex((row) => row.word === state.row) + 1);

  const sortable = (name) => {
    const reversed = name === key && !("reversed" in state) ? "" : null;
    const onclick = ({ target }) => go(address({ ...here(), sort: name, reversed, row: null }), target, true);
    return html("th", { "aria-sort": name !== key ? null : sign > 0 ? "ascending" : "descending" }, html("button", { onclick }, name));
  };
  const side = (name) => html("th", { class: "side" }, groupName(name, pair.identities));
  return [
    typed && !pair.rows.some((row) => row.word === typed) && (known.has(typed) || stopWords.has(typed) || !rows.length) &&
      html("p", { class: "warning", id: "untested" }, whyUnlisted(pair, typed)),
    rows.length > 0 && [
      html("table", { id: "words" },
        html("thead", {}, html("tr", {}, ["word", "score", "effect", "p", "q"].map(sortable), side(pair.a), side(pair.b), sortable("frequency"))),
        html("tbody", {}, rows.slice(0, count).map((row) => comparisonRow(pair, row, row.word === state.row)))),
      html("p", { class: "note", role: "status" }, `${number(Math.min(count, rows.length))} of ${counted(rows.length, "word")}. `,
        pair.beyond.length > 0 && `This file holds the first ${number(pair.rows.length)} of the ${number(pair.tested)} compared. `,
        rows.length > count && change({ rows: count + 4 * PAGE_ROWS, row: null }, { id: "more" }, "Show more")),
    ],
  ];
}

function whyUnlisted(pair, word) {
  if (pair.beyond.includes(word)) {
    return [wordLink(word), ` was compared, and is number ${number(pair.rows.length + pair.beyond.indexOf(word) + 1)} in the list, past the end of this file. `, withCode("`ise compare --word` gives its row.")];
  }
  if (!known.has(word)) return absence(word);
  const mentions = (name) => sensesOf(word).find((sense) => sense.name === name)?.count ?? 0;
  return [wordLink(word), ` was not tested: that takes about ${data.limits.tested} mentions in each group, spread over several texts.`,
    // With sentiment, most words have one sense for both groups.
    pair.identities && data.kind !== "sentiment" && ` It has ${number(mentions(pair.a))} in ${pair.a} and ${number(mentions(pair.b))} in ${pair.b}.`];
}
