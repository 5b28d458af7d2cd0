// From what a reader types to a word of this file, or to the reason why there is none.

const stopWords = new Set(data.stop_words);

function spell(typed) {
  const locale = ["tr", "az"].includes(data.language) ? "tr" : "en";
  const spelled = typed.trim().normalize("NFKC").toLocaleLowerCase(locale).replace(/[’ʼ]/g, "'").replace(/\s+/g, "_");
  return entries.has(typed.trim()) ? typed.trim() : spelled;
}

// On the map, a word opens on the map. Elsewhere it takes along the groups that are being compared.
function wordAddress(word) {
  const state = here();
  return address("map" in state ? { ...state, word } : { word, a: state.a, b: state.b });
}

const wordLink = (word) => html(entries.has(word) ? "a" : "bdi", entries.has(word) ? { class: "word", href: wordAddress(word) } : {}, word);
const choices = (words) => html("div", { class: "choices" }, words.map((word) => html("a", { href: wordAddress(word) }, word)));

// Letters to add, drop, change or swap.
function edits(a, b) {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i += 1) {
    const row = (rows[i] = [i]);
    for (let j = 1; j <= b.length; j += 1) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(rows[i - 1][j] + 1, row[j - 1] + 1, rows[i - 1][j - 1] + (a[i - 1] !== b[j - 1]), swapped ? rows[i - 2][j - 2] + 1 : Infinity);
    }
  }
  return rows[a.length][b.length];
}

// Words that begin as it does, then near spellings, then words that hold it. Of equals, the commoner is first.
function wordsLike(word) {
  const most = word.length > 5 ? 2 : word.length > 3 ? 1 : 0;
  const rank = (other) => {
    if (other.startsWith(word)) return other === word ? -1 : 0;
    const distance = most && Math.abs(other.length - word.length) <= most ? edits(word, other) : Infinity;
    return distance <= most ? distance : other.includes(word) ? 3 : null;
  };
  const mentions = (other) => entries.get(other).mentions;
  const ranked = [...entries.keys()].map((other) => [other, rank(other)]).filter(([, place]) => place !== null);
  return ranked.sort(([a, first], [b, second]) => first - second || mentions(b) - mentions(a)).slice(0, 10).map(([other]) => other);
}

const partsOf = (typed) => typed.split(/[^\p{L}\p{N}\p{M}'’]+/u).filter(Boolean).map(spell);

// The file has only some of the texts, so it never says that they lack a word.
function absence(typed) {
  const reason = stopWords.has(spell(typed)) ? " is a stop word, and has no entry."
    : partsOf(typed).length > 1 ? " has no entry of its own, as this file lists single words."
      : ` is not among the ${number(entries.size)} words of this file, which leaves out the rarest.`;
  return [quoted(typed), reason];
}

// The quoted sentences that have a word or a phrase, whatever its case, hyphens and spaces.
function sentencesWith(typed) {
  const body = typed.split(/[\s_-]+/).filter(Boolean).map((part) => part.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("[\\s_-]+");
  const letter = "[\\p{Ll}\\p{Lu}\\p{N}]"; // scripts without spaces have no case either
  const pattern = new RegExp(`(?<!${letter})${body}(?!${letter})`, "iu");
  return data.sentences.flatMap(([, text], at) => {
    const match = body && pattern.exec(text);
    const start = match && [...text.slice(0, match.index)].length;
    return match ? [[at, start, start + [...match[0]].length]] : [];
  });
}

function offersFor(typed) {
  const [word, parts] = [spell(typed), partsOf(typed)];
  return [...new Set([...(parts.length > 1 && !entries.has(word) ? parts.filter((part) => entries.has(part)) : []), ...wordsLike(word)])];
}

function notFound(typed) {
  const [offers, found] = [offersFor(typed), sentencesWith(typed)];
  return [
    html("p", {}, absence(typed), withCode(" `ise meanings` finds any word or phrase in the texts, and `ise report --word` adds it here.")),
    offers.length > 0 && [html("p", {}, "Related entries:"), choices(offers)],
    found.length > 0 && html("section", { id: "found" },
      html("h3", {}, `It is in ${number(found.length)} of the sentences that this file quotes`), found.slice(0, 20).map(quotation)),
  ];
}
