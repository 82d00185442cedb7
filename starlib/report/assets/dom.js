// Helpers that make elements and words.
//
// The files of this folder are joined into one module, in the order of their
// names, and the page then calls start, in main.js. So they share their names,
// and none may use another's while it loads.

// Returns a new element. The spec is a tag and its classes, as in "td.number.dim".
// A property that starts with "on" is a listener, and any other an attribute.
// Strings among the children become text nodes, never markup.
function el(spec, properties, ...children) {
  const [tag, ...classes] = spec.split(".");
  const isDrawing = ["svg", "path", "rect", "circle", "text", "g"].includes(tag);
  const node = isDrawing ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  if (classes.length > 0) node.classList.add(...classes);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  return fill(node, children);
}

// Replaces the children of a node. Lists are flattened, and null, false and "" left out.
function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(child => child != null && child !== false && child !== ""));
  return node;
}

// Returns a titled part of the page.
function panel(id, title, ...children) {
  return el("section.panel", {id, "aria-label": title}, el("h2", null, title), children);
}

// Returns a button that looks like a link.
function link(text, onclick) {
  return el("button.link", {type: "button", onclick}, text);
}

// Returns a key of a legend. The colour is any that CSS knows.
function swatch(colour, text) {
  return el("span.key", null, el("i", {style: `background: ${colour}`}), text);
}

// Lets keys act on a node. The table maps the names of keys to functions.
function onKeys(node, table) {
  node.addEventListener("keydown", event => {
    if (!table[event.key] || event.target !== node || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    table[event.key]();
  });
}

// Calls point with the pointer's place in a node, as shares of its width and
// height, and with whether that is a choice and no mere hover. A mouse chooses by
// pressing or dragging. A finger only taps, so that it can still scroll the page.
function onPointer(node, point) {
  const report = (event, chooses) => {
    const box = node.getBoundingClientRect();
    const share = (at, start, length) => clamp((at - start) / length, 0, 0.9999999);
    point(share(event.clientX, box.left, box.width), share(event.clientY, box.top, box.height), chooses);
  };
  const isMouse = event => event.pointerType === "mouse";
  node.addEventListener("pointerdown", event => report(event, isMouse(event) && event.button === 0));
  node.addEventListener("pointermove", event => report(event, isMouse(event) && event.buttons === 1));
  node.addEventListener("pointerup", event => report(event, !isMouse(event)));
}

// Scrolls a box, and never the page, until one of its rows can be seen.
function reveal(box, row, headerHeight = 0) {
  const outer = box.getBoundingClientRect(), inner = row.getBoundingClientRect();
  if (inner.top >= outer.top + headerHeight && inner.bottom <= outer.bottom) return;
  box.scrollTop += inner.top - outer.top - (outer.height + headerHeight - inner.height) / 2;
}

// Clears a canvas and gives it a size in CSS pixels. Returns its context.
function prepareCanvas(canvas, width, height) {
  const scale = devicePixelRatio;
  canvas.width = Math.max(Math.round(width * scale), 1);
  canvas.height = Math.max(Math.round(height * scale), 1);
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const context = canvas.getContext("2d");
  context.scale(scale, scale);
  return context;
}

// Returns a colour of the style sheet, which a canvas cannot name by itself.
function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function clamp(n, low, high) {
  return Math.max(low, Math.min(n, high));
}

function range(n) {
  return Array.from({length: n}, (_, i) => i);
}

// Spells a count with commas between its thousands.
function grouped(n) {
  return n.toLocaleString("en-US");
}

// Spells a count and its noun, as in "1,024 groups".
function counted(n, noun) {
  return `${grouped(n)} ${noun}${n === 1 ? "" : "s"}`;
}

// Never rounds a part up to the whole.
function percent(share) {
  return `${Math.floor(share * 100)}%`;
}

function hex(n) {
  return n < 0 ? `-0x${(-n).toString(16)}` : `0x${n.toString(16)}`;
}
