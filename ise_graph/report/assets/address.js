// Every view has an address, such as #word=degree&group=graphs&meaning=1. Its first name is the view's.

const stateOf = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1) || "overview"));
const here = () => stateOf(location.hash);
const viewOf = (hash) => Object.keys(stateOf(hash))[0];

function address(state) {
  const parts = Object.entries(state).filter(([, value]) => value !== null && value !== undefined);
  return `#${parts.map(([name, value]) => (value === "" ? name : `${name}=${encodeURIComponent(value)}`)).join("&")}`;
}

// A link that changes part of the view, and leaves the reader where they are.
const change = (changes, attributes, ...children) =>
  html("a", { href: address({ ...here(), ...changes }), "data-stay": "", ...attributes }, children);

// Escape follows the last of these.
const closer = (changes) => change(changes, { class: "close", "data-close": "" }, "Close");

// An address that names what this file lacks must not pass for another.
function complain(...children) {
  show(find("#notice"), children);
  find("#notice").hidden = !children.length;
}

// A view is drawn anew at each address, so the reader's place is kept by a control's number among all.
const controls = () => [...document.querySelectorAll("main :is(a, button, input, select, [tabindex='0'])")];

function placeOf(control) {
  const at = controls().indexOf(control);
  return at < 0 ? { scrolled: scrollY } : { at, top: control.getBoundingClientRect().top };
}

// How the reader left each view but a word's, the latest last.
const departures = new Map();

function go(hash, from, stay = false) {
  // A panel's own link goes with it, so the focus returns to what opened it.
  const place = placeOf(from?.matches(".close") ? find("#view [aria-current], #atlas:not([hidden]) #plane") : from);
  const [view, next, left] = [viewOf(location.hash), viewOf(hash), departures.get(viewOf(hash))];
  if (view !== next && view !== "word") {
    departures.delete(view);
    departures.set(view, { hash: address(here()), place, title: headingNow().textContent });
  }
  history.replaceState(place, "");
  if (hash !== location.hash) history.pushState(null, "", hash);
  else history.replaceState(null, "");
  arrive(stay ? place : view !== next && left?.hash === hash ? left.place : null);
  if (stay) find("main > :not([hidden]) [data-sought]")?.scrollIntoView({ block: "nearest" });
}

const headingNow = () => find("main > :not([hidden]) h2");

function arrive(place, focus = true) {
  drawView(here());
  const control = controls()[place?.at];
  if (control) {
    control.focus({ preventScroll: true });
    scrollBy(0, control.getBoundingClientRect().top - place.top);
    return;
  }
  scrollTo(0, place?.scrolled ?? 0);
  if (focus) headingNow().focus({ preventScroll: true });
  if (!place) find("#view [data-sought]")?.scrollIntoView({ block: "nearest" });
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
  addEventListener("keydown", ({ key, target }) => {
    if (key === "Escape" && !target.closest("form, input, select")) [...document.querySelectorAll("main > :not([hidden]) [data-close]")].at(-1)?.click();
  });
  arrive(history.state, false);
}
