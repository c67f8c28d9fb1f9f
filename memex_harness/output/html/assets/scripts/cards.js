// One finding: the page's words in their context, beside the source's.

const kindOf = (finding) => wiki.kinds[finding.kind];
const levelOf = (finding) => say(`LEVEL_${finding.level.toUpperCase()}`);

const NEIGHBOURS_LENGTH = 220;

// The finding's words in their sentence, after the sentence before and with the next one of their paragraph.
function contextOf({ page, content, sentences: [first, end] }) {
  if (first === end) return ["", content, ""];
  const runsOnAt = (at) => page.blocks.some(({ sentences: [from, to] }) => from < at && at < to);
  // Each item or row keeps a line of its own.
  const own = page.sentences.slice(first, end).map(({ text }, at) => (at ? (runsOnAt(first + at) ? " " : "\n") : "") + text).join("");
  const at = own.replaceAll("\n", " ").indexOf(content);
  const [head, tail] = at < 0 ? ["", ""] : [own.slice(0, at), own.slice(at + content.length)];
  // Such as a malformed citation, which the sentence's plain text leaves out.
  const standsApart = at < 0 && content.length < own.length / 2;
  const room = NEIGHBOURS_LENGTH * (HAN.test(own) ? 0.4 : 1);
  const before = standsApart ? own : (page.sentences[first - 1]?.text ?? "");
  const after = runsOnAt(end) ? page.sentences[end].text : "";
  const lead = before.length > room ? `…${before.slice(-room).replace(/^\S{0,20}\s/, "")}` : before;
  const rest = after.length > room / 2 ? `${after.slice(0, room / 2).replace(/\s\S{0,20}$/, "")}…` : after;
  const gap = HAN.test(own) ? "" : " ";
  return [(lead + (standsApart || runsOnAt(first) ? gap : "\n") + head).trimStart(), at < 0 ? content : own.slice(at, at + content.length), (tail + gap + rest).trimEnd()];
}

// What stands beside the page's words: each passage with its role.
function sourcesOf(finding) {
  // A citation that is only to be respelt needs no look at the source.
  if (finding.kind === "FORMAT_ERROR" && finding.repaired.length) return [];
  const at = (role, place) => ({ role, place, paragraphs: paragraphsAt(place) });
  const holdsEvidence = ({ paragraphs }) => paragraphs.some(({ text }) => spanOf(finding.evidence, text));
  // A citation of a whole source has no passage to show.
  const sources = [at("cited", finding.cited)].filter(({ paragraphs }) => paragraphs.length || finding.absence);
  if (finding.suggested) sources.push(at("suggested", finding.suggested));
  if (finding.level !== "note" && !sources.some(({ paragraphs }) => paragraphs.length)) {
    const closest = finding.page.sentences.slice(...finding.sentences).flatMap(({ places }) => places.map((place) => at("closest", place)));
    if (closest.length) sources.push(closest.find(holdsEvidence) ?? closest[0]);
  }
  const isShown = sources.some(holdsEvidence) || (!finding.theirs.length && sources.some(({ paragraphs }) => paragraphs.length));
  if (finding.evidence && finding.evidence !== finding.content && !isShown) {
    sources.push({ role: "evidence", place: "", paragraphs: [{ name: "", text: finding.evidence }] });
  }
  return sources;
}

// All that its card shows, and nothing else, for a search.
function textsOf(finding) {
  const sources = sourcesOf(finding).flatMap(({ place, paragraphs }) => [place, ...paragraphs.flatMap(({ name, text }) => (paragraphs.length > 1 ? [name, text] : [text]))]);
  return [kindOf(finding), finding.page.id, finding.id, finding.cited, finding.detail, contextOf(finding).join(""), finding.repaired.join(""), ...sources];
}

// Python counts code points, and JavaScript counts their halves.
function inUnits(spans, text, shift = 0) {
  const characters = Array.from(text);
  return spans.map((span) => span.map((edge) => shift + characters.slice(0, edge).join("").length));
}

// The closest passage is only a guess, so the next best are a click away.
function otherPlacesOf({ page, content, sentences }, shown) {
  const places = [...new Set(page.sentences.slice(...sentences).flatMap(({ places }) => places))].filter((place) => place !== shown);
  const excerptsAt = (place) => paragraphsAt(place).map(({ text }) => excerptOf(new Marked(text).paintTerms("mark", termSet(termsOf(content))), null, place));
  const ontoggle = ({ target }) => fill(target.lastChild, places.map(excerptsAt));
  return places.length > 0 && element("details.others", { ontoggle }, element("summary", {}, say("OTHER_PLACES", { count: places.length })), element("div"));
}

