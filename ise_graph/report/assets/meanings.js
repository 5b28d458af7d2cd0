// A word's meanings: the answer with which the overview and a word's view begin.

// `brief` is for the first screen: one sentence a meaning, and the largest groups.
function answer(found, brief) {
  const several = found.meanings.length > 1;
  const item = (meaning) => html("li", { style: tint(meaning) },
    html("h3", {}, meaningName(meaning), " ", html("small", {}, `${percent(meaning.count / found.mentions)} of mentions`)),
    !brief && meaning.contexts.length > 0 && note("Seen with ", commas(meaning.contexts.map(wordLink))),
    meaning.quotes.slice(0, brief ? 1 : several ? 2 : 4).map(quotation));
  return [
    html("p", { id: "contrast" }, verdict(found)),
    html("div", { class: "answer" },
      html("ol", { class: "meanings" }, found.meanings.map(item)),
      several && found.divisions.map((each) => division(found, each, brief ? 8 : Infinity))),
    note(
      "A program sorted the mentions into meanings without seeing their groups, and can be wrong: read the sentences. ",
      found.stored ? "These are the meanings stored with the corpus. " : "It named them by words that go with them. ",
      "Encoder: ", html("bdi", {}, found.encoder), found.encoder === "corpus" && " (vectors trained on these texts alone)", "."),
    found.notes.map((text) => html("p", { class: "warning" }, withCode(text))),
  ];
}

const meaningsTitle = (found) => [quoted(found.word), found.meanings.length > 1 ? ` has ${found.meanings.length} meanings here` : " has one meaning here"];

// The two sides of the clearest difference, if there is one.
function contrastSides(found) {
  const { by, groups } = found.divisions[found.contrast.division];
  return found.contrast.sides.map(([group, meaning]) => ({
    who: html("b", {}, groupName(groups[group].name, by === null)),
    share: percent(groups[group].cells[meaning].count / groups[group].mentions),
    what: meaningName(found.meanings[meaning]),
  }));
}

function verdict(found) {
  if (found.meanings.length < 2) return `Its ${counted(found.mentions, "mention")} did not fall into separate meanings.`;
  if (!found.contrast) return "Given the 95% intervals, no two groups clearly favor different meanings.";
  const [a, b] = contrastSides(found);
  return ["In ", a.who, `, ${a.share} of its mentions have meaning `, a.what, ". In ", b.who, `, ${b.share} have meaning `, b.what, "."];
}

function whyNoMeanings(word) {
  const reason = data.meanings.elsewhere.includes(word) ? "Its meanings are stored with the corpus, but this file had no room for them." : data.meanings.bound;
  return html("p", { class: "warning", id: "unexamined" }, "This file has no meanings for ", quoted(word), `. ${reason} `,
    "To get them, write the report again with ", html("code", {}, "--word"), " and the word, or run ", html("code", {}, "ise meanings"), ".");
}
