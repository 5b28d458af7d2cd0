// The overview, a word, and what the report is made of.

const MOST_STRIKING = 12;

function overview() {
  const word = data.featured;
  const found = examined.get(word);
  const others = data.meanings.words.filter((other) => other.word !== word);
  const striking = others.filter((other) => other.contrast).slice(0, MOST_STRIKING);
  const rest = others.filter((other) => !striking.includes(other)).slice(0, 60).map((other) => other.word);
  const card = (other) => html("li", {}, html("a", { href: address({ word: other.word }) }, other.word),
    contrastSides(other).map(({ who, share, what }) => html("p", {}, who, ` ${share} `, what)));
  return [
    html("p", { id: "about" }, data.about),
    found
      ? [heading(meaningsTitle(found)), answer(found, true), html("p", {}, html("a", { href: address({ word }) }, "More on ", quoted(word)))]
      : [heading("How each group uses ", quoted(word)), senseCards(word), whyNoMeanings(word)],
    striking.length > 0 && html("section", {}, html("h2", {}, "More words that groups mean differently"), html("ul", { class: "striking" }, striking.map(card))),
    html("section", {}, html("h3", {}, rest.length ? "Other words whose meanings were sought" : "Words to look up"), choices(rest.length ? rest : data.suggested)),
  ];
}

function wordView(state) {
  const word = spell(state.word);
  if (!known.has(word)) return [heading("No entry for ", quoted(word)), notFound(word)];
  const found = examined.get(word);
  return [
    found ? [heading(meaningsTitle(found)), answer(found, false)] : [heading(quoted(word)), whyNoMeanings(word)],
    entries.has(word) && html("section", {},
      html("h3", {}, "How each group uses it"),
      note("“Seen with” lists words that occur near it more than expected, and “used like” the group's words with the most similar vectors. ",
        html("a", { href: address({ map: "", word }) }, "See it on the map"),
        data.comparisons.length > 0 && [", or ", html("a", { href: address({ comparison: "", filter: word }) }, "compare two groups")], "."),
      senseCards(word)),
  ];
}

function aboutView(state) {
  const part = (name, title, ...children) => html("section", { "data-sought": name in state ? "" : null }, html("h3", {}, title), children);
  const terms = [
    ["mention", " is one occurrence of a word in a text."],
    ["meaning", " is a set of a word's mentions that say the same thing. It is found without looking at the groups."],
    ["sense", " is a word as one group, or identity, uses it. Each has a vector, and the map shows these."],
  ];
  return [
    heading("About this report"),
    html("p", {}, data.about),
    terms.map(([term, rest]) => html("p", {}, "A ", html("b", {}, term), rest)),
    part("omitted", "What this page leaves out", html("ul", { id: "omissions" }, data.omissions.map((line) => html("li", {}, withCode(line))))),
    part("run", "The run",
      html("dl", { id: "settings" }, data.settings.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value)))),
      data.loss && html("img", { id: "loss", src: data.loss, alt: "Training loss over the run" })),
  ];
}
