// The chart of a group's masks over time, under a strip that has a bar for each group.

function masksView(selection) {
  const strip = selection.block.groups > 1 && selection.block.overview ? groupStrip(selection) : null;
  const canvas = el("canvas.chart", {id: "timeline", tabindex: 0, role: "application", "aria-label": "Masks over time. Left and right choose a step, up and down a lane."});
  const axis = el("div.axis.steps-axis");
  const node = panel("masks", "Masks over time", strip?.node, el("div.canvas-box", null, canvas), axis,
    el("p.legend", null, swatch("var(--on)", "on"), swatch("var(--idle)", "on, in a scalar step"), swatch("var(--well)", "off"), el("span.dim", null, "lane 0 is at the top")));

  onPointer(canvas, (x, y, chooses) => {
    const {steps, lanes} = selection.group;
    if (chooses && steps.length > 0) selection.chooseStep(steps[Math.floor(x * steps.length)], Math.floor(y * lanes));
  });
  onKeys(canvas, {
    ArrowLeft: () => selection.moveStep(-1), ArrowRight: () => selection.moveStep(1),
    PageUp: () => selection.moveStep(-20), PageDown: () => selection.moveStep(20),
    Home: () => selection.moveStep(-Infinity), End: () => selection.moveStep(Infinity),
    ArrowUp: () => selection.chooseLane(selection.lane - 1), ArrowDown: () => selection.chooseLane(selection.lane + 1),
  });

  const HEIGHT = 128, WIDEST_STEP = 36;
  let picture = null, pictured = null;

  function update() {
    const {group, step, lane, instruction, isLine} = selection;
    const {steps} = group, width = Math.min(canvas.parentNode.clientWidth, WIDEST_STEP * steps.length || Infinity);
    axis.style.width = `${width}px`;
    const context = prepareCanvas(canvas, width, HEIGHT);
    strip?.update();
    const gap = group.gap && `steps ${grouped(group.gap[0])} to ${grouped(group.gap[1] - 1)} are left out`;
    const label = end => end?.number == null ? "" : `step ${grouped(end.number)}`;
    fill(axis, el("span", null, label(steps[0])), el("span", null, gap || `group ${group.id}${steps.length > 0 ? "" : " has no steps here"}`), el("span", null, label(steps.at(-1))));
    if (steps.length === 0) return;

    if (pictured !== group) picture = maskPicture(group, Math.ceil(width * devicePixelRatio));
    pictured = group;
    context.imageSmoothingEnabled = false;
    context.drawImage(picture, 0, 0, width, HEIGHT);

    const stepWidth = width / steps.length, laneHeight = HEIGHT / group.lanes;
    const mark = (colour, position, height) => {
      context.fillStyle = themeColour(colour);
      context.fillRect(Math.min(position * stepWidth, width - 2), 0, Math.max(stepWidth, 2), height);
    };
    context.fillStyle = themeColour("panel");
    for (let i = 1; stepWidth >= 7 && i < steps.length; i++) context.fillRect(Math.round(i * stepWidth), 0, 1, HEIGHT);
    for (let i = 1; laneHeight >= 7 && i < group.lanes; i++) context.fillRect(0, Math.round(i * laneHeight), width, 1);
    if (group.gap) mark("panel", group.gap[0], HEIGHT);
    if (group.stop && selection.block.status === "faulted") mark("fault", group.stop.position, 6);
    if (isLine) steps.filter(run => run.instruction === instruction).forEach(run => mark("chosen", run.position, 6));
    if (!step) return;
    const left = Math.min(step.position * stepWidth, width - 3), boxWidth = Math.max(stepWidth, 3);
    context.strokeStyle = context.fillStyle = themeColour("chosen");
    context.lineWidth = 2;
    context.strokeRect(left, 1, boxWidth, HEIGHT - 2);
    context.fillRect(left - 3, lane * laneHeight, boxWidth + 6, Math.max(laneHeight, 3));
  }

  function redraw() {
    pictured = null;
    update();
  }
  return {node, update, redraw};
}

// Returns a canvas with a row for each lane and a column for each step. Where
// steps must share a column, its colour is the average of theirs.
function maskPicture(group, mostColumns) {
  const {steps, lanes} = group, columns = Math.max(Math.min(steps.length, mostColumns), 1);
  const [on, idle, off] = ["on", "idle", "well"].map(themeParts);
  const image = new ImageData(columns, lanes);
  let mask = null, active = [];
  for (let x = 0; x < columns; x++) {
    const shared = steps.slice(Math.ceil(x * steps.length / columns), Math.ceil((x + 1) * steps.length / columns));
    const timesOn = new Uint32Array(LANES);
    for (const step of shared) {
      if (step.mask !== mask) active = lanesOf(step.mask);
      mask = step.mask;
      for (const lane of active) timesOn[lane]++;
    }
    const colour = shared.some(step => step.perLane) ? on : idle;
    for (let lane = 0; lane < lanes; lane++) image.data.set([...mix(off, colour, timesOn[lane] / shared.length), 255], 4 * (lane * columns + x));
  }
  return canvasOf(image);
}

function canvasOf(image) {
  const canvas = el("canvas", {width: image.width, height: image.height});
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function groupStrip(selection) {
  const {block} = selection, [steps, laneUse] = block.overview;
  const canvas = el("canvas.chart", {id: "groups", tabindex: 0, role: "application", "aria-label": "Groups. Left and right choose one."});
  const caption = el("span");
  const node = el("div.strip", null, el("div.canvas-box", null, canvas),
    el("div.axis", null, el("span", null, "group 0"), caption, el("span", null, grouped(block.groups - 1))));
  const describe = id => fill(caption, steps[id] === 0 ? `group ${id}` : `group ${id}: ${counted(steps[id], "step")}, ${percent(laneUse[id] / 1000)} of the lanes used`);
  const move = distance => () => selection.chooseGroup(selection.group.id + distance);

  onPointer(canvas, (x, _, chooses) => (chooses ? id => selection.chooseGroup(id) : describe)(Math.floor(x * block.groups)));
  canvas.addEventListener("pointerleave", () => describe(selection.group.id));
  onKeys(canvas, {ArrowLeft: move(-1), ArrowRight: move(1), PageUp: move(-20), PageDown: move(20), Home: move(-Infinity), End: move(Infinity)});

  const HEIGHT = 30, most = Math.max(finiteRange(steps).greatest, 1);

  // A bar's height is its group's steps, and it is pale if those are left out.
  function update() {
    const width = canvas.parentNode.clientWidth, barWidth = width / block.groups;
    const context = prepareCanvas(canvas, width, HEIGHT);
    const bar = (id, least) => {
      const height = Math.max(HEIGHT * steps[id] / most, least);
      context.fillRect(Math.min(id * barWidth, width - 2), HEIGHT - height, barWidth >= 5 ? barWidth - 1 : Math.max(barWidth, least, 1), height);
    };
    context.fillStyle = themeColour("idle");
    steps.forEach((_, id) => bar(id, 0));
    context.fillStyle = themeColour("on");
    for (const id of block.kept.keys()) bar(id, 1);
    context.fillStyle = themeColour("fault");
    for (const party of block.fault?.parties ?? []) bar(party.group, 3);
    context.fillStyle = themeColour("chosen");
    bar(selection.group.id, 3);
    describe(selection.group.id);
  }
  return {node, update};
}
