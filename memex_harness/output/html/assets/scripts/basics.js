"use strict";

// What `contents.py` packed. The scripts of this folder are joined into one, and share their names.
let wiki;

async function unpacked(base64) {
  const packed = atob(base64);
  const bytes = new Uint8Array(packed.length);
  for (let at = 0; at < packed.length; at++) bytes[at] = packed.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

const byId = (id) => document.getElementById(id);
const written = (value) => (typeof value === "number" ? value.toLocaleString("en") : value);
const say = (name, fields = {}) => wiki.messages[name].replace(/\{(\w+)\}/g, (_, field) => written(fields[field]));

// Strings become text nodes, so nothing from the wiki is ever read as markup. Empty children are left out.
function element(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) made[key] = value;
    else made.setAttribute(key, value);
  }
  fill(made, ...children);
  return made;
}

function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) parent.append(child);
}

function keyButton(name, label, key, onclick) {
  return element(`button.${name}`, { onclick, "aria-keyshortcuts": key }, label, element("kbd", { "aria-hidden": true }, key));
}

function tell(message) {
  fill(byId(byId("taking").open ? "copied" : "toast"), element("span", {}, message));
}

// The text is selected too, so that it can be copied by hand where the browser withholds the clipboard.
async function copy(command) {
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    tell(say(byId("taking").open ? "COPIED" : "COPIED_TO_RUN"));
  } catch {
    tell(say("COPY_BY_HAND"));
  }
}

// The part of the window that the bars at its top and bottom leave free.
function sightLimits() {
  const style = getComputedStyle(document.documentElement);
  return [parseFloat(style.scrollPaddingTop), innerHeight - parseFloat(style.scrollPaddingBottom)];
}

function isInSight(node) {
  const [{ top, bottom }, [high, low]] = [node.getBoundingClientRect(), sightLimits()];
  return bottom > high && top < low;
}

// Of a long list, only the part that has been scrolled to is made.
class LazyList {
  constructor(container, batch, alignment, make) {
    Object.assign(this, { container, batch, alignment, make, items: [], first: 0, end: 0 });
    [this.earlier, this.later] = container.closest("section").querySelectorAll(".more");
    this.earlier.onclick = () => this.select(this.first - 1);
    this.later.onclick = () => this.select(this.end);
    const onApproach = (entries) => entries.at(-1).isIntersecting && document.activeElement !== this.later && this.extendTo(this.end);
    new IntersectionObserver(onApproach, { rootMargin: "600px" }).observe(this.later);
  }

  show(items, around = 0) {
    this.items = items;
    this.first = this.end = around < this.batch ? 0 : around - this.batch;
    this.container.replaceChildren();
    this.extendTo(around);
  }

  extendTo(at) {
    const made = (from, to) => this.items.slice(from, to).map(this.make);
    if (at < this.first) {
      const first = Math.max(0, at - this.batch);
      this.container.prepend(...made(first, this.first));
      this.first = first;
    } else if (at >= this.end) {
      const end = Math.min(this.items.length, at + this.batch);
      for (const node of made(this.end, end)) this.container.append(node);
      this.end = end;
    }
    [this.earlier.hidden, this.later.hidden] = [this.first === 0, this.end === this.items.length];
  }

  nodeAt(at) {
    return this.container.children[at - this.first];
  }

  indexOf(node) {
    return this.first + Array.prototype.indexOf.call(this.container.children, node);
  }

  firstInSight() {
    return Array.prototype.find.call(this.container.children, isInSight);
  }

  select(at) {
    if (!this.items[at]) return;
    if (at < this.first - this.batch || at > this.end + this.batch) this.show(this.items, at);
    this.extendTo(at);
    this.nodeAt(at).focus({ preventScroll: true });
    const [{ top, bottom }, [high, low]] = [this.nodeAt(at).getBoundingClientRect(), sightLimits()];
    if (top < high || bottom > low) this.nodeAt(at).scrollIntoView({ block: this.alignment });
  }

  // Where the reader is, by an item's id and not by pixels, since what lies above it may not be made again.
  place() {
    const node = scrollY > 0 && this.firstInSight();
    return node ? { id: this.items[this.indexOf(node)].id, top: node.getBoundingClientRect().top } : {};
  }

  showAt(items, place) {
    const at = items.findIndex((item) => item.id === place.id);
    this.show(items, Math.max(0, at));
    if (at < 0) scrollTo(0, 0);
    else scrollBy(0, this.nodeAt(at).getBoundingClientRect().top - place.top);
  }
}
