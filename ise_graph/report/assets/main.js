// Join the parts of the page.

const VIEWS = new Map([
  ["overview", overview], ["word", wordView], ["comparison", comparisonView], ["map", mapView],
  ["about", aboutView], ["run", aboutView], ["omitted", aboutView],
]);

function drawView(state) {
  const view = VIEWS.get(Object.keys(state)[0]) ?? overview;
  resetSearch();
  find("#atlas").hidden = view !== mapView;
  find("#view").hidden = view === mapView;
  show(find("#view"), view(state));
  for (const link of document.querySelectorAll("nav a")) {
    link.removeAttribute("aria-current");
    if (VIEWS.get(link.hash.slice(1)) === view) link.setAttribute("aria-current", "page");
  }
  document.title = `${data.name}: ${find("main > :not([hidden]) h2").textContent}`;
}

find("#stale").hidden = !data.stale;
listenToSearch();
followAddresses();
document.body.dataset.ready = "true";
