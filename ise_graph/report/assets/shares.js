// Each group's share of a word's meanings, as bars and as numbers. Each opens the sentences behind it.

const FEW_MENTIONS = 10;
const ROOM_FOR_LABEL = 0.2; // of a bar

const tint = (meaning) => `--color: ${meaning.color}`;
const badge = (meaning) => html("span", { class: "badge", style: tint(meaning) }, meaning.number);
const meaningName = (meaning) => [badge(meaning), " ", html("bdi", {}, meaning.name)];

// A bar of `cells`, each with a meaning and its share, and the labels that its thin parts have no room for.
// What the shares lack of the whole fits no meaning. `link` makes a cell's label.
function bar(cells, link = (_, attributes, ...children) => html("span", attributes, children)) {
  const used = cells.filter(({ share }) => share > 0);
  const rest = 1 - used.reduce((sum, { share }) => sum + share, 0);
  const part = (cell) => {
    const look = { style: `${tint(cell.meaning)}; --share: ${1000 * cell.share}`, title: cell.meaning.name };
    return cell.share < ROOM_FOR_LABEL ? html("div", look) : link(cell, look, html("b", {}, cell.meaning.number), ` · ${percent(cell.share)}`);
  };
  return [
    html("div", { class: "bar" }, used.map(part), rest > 0.004 && html("div", { class: "rest", style: `--share: ${1000 * rest}` }, rest >= ROOM_FOR_LABEL && `none ${percent(rest)}`)),
    html("div", { class: "slivers" },
      used.filter(({ share }) => share < ROOM_FOR_LABEL).map((cell) => link(cell, { title: cell.meaning.name }, badge(cell.meaning), ` ${percent(cell.share)}`)),
      rest > 0.004 && rest < ROOM_FOR_LABEL && html("span", {}, `none ${percent(rest)}`)),
  ];
}

// The groups that have a word. Periods keep their order, and other groups go by their favorite meaning.
function groupsOf(word, division) {
  const groups = entries.get(word).shares[data.divisions.indexOf(division)].map(([place, mentions, ...figures]) => {
    const cells = meaningsOf(word).map((meaning, at) => {
      const [count, low, high] = figures.slice(3 * at);
      return { meaning, count, share: count / mentions, interval: `${low} to ${high}%` };
    });
    const most = Math.max(...cells.map(({ share }) => share));
    const order = division.ordered ? place : (mentions < FEW_MENTIONS) * cells.length + cells.findIndex(({ share }) => share === most) - 0.9 * most;
    return { name: division.names[place], title: division.titles[place], mentions, cells, order };
  });
  return groups.sort((a, b) => a.order - b.order);
}

// A division is the groups, the values of a column, or the periods.
function sharesBy(word, division) {
  const [state, groups, { by, time }] = [here(), groupsOf(word, division), division];
  const mine = (state.by ?? null) === by;
  const closed = { by: null, group: null, meaning: null };
  const isOpen = (group, { meaning }) => mine && state.group === group.title && state.meaning === `${meaning.number}`;
  const link = (group) => (cell, attributes, ...children) => change(
    isOpen(group, cell) ? closed : { by, group: group.title, meaning: cell.meaning.number },
    { ...attributes, "aria-description": `${group.title}: ${cell.meaning.name}`, "aria-current": isOpen(group, cell) || null }, children);
  const named = (group) => groupName(group.title, by === null);

  const bars = () => html("div", { class: "bars" }, groups.map((group) => html("div", { class: group.mentions < FEW_MENTIONS ? "thin" : null },
    html("div", { class: "who" }, named(group), " ", html("small", {}, number(group.mentions))), bar(group.cells, link(group)))));

  const numbers = () => html("div", { class: "numbers" }, html("table", {},
    html("tr", {}, html("th", {}, by ?? "group"), meaningsOf(word).map((meaning) => html("th", {}, meaningName(meaning)))),
    groups.map((group) => html("tr", {}, html("th", { scope: "row" }, named(group)), group.cells.map((cell) =>
      html("td", {}, cell.count ? link(group)(cell, {}, percent(cell.share)) : "0%", " ", html("small", {}, cell.interval)))))));

  const behind = (group, cell) => {
    const quotes = quotesOf(word, cell.meaning, division, group.name).slice(0, 5);
    return html("div", { id: "behind", class: "panel", "data-sought": "", style: tint(cell.meaning) },
      closer(closed),
      html("h4", {}, named(group), ": ", meaningName(cell.meaning)),
      html("p", {}, `${number(cell.count)} of ${counted(group.mentions, "mention")}, or ${percent(cell.share)} (95% interval: ${cell.interval}).`),
      quotes.map(quotation),
      !data.quotes ? note("Sentences were left out of this file on request.")
        : quotes.length < cell.count && note(quotes.length ? "The most readable of a few that were drawn at random. " : "This file holds none of their sentences. ", withCode("`ise concordance` lists them all.")));
  };

  const tabled = state.numbers === (by ?? "");
  return groups.length > 0 && html("div", { class: `division${time ? " time wide" : ""}` },
    html("h3", {}, time ? "Over time" : "Who uses which", by !== null && [", by ", html("bdi", {}, by)]),
    html("p", { class: "key" }, commas(meaningsOf(word).map(meaningName))),
    tabled ? numbers() : bars(),
    groups.map((group) => group.cells.map((cell) => isOpen(group, cell) && behind(group, cell))),
    note(
      tabled ? `Shares of each group's mentions, with 95% intervals that resample ${division.unit}. `
        : `A bar divides the mentions, whose number stands by it; “none” fit no meaning. A bar of fewer than ${FEW_MENTIONS} is thin. `,
      groups.length === data.limits.groups && division.names.length > groups.length && `These are the ${groups.length} that use it most. `,
      by === null && data.kind === "topic" && "Topics were inferred from these same contexts, so they differ in meanings by design. ",
      data.quotes && "Click a share to read its sentences. ",
      change({ numbers: tabled ? null : (by ?? "") }, {}, tabled ? "Show the bars" : "Show the numbers with intervals")));
}
