// The address says what is shown, and the history's state where the reader is in it. So reloading, going back and
// sharing all keep both.

const overviewView = { start() {}, show: (place) => scrollTo(0, place.y ?? 0), place: () => ({ y: scrollY }), keys: () => ({}) };
const VIEWS = { overview: overviewView, findings: findingsView, pages: pagesView, page: pageView };
let address = {};
// By view, the address and place at which it was left, to which its tab goes back.
const lastSeen = {};

const addressOf = (fields) => `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value || value === 0))}`;

function render() {
  clearTimeout(rememberSoon.timer);
  address = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (!Object.hasOwn(VIEWS, address.view)) address.view = Object.keys(address).length ? "findings" : "overview";
  document.documentElement.dataset.view = address.view;
  for (const name of Object.keys(VIEWS)) byId(`${name}-view`).hidden = name !== address.view;
  for (const tab of document.querySelectorAll("nav a")) tab.setAttribute("aria-current", address.view === "page" ? tab.dataset.view === "pages" : tab.dataset.view === address.view);
  VIEWS[address.view].show(history.state ?? {});
}

function remember() {
  const place = VIEWS[address.view].place();
  lastSeen[address.view] = [place, addressOf(address)];
  history.replaceState(place, "", addressOf(address));
}

// Browsers limit how often the history may be written, and scrolling or a held key would pass that limit.
function rememberSoon() {
  clearTimeout(rememberSoon.timer);
  rememberSoon.timer = setTimeout(remember, 120);
}

function visit(place, hash, replaces = false) {
  remember();
  history[replaces ? "replaceState" : "pushState"](place, "", hash);
  render();
}

const go = (fields, replaces) => visit(null, addressOf(fields), replaces);

function follow(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  visit(...((link.dataset.view !== address.view && lastSeen[link.dataset.view]) || [null, link.getAttribute("href")]));
  // The link may be hidden now, and the keyboard must go on from what is shown.
  if (!byId(`${address.view}-view`).contains(document.activeElement) && !link.dataset.view) byId(`${address.view}-view`).focus({ preventScroll: true });
}

function expand() {
  const shown = address.view === "page" ? byId("evidence") : findingsView.current();
  shown?.querySelectorAll(".unfold, .others summary").forEach((control) => control.click());
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input[type=search], select")) return event.key === "Escape" && event.target.blur();
  const tabs = Array.from(document.querySelectorAll("nav a"), (tab, at) => [at + 1, () => tab.click()]);
  const keys = { ...Object.fromEntries(tabs), w: takeDecisions, e: expand, "?": () => byId("keys").showModal(), ...VIEWS[address.view].keys() };
  const action = event.key === "Enter" && event.target.matches(".finding, tr") ? keys.o : keys[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  // A key that is held down moves on, but decides only once.
  if (!event.repeat || "jkn".includes(event.key)) action();
  (event.repeat ? rememberSoon : remember)();
}

function linkUp() {
  for (const name of ["passages", "stems", "endings"]) wiki[name] = new Map(Object.entries(wiki[name]));
  wiki.functionTerms = new Set(wiki.functionTerms);
  wiki.unfolding = {};
  for (const [old, folded] of Object.entries(wiki.folding)) (wiki.unfolding[folded] ??= []).push(old);
  for (const page of wiki.pages) for (const finding of page.findings) finding.page = page;
  wiki.findings = wiki.order.map(([page, finding]) => wiki.pages[page].findings[finding]);
  wiki.findingById = new Map(wiki.findings.map((finding) => [finding.id, finding]));
  wiki.pageById = new Map(wiki.pages.map((page) => [page.id, page]));
}

byId("theme").onclick = () => {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
};

history.scrollRestoration = "manual";
byId("overview-view").hidden = !["", "#view=overview"].includes(location.hash);
window.ready = unpacked(byId("contents").textContent).then((contents) => {
  byId("contents").remove();
  wiki = contents;
  linkUp();
  loadDecisions();
  for (const view of Object.values(VIEWS)) view.start();
  Object.entries({ take: takeDecisions, "copy-marks": copyDecisions, forget: forgetDecisions, help: () => byId("keys").showModal() }).forEach(([id, action]) => (byId(id).onclick = action));
  document.addEventListener("click", follow);
  document.addEventListener("keydown", onKey);
  addEventListener("popstate", render);
  addEventListener("scroll", rememberSoon);
  addEventListener("storage", () => (loadDecisions(), showDecisions()));
  render();
  showDecisions();
});
