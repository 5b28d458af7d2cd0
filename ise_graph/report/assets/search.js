// The search box, and the cards of a word's senses.

class Search {
  constructor(data, onMarks) {
    this.data = data;
    this.onMarks = onMarks;
    this.entries = new Map(data.entries.map(({ word, senses }) => [word, senses]));
    this.input = find("#search");
    this.input.addEventListener("input", () => this.update());
    this.input.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing && !this.word) find("#result .choices button")?.click();
    });
  }

  senses(word) {
    return (this.entries.get(word) ?? []).map(([identity, count, point, contexts, nearest, quotes]) => (
      { word, identity, count, point, contexts, nearest, quotes, ...this.data.identities[identity] }));
  }

  open(word, identity) {
    this.input.value = word;
    this.update();
    const card = find(`#result [data-identity="${identity}"]`);
    if (card?.matches(".sense ~ .sense")) card.scrollIntoView({ block: "nearest" });
  }

  // A word that opens its entry, if it has one.
  link(word, identity) {
    if (!this.entries.has(word)) return html("bdi", {}, word);
    const onclick = () => {
      scrollTo(0, Math.min(scrollY, find("aside").offsetTop - find("main").offsetTop));
      this.open(word, identity);
    };
    return html("button", { class: "word", onclick }, word);
  }

  tooltip({ word, identity }) {
    const { name, color, count, contexts } = this.senses(word).find((sense) => sense.identity === identity);
    return [
      html("b", {}, word), " ", html("span", { class: "muted" }, counted(count, "mention")),
      html("p", { style: `color: ${color}` }, name),
      html("p", {}, contexts.join(", ")),
    ];
  }

  update() {
    const typed = this.input.value.trim();
    const locale = ["tr", "az"].includes(this.data.language) ? "tr" : "en";
    const spelled = typed.normalize("NFKC").toLocaleLowerCase(locale).replace(/[’ʼ]/g, "'").replace(/\s+/g, "_");
    this.word = [typed, spelled].find((word) => this.entries.has(word));
    const senses = this.senses(this.word);
    show(find("#result"), this.word ? this.entry(senses) : typed ? this.nearMatches(typed, spelled) : this.welcome());
    find("#result").scrollTop = 0;
    const described = senses.filter((sense) => sense.contexts);
    const common = described.filter((sense) => sense.count >= this.data.limits.rare);
    this.onMarks((common.length ? common : described).map((sense) => ({ ...sense, note: sense.contexts.slice(0, 3).join(", ") })));
  }

  choices(words) {
    return html("div", { class: "choices" }, words.map((word) => html("button", { onclick: () => this.open(word) }, word)));
  }

  welcome() {
    return [
      html("p", {}, "A ", html("b", {}, "sense"), " is a word as one identity uses it, and has its own vector. ",
        "Look up a word to see its senses, what marks each, and where they lie on the map."),
      html("p", { class: "muted" }, "Try:"),
      this.choices(this.data.suggested),
    ];
  }

  nearMatches(typed, spelled) {
    const holding = [...this.entries.keys()].filter((word) => word.includes(spelled));
    holding.sort((a, b) => b.startsWith(spelled) - a.startsWith(spelled) || a.length - b.length);
    const { words } = this.data.sizes;
    const reason = this.entries.size < words
      ? `is not among the ${number(this.entries.size)} words in this file, of ${number(words)} in the vocabulary. `
      : "is not in the vocabulary: it is absent, a stop word, or rarer than the minimum count.";
    return [
      this.choices(holding.slice(0, 20)),
      html("p", { class: "muted" }, `“${typed}” ${reason}`, this.entries.size < words && withCode("`ise senses` knows them all.")),
    ];
  }

  entry(senses) {
    const total = senses.reduce((sum, sense) => sum + sense.count, 0);
    const [described, rare] = [senses.filter((sense) => sense.contexts), senses.filter((sense) => !sense.contexts)];
    return [
      html("h2", {}, this.word, " ", html("small", {}, `${counted(total, "mention")} in ${counted(senses.length, "identity", "identities")}`)),
      described.map((sense) => this.card(sense, sense.count / total)),
      rare.length > 0 && html("p", { class: "muted" }, "Too rare to describe: ", commas(rare.map(({ name, count }) => `${name} (${count})`))),
      html("p", { class: "muted" }, `Up to ${this.data.limits.marked} of the commonest senses are marked, with their contexts. `,
        "A hollow mark is a sense that is not on the map itself, drawn at the nearest one that is."),
    ];
  }

  card({ identity, name, color, count, contexts, nearest, quotes }, share) {
    const row = (label, title, words) => words.length > 0 &&
      [html("dt", { title }, label), html("dd", {}, commas(words.map((word) => this.link(word, identity))))];
    const size = `${number(count)} · ${share < 0.005 ? "<1" : Math.round(100 * share)}%`;
    return html("article", { class: "sense", "data-identity": identity, style: `--color: ${color}; --share: ${100 * share}%` },
      html("h3", {}, name, html("span", { title: "Mentions, and their share of the word" }, size)),
      html("div", { class: "share" }),
      html("dl", {},
        row("contexts", "Words that occur near this sense more than expected", contexts),
        row("nearest", "The most similar vectors in this identity", nearest)),
      count < this.data.limits.rare && html("p", { class: "muted" }, "Too rare for its vector to be trusted."),
      quotes.map(quotation));
  }
}
