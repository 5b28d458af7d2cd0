// The packed data. These scripts are joined into one module, in which this one comes first.

const packed = atob(document.querySelector("#data").textContent);
const bytes = new Uint8Array(packed.length).map((_, at) => packed.charCodeAt(at));
const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();

const entries = new Map(data.entries.map((entry) => [entry.word, entry]));
const groupColors = new Map(data.identities.map(({ name, color }) => [name, color]));
const comparisons = data.comparisons ?? [];
const allGroups = comparisons.find(({ groups }) => groups.length > 2);

const sensesOf = (word) => (entries.get(word)?.senses ?? []).map(([identity, count, point, contexts, nearest]) => (
  { word, identity, count, point, contexts, nearest, ...data.identities[identity] }));

const meaningsOf = (word) => (entries.get(word)?.meanings ?? []).map(([number, name, count, contexts]) => (
  { number, name, count, contexts, color: data.colors[(number - 1) % data.colors.length] }));

// A word's quotations, best first: of one meaning or of any, and of one group of a division or of any.
// Those that are no plain prose serve only if there is no other.
function quotesOf(word, meaning, division, group) {
  const at = data.divisions.indexOf(division);
  const fitting = entries.get(word).quotes.filter(([, number, , ...sets]) =>
    (!meaning || number === meaning.number) && (!division || division.sets[sets[at]].includes(division.names.indexOf(group))));
  return fitting.filter(([, , plain], place) => plain || !place).map(([quote]) => quote);
}
