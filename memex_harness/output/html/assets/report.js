"use strict";

const BATCH = 40;
const byId = (id) => document.getElementById(id);
const plain = (text) => text.normalize("NFKC").toLowerCase();

byId("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
});

function offerFilters(form) {
  const findings = Array.from(byId("findings").children, (element) => ({ element, ...element.dataset }));
  const boxes = Array.from(form.querySelectorAll("[name=severity]"));
  const [search, kind, pageChip, more, count] = ["search", "kind", "page", "more", "count"].map(byId);
  let page = "";
  let matching = [];
  let shown = 0;

  const textOf = (finding) => (finding.text ??= plain(`${finding.kind} ${finding.element.textContent}`));

  // Only the findings scrolled to are laid out, which is what keeps thousands of them quick.
  function showUpTo(end) {
    for (const finding of matching.slice(shown, end)) finding.element.classList.add("shown");
    shown = Math.min(end, matching.length);
    more.hidden = shown === matching.length;
  }

  function filter() {
    const words = plain(search.value).split(/\s+/).filter(Boolean);
    const severities = new Set(boxes.filter((box) => box.checked).map((box) => box.value));
    for (const finding of matching.slice(0, shown)) finding.element.classList.remove("shown");
    matching = findings.filter(
      (finding) =>
        severities.has(finding.severity) &&
        (!kind.value || finding.kind === kind.value) &&
        (!page || finding.slug === page) &&
        words.every((word) => textOf(finding).includes(word)),
    );
    shown = 0;
    showUpTo(BATCH);
    pageChip.textContent = page;
    pageChip.hidden = !page;
    count.value = count.dataset.text
      .replace("{shown}", matching.length.toLocaleString("en"))
      .replace("{all}", findings.length.toLocaleString("en"));
  }

  // A kind that was asked for by name must show, though all its findings are of a severity that is switched off.
  function revealKind() {
    const present = new Set(findings.filter((finding) => finding.kind === kind.value).map((finding) => finding.severity));
    const own = boxes.filter((box) => present.has(box.value));
    if (!own.some((box) => box.checked)) own.forEach((box) => (box.checked = true));
  }

  function refilter() {
    filter();
    const top = count.getBoundingClientRect().top + scrollY - form.offsetHeight;
    if (scrollY > top) scrollTo(0, top);
  }

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", (event) => {
    if (event.target === kind) revealKind();
    refilter();
  });
  document.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-page], button[data-kind], #page");
    if (!button) return;
    page = button.dataset.page ?? "";
    if (button !== pageChip) [kind.value, search.value] = [button.dataset.kind ?? "", ""];
    revealKind();
    refilter();
    form.scrollIntoView({ block: "start" });
  });
  more.addEventListener("click", () => showUpTo(shown + BATCH));
  new IntersectionObserver((entries) => entries.at(-1).isIntersecting && more.click(), { rootMargin: "600px" }).observe(more);
  addEventListener("beforeprint", () => showUpTo(matching.length));
  addEventListener("pageshow", filter);
  filter();
}

if (byId("filters")) offerFilters(byId("filters"));
