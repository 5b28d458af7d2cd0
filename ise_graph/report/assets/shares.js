// Each group's share of a word's meanings, as bars and as numbers. Each opens the sentences behind it.

const FEW_MENTIONS = 10;

const tint = (meaning) => `--color: ${meaning.color}`;
const badge = (meaning) => html("span", { class: "badge", style: tint(meaning) }, meaning.number);
const meaningName = (meaning) => [badge(meaning), " ", html("bdi", {}, meaning.name)];
const interval = ({ low, high }) => (low === null ? "" : `${Math.round(100 * low)} to ${Math.round(100 * high)}%`);

// A division is the groups, the values of a column, or the periods. `most` keeps those with most mentions.
function division(found, { by, time, groups, total }, most = Infinity) {
  const state = here();
  const mine = (state.by ?? null) === by;
  const floor = time ? 0 : (groups.map((group) => group.mentions).sort((a, b) => b - a)[most - 1] ?? 0);
  const shown = groups.filter((group) => group.mentions >= floor);
  const isOpen = (group, meaning) => mine && state.group === group.name && state.meaning === `${meaning.number}`;
  const link = (group, meaning, attributes, ...children) => {
    const open = isOpen(group, meaning);
    const changes = open ? { by: null, group: null, meaning: null } : { by, group: group.name, meaning: meaning.number };
    return change(changes, { ...attributes, "aria-current": open || null }, children);
  };
  const eachMeaning = (group, draw) => found.meanings.map((meaning, at) => draw(meaning, group.cells[at], group.cells[at].count / group.mentions));
  const named = (group) => groupName(group.name, by === null);

  const bar = (group) => html("div", { class: group.mentions < FEW_MENTIONS ? "thin" : null },
    named(group),
    html("div", { class: "bar" }, eachMeaning(group, (meaning, cell, share) => {
      const title = `${meaning.number} · ${percent(share)} in ${group.name}: ${meaning.name}`;
      const look = { style: `${tint(meaning)}; --count: ${cell.count}`, class: share < 0.3 ? "narrow" : null, title, "aria-label": title };
      return cell.count > 0 && link(group, meaning, look, share >= 0.14 && html("div", {}, html("span", {}, html("b", {}, meaning.number), " · "), percent(share)));
    })),
    html("small", {}, number(group.mentions)));

  const numbers = () => html("div", { class: "numbers" }, html("table", {},
    html("tr", {}, html("th", {}, by ?? "group"), found.meanings.map((meaning) => html("th", {}, meaningName(meaning)))),
    shown.filter((group) => group.mentions).map((group) => html("tr", {}, html("th", { scope: "row" }, named(group)),
      eachMeaning(group, (meaning, cell, share) =>
        html("td", {}, cell.count ? link(group, meaning, {}, percent(share)) : "0%", " ", html("small", {}, interval(cell))))))));

  const behind = (group) => eachMeaning(group, (meaning, cell, share) => isOpen(group, meaning) &&
    html("div", { id: "behind", "data-sought": "", style: tint(meaning) },
      html("h4", {}, named(group), ": ", meaningName(meaning)),
      html("p", {}, `${number(cell.count)} of ${counted(group.mentions, "mention")}, or ${percent(share)}`, cell.low !== null && ` (95% interval: ${interval(cell)})`, "."),
      cell.quotes.map(quotation),
      !data.quotes ? note("Sentences were left out of this file on request.")
        : cell.quotes.length < cell.count && note(`These ${cell.quotes.length} were drawn at random. `, html("code", {}, "ise concordance"), " lists them all.")));

  const tabled = state.numbers === (by ?? "");
  return html("div", { class: `division${time ? " time wide" : ""}` },
    html("h3", {}, time ? "Over time" : "Who uses which", by !== null && [", by ", html("bdi", {}, by)]),
    time && html("p", {}, commas(found.meanings.map(meaningName))),
    tabled ? numbers() : html("div", { class: "bars" }, shown.map(bar)),
    groups.map(behind),
    note(
      tabled ? "Shares of each group's mentions, with 95% intervals that resample whole texts. " : `Each bar divides the mentions, whose number stands by it. Bars with fewer than ${FEW_MENTIONS} are thin. `,
      shown.length < total && `These are the ${shown.length} of ${number(total)} that use it most. `,
      data.quotes && "Click a share to read its sentences. ",
      change({ numbers: tabled ? null : (by ?? "") }, {}, tabled ? "Show the bars" : "Show the numbers with intervals")));
}
