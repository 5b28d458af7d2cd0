// These scripts are joined into one module. Users' text reaches the page only as text nodes.

const find = (selector) => document.querySelector(selector);
const number = (value) => value.toLocaleString("en-US");
const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(find("#map").namespaceURI, tag), attributes, children);

function show(node, ...children) {
  node.replaceChildren();
  fill(node, {}, children);
}

const commas = (items) => items.map((item, at) => [at > 0 && " ", html("span", { class: "listed" }, item, at < items.length - 1 && ",")]);
const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? html("code", {}, part) : part));

function shorten(text, width) {
  const letters = [...text.replace(/[\s\p{Cc}\ufffe\uffff]+/gu, " ")];
  return letters.length > width ? `${letters.slice(0, width - 1).join("")}…` : letters.join("");
}

function quotation([source, before, word, after]) {
  const cite = html("cite", { title: `Document ${source}` }, shorten(source, 40));
  return html("blockquote", { dir: "auto" }, before, html("mark", {}, word), after, " ", cite);
}
