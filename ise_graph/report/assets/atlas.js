// The map's view: its legend and buttons, and the word that is marked on it.

let senseMap; // made when first shown, as it needs to know its size

function mapView(state) {
  senseMap ??= newMap();
  const mapped = data.identities.flatMap(({ center }, row) => (center.length ? [row] : []));
  const chosen = mapped.filter((row) => state.only?.split("-").includes(`${row}`));
  if (state.only && chosen.length < state.only.split("-").length) complain("The address names a group that is not on this map.");
  const button = (label, isPressed, rows) => {
    const onclick = ({ currentTarget }) => go(address({ ...here(), only: rows.join("-") || null }), currentTarget, true);
    return html("button", { "aria-pressed": isPressed, onclick }, label);
  };
  show(find("#legend"), button("All", !chosen.length, []), mapped.map((row) =>
    button(groupName(data.identities[row].name), chosen.includes(row), mapped.filter((other) => chosen.includes(other) !== (other === row)))));

  const word = spell(state.word ?? "");
  show(find("#picked"), picked(word, state.word));
  find("#picked").scrollTop = 0;
  const described = sensesOf(word).filter((sense) => sense.contexts);
  const common = described.filter((sense) => sense.count >= data.limits.rare);
  senseMap.update(chosen, (common.length ? common : described).map((sense) => ({ ...sense, note: sense.contexts.slice(0, 3).join(", ") })));
}

function picked(word, typed) {
  if (!word) {
    return [
      html("p", {}, "Each dot is a ", html("b", {}, "sense"), ": a word as one group uses it. Click one, or look up a word, to see where its senses lie and what marks each. Try:"),
      choices(suggestions()),
    ];
  }
  if (!entries.has(word)) return [closer({ word: null }), notFound(typed)];
  return [
    closer({ word: null }),
    html("h3", {}, html("a", { href: address({ word }) }, wordTitle(word))),
    senseCards(word),
    note(`Up to ${data.limits.marked} of the commonest senses are marked, with their contexts. `,
      "A hollow mark is a sense that is not on the map itself, drawn at the nearest one that is."),
  ];
}

// The findings and the words with several meanings, or else whatever is mapped.
function suggestions() {
  const words = [...data.entries.filter(({ meanings }) => meanings?.length > 1).map(({ word }) => word), ...data.points.map(([word]) => word)];
  return [...new Set(words)].slice(0, 12);
}

function newMap() {
  const map = new SenseMap();
  const describe = ({ word, identity }) => {
    const { name, count, contexts } = sensesOf(word).find((sense) => sense.identity === identity);
    return [html("b", {}, word), " ", html("small", {}, counted(count, "mention")), html("p", {}, groupName(name)), html("p", {}, contexts.join(", "))];
  };
  listenToMap(map, ({ word }) => go(wordAddress(word), map.root, true), describe);
  show(find("#caption"), data.caption);
  find("#zoom-in").onclick = () => map.zoom(1.6);
  find("#zoom-out").onclick = () => map.zoom(1 / 1.6);
  find("#fit").onclick = () => map.fit();
  for (const format of ["png", "svg"]) find(`#save-${format}`).onclick = () => savePicture(map, format);
  return map;
}
