// The maps of a block's tiles and regions.

function mapsView(selection) {
  const views = selection.block.spaces.filter(space => space.end > space.start).map(space => mapView(selection, space));
  const node = panel("maps", "Tiles and memory", el("div.maps", null, views.map(view => view.node)),
    el("p.note", null, "The values are those that the block left", selection.block.status === "paused" && " so far",
      selection.block.detail.lateMemory && ", or in memory those when the page was written", selection.group && ", whichever step is chosen", "."));

  function update() {
    const touched = touchedElements(selection);
    for (const view of views) view.update(touched.get(view.space));
  }

  function redraw() {
    for (const view of views) view.picture.forget();
    update();
  }
  return {node, update, redraw};
}

// Of a chosen line, the maps mark at most this many runs in the group.
const MARKED_RUNS = 500;

// Returns, by space, the indices that the chosen step or line accessed in the group.
// A bridge shows both its ends.
function touchedElements({block, group, step, instruction, isLine}) {
  const runs = isLine ? group?.steps.filter(run => run.instruction === instruction).slice(0, MARKED_RUNS) ?? [] : [];
  const steps = new Set([step, step?.entry?.load, step?.entry?.store, ...runs].filter(Boolean));
  const touched = new Map(block.spaces.map(space => [space, new Set()]));
  for (const run of steps) {
    for (const address of run.addresses.values()) {
      const {space, indices} = block.placeOf(run.instruction, address);
      for (const index of indices) touched.get(space).add(index);
    }
  }
  return touched;
}

function mapView(selection, space) {
  const {block} = selection;
  const modes = ["values", "writers", "readers"].filter(mode => mode === "values" || space.planes[mode]);
  // What a tile move took from a region shows only among its readers or writers.
  const showsAccesses = modes.length > 1 && (space.fault >= 0 || block.listing.length === 0 && !space.local);
  const picture = new MapPicture(space, showsAccesses ? modes[1] : "values");
  const {canvas} = picture, legend = el("p.legend"), answer = el("div.answer"), shape = el("span.dim");
  let touched = new Set(), cursor = null;

  const modeButtons = modes.map(mode => el("button", {type: "button", "data-mode": mode, onclick: () => change(() => picture.mode = mode)},
    {values: "Values", writers: "Writer", readers: "Reader"}[mode]));
  const typeBox = el("select", {"aria-label": `Type of ${space.name}`, title: space.guessed ? "The type is a guess." : null, onchange: () => change(() => {
    space.readAs(typeBox.value);
    picture.findOddities();
  })}, [...new Set([space.type, ...typesOfSize(space.unit)])].map(type => el("option", {value: type}, space.guessed && type === space.type ? `${type}?` : type)));
  const columnsBox = el("input.columns", {type: "number", min: 1, "aria-label": `Columns of ${space.name}`,
    onchange: () => change(() => picture.setColumns(Math.trunc(columnsBox.valueAsNumber) || space.columns))});

  const node = el("figure.map", {"data-name": space.name},
    el("figcaption", null, el("h3", null, space.name), el("span.dim", null, space.role, space.layout && `, ${space.layout.order}`)),
    el("div.tools", null, el("span.modes", null, modeButtons), el("span.shape", null, shape, columnsBox, typeBox)),
    el("div.canvas-box", null, canvas), legend, answer, windowNote(space));

  function change(apply) {
    apply();
    picture.forget();
    describeMap();
    update(touched);
  }

  const choose = index => selection.chooseElement(space, clamp(index, space.start, space.end - 1), picture.mode);
  onPointer(canvas, (x, y, chooses) => {
    const index = picture.indexAt(x, y);
    if (index !== null && chooses) choose(index);
    else if (index !== null) describeElement(index);
  });
  canvas.addEventListener("pointerleave", () => describeElement(cursor));
  // A screen reader should speak the answer of this map alone.
  canvas.addEventListener("focus", () => answer.ariaLive = "polite");
  canvas.addEventListener("blur", () => answer.ariaLive = "off");
  // The first key only brings the cursor onto the map.
  const move = distance => () => {
    const to = cursor + distance();
    if (cursor === null) choose(space.start);
    else if (to >= space.start && to < space.end) choose(to);
  };
  onKeys(canvas, {
    ArrowLeft: move(() => -1), ArrowRight: move(() => 1), ArrowUp: move(() => -picture.columns), ArrowDown: move(() => picture.columns),
    PageUp: move(() => -16 * picture.columns), PageDown: move(() => 16 * picture.columns), Home: () => choose(0), End: () => choose(Infinity),
  });

  function describeMap() {
    modeButtons.forEach((button, i) => button.setAttribute("aria-pressed", modes[i] === picture.mode));
    columnsBox.value = picture.columns;
    fill(shape, `${grouped(Math.ceil((space.layout ? space.end : space.elements) / picture.columns))} ×`);
    // Each press of such a button goes to the next of its elements.
    const finder = ([oddity, indices]) => indices.length > 0 && el("button.finder", {type: "button", "data-oddity": oddity, title: "Go to the next",
      onclick: () => choose(indices.find(index => cursor === null || index > cursor) ?? indices[0])},
      swatch(css(ODDITIES[oddity].colour), `${grouped(indices.length)} ${ODDITIES[oddity].text}`));
    fill(legend, picture.mode === "values" ? valueKey(space) : accessKey(block, picture.mode), Object.entries(picture.oddities).map(finder));
  }

  function describeElement(index) {
    if (index === null) {
      fill(answer, el("p.dim", null, "Point at an element, or use the arrow keys."));
      return;
    }
    const position = space.end > picture.columns && `row ${Math.floor(index / picture.columns)}, column ${index % picture.columns}`;
    const byte = space.offsetOf(index) * space.unit;
    fill(answer,
      el("p", null, el("code.element", null, `${space.name}[${index}] = ${space.valueText(index)}`), " ",
        el("span.dim", null, [position, `+${hex(byte)}`].filter(Boolean).join(", "))),
      modes.slice(1).map(plane => el(`p.${plane}`, null, describeAccess(selection, space, index, plane))));
  }

  function update(indices) {
    const focused = answer.contains(document.activeElement) ? document.activeElement.parentNode.className : null;
    touched = indices;
    cursor = selection.element?.space === space ? selection.element.index : null;
    picture.draw(selection, canvas.parentNode.clientWidth, touched);
    describeElement(cursor);
    if (focused) answer.querySelector(`.${focused} button`)?.focus({preventScroll: true});
  }

  answer.style.setProperty("--lines", modes.length);
  describeMap();
  return {node, space, picture, update};
}

