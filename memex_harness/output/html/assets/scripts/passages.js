// A source's text, as a card and a page's side pane show it.

// In English characters. Chinese says as much in two fifths of them.
const SHOWN_WHOLE = 800;
const SHOWN_OF_LONG = 520;

// The paragraphs at a place, each with its own name. Places overlap, so each line of the sources is stored once.
function paragraphsAt(place) {
  return (wiki.passages.get(place) ?? []).map(([name, lines]) => ({ name, text: lines.map((line) => wiki.lines[line]).join("\n") }));
}

function spanOf(words, text) {
  const at = words ? text.replaceAll("\n", " ").indexOf(words) : -1;
  return at < 0 ? null : [at, at + words.length];
}

// The span of at most this length in which the marked words, each counted once, are longest.
function thickestMarks({ text, tags }, length) {
  const hits = termsOf(text).filter(({ span }) => tags[span[0]]);
  let [best, most, first] = [[0, 0], 0, 0];
  hits.forEach(({ span: [, end] }, last) => {
    while (first < last && end - hits[first].span[0] > length) first++;
    const held = [...termSet(hits.slice(first, last + 1))].join("").length;
    if (held > most) [best, most] = [[hits[first].span[0], end], held];
  });
  return best;
}

// Of a long passage, what is not folded away: the words that the scanner picked out, if any, and some on each side.
function openPart(marked, picked) {
  const { text } = marked;
  const scale = HAN.test(text) ? 0.4 : 1;
  if (text.length <= SHOWN_WHOLE * scale) return [0, text.length];
  const room = SHOWN_OF_LONG * scale;
  const [start, end] = picked ?? thickestMarks(marked, room * 0.8);
  const margin = Math.max(0, room - (end - start)) >> 1;
  const atSpace = (at) => (at <= 0 || at >= text.length ? at : at - (/\s(\S*)$/.exec(text.slice(Math.max(0, at - 20), at))?.[1].length ?? 0));
  return [Math.max(0, atSpace(start - margin)), Math.min(text.length, Math.max(end, atSpace(end + margin)))];
}

function unfold(excerpt, isOpen) {
  excerpt.classList.toggle("open", isOpen);
  excerpt.querySelector(".unfold").setAttribute("aria-expanded", isOpen);
}

function excerptOf(marked, picked, name) {
  const [start, end] = openPart(marked, picked);
  const rest = (from, to) => from < to && element("span.rest", {}, element("span", {}, marked.nodes(from, to)));
  const toggle = () => unfold(excerpt, !excerpt.classList.contains("open"));
  const excerpt = element(
    "div.excerpt", {},
    name && element("code.text", {}, name),
    element("p.text", {}, rest(0, start), marked.nodes(start, end), rest(end, marked.text.length)),
    end - start < marked.text.length && element("button.unfold", { "aria-expanded": false, onclick: toggle }, say("WHOLE_PASSAGE")),
  );
  return excerpt;
}

function panelOf(role, place, ...contents) {
  const heading = element("h4", {}, say(`PANEL_${role.toUpperCase()}`), " ", place && element("code.text", {}, place));
  return element(`div.panel.${role}`, {}, heading, contents);
}

// It names only the marks that are there.
function legendOf(marked, names) {
  const used = Object.entries(names).filter(([tag]) => marked.querySelector(tag));
  return element("p.marks", {}, used.map(([tag, name]) => [element(tag, {}, say(name)), " "]));
}
