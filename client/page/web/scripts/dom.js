// Builds the page's elements. A string only ever becomes a text node, never markup.

const byId = (id) => document.getElementById(id);
const handlersOf = new WeakMap();
const SVG_TAGS = new Set(["svg", "path"]);

// el("p.quiet", {title: "…", onclick}, "text", child). Children may be nested in arrays, and
// those that are null, undefined or false are left out.
function el(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  element.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.entries(value).forEach((rule) => element.style.setProperty(...rule));
    else if (name.startsWith("on")) element[name] = value;
    else if (value !== false) element.setAttribute(name, value);
  }
  handlersOf.set(element, Object.keys(attributes).filter((name) => name.startsWith("on")));
  return fill(element, content);
}

function nodesOf(content) {
  const given = content.flat(Infinity).filter((child) => (child ?? false) !== false);
  return given.flatMap((child) => (child instanceof Node ? child : textNodes(String(child))));
}

function fill(element, ...content) {
  element.replaceChildren(...nodesOf(content));
  return element;
}

const RIGHT_TO_LEFT = String.raw`[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]+`;
const SET_APART = new RegExp(`(\t|${RIGHT_TO_LEFT}(?: +${RIGHT_TO_LEFT})*)`, "u");

// A phrase that runs from right to left is isolated, or it would change places with the next field.
function textNodes(text) {
  return printable(text).split(SET_APART).flatMap((piece, index) => {
    if (index % 2 === 0) return piece ? new Text(piece) : [];
    return el(piece === "\t" ? "span.tab" : "bdi", new Text(piece));
  });
}

// Shows the characters that would be invisible, or would reorder the text around them.
function printable(text) {
  return text.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g, (character) => {
    const hex = character.charCodeAt(0).toString(16);
    return hex.length > 2 ? `\\u${hex.padStart(4, "0")}` : `\\x${hex.padStart(2, "0")}`;
  });
}

// As fill, but it keeps every node that it can, and with them the focus, the scrolling, selected text
// and a click that is under way. Siblings that come and go need a data-key.
function update(element, ...content) {
  const keyOf = (node) => `${node.nodeName} ${node.dataset?.key}`;
  const spare = Map.groupBy(element.childNodes, keyOf);
  const nodes = nodesOf(content).map((fresh) => {
    const old = spare.get(keyOf(fresh))?.shift();
    return old ? updateNode(old, fresh) : fresh;
  });
  [...spare.values()].flat().forEach((node) => node.remove());
  nodes.forEach((node, index) => {
    if (element.childNodes[index] !== node) element.insertBefore(node, element.childNodes[index] ?? null);
  });
}

function updateNode(old, fresh) {
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (name === "style") old.style.cssText = value; // The page's policy forbids the attribute.
    else if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const name of [...handlersOf.get(old), ...handlersOf.get(fresh)]) old[name] = fresh[name];
  handlersOf.set(old, handlersOf.get(fresh));
  update(old, [...fresh.childNodes]);
  return old;
}

// Fills a section with build(data), or hides it if there is no data.
function showSection(id, data, build) {
  const section = byId(id);
  section.hidden = !data || data.length === 0;
  update(section, !section.hidden && build(data));
}

function heading(title, note) {
  return el("header", el("h2", title), note && el("p.quiet", note));
}

// A list of labelled values, without those that are empty.
function fields(values) {
  const given = Object.entries(values).filter(([, value]) => value);
  return el("dl.fields", given.map(([label, value]) => [el("dt", label), el("dd", value)]));
}

const verbatim = (text) => text && el("pre", { tabindex: 0 }, text);

// It opens at its end, where the cause is.
const logTail = (text) => text && el("pre.tail", { tabindex: 0 }, el("span", text));

// A table that is too wide for the page scrolls by itself.
function numbersTable(titles, rows) {
  return el("div.table-frame", el("table.numbers", el("thead", el("tr", titles)), el("tbody", rows)));
}

function meter(fraction, colour) {
  const style = { width: `${100 * fraction}%`, background: `var(--${colour})` };
  return el("span.meter", el("span", { style }));
}

// A keydown handler that leaves the browser its own shortcuts.
function onKeys(actions) {
  return (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  };
}

// keyHints({"← →": "step"})
function keyHints(hints) {
  const hint = ([keys, what]) => el("span", keys.split(" ").map((key) => el("kbd", key)), what);
  return el("p.keys", Object.entries(hints).map(hint));
}