function describeAccess(selection, space, index, plane) {
  const {block} = selection, access = space.accessOf(plane, index), verb = plane === "writers" ? "written" : "read";
  if (space.slotOf(index) < 0) return el("span.dim", null, "left out");
  if (!access) return el("span.dim", null, `not ${verb} by ${block.detail.complete ? "this block" : "the groups shown"}`);
  if (!access.instruction) return `${verb} by this block`;
  const who = [!block.detail.scalar && `group ${access.group}`, access.lane !== SCALAR && `lane ${access.lane}`, `step ${access.step}`, access.instruction.where];
  const {size} = access.instruction;
  return [`${verb} by `, link(who.filter(Boolean).join(", "), () => selection.chooseAccess(access, {space, index})),
    size < space.unit && el("span.dim", null, ` (${size} of its ${space.unit} bytes)`)];
}

function valueKey({range: {least, greatest}}) {
  if (least > greatest) return null;
  const short = x => Number.isInteger(x) && Math.abs(x) < 1e10 ? String(x) : String(Number(x.toPrecision(3)));
  if (least === greatest) return swatch(css(valueColour(least, {least, greatest})), short(least));
  return el("span.key", null, short(least), el("i.ramp", {style: `background: linear-gradient(90deg, ${RAMP.map(css).join(",")})`}), short(greatest));
}

function accessKey(block, plane) {
  const verb = plane === "writers" ? "written" : "read", shades = GROUP_COLOURS.slice(0, Math.max(block.groups, 1));
  return [
    el("span.key", null, shades.map(colour => el("i.shade", {style: `background: ${css(colour)}`})), block.groups > 1 ? `last ${verb}, by group` : verb),
    swatch("var(--untouched)", block.detail.complete ? `not ${verb}` : `not ${verb} by the groups shown`),
  ];
}

// Says which part of its space a map shows, unless that is all of it.
function windowNote({block, first, count, elements, touched, layout}) {
  if (count === elements) return null;
  const spell = (low, high) => `${grouped(low)} to ${grouped(high)}`;
  const lacksTouched = touched && (touched[0] < first || touched[1] >= first + count);
  const who = block.detail.complete ? "The block" : "The groups shown";
  return el(lacksTouched || !touched ? "p.note.missing" : "p.note", null,
    `The map has elements ${spell(first, first + count - 1)} of ${grouped(elements)}${layout ? ", as they lie" : ""}. `,
    touched && (lacksTouched ? `${who} touched ${spell(...touched)}. ` : `${who} touched no others. `),
    lacksTouched && (block.groups > 1 ? ["For the part that a group G touches, ", block.howToGet("G"), "."] : "A script can read any element."));
}
