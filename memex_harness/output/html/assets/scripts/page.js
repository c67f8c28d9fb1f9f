// One page, sentence by sentence, beside the evidence for the chosen one.

const statusName = (status) => say(`STATUS_${status.toUpperCase()}`);

const pageView = {
  start() {
    const choose = ({ target }) => target.closest(".sentence") && this.choose(Number(target.closest(".sentence").dataset.at));
    byId("text").addEventListener("click", choose);
    byId("text").addEventListener("focusin", choose);
  },

  show(place) {
    const page = (this.page = wiki.pageById.get(address.page));
    [this.nodes, this.at] = [[], -1];
    byId("title").textContent = page?.title ?? say("PAGE_GONE", { page: address.page });
    fill(byId("about"), page && this.summaryOf(page));
    fill(byId("text"), page && (page.blocks.length ? this.blocksOf(page) : element("p.empty", {}, say("NO_SENTENCES"))));
    fill(byId("evidence"));
    scrollTo(0, place.y ?? 0);
    if (!this.nodes.length) return;
    const firstOf = (status) => page.sentences.findIndex((sentence) => sentence.status === status);
    const at = [Number(address.at), ...["unbacked", "uncertain", "traced"].map(firstOf), 0].find((at) => this.nodes[at]);
    this.choose(at);
    this.nodes[at].focus({ preventScroll: true });
    if (place.y === undefined && address.at) this.nodes[at].scrollIntoView({ block: "center" });
  },

  summaryOf({ id, counts, findings }) {
    const entry = (status) => element("li", {}, element(`i.sign.${status}`), element("b", {}, written(counts[status])), " ", statusName(status));
    const all = addressOf({ view: "findings", page: id, show: "critical,warning,uncertain,note" });
    return [
      element("p.caption", {}, element("code", {}, id), findings.length > 0 && [" · ", element("a", { href: all }, say("FINDINGS_OF_PAGE", { count: findings.length }))]),
      element("ul.legend", {}, [...FACT_STATUSES, "comment"].map(entry)),
    ];
  },

  sentenceOf(at, tag, contents) {
    const { status } = this.page.sentences[at];
    return (this.nodes[at] = element(`${tag}.sentence.${status}`, { "data-at": at, tabindex: -1 }, contents(element(`i.sign.${status}`, { role: "img", "aria-label": statusName(status) }))));
  },

  blocksOf({ title, blocks, sentences }) {
    const made = [];
    const within = (tag) => (made.at(-1)?.localName === tag ? made.at(-1) : made[made.push(element(tag)) - 1]);
    for (const { kind, text, sentences: [first, end] } of blocks) {
      const cellsOf = (tag, row, sign) => [element("td", {}, sign), row.split(" | ").map((cell) => element(tag, {}, cell))];
      const spans = () => sentences.slice(first, end).map(({ text }, at) => [this.sentenceOf(first + at, "span", (sign) => [sign, text]), " "]);
      if (kind === "row" || kind === "header") {
        const rows = sentences.slice(first, end).map(({ text }, at) => this.sentenceOf(first + at, "tr", (sign) => cellsOf("td", text, sign)));
        within("table").append(...(rows.length ? rows : [element("tr", {}, cellsOf(kind === "row" ? "td" : "th", text))]));
      } else if (kind === "item") within("ul").append(element("li", {}, text || spans()));
      else if (made.length || text !== title) made.push(element({ heading: "h3", quote: "blockquote" }[kind] ?? "p", {}, text || spans()));
    }
    return made;
  },

  choose(at) {
    if (at === this.at) return;
    this.nodes[this.at]?.removeAttribute("aria-current");
    this.nodes[this.at]?.setAttribute("tabindex", -1);
    this.nodes[at].setAttribute("aria-current", true);
    this.nodes[at].setAttribute("tabindex", 0);
    this.at = at;
    fill(byId("evidence"), this.evidenceFor(at));
    byId("evidence").scrollTop = 0;
    rememberSoon();
  },

  evidenceFor(at) {
    const { text, status, line, places, cause } = this.page.sentences[at];
    const about = this.page.findings.filter(({ sentences: [first, end] }) => first <= at && at < end);
    const [findings, notes] = [about.filter(({ level }) => level !== "note"), about.filter(({ level }) => level === "note")];
    const onCards = findings.flatMap(sourcesOf).flatMap(({ paragraphs }) => paragraphs.map(({ text }) => text)).join("\n");
    const [claim, terms] = [new Marked(text), termSet(termsOf(text))];
    const best = paragraphsAt(places[0]).map((paragraph) => paragraph.text).join("\n");
    if (best && status !== "traced") claim.paintLacking(best);
    const panelAt = (place, number) => {
      const excerpts = paragraphsAt(place).map((paragraph) => excerptOf(new Marked(paragraph.text).paintTerms("mark", terms)));
      const isNew = paragraphsAt(place).some((paragraph) => !onCards.includes(paragraph.text));
      return isNew && panelOf(number || onCards ? "other" : status === "traced" ? "source" : "closest", place, excerpts);
    };
    const panels = element("div.panels", {}, !findings.length && panelOf("page", "", element("p", {}, claim.paintTerms("mark", termSet(termsOf(best))).nodes())), places.map(panelAt));
    return [
      element("h3", {}, element(`span.status.${status}`, {}, element(`i.sign.${status}`), statusName(status)), element("small", {}, say("LINE", { line: `${line}` }))),
      !findings.length && element("p.detail", {}, cause || say(`MEANS_${status.toUpperCase()}`)),
      findings.map(cardOf),
      panels,
      legendOf(panels, { del: "MARK_NOT_IN_PASSAGE", mark: "MARK_IN_BOTH" }),
      notes.map(cardOf),
    ];
  },

  place() {
    if (this.at >= 0) address.at = this.at;
    return { y: scrollY };
  },

  keys() {
    const select = (at) => {
      this.nodes[at]?.focus({ preventScroll: true });
      this.nodes[at]?.scrollIntoView({ block: "nearest" });
      if (this.nodes[at]) this.choose(at);
    };
    const cards = Array.from(byId("evidence").querySelectorAll(".finding"));
    const undecided = () => cards.find((card) => !card.dataset.decision && card.dataset.level !== "note");
    const next = () => {
      const at = this.page.sentences.findIndex(({ status }, at) => at > this.at && ["uncertain", "unbacked"].includes(status));
      return at < 0 ? tell(say("NO_MORE")) : select(at);
    };
    const card = document.activeElement.closest(".finding") ?? undecided() ?? cards[0];
    const onCard = card && cardKeys(card, () => (undecided() ? undecided().focus() : next()));
    return this.nodes.length ? { ...onCard, j: () => select(this.at + 1), k: () => select(this.at - 1), n: next } : {};
  },
};
