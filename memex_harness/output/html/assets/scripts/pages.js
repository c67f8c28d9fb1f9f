// The table of all pages.

const FACT_STATUSES = ["traced", "uncertain", "unbacked", "unchecked"];

function meterOf(counts) {
  const parts = FACT_STATUSES.filter((status) => counts[status]).map((status) => element(`i.${status}`, { style: `flex-grow:${counts[status]}` }));
  return element("span.meter", { "aria-hidden": true }, parts);
}

// Rounded down, so that only a page with nothing else shows 100%.
const shareTraced = ({ counts }) => (counts.facts ? Math.floor((100 * counts.traced) / counts.facts) : -1);

const pagesView = {
  start() {
    this.list = new LazyList(byId("rows"), 60, "nearest", (page) => this.rowOf(page));
    this.headers = Array.from(byId("pages").querySelectorAll("th[data-sort]"));
    for (const header of this.headers) header.querySelector("button").onclick = () => this.sortBy(header.dataset.sort);
    byId("name").oninput = ({ target }) => go({ ...address, q: target.value }, Boolean(address.q));
  },

  rowOf(page) {
    const { counts, id, title } = page;
    const number = (count, filter) => element("td", {}, count && filter ? element("a", { href: addressOf({ view: "findings", page: id, show: filter }) }, written(count)) : count ? written(count) : "–");
    return element(
      "tr", { tabindex: -1 },
      element("th", { scope: "row" }, element("a.in-page", { href: addressOf({ view: "page", page: id }) }, title), title !== id && element("small", {}, id)),
      element("td.share", {}, meterOf(counts), counts.facts ? `${shareTraced(page)}%` : "–"),
      number(counts.facts), number(counts.critical, "critical"), number(counts.warning, "warning"), number(counts.uncertain), number(counts.unchecked),
    );
  },

  // A minus sign turns the order round.
  sortBy(column) {
    const first = ["name", "traced"].includes(column) ? column : `-${column}`;
    const turned = first === column ? `-${column}` : column;
    go({ ...address, sort: (address.sort ?? "-critical") === first ? turned : first });
  },

  show(place) {
    const sort = address.sort ?? "-critical";
    const [column, sign] = [sort.replace("-", ""), sort.startsWith("-") ? -1 : 1];
    const valueOf = (page) => (column === "traced" ? (page.counts.facts ? shareTraced(page) : sign * 101) : (page.counts[column] ?? 0));
    const byName = new Intl.Collator(document.documentElement.lang, { numeric: true }).compare;
    const patterns = patternsOf(address.q ?? "", true);
    const pages = wiki.pages.filter(({ id, title }) => patterns.every((pattern) => `${id}\n${title}`.search(pattern) >= 0));
    pages.sort((one, other) => sign * (column === "name" ? byName(one.title, other.title) : valueOf(one) - valueOf(other)) || other.counts.warning - one.counts.warning);
    for (const header of this.headers) header.setAttribute("aria-sort", header.dataset.sort !== column ? "none" : sign < 0 ? "descending" : "ascending");
    if (byId("name").value !== (address.q ?? "")) byId("name").value = address.q ?? "";
    byId("page-count").value = say("PAGES_SHOWN", { shown: pages.length, all: wiki.pages.length });
    this.list.showAt(pages, place);
  },

  place() {
    return this.list.place();
  },

  keys() {
    const [list, row] = [this.list, document.activeElement.closest("#rows tr")];
    const step = (by) => () => list.select(row && isInSight(row) ? list.indexOf(row) + by : Math.max(list.first, list.indexOf(list.firstInSight())));
    return { j: step(1), k: step(-1), o: () => row?.querySelector(".in-page").click(), "/": () => byId("name").focus() };
  },
};
