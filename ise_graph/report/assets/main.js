// Unpack the data, and join the parts of the page.

const packed = atob(find("#data").textContent);
const bytes = new Uint8Array(packed.length).map((_, at) => packed.charCodeAt(at));
const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();

const search = new Search(data, (marks) => map.mark(marks));
const map = new SenseMap(data, {
  onPick: ({ word, identity }) => search.open(word, identity),
  describe: (sense) => search.tooltip(sense),
});

show(find("#summary"), [
  counted(data.sizes.documents, "document"),
  counted(data.sizes.tokens, "token"),
  counted(data.sizes.senses, "sense"),
  `${counted(data.identities.length, "identity", "identities")} (${data.kind})`,
].join(" · "));
show(find("#caption"), data.caption);
show(find("#settings"), data.settings.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));
show(find("#omitted ul"), data.omissions.map((line) => html("li", {}, withCode(line))));
find("#stale").hidden = !data.stale;
if (data.loss) Object.assign(find("#loss"), { src: data.loss, hidden: false });
if (data.comparison) showComparison(data, search);
else find('nav [href="#comparison"]').hidden = true;
map.draw();
search.open(data.words[0] ?? "");
document.body.dataset.ready = "true";
