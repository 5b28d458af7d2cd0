// The packed data. These scripts are joined into one module, in which this one comes first.

const packed = atob(document.querySelector("#data").textContent);
const bytes = new Uint8Array(packed.length).map((_, at) => packed.charCodeAt(at));
const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();

const entries = new Map(data.entries.map(({ word, senses }) => [word, senses]));
const examined = new Map(data.meanings.words.map((found) => [found.word, found]));
const groupColors = new Map(data.identities.map(({ name, color }) => [name, color]));

const sensesOf = (word) => (entries.get(word) ?? []).map(([identity, count, point, contexts, nearest, quotes]) => (
  { word, identity, count, point, contexts, nearest, quotes, ...data.identities[identity] }));
