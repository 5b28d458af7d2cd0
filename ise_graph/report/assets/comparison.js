// The words that differ between groups, or between earlier and later texts.

const PAGE_ROWS = 20;
const SORTS = new Map([["word", (x, y) => x.word.localeCompare(y.word)], ["kind", () => 0], ["effect", (x, y) => y.effect - x.effect]]);

const whyNone = (part) => withCode(data.problems ? data.problems[part] : "Comparisons were left out of this file on request.");
const pairTable = (a, b) => comparisons.find(({ groups }) => groups.length === 2 && a !== b && groups.includes(a) && groups.includes(b));
const tableAddress = (table, more) => address(table === data.changes ? { time: "", ...more }
  : { comparison: "", a: table === allGroups ? "" : table.groups[0], b: table === allGroups ? null : table.groups[1], ...more });

// The groups that an address names. An empty `a` is any group, and an empty `b` is the rest.
function chosenGroups(state) {
  if (!("a" in state || "b" in state)) return comparisons[0] === allGroups ? ["", ""] : comparisons[0].groups;
  const [a = "", b = ""] = [state.a, state.b].filter(Boolean);
  const [first] = comparisons;
  return allGroups || b || !first.groups.includes(a) ? [a, b] : [a, first.groups.find((name) => name !== a)];
}

function comparisonView(state) {
  if (!comparisons.length) return [heading("Compare groups"), html("p", {}, "There is no comparison. ", whyNone("comparisons"))];
  const names = [...new Set([...comparisons.flatMap(({ groups }) => groups), ...data.divisions[data.compared].names])];
  const [title, results] = [heading(), html("div", { class: "results" })];
  // The menus outlast a change, or typing a name into one would start again at each letter.
  const redraw = () => {
    const [a, b] = chosenGroups(here());
    const [unknown, table] = [[a, b].find((name) => name && !names.includes(name)), b ? pairTable(a, b) : allGroups];
    const named = (name) => groupName(name, isIdentity(null));
    complain(...(unknown ? ["This file has no group ", quoted(unknown), "."] : []));
    show(title, unknown ? "Compare groups" : b ? ["Words that ", named(a), " and ", named(b), " use differently"]
      : ["Words that ", a ? named(a) : "one group", " uses differently from the rest"]);
    if (unknown || a === b && a) show(results, html("p", {}, "Choose two groups."));
    else show(results, table ? ranking(table, here(), b ? "" : a, table.groups[0] === b) : uncompared(a, b));
  };
  const menus = ["any group", "the rest"].map((blank, at) => html("select", { id: "ab"[at], "aria-label": ["First group", "Second group"][at] },
    allGroups && html("option", { value: "" }, blank), names.map((name) => html("option", { value: name }, name))));
  for (const [at, menu] of menus.entries()) {
    menu.value = chosenGroups(state)[at];
    menu.onchange = () => retype({ a: menus[0].value, b: menus[1].value || null }, redraw);
  }
  redraw();
  return [title, html("div", { class: "controls" }, menus[0], " and ", menus[1], filterBox(state, redraw)), results];
}

function timeView(state) {
  const title = heading("Words that changed over time");
  if (!data.changes) return [title, html("p", {}, "There is no ranking of changes. ", whyNone("changes"))];
  const results = html("div", { class: "results" }, ranking(data.changes, state));
  return [title, html("div", { class: "controls" }, filterBox(state, () => show(results, ranking(data.changes, here())))), results];
}

function retype(changes, redraw) {
  history.replaceState(null, "", address({ ...here(), ...changes, rows: null, row: null }));
  redraw();
}

const filterBox = (state, redraw) => html("input", {
  id: "filter", type: "search", value: state.filter ?? "", placeholder: "Filter words", "aria-label": "Filter words", autocomplete: "off",
  oninput: ({ target }) => retype({ filter: target.value || null }, redraw),
});

function uncompared(a, b) {
  const pairs = comparisons.filter((table) => table !== allGroups);
  const near = pairs.filter(({ groups }) => groups.includes(a) || groups.includes(b));
  return [
    warning("This file has no test of these groups: it holds pairs of the largest that can be tested. ", withCode("`ise compare` or `ise report --compare` takes any two.")),
    distanceOf(a, b) && likeness(distanceOf(a, b)),
    pairs.length > 0 && html("div", { class: "choices" }, (near.length ? near : pairs).map((table) => html("a", { href: tableAddress(table) }, table.groups.join(" and ")))),
  ];
}

