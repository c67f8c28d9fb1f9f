// The list of findings, with its search and filters.

const findingsView = {
  start() {
    this.found = CSS.highlights ? CSS.highlights.set("found", new Highlight()).get("found") : new Set();
    this.list = new LazyList(byId("cards"), 15, "start", (finding) => this.highlighted(cardOf(finding)));
    this.boxes = Array.from(byId("filters").querySelectorAll("[name=level]"));
    this.usualLevels = this.boxes.filter((box) => box.defaultChecked).map((box) => box.value);
    byId("filters").onsubmit = (event) => (event.preventDefault(), this.list.select(0));
    byId("filters").oninput = ({ target }) => {
      const show = this.boxes.filter((box) => box.checked).map((box) => box.value).join() || "none";
      go({ ...this.filters(), ...(target.name === "level" ? { show } : { [target.name]: target.value }) }, target.name === "q" && Boolean(address.q));
    };
    addEventListener("beforeprint", () => address.view === "findings" && this.list.extendTo(Math.min(this.list.items.length, this.list.first + 2000)));
  },

  filters() {
    const { q, kind, page } = address;
    return { view: "findings", q, kind, page, show: `${this.levels}` === `${this.usualLevels}` ? "" : this.levels.join() };
  },

  // While the last word is still being typed, it is taken as the start of one.
  searched(query = "") {
    if (query === this.query) return this.matches;
    for (const lastIsUnfinished of [false, true]) {
      this.patterns = patternsOf(query, lastIsUnfinished);
      const holds = (finding, pattern) => (finding.texts ??= textsOf(finding)).some((text) => text.search(pattern) >= 0);
      this.matches = wiki.findings.filter((finding) => this.patterns.every((pattern) => holds(finding, pattern)));
      if (this.matches.length) break;
    }
    this.query = query;
    return this.matches;
  },

  highlighted(card) {
    for (const part of this.patterns.length ? card.querySelectorAll(".text") : []) {
      for (const found of this.patterns.flatMap((pattern) => [...part.textContent.matchAll(pattern)])) {
        const range = rangeIn(part, found.index, found.index + found[0].length);
        if ([range.startContainer, range.endContainer].some((node) => node.parentElement.closest(".rest"))) unfold(part.closest(".excerpt"), true);
        this.ranges.push(range);
      }
    }
    // A range can be highlighted only once its card is in the document.
    queueMicrotask(() => this.ranges.splice(0).forEach((range) => this.found.add(range)));
    return card;
  },

  show(place) {
    const wanted = wiki.findingById.get(address.finding);
    this.levels = address.show?.split(",") ?? this.usualLevels;
    if (wanted && !this.levels.includes(wanted.level)) this.levels = [...this.levels, wanted.level];
    const tests = {
      level: (finding) => this.levels.includes(finding.level),
      kind: (finding) => !address.kind || finding.kind === address.kind,
      page: (finding) => !address.page || finding.page.id === address.page,
    };
    const searched = this.searched(address.q);
    const passing = (waived) => Object.keys(tests).reduce((left, name) => (name === waived ? left : left.filter(tests[name])), searched);
    const matching = passing();
    this.showFilters(passing);
    this.showNotices(matching, address.q ? searched.length - matching.length : passing("level").length * !matching.length);
    this.found.clear();
    this.ranges = [];
    this.list.showAt(matching, place.id ? place : { id: wanted?.id, top: sightLimits()[0] });
    this.showProgress();
    const current = matching.findIndex(({ id }) => id === (place.current ?? wanted?.id));
    this.list.nodeAt(current)?.focus({ preventScroll: true });
  },

  // Each count is of what choosing it would show, with the other filters as they are.
  showFilters(passing) {
    const countsOf = (name, keyOf) => passing(name).reduce((counts, each) => counts.set(keyOf(each), (counts.get(keyOf(each)) ?? 0) + 1), new Map());
    const levels = countsOf("level", ({ level }) => level);
    for (const box of this.boxes) {
      box.checked = this.levels.includes(box.value);
      box.parentElement.querySelector("small").textContent = written(levels.get(box.value) ?? 0);
    }
    for (const [name, keyOf, labelOf] of [["kind", ({ kind }) => kind, (kind) => wiki.kinds[kind] ?? kind], ["page", ({ page }) => page.id, String]]) {
      const [select, counts] = [byId(name), countsOf(name, keyOf)];
      if (address[name] && !counts.has(address[name])) counts.set(address[name], 0);
      const options = [...counts].sort((one, other) => other[1] - one[1]).map(([key, count]) => new Option(`${labelOf(key)} (${written(count)})`, key));
      fill(select, select.options[0], options);
      select.value = address[name] ?? "";
    }
    if (byId("search").value !== (address.q ?? "")) byId("search").value = address.q ?? "";
  },

  showNotices(matching, hidden) {
    const { view, ...filters } = this.filters();
    const everything = { show: this.boxes.map((box) => box.value).join(), view, ...(address.q ? { q: address.q } : { kind: address.kind, page: address.page }) };
    byId("count").value = say("FINDINGS_SHOWN", { shown: matching.length, all: wiki.findings.length });
    Object.assign(byId("reveal"), { textContent: say("REVEAL", { hidden }), hidden: !hidden, href: addressOf(everything) });
    byId("clear").hidden = !Object.values(filters).some(Boolean);
    byId("none").hidden = matching.length > 0;
    const [isGone, ending] = [address.finding && !wiki.findingById.has(address.finding), wiki.endings.get(address.finding)];
    Object.assign(byId("gone"), { hidden: !isGone, textContent: say(ending ? "FINDING_ENDED" : "FINDING_GONE", { id: address.finding, ending }) });
  },

  showProgress() {
    const { items } = this.list;
    const done = items.filter(({ id }) => decisions[id]).length;
    byId("done").value = say("DONE", { done, all: items.length });
    Object.assign(byId("progress"), { max: items.length || 1, value: done });
  },

  current() {
    const card = document.activeElement.closest("#cards .finding");
    return card && isInSight(card) ? card : null;
  },

  place() {
    // Once the linked card is left behind, the address must change, so that pasting the link again brings it back.
    const linked = Array.prototype.find.call(byId("cards").children, (card) => card.dataset.id === address.finding);
    if (wiki.findingById.has(address.finding) && !(linked && isInSight(linked))) address = this.filters();
    return { ...this.list.place(), current: this.current()?.dataset.id };
  },

  keys() {
    const [card, list] = [this.current(), this.list];
    const search = () => byId("search").select() ?? byId("search").focus();
    if (!card) {
      // Nothing is decided unseen: the first key only chooses a card.
      const choose = () => list.select(list.firstInSight() ? list.indexOf(list.firstInSight()) : list.first);
      return { j: choose, k: choose, n: () => this.selectUndecided(-1), r: choose, f: choose, "/": search };
    }
    const at = list.indexOf(card);
    const next = () => this.selectUndecided(at);
    const open = () => card.querySelector(".in-page").click();
    return { ...cardKeys(card, next), j: () => list.select(at + 1), k: () => list.select(at - 1), n: next, o: open, "/": search };
  },

  selectUndecided(after) {
    const { items } = this.list;
    const next = items.findIndex(({ id }, at) => at > after && !decisions[id]);
    if (next >= 0) this.list.select(next);
    else tell(say(items.every(({ id }) => decisions[id]) ? "ALL_DECIDED" : "NO_MORE"));
  },
};
