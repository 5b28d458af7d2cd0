// What the report is made of, and what it leaves out.

const TERMS = [
  ["mention", " is one occurrence of a word in a text."],
  ["meaning", " is a set of a word's mentions that say the same thing. It is found without looking at the groups, and named by words that are like it or go with it, unless a person has renamed it."],
  ["sense", " is a word as one group, or identity, uses it. Each has a vector, and the map shows these."],
];

const NAMED_GROUPS = 8;

const setting = (value) => (typeof value === "boolean" ? (value ? "yes" : "no") : value.toLocaleString("en-US", { maximumSignificantDigits: 12 }));

// The first words of the page, for a reader who knows neither the corpus nor this tool.
function introduction() {
  const span = data.divisions.find(({ time }) => time)?.span;
  const opening = `This report shows what words mean in ${counted(data.sizes.texts, "text")}${span ? `, from ${span[0]} to ${span[1]}` : ""}, and to whom.`;
  return [opening, data.about, groupsInWords(data.divisions[0])].filter(Boolean).join(" ");
}

function groupsInWords({ names, texts, unlabeled }) {
  const groups = names.map((name, at) => [shorten(name, 40), texts?.[at]]).filter((_, at) => at !== unlabeled);
  const listed = (items) => new Intl.ListFormat("en-GB").format(
    items.length > NAMED_GROUPS ? [...items.slice(0, NAMED_GROUPS / 2), `${number(items.length - NAMED_GROUPS / 2)} more`] : items);
  if (groups.length < 2) return "The texts are not divided into groups.";
  if (!texts) {
    const kind = data.kind === "topic" ? "topics, which a topic model found" : "tags";
    return `Each word in them has one of ${number(groups.length)} ${kind}. These are the groups: ${listed(groups.map(([name]) => name))}.`;
  }
  const sizes = groups.sort(([, a], [, b]) => b - a).map(([name, size]) => `${name} (${number(size)})`);
  const rest = unlabeled === null ? "" : ` Another ${number(texts[unlabeled])} are in no group.`;
  return `They are in ${number(groups.length)} groups, by their “${[data.label].flat().join(" and ")}”: ${listed(sizes)}.${rest}`;
}

function aboutView(state) {
  const part = (name, title, ...children) => html("section", { "data-sought": name in state ? "" : null }, html("h3", {}, title), children);
  const list = (lines) => html("ul", {}, lines.filter(Boolean).map((line) => html("li", {}, withCode(line))));
  const notes = [...new Set(data.divisions.flatMap((division) => division.notes))];
  return [
    heading("About this report"),
    html("p", {}, introduction()),
    TERMS.map(([term, rest]) => html("p", {}, "A ", html("b", {}, term), rest)),
    part("omitted", "What this page holds and leaves out", list(omissions())),
    notes.length > 0 && part("caveats", "Caveats on the shares", list(notes)),
    part("run", "The run",
      html("dl", { id: "settings" }, Object.entries(data.settings).map(([name, value]) => html("div", {}, html("dt", {}, name.replaceAll("_", " ")), html("dd", {}, setting(value))))),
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
    comparisons.some(({ brief }) => brief) && "Only the words with several meanings were tested. `ise compare` tests all, as does `ise report --compare` for its pair.",
  ];
}

function lossCurve() {
  const [low, high] = [Math.min(...data.loss), Math.max(...data.loss)];
  const points = data.loss.map((loss, at) => `${60 + (430 * at) / (data.loss.length - 1)},${180 - (160 * (loss - low)) / (high - low || 1)}`);
  return svg("svg", { id: "loss", viewBox: "0 0 500 210", role: "img", "aria-label": "Training loss over the run", "font-size": 13 },
    svg("text", { y: 24 }, high.toFixed(3)), svg("text", { y: 184 }, low.toFixed(3)), svg("text", { x: 190, y: 204 }, "Training loss over the run"),
    svg("polyline", { points: points.join(" "), fill: "none", stroke: "#1f66b3", "stroke-width": 2 }));
}