// `only` keeps the rows in which that group stands out.
function ranking(table, state, only, isReversed) {
  const typed = (state.filter ?? "").trim();
  const key = SORTS.has(state.sort) ? state.sort : "kind";
  const own = table.rows.filter((row) => !only || row.sides[0].name === only);
  const rows = own.filter((row) => row.word.includes(spell(typed))).sort(SORTS.get(key));
  const count = Math.max(Number(state.rows) || PAGE_ROWS, rows.findIndex((row) => row.word === state.row) + 1);
  const sortable = (name) => html("th", { "aria-sort": name !== key ? null : name === "effect" ? "descending" : "ascending" },
    html("button", { onclick: ({ target }) => go(address({ ...here(), sort: name, row: null }), target, true) }, name));
  const sides = table === allGroups ? [only || "the group that stands out", "the rest"] : isReversed ? table.groups.toReversed() : table.groups;
  return [
    html("p", { id: "verdict" }, html("b", {}, verdict(table)), only && ` Of those in this file, ${number(own.length)} are clearest in this group.`,
      table.rows.length > 0 && { word: " In alphabetical order.", kind: ` ${data.meanings ? "Different meanings come first, and each" : "Each"} kind is in order of its effect.`, effect: " The largest effect is first." }[key]),
    typed && !rows.some((row) => row.word === spell(typed)) && (entries.has(spell(typed)) || !rows.length) && html("p", { class: "warning", id: "untested" }, whyUnlisted(table, typed)),
    rows.length > 0 && [
      html("table", { id: "words" },
        html("thead", {}, html("tr", {}, sortable("word"), sortable("kind"), sides.map((name) => html("th", { class: "wide" }, groupName(name, isIdentity(table)))), sortable("effect"))),
        html("tbody", {}, rows.slice(0, count).map((row) => findingRow(table, row, isReversed, row.word === state.row)))),
      html("p", { class: "note", role: "status" }, `${number(Math.min(count, rows.length))} of ${counted(rows.length, "word")}. `,
        (table.found ?? table.tested) > table.rows.length && withCode(`This file holds the first ${number(table.rows.length)}; \`ise ${table === data.changes ? "trace" : "compare"}\` lists all. `),
        rows.length > count && change({ rows: count + 3 * PAGE_ROWS, row: null }, { id: "more" }, "Show more")),
    ],
    note(table.scale, table.found !== null && ` Beside it are its 95% interval, and q: the share of findings this clear that would be chance. A finding has q ≤ ${data.limits.q} and an effect that is not tiny.`),
    caveats(table),
  ];
}

function verdict({ found, tested, brief }) {
  if (found === null) return `${counted(tested, "word")} compared. These groups were inferred from the texts, so there is no test.`;
  return `${found ? number(found) : "None"} of ${counted(tested, "word")} ${brief ? "with several meanings" : "tested"} differ${found > 1 ? "" : "s"} beyond chance.`;
}

function whyUnlisted(table, typed) {
  const word = spell(typed);
  const told = outcome(table, word);
  if (told) return [wordLink(word), ` was compared: ${told.text}.`, told.row ? [" It stands out most in ", html("bdi", {}, told.row.sides[0].name), "."] : told.changed && " Its row is past the end of this file."];
  if (!entries.has(word)) return absence(typed);
  if (/^(\p{N}.*|[!-~])$/u.test(word)) return [wordLink(word), " was not tested, as numerals and lone letters never are."];
  if (table.brief && meaningsOf(word).length === 1) {
    return [wordLink(word), withCode(" has one meaning, and only words with several were tested here. `ise compare` tests any word.")];
  }
  const counts = table.groups.map((name) => sensesOf(word).find((sense) => sense.name === name)?.count ?? 0);
  // A sense that is missing may only be rare, and with sentiment most words have one for both groups.
  const isCounted = isIdentity(table) && counts.length === 2 && counts.every(Boolean);
  return [wordLink(word), " was not tested. ",
    isCounted && `It has ${counted(counts[0], "mention")} in ${table.groups[0]} and ${number(counts[1])} in ${table.groups[1]}, but on one side too few of them count. `,
    `A test takes about ${data.limits.tested} on each side, from at least five independent texts. Mentions in code, or inside a compound or an address, do not count, and those that one text repeats count for less.`];
}
