// What the report is made of, and what it leaves out.

const TERMS = [
  ["mention", " is one occurrence of a word in a text."],
  ["meaning", " is a set of a word's mentions that say the same thing. It is found without looking at the groups, and named by words that are like it or go with it, unless a person has renamed it."],
  ["sense", " is a word as one group, or identity, uses it. Each has a vector, and the map shows these."],
];

function aboutView(state) {
  const part = (name, title, ...children) => html("section", { "data-sought": name in state ? "" : null }, html("h3", {}, title), children);
  const list = (lines) => html("ul", {}, lines.filter(Boolean).map((line) => html("li", {}, withCode(line))));
  const notes = [...new Set(data.divisions.flatMap((division) => division.notes))];
  return [
    heading("About this report"),
    html("p", {}, data.about),
    TERMS.map(([term, rest]) => html("p", {}, "A ", html("b", {}, term), rest)),
    part("omitted", "What this page holds and leaves out", list(omissions())),
    notes.length > 0 && part("caveats", "Caveats on the shares", list(notes)),
    part("run", "The run",
      html("dl", { id: "settings" }, data.settings.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value)))),
      data.loss.length > 1 && lossCurve()),
  ];
}

// Counted from what the file holds.
function omissions() {
  const held = data.entries.filter(({ meanings }) => meanings).length;
  const described = data.entries.reduce((sum, { senses }) => sum + senses.filter((sense) => sense.length > 2).length, 0);
  const of = (part, whole) => (part < whole ? `${number(part)} of the ${number(whole)}` : `all ${number(whole)}`);
  return [
    data.meanings ? `It has ${of(held, data.sizes.meanings)} words with meanings, which are sought from ${data.limits.meanings} mentions on.` : "Meanings were left out on request.",
    `The search knows ${of(entries.size, data.sizes.words)} words of the vocabulary. Of ${number(data.sizes.senses)} senses, ${number(described)} are described and ${number(data.points.length)} are on the map.`,
    `The words under “used like” were seen ${data.limits.rare} times or more in the sense's own group. They change with the seed; \`ise similar --stability\` says how much.`,
    data.quotes ? `It quotes ${counted(data.sentences.length, "sentence")}. They were chosen to read well, and a meaning's examples to be typical, so they are clearer than most. \`ise concordance\` lists all of a word's.`
      : "Quotations were left out on request.",
    data.problems ? `It compares ${counted(comparisons.filter((table) => table !== allGroups).length, "pair")} of groups${allGroups ? ", and each group with the rest" : ""}. Each table's q allows for its own words, not for the other tables.`
      : "Comparisons were left out on request.",
    ...new Set(Object.values(data.problems ?? {})),
  ];
}

function lossCurve() {
  const [low, high] = [Math.min(...data.loss), Math.max(...data.loss)];
  const points = data.loss.map((loss, at) => `${60 + (430 * at) / (data.loss.length - 1)},${180 - (160 * (loss - low)) / (high - low || 1)}`);
  return svg("svg", { id: "loss", viewBox: "0 0 500 210", role: "img", "aria-label": "Training loss over the run", "font-size": 13 },
    svg("text", { y: 24 }, high.toFixed(3)), svg("text", { y: 184 }, low.toFixed(3)), svg("text", { x: 190, y: 204 }, "Training loss over the run"),
    svg("polyline", { points: points.join(" "), fill: "none", stroke: "#1f66b3", "stroke-width": 2 }));
}
