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

// Around the words that the scanner picked out, or else where the marks are thickest.
function openPart({ text, tags }, picked) {
  const scale = HAN.test(text) ? 0.4 : 1;
  if (text.length <= SHOWN_WHOLE * scale) return [0, text.length];
  const room = SHOWN_OF_LONG * scale;
  let [start, end] = picked ?? [0, 0];
  for (let at = 0, held = 0, most = 0; !picked && at < text.length; at++) {
    held += Boolean(tags[at]) - Boolean(tags[at - room / 2]);
    if (held > most) [most, start, end] = [held, Math.max(0, at - room / 2), at + 1];
  }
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
