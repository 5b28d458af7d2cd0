// From what a reader types to a word of this file, or to the reason why there is none.

const known = new Set([...examined.keys(), ...entries.keys()]);
const stopWords = new Set(data.stop_words);

function spell(typed) {
  const locale = ["tr", "az"].includes(data.language) ? "tr" : "en";
  const spelled = typed.trim().normalize("NFKC").toLocaleLowerCase(locale).replace(/[’ʼ]/g, "'").replace(/\s+/g, "_");
  return known.has(typed.trim()) ? typed.trim() : spelled;
}

// On the map, a word opens on the map.
const wordAddress = (word) => address("map" in here() ? { ...here(), word } : { word });
const wordLink = (word) => html(known.has(word) ? "a" : "bdi", known.has(word) ? { class: "word", href: wordAddress(word) } : {}, word);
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
  const mentions = (other) => (entries.get(other) ?? []).reduce((sum, [, count]) => sum + count, 0);
  const ranked = [...known].map((other) => [other, rank(other)]).filter(([, place]) => place !== null);
  return ranked.sort(([a, first], [b, second]) => first - second || mentions(b) - mentions(a)).slice(0, 10).map(([other]) => other);
}

function absence(word) {
  if (stopWords.has(word)) return [quoted(word), " is a stop word: like other very common words, it has no senses. ", withCode("`ise meanings` and `ise concordance` find it.")];
  if (entries.size < data.sizes.words) {
    return [quoted(word), ` is not among the ${number(entries.size)} words in this file, of ${number(data.sizes.words)} in the vocabulary. `, withCode("`ise senses` knows them all.")];
  }
  return [quoted(word), " is not in the vocabulary: the texts do not have it, or have it too seldom."];
}

function notFound(word) {
  const near = stopWords.has(word) ? [] : wordsLike(word);
  return [html("p", {}, absence(word)), near.length > 0 && [html("p", {}, "Did you mean:"), choices(near)]];
}
