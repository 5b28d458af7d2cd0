// The search box. It offers words as the reader types, and Enter opens just what was typed.

function listenToSearch() {
  const [form, input, offers] = ["form", "#search", "#offers"].map(find);
  const close = () => (offers.hidden = true);
  input.addEventListener("input", () => {
    const word = spell(input.value);
    const near = word ? wordsLike(word) : [];
    show(offers, near.length ? choices(near) : note(absence(word)));
    offers.hidden = !word;
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (input.value.trim()) go(wordAddress(spell(input.value)));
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
