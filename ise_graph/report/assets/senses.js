// A word's senses: a card for each identity that uses it.

function senseCards(word) {
  const senses = sensesOf(word);
  const total = senses.reduce((sum, sense) => sum + sense.count, 0);
  const rare = senses.filter((sense) => !sense.contexts);
  return [
    html("div", { class: "senses" }, senses.filter((sense) => sense.contexts).map((sense) => senseCard(sense, sense.count / total))),
    rare.length > 0 && note("Too rare to describe: ", commas(rare.map(({ name, count }) => `${name} (${count})`))),
  ];
}

function senseCard({ word, name, color, count, contexts, nearest }, share) {
  const row = (label, words) => words.length > 0 && [html("dt", {}, label), html("dd", {}, commas(words.map(wordLink)))];
  return html("article", { class: "sense", style: `--color: ${color}; --share: ${100 * share}%` },
    html("header", {}, html("b", {}, groupName(name)), html("small", {}, `${counted(count, "mention")}, ${percent(share)}`)),
    html("div", { class: "share" }),
    contexts.length + nearest.length > 0 && html("dl", {}, row("seen with", contexts), row("used like", nearest)),
    count < data.limits.rare && note("Too rare for “used like” to be trusted."),
    quotesOf(word, null, data.divisions[0], name).slice(0, 1).map(quotation));
}
