// The overview, and a word.

const CARDS = 12;
const LISTED_WORDS = 80;

function overview(state) {
  const [asked, ...others] = data.asked.filter((word) => entries.has(word));
  const table = allGroups ?? comparisons[0];
  const several = data.entries.filter(({ meanings }) => meanings?.length > 1).sort((a, b) => b.mentions - a.mentions).map(({ word }) => word);
  const more = (href, ...children) => html("p", {}, html("a", { href }, children));
  return [
    html("p", { id: "about" }, introduction()),
    asked && html("section", {}, heading(wordTitle(asked)), answer(asked), choices([asked, ...others])),
    html("section", {}, table ? clearest(table, "Words that the groups", CARDS) : [heading("The groups were not compared"), html("p", {}, whyNone("comparisons"))],
      table && more(tableAddress(table), "All findings, and other pairs of groups")),
    data.changes && html("section", {}, clearest(data.changes, "Words that earlier and later texts", CARDS / 4), more("#time", "All changes over time")),
    measured.length > 0 && html("section", {}, html("h2", {}, "Which groups use their words alike"),
      html("p", {}, "Most alike are ", pairName(measured[0]), ", and least ", pairName(measured.at(-1)), ". ", html("a", { href: "#groups" }, "See all pairs"))),
    html("section", { id: "index" }, html("h2", {}, several.length ? `${counted(several.length, "word")} with several meanings` : "Words to look up"),
      choices(!several.length ? suggestions() : "all" in state ? several : several.slice(0, LISTED_WORDS)),
      several.length > LISTED_WORDS && !("all" in state) && html("p", {}, change({ all: "" }, {}, "Show all"))),
  ];
}

// How plainly a finding reads: the lead of each side in its own meaning, less what few mentions could give.
function plainness(row) {
  return Math.min(...row.sides.map((side, at) => {
    const place = row.numbers.indexOf(namedMeaning(row, side).number);
    return side.shares[place] - row.sides[1 - at].shares[place] - side.mentions ** -0.5;
  }));
}

// A table's plainest findings of meaning, if it has any. No group gets more than a third, if others have some.
function clearest(table, who, count) {
  const meant = table.rows.filter((row) => row.kind === "meaning" && row.sides.every((side) => namedMeaning(row, side)))
    .map((row) => [plainness(row), row]).sort(([a], [b]) => b - a).map(([, row]) => row);
  const turns = new Map();
  const turn = ({ sides: [{ name }] }) => turns.set(name, (turns.get(name) ?? 0) + (table === allGroups)).get(name);
  const rows = (meant.length ? meant : table.rows).map((row) => [turn(row) > count / 3, row]).sort(([a], [b]) => a - b);
  return [
    heading(!rows.length ? `No clear ${table === data.changes ? "change over time" : "difference between the groups"}` : `${who} ${meant.length ? "mean" : "use"} differently`),
    rows.length > 0 && html("ul", { class: "cards" }, rows.slice(0, count).map(([, row]) => findingCard(table, row))),
    note(verdict(table), rows.length > 0 && " These are the clearest, so they are not typical. A program found them and can be wrong: read the sentences."),
  ];
}

function wordView(state) {
  const word = spell(state.word);
  const pair = pairTable(state.a, state.b);
  const origin = [...departures.values()].at(-1) ?? (pair && { hash: address({ comparison: "", a: state.a, b: state.b, row: word }), title: "the comparison" });
  const back = origin && html("p", {}, html("a", { id: "back", href: origin.hash, "data-close": "" }, "← Back to ", origin.hash.startsWith("#overview") ? "the overview" : origin.title));
  if (!entries.has(word)) return [back, heading(quoted(state.word)), notFound(state.word)];
  const told = pair && outcome(pair, word);
  return [
    back, heading(wordTitle(word)),
    told && html("p", { id: "between" }, "Between ", pairName(state), `: ${told.text}.`),
    answer(word),
    data.problems && tests(word),
    sensesOf(word).length > 0 && html("section", {},
      html("h3", {}, "How each group uses it"),
      note("“Seen with” lists words that occur near it more than expected, and “used like” the group's words with the most similar vectors. ",
        html("a", { href: address({ map: "", word }) }, "See it on the map")),
      senseCards(word)),
  ];
}

// Every test that the word was in, with a link to each row that the file holds.
function tests(word) {
  const told = [...comparisons, data.changes].filter(Boolean).map((table) => ({ table, ...outcome(table, word) })).filter(({ text }) => text);
  const name = ({ table, row }) => (table === data.changes ? "Over time" : table !== allGroups ? table.groups.join(" and ") : `${row?.sides[0].name ?? "Each group"} and the rest`);
  return html("section", { id: "tests" }, html("h3", {}, "Do the groups differ beyond chance?"),
    told.length ? html("ul", {}, told.map((each) => html("li", {},
      each.row ? html("a", { href: tableAddress(each.table, { row: word }) }, name(each)) : name(each), `: ${each.text}`)))
      : html("p", {}, comparisons.length ? whyUnlisted(allGroups ?? comparisons[0], word) : whyNone("comparisons")));
}
