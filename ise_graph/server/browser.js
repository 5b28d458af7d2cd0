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
  update("udc", {}, (udc) => ({ ...udc, allowUserStats: false, allowCrashReports: false }));
  update("settings", {}, (settings) => ({ ...settings, initCmd: "" }));
}
