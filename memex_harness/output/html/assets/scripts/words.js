// Marks the words in which a sentence and a passage agree or differ, and finds the words of a search.

const HAN = /\p{Script=Han}/u;
const WORD = /\p{Script=Han}+|\d+(?:[.,]\d+)*|[^\P{L}\p{Script=Han}]+/gu;

// Without case, width, accents or traditional forms. Every character keeps its offset.
const fold = (text) => text.replace(/[A-Z\u0080-\uffff]/g, (old) => (old <= "Z" ? old.toLowerCase() : (wiki.folding[old] ?? old)));

// The stems, numbers and pairs of Chinese characters that say something, each with its span.
function termsOf(text) {
  const terms = [];
  const add = (term, start, end, parts) => parts.every((part) => wiki.functionTerms.has(part)) || terms.push({ term, span: [start, end] });
  for (const { 0: word, index } of fold(text).matchAll(WORD)) {
    if (HAN.test(word)) {
      for (let at = 0; at + 1 < word.length; at++) add(word.slice(at, at + 2), index + at, index + at + 2, [word[at], word[at + 1]]);
    } else {
      const term = wiki.stems.get(word) ?? word.replaceAll(",", "");
      add(term, index, index + word.length, [term]);
    }
  }
  return terms;
}

const termSet = (terms) => new Set(terms.map(({ term }) => term));

// A text, and for each character the tag of its mark: `del`, `ins`, `mark` or none.
class Marked {
  constructor(text) {
    Object.assign(this, { text, tags: new Array(text.length).fill("") });
  }

  paint(tag, spans) {
    for (const [start, end] of spans) this.tags.fill(tag, start, end);
    return this;
  }

  paintTerms(tag, wanted) {
    return this.paint(tag, termsOf(this.text).filter(({ term }) => wanted.has(term)).map(({ span }) => span));
  }

  // A Chinese character is lacking only if it is in no pair that the other text has.
  paintLacking(other) {
    const [known, terms] = [termSet(termsOf(other)), termsOf(this.text)];
    const spansOf = (isKnown) => terms.filter(({ term }) => known.has(term) === isKnown).map(({ span }) => span);
    const [text, folded] = [fold(this.text), fold(other)];
    this.paint("del", spansOf(false)).paint("", spansOf(true));
    for (let at = 0; at < text.length; at++) if (wiki.functionTerms.has(text[at]) && HAN.test(text[at]) && this.isAtEdge(at)) this.tags[at] = "";
    for (let at = 0; at < text.length; at++) {
      if (HAN.test(text[at]) && !this.tags[at - 1] && !this.tags[at + 1] && folded.includes(text[at])) this.tags[at] = "";
    }
    return this;
  }

  isAtEdge(at) {
    return !this.tags[at - 1] || !this.tags[at + 1];
  }

  nodes(start = 0, end = this.text.length) {
    const tagAt = (at) => this.tags[at] || (this.text[at] === " " && this.tags[at - 1] === this.tags[at + 1] && this.tags[at - 1]) || "";
    const nodes = [];
    for (let from = start, at = start + 1; at <= end; at++) {
      if (at < end && tagAt(at) === tagAt(from)) continue;
      const run = this.text.slice(from, at);
      nodes.push(tagAt(from) ? element(tagAt(from), {}, run) : run);
      from = at;
    }
    return nodes;
  }
}

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
const SPACED_LETTER = "[\\p{Script=Latin}\\p{Script=Greek}\\p{Script=Cyrillic}]";

// One pattern for each word and each phrase in quotation marks. The wiki's text is too much to fold, so each
// character of the search stands for all that fold to it, and any punctuation for any other.
function patternsOf(query, lastIsUnfinished) {
  const sameSort = (character) => (/\d/.test(character) ? "\\d" : new RegExp(SPACED_LETTER, "u").test(character) && SPACED_LETTER);
  const anyForm = (character) => (wiki.unfolding[character] ? `(?:${[character, ...wiki.unfolding[character]].map(escaped).join("|")})` : escaped(character));
  const bare = (part) => part.trim().replace(/^\p{Ps}+(?=.)|(?<=.)\p{Pe}+$/gu, "");
  const parts = Array.from(fold(query).matchAll(/["\p{Pi}\u300c]([^"\p{Pf}\u300d]*)["\p{Pf}\u300d]?|(\S+)/gu), (part) => bare(part[1] ?? part[2]));
  return parts.filter(Boolean).map((part, number, all) => {
    const [first, last] = [sameSort(part[0]), sameSort(part.at(-1))];
    const words = part.split(/(?<=[\p{L}\p{N}])[\p{P}\s]+(?=[\p{L}\p{N}])|\s+/u).map((word) => Array.from(word, anyForm).join(""));
    const isOpen = lastIsUnfinished && number === all.length - 1;
    return new RegExp(`${first ? `(?<!${first})` : ""}${words.join("[\\p{P}\\s]+")}${last && !isOpen ? `(?!${last})` : ""}`, "giu");
  });
}

function rangeIn(parent, start, end) {
  const [walker, range] = [document.createTreeWalker(parent, NodeFilter.SHOW_TEXT), new Range()];
  for (let at = 0, node; at < end && (node = walker.nextNode()); at += node.length) {
    if (at <= start) range.setStart(node, Math.min(start - at, node.length));
    range.setEnd(node, Math.min(end - at, node.length));
  }
  return range;
}
