// One finding: as a card on the first screen, and as a row of a table.

const KINDS = {
  meaning: "different meanings", subject: "different subjects", name: "a name", formula: "a stock phrase",
};

const chanceOf = (q) => (q < 0.001 ? "q < 0.001" : `q = ${q.toFixed(3)}`);
const kindOf = (row) => (data.meanings || row.kind !== "subject" ? KINDS[row.kind] : "different contexts");
const isIdentity = (table) => table !== data.changes && data.divisions[data.compared].by === null;

// The meaning that a side's sentence names, if it names one.
const namedMeaning = (row, { says }) => meaningsOf(row.word).filter(({ name }) => says.includes(name)).sort((a, b) => b.name.length - a.name.length)[0];

// What one side of a finding says, with its shares if they are what differs, and a sentence.
function findingSide(table, row, side) {
  const { name, says, mentions, shares, quotes } = side;
  const meanings = row.kind === "meaning" ? meaningsOf(row.word) : [];
  const named = meanings.length > 0 && namedMeaning(row, side);
  const at = named ? says.lastIndexOf(named.name) : 0;
  return html("div", { class: "side", style: named ? tint(named) : null },
    html("p", {}, html("b", {}, groupName(name, isIdentity(table))), says && ": ",
      named ? [says.slice(0, at), meaningName(named), says.slice(at + named.name.length)] : says, " ", html("small", {}, `(${counted(mentions, "mention")})`)),
    meanings.length > 0 && html("div", { class: "split" }, bar(meanings.map((meaning) => ({ meaning, share: shares[row.numbers.indexOf(meaning.number)] })))),
    quotes.map(quotation));
}

const findingCard = (table, row) => html("li", {},
  html("h3", {}, wordLink(row.word), row.kind !== "meaning" && [" ", html("small", {}, kindOf(row))]),
  row.sides.map((side) => findingSide(table, row, side)));

// The word is a row's only stop for the keyboard.
function findingRow(table, row, isReversed, isCurrent) {
  return html("tr", { class: isCurrent ? "current" : null, "data-sought": isCurrent ? "" : null },
    html("th", { scope: "row" }, wordLink(row.word)),
    html("td", { class: "kind" }, kindOf(row)),
    (isReversed ? row.sides.toReversed() : row.sides).map((side) => html("td", { class: "wide" }, findingSide(table, row, side))),
    html("td", { class: "figure" }, html("span", { class: "label" }, "effect "), html("span", { class: "effect" }, fixed(row.effect)),
      row.q !== null && [" ", html("small", {}, `${fixed(row.low)} to ${fixed(row.high)}`), " ", html("small", {}, chanceOf(row.q))]));
}

// What a table says of a word, or nothing if it was not compared.
function outcome(table, word) {
  const row = table.rows.find((listed) => listed.word === word);
  const [, effect, q, changed] = row ? [word, row.effect, row.q, row.changed] : (table.others.find(([other]) => other === word) ?? []);
  if (effect === undefined) return null;
  const verdict = q === null ? "not testable" : !changed ? (q <= data.limits.q ? "too small a difference to count" : "no clear difference") : row ? kindOf(row) : "a difference";
  return { row, changed, effect, text: `${verdict} (effect ${fixed(effect)}${q === null ? "" : `, ${chanceOf(q)}`})` };
}
