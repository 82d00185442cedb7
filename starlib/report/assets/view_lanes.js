// What each lane read and wrote in the chosen step.

function lanesView(selection) {
  const box = el("div.table-box.lanes", {tabindex: 0, role: "group", "aria-label": "Lanes. Up and down choose one."});
  const mask = el("p.note");
  const node = panel("lanes", selection.block.detail.scalar ? "Operands" : "Lanes", box, mask);
  const move = distance => () => selection.chooseLane(selection.lane + distance);
  onKeys(box, {
    ArrowUp: move(-1), ArrowDown: move(1), PageUp: move(-8), PageDown: move(8), Home: move(-Infinity), End: move(Infinity),
    ArrowLeft: () => selection.moveStep(-1), ArrowRight: () => selection.moveStep(1),
  });

  let shown;

  function update() {
    const {block, group, step, lane} = selection;
    if (step !== shown) {
      fill(box, step ? laneTable(selection) : el("p.empty", null, "No step is chosen."));
      fill(mask, step && !block.detail.scalar && ["p = ", el("code", {id: "mask"}, hex(step.mask)), " before the step", group.gap && ". A ? was written in a step that is left out"]);
    }
    shown = step;
    box.querySelector("tr.chosen")?.classList.remove("chosen");
    const row = box.querySelector(`tr[data-lane="${lane}"]`);
    row?.classList.add("chosen");
    if (row) reveal(box, row, box.querySelector("thead").offsetHeight);
  }
  return {node, update};
}

function laneTable(selection) {
  const {group, step} = selection, columns = laneColumns(selection);
  const lanes = step.perLane ? range(group.lanes) : [SCALAR];
  const row = lane => {
    const isActive = lane === SCALAR || isOn(step.mask, lane);
    return el(isActive ? "tr" : "tr.off", {"data-lane": lane, onclick: () => lane !== SCALAR && selection.chooseLane(lane)},
      el("th", {scope: "row"}, el("i.light", {title: isActive ? "on" : "off"}), lane === SCALAR ? "scalar" : lane),
      columns.map(column => {
        const text = column.text(Math.max(lane, 0), lane);
        return el(`td.${column.kind}${/^-?(nan|inf)$/.test(text) ? `.${text.replace("-", "")}` : ""}`, null, text);
      }));
  };
  return el("table", null,
    el("thead", null, el("tr", null, el("th", null, "lane"), columns.map(({kind, title, type}) => el(`th.${kind}`, null, title, type && el("small", null, type))))),
    el("tbody", null, lanes.map(row)));
}

// Returns the columns of a step: the counters, the operands, the places that it
// accessed and its result. A column's text takes the lane as an index into
// values, and as a key of addresses.
function laneColumns({block, group, step}) {
  const {sources = [], dest, reads, writes, bridge} = step.instruction, columns = [];
  // Unpacking values is slow enough to do it once for all lanes.
  const unpacked = register => register && {values: register.values, isHandle: register.isHandle};

  const counters = step.perLane ? group.counters ?? [] : [];
  counters.forEach((values, dimension) => {
    const name = `lc${dimension}`;
    if (dimension === 0 || values.some(Boolean) || sources.some(source => source.name === name)) columns.push({kind: "counter", title: name, text: i => values[i]});
  });
  sources.forEach((source, i) => {
    const register = source.name === "p" ? {values: [step.mask]} : unpacked(step.operands[i]);
    const isShown = (source.queue || register) && source.name !== "zero" && !columns.some(({title, type}) => title === source.name && type === source.type);
    if (isShown) columns.push({kind: "operand", title: source.name, type: register?.isHandle ? "" : source.type, text: lane => laneText(register, source.type, lane)});
  });

  const addAccess = (title, {instruction, addresses}) => {
    columns.push({kind: "access", title, text: (_, lane) => addresses.has(lane) ? block.placeOf(instruction, addresses.get(lane)).text : ""});
  };
  if (bridge && writes && step.entry?.load) addAccess("from", step.entry.load);
  if ((reads || writes) && !step.isStop) addAccess(reads && writes ? "updates" : reads ? "reads" : "writes", step);

  if (step.result && dest.name === "p") {
    const mask = step.values?.[0];
    columns.push({kind: "result", title: "→ p", text: (i, lane) => mask === undefined ? "?" : lane === SCALAR ? hex(mask) : isOn(mask, i) ? "on" : "off"});
  } else if (step.result) {
    const register = unpacked(step.result), type = group.typeOf(step.result);
    columns.push({kind: "result", title: `→ ${dest.name}`, type: register.isHandle ? "" : type, text: lane => laneText(register, type, lane)});
  }
  return columns;
}
