"use strict";

const BATCH = 40;
const byId = (id) => document.getElementById(id);
const filled = (element, counts) => element.dataset.text.replace(/\{(\w+)\}/g, (_, name) => counts[name].toLocaleString("en"));

byId("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
});

// Folds case, width, accents and traditional forms. Every character keeps its offset.
function folderOf(pairs) {
  const table = new Map();
  for (let at = 0; at < pairs.length; at += 2) table.set(pairs[at], pairs[at + 1]);
  return (text) => text.replace(/[A-Z\u0080-\uffff]/g, (old) => (old <= "Z" ? old.toLowerCase() : (table.get(old) ?? old)));
}

// One pattern for each word and each phrase in quotation marks. A word of a spaced script matches whole.
function patternsOf(query, lastIsUnfinished) {
  const letter = "[\\p{Script=Latin}\\p{Script=Greek}\\p{Script=Cyrillic}]";
  const sameSort = (character) => (/\d/.test(character) ? "\\d" : new RegExp(letter, "u").test(character) && letter);
  const parts = Array.from(query.matchAll(/["“「]([^"”」]*)["”」]?|(\S+)/g), (part) => (part[1] ?? part[2]).trim()).filter(Boolean);
  return parts.map((part, number) => {
    const [first, last] = [sameSort(part[0]), sameSort(part.at(-1))];
    const words = part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
    const isOpen = lastIsUnfinished && number === parts.length - 1;
    return new RegExp(`${first ? `(?<!${first})` : ""}${words}${last && !isOpen ? `(?!${last})` : ""}`, "gu");
  });
}

function rangeIn(element, start, end) {
  const [walker, range] = [document.createTreeWalker(element, NodeFilter.SHOW_TEXT), new Range()];
  for (let at = 0, node; at < end && (node = walker.nextNode()); at += node.length) {
    if (at <= start) range.setStart(node, Math.min(start - at, node.length));
    range.setEnd(node, Math.min(end - at, node.length));
  }
  return range;
}

function unfold(excerpt, isOpen) {
  excerpt.classList.toggle("open", isOpen);
  excerpt.querySelector(".unfold").setAttribute("aria-expanded", isOpen);
}

function offerFilters(form) {
  const findings = Array.from(byId("findings").children, (element) => ({ element, ...element.dataset }));
  const boxes = Array.from(form.querySelectorAll("[name=level]"));
  const levelsOf = (chosen) => boxes.filter(chosen).map((box) => box.value).join();
  const [search, kind, more, count, reveal, clear] = ["search", "kind", "more", "count", "reveal", "clear"].map(byId);
  const fold = folderOf(form.dataset.folding);
  const highlight = CSS.highlights ? CSS.highlights.set("found", new Highlight()).get("found") : new Set();
  // The view is what the address says, so reloading, going back and sharing all keep it.
  const START = { q: "", kind: "", page: "", finding: "", show: levelsOf((box) => box.defaultChecked) };
  let [view, patterns, matching, shown] = [START, [], [], 0];

  const textsOf = (finding) => Array.from(finding.element.querySelectorAll(".text"));
  const textOf = (finding) => (finding.text ??= fold([finding.kind, ...textsOf(finding).map((each) => each.textContent)].join("\0")));

  function highlightIn(finding) {
    for (const element of patterns.length ? textsOf(finding) : []) {
      const text = fold(element.textContent);
      for (const found of patterns.flatMap((pattern) => [...text.matchAll(pattern)])) {
        const range = rangeIn(element, found.index, found.index + found[0].length);
        const isFolded = [range.startContainer, range.endContainer].some((node) => node.parentElement.closest(".rest"));
        if (isFolded) unfold(element.closest(".excerpt"), true);
        highlight.add(range);
      }
    }
  }

  // Only the findings scrolled to are laid out, which is what keeps thousands of them quick.
  function showUpTo(end) {
    for (const finding of matching.slice(shown, end)) {
      finding.element.classList.add("shown");
      highlightIn(finding);
    }
    shown = Math.min(end, matching.length);
    more.hidden = shown === matching.length;
  }

  // While the last word is still being typed, it is taken as the start of one.
  function searched() {
    for (const lastIsUnfinished of [false, true]) {
      patterns = patternsOf(fold(view.q), lastIsUnfinished);
      const found = findings.filter((finding) => patterns.every((pattern) => textOf(finding).search(pattern) >= 0));
      if (found.length) return found;
    }
    return [];
  }

  function render() {
    view = { ...START, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
    const levels = view.show.split(",");
    for (const finding of matching.slice(0, shown)) finding.element.classList.remove("shown");
    highlight.clear();
    const found = searched();
    matching = found.filter(
      (finding) =>
        (view.finding ? finding.id === view.finding : levels.includes(finding.level)) &&
        (!view.kind || finding.kind === view.kind) &&
        (!view.page || finding.slug === view.page),
    );
    shown = 0;
    showUpTo(BATCH);
    if (search.value !== view.q) search.value = view.q;
    kind.value = view.kind;
    for (const box of boxes) box.checked = levels.includes(box.value);
    for (const name of ["page", "finding"]) Object.assign(byId(name), { textContent: view[name], hidden: !view[name] });
    const hidden = patterns.length ? found.length - matching.length : 0;
    Object.assign(reveal, { textContent: filled(reveal, { hidden }), hidden: !hidden });
    count.value = filled(count, { shown: matching.length, all: findings.length });
    clear.hidden = Object.keys(START).every((name) => view[name] === START[name]);
    byId("none").hidden = matching.length > 0;
  }

  function go(changes, replaces = false) {
    const next = { ...view, finding: "", ...changes };
    const address = `#${new URLSearchParams(Object.keys(START).filter((name) => next[name] !== START[name]).map((name) => [name, next[name]]))}`;
    if (address !== (location.hash || "#")) history[replaces ? "replaceState" : "pushState"](null, "", address);
    render();
    const top = count.getBoundingClientRect().top + scrollY - form.offsetHeight;
    if (scrollY > top) scrollTo(0, top);
  }

  // A kind that was asked for by name must show, though all its findings are of a level that is switched off.
  function withKind(name) {
    const present = new Set(findings.filter((finding) => finding.kind === name).map((finding) => finding.level));
    const isShown = boxes.some((box) => box.checked && present.has(box.value));
    return { kind: name, show: levelsOf((box) => box.checked || (!isShown && present.has(box.value))) };
  }

  // The control that was used may be gone or far above, so the focus goes with the eye.
  function turnToResults() {
    count.focus({ preventScroll: true });
    count.scrollIntoView({ block: "start" });
  }

  function changesBy(control) {
    if (control.dataset.page) return { page: control.dataset.page };
    if (control.dataset.kind) return withKind(control.dataset.kind);
    if (control === reveal) return { ...START, q: view.q, show: levelsOf(() => true) };
    if (control === clear) return START;
    if (control.matches(".link")) return { ...START, finding: control.closest(".finding").dataset.id };
    return control.matches(".chip") ? { [control.id]: "" } : null;
  }

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target }) => {
    if (target === search) go({ q: search.value }, Boolean(view.q));
    else go(target === kind ? withKind(kind.value) : { show: levelsOf((box) => box.checked) });
  });
  document.addEventListener("click", (event) => {
    const control = event.target.closest("button, .link");
    if (control?.matches(".unfold")) unfold(control.parentElement, control.getAttribute("aria-expanded") !== "true");
    const changes = control && !(event.ctrlKey || event.metaKey) && changesBy(control);
    if (!changes) return;
    event.preventDefault();
    go(changes);
    turnToResults();
  });
  more.addEventListener("click", () => {
    const next = matching[shown];
    showUpTo(shown + BATCH);
    next.element.focus();
  });
  const showOnApproach = (entries) => entries.at(-1).isIntersecting && document.activeElement !== more && showUpTo(shown + BATCH);
  new IntersectionObserver(showOnApproach, { rootMargin: "600px" }).observe(more);
  addEventListener("beforeprint", () => showUpTo(matching.length));
  addEventListener("hashchange", render);
  addEventListener("pageshow", render);
  render();
  if (!clear.hidden) turnToResults();
}

if (byId("filters")) offerFilters(byId("filters"));
