// The search box. It offers words as the reader types, and Enter opens just what was typed.

function listenToSearch() {
  const [form, input, offers] = ["form", "#search", "#offers"].map(find);
  const close = () => (offers.hidden = true);
  input.addEventListener("input", () => {
    const typed = input.value.trim();
    const near = typed ? offersFor(typed) : [];
    show(offers, near.length > 0 && choices(near),
      (!near.length || partsOf(typed).length > 1 || stopWords.has(spell(typed))) && !entries.has(spell(typed)) && note(absence(typed), data.quotes && " Enter looks for it in the sentences."));
    offers.hidden = !typed;
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const typed = input.value.trim();
    if (typed) go(wordAddress(entries.has(spell(typed)) ? spell(typed) : typed));
  });
  form.addEventListener("keydown", (event) => {
    const stops = [input, ...offers.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") {
      input.focus();
      close();
    } else if (step && !event.isComposing) {
      event.preventDefault();
      stops[stops.indexOf(event.target) + step]?.focus();
    }
  });
  for (const type of ["focusin", "pointerdown"]) addEventListener(type, (event) => form.contains(event.target) || close());
}

function resetSearch() {
  find("#search").value = "";
  find("#offers").hidden = true;
}