// A scanner that knows which words are at fault has said so. Otherwise all that the source lacks is marked.
function comparisonOf(finding) {
  const sources = sourcesOf(finding);
  const [before, words, after] = contextOf(finding);
  const claim = new Marked(words);
  const isPinpointed = finding.ours.length + finding.theirs.length > 0;
  const heldTo = sources.find(({ role, paragraphs }) => role === "cited" && paragraphs.length) ?? sources.find(({ role }) => role !== "cited" && (role !== "suggested" || !finding.absence));
  const heldText = heldTo?.paragraphs.map(({ text }) => text).join("\n") ?? "";
  if (isPinpointed) claim.paint("del", inUnits(finding.ours, finding.content));
  else if (heldText) claim.paintLacking(heldText);
  const terms = termsOf(finding.content);
  const faulted = termSet(terms.filter(({ span }) => claim.tags.slice(...span).includes("del")));
  const sound = termSet(terms.filter(({ term }) => !faulted.has(term)));

  function excerptIn({ name, text }, source) {
    const [marked, picked] = [new Marked(text), spanOf(finding.evidence, text)];
    if (picked && finding.theirs.length) marked.paint("ins", inUnits(finding.theirs, finding.evidence, picked[0]));
    else marked.paintTerms("ins", isPinpointed || source === heldTo ? new Set() : faulted).paintTerms("mark", sound);
    return excerptOf(marked, picked, source.paragraphs.length > 1 && name);
  }

  const said = element("p.text", {}, element("span.context", {}, before), element("span.claim", {}, claim.nodes()), element("span.context", {}, after));
  const contentsOf = (source) => (source.paragraphs.length ? source.paragraphs.map((each) => excerptIn(each, source)) : element("p.absent", {}, say(`PLACE_${(finding.absence || "missing").toUpperCase()}`)));
  const citing = sources[0]?.role === "cited" || finding.kind === "FORMAT_ERROR" ? "" : finding.cited;
  const panels = element("div.panels", {}, panelOf(citing ? "citing" : "page", citing, said), sources.map((source) => panelOf(source.role, source.place, contentsOf(source), source.role === "closest" && otherPlacesOf(finding, source.place))));
  const lacks = heldTo?.role === "cited" ? "MARK_NOT_IN_CITED" : "MARK_NOT_IN_PASSAGE";
  const names = isPinpointed ? { del: "MARK_AT_FAULT", ins: "MARK_SOURCE_WORDING" } : { del: lacks, ins: "MARK_IN_SUGGESTED" };
  return [panels, legendOf(panels, { ...names, mark: "MARK_IN_BOTH" })];
}

function repairOf({ id, repair, repaired: [before, added, after] }) {
  if (added === undefined) return null;
  const command = element("code.command", {}, `${wiki.commands.fix} ${id}`);
  return panelOf(
    repair ? "repaired" : "corrected", "",
    element("p.text", {}, before, element("b", {}, added), after),
    repair && element("p.run", {}, element("small", {}, say(`REPAIR_${repair.toUpperCase()}`)), command, keyButton("copy", say("COPY"), "c", () => copy(command))),
  );
}

function cardOf(finding) {
  const { id, level, page } = finding;
  const inPage = addressOf({ view: "page", page: page.id, at: finding.sentences[0] });
  const decider = (decision, label, key) => keyButton(decision, say(label), key, () => decide(finding, decisions[id] === decision ? null : decision));
  const card = element(
    "article.finding", { "data-id": id, "data-level": level, "data-kind": finding.kind, tabindex: -1 },
    element(
      "h3", {},
      element("span.badge", {}, level !== "uncertain" && say("LABELLED", { label: levelOf(finding) }), element("span.text", {}, kindOf(finding))),
      element("a.in-page", { href: inPage, title: say("KEY_OPEN") }, element("span.text", {}, page.id), " ", element("small", {}, say("LINE", { line: `${finding.line}` }))),
      element("a.link", { href: addressOf({ finding: id }), title: say("LINK") }, "#", element("span.text", {}, id)),
    ),
    element("p.detail.text", {}, finding.detail),
    comparisonOf(finding),
    repairOf(finding),
    element("p.decide", {}, decider("real", level === "uncertain" ? "NOT_BACKED" : "REAL_FAULT", "r"), decider("false", level === "uncertain" ? "BACKED" : "FALSE_ALARM", "f")),
  );
  showDecision(card);
  return card;
}
