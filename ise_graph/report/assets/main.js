// Join the parts of the page.

const VIEWS = new Map([
  ["overview", overview], ["word", wordView], ["comparison", comparisonView], ["map", mapView],
  ["about", aboutView], ["run", aboutView], ["omitted", aboutView],
]);
if (data.distances || data.problems?.distances) VIEWS.set("groups", groupsView);
if (data.changes || data.problems?.changes) VIEWS.set("time", timeView);

function drawView(state) {
  const [name] = Object.keys(state);
  const view = VIEWS.get(name) ?? overview;
  complain(...(VIEWS.has(name) ? [] : ["This file has no view ", quoted(name ?? ""), ". Here is its overview."]));
  resetSearch();
  find("#atlas").hidden = view !== mapView;
  find("#view").hidden = view === mapView;
  for (const link of document.querySelectorAll("nav a")) {
    const own = link.dataset.view;
    link.hidden = !VIEWS.has(own);
    link.href = (VIEWS.get(own) !== view && departures.get(own)?.hash) || `#${own}`;
    link.removeAttribute("aria-current");
    if (VIEWS.get(own) === view) link.setAttribute("aria-current", "page");
  }
  show(find("#view"), view(state));
  document.title = `${data.name}: ${headingNow().textContent}`;
}

find("#stale").hidden = !data.stale;
listenToSearch();
followAddresses();
document.body.dataset.ready = "true";
