// Every view has an address, such as #word=degree&group=graphs&meaning=1. Its first name is the view's.

const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1) || "overview"));

function address(state) {
  const parts = Object.entries(state).filter(([, value]) => value !== null && value !== undefined);
  return `#${parts.map(([name, value]) => (value === "" ? name : `${name}=${encodeURIComponent(value)}`)).join("&")}`;
}

// A link that changes part of the view, and leaves the reader where they are.
const change = (changes, attributes, ...children) =>
  html("a", { href: address({ ...here(), ...changes }), "data-stay": "", ...attributes }, children);

// A view is drawn anew at each address, so the reader's place is kept by a control's number among all.
const controls = () => [...document.querySelectorAll("main :is(a, button, input, select)")];

function placeOf(control) {
  const at = controls().indexOf(control);
  return at < 0 ? { scrolled: scrollY } : { at, top: control.getBoundingClientRect().top };
}

function go(hash, from, stay = false) {
  const place = placeOf(from);
  history.replaceState(place, "");
  if (hash !== location.hash) history.pushState(null, "", hash);
  else history.replaceState(null, "");
  arrive(stay ? place : null);
  if (stay) find("[data-sought]")?.scrollIntoView({ block: "nearest" });
}

function arrive(place, focus = true) {
  drawView(here());
  const control = controls()[place?.at];
  if (control) {
    control.focus({ preventScroll: true });
    scrollBy(0, control.getBoundingClientRect().top - place.top);
    return;
  }
  scrollTo(0, place?.scrolled ?? 0);
  if (focus) find("main > :not([hidden]) h2").focus({ preventScroll: true });
  if (!place) find("[data-sought]")?.scrollIntoView({ block: "nearest" });
}

function followAddresses() {
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => arrive(history.state));
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(link.getAttribute("href"), link, "stay" in link.dataset);
  });
  arrive(history.state, false);
}
