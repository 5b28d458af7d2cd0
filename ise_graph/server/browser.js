// Runs before Neo4j Browser, which keeps its state in localStorage. The user's own favorites stay.
function setUp(queries) {
  const folder = "ise-graph";
  const update = (key, empty, change) => {
    const stored = JSON.parse(localStorage.getItem(`neo4j.${key}`)) ?? empty;
    localStorage.setItem(`neo4j.${key}`, JSON.stringify(change(stored)));
  };
  update("folders", [], (all) => [...all.filter(({ id }) => id !== folder), { id: folder, name: folder }]);
  update("documents", [], (all) => [
    ...all.filter(({ id }) => !id?.startsWith("ise-")),
    ...queries.map((query) => ({ ...query, folder })),
  ]);
  // Left alone, the Browser captions a node with some property, often a vector, and remembers that for one of its
  // labels. The last rule that fits a node wins, so ours go last.
  const captions = {
    IseWord: "{text}",
    IseSense: "{word} in {identity}",
    IseIdentity: "{name}",
    IseMeaning: "{name}",
    IseDocument: "{id}",
  };
  update("grass", {}, (rules) => {
    for (const [label, caption] of Object.entries(captions)) {
      const rule = rules[`node.${label}`];
      delete rules[`node.${label}`];
      rules[`node.${label}`] = { diameter: "80px", ...rule, caption };
    }
    return rules;
  });
  update("udc", {}, (udc) => ({ ...udc, allowUserStats: false, allowCrashReports: false }));
  update("settings", {}, (settings) => ({ ...settings, initCmd: "" }));
}
