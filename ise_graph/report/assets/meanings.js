// A word's meanings: the answer with which its view begins.

function wordTitle(word) {
  const count = meaningsOf(word).length;
  const isTold = count > 1 || (count && !entries.get(word).few);
  return [quoted(word), isTold && (count > 1 ? ` has ${count} meanings here` : " has one meaning here")];
}

function answer(word) {
  const [entry, meanings, state] = [entries.get(word), meaningsOf(word), here()];
  const item = (meaning) => html("li", { style: tint(meaning) },
    html("h3", {}, meaningName(meaning), " ", html("small", {}, `${percent(meaning.count / entry.mentions)} of ${counted(entry.mentions, "mention")}`)),
    meaning.contexts.length > 0 && note("Seen with ", commas(meaning.contexts.map(wordLink))),
    quotesOf(word, meaning).slice(0, meanings.length > 1 ? 2 : 4).map(quotation));
  const shares = meanings.length > 1 ? data.divisions.map((division) => sharesBy(word, division)) : [];
  if ("group" in state && !shares.some((node) => node && node.querySelector("#behind"))) {
    complain("This file has no share of meaning ", quoted(state.meaning ?? ""), " in a group ", quoted(state.group), ".");
  }
  if (!meanings.length) return [warning(whyNoMeanings(entry)), quotesOf(word).slice(0, 2).map(quotation)];
  return [
    entry.few && warning("It has too few different mentions to tell whether it has several meanings."),
    html("div", { class: "answer" }, html("ol", { class: "meanings" }, meanings.map(item)), shares),
    note("A program sorted the mentions into meanings without seeing their groups, and can be wrong: read the sentences. ",
      "Encoder: ", html("bdi", {}, entry.encoder), entry.encoder === "corpus" && " (vectors trained on these texts alone)", "."),
  ];
}

function whyNoMeanings({ word, mentions }) {
  if (!data.meanings) return "Meanings were left out of this file on request.";
  if (!mentions) return "The texts have lost this word since its vectors were trained.";
  if (mentions >= data.limits.meanings || data.asked.includes(word)) return "It has no meanings, as it stands only in code, tables or other text that the encoder cannot read.";
  return withCode(`It has ${counted(mentions, "mention")}, and meanings are sought from ${data.limits.meanings} on. \`ise meanings\` or \`ise report --word\` tries it anyway.`);
}
