// The small pieces of text that all views write in the same way.

const number = (value) => value.toLocaleString("en-US");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const quoted = (word) => ["“", html("bdi", {}, word), "”"];
const heading = (...children) => html("h2", { tabindex: -1 }, children);
const note = (...children) => html("p", { class: "note" }, children);
const warning = (...children) => html("p", { class: "warning" }, children);
const fixed = (value) => (Math.abs(value) < 0.005 ? 0 : value).toFixed(2);
const commas = (items) => items.map((item, at) => [at > 0 && " ", html("span", { class: "listed" }, item, at < items.length - 1 && ",")]);
const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? html("code", {}, part) : part));

const WHOLE = new Intl.NumberFormat("en-US", { style: "percent", roundingMode: "halfEven" }); // as Python rounds

function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : WHOLE.format(share);
}

// A group has the color of its identity everywhere, and none if it is not one.
function groupName(name, isIdentity = true) {
  const color = isIdentity && groupColors.get(name);
  return html("bdi", color ? { class: "dot", style: `--color: ${color}` } : {}, name);
}

function shorten(text, width) {
  const letters = [...text.replace(/[\s\p{Cc}\ufffe\uffff]+/gu, " ")];
  return letters.length > width ? `${letters.slice(0, width - 1).join("")}…` : letters.join("");
}

// A quote is a sentence's number and the word's place in it, in code points.
function quotation([sentence, start, end]) {
  const [source, text] = data.sentences[sentence];
  const part = (...bounds) => [...text].slice(...bounds).join("");
  return html("blockquote", { dir: "auto", title: source }, part(0, start), html("mark", {}, part(start, end)), part(end), " ", html("cite", {}, source));
}

// What a table's reader should know, after the table.
const caveats = ({ notes, method }) => html("section", { class: "caveats" },
  notes.length > 0 && [html("h3", {}, "Caveats"), html("ul", {}, notes.map((text) => html("li", {}, withCode(text))))],
  html("details", {}, html("summary", {}, "Method"), html("p", {}, method)));
