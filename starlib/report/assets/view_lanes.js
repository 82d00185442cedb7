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
    const isNewStep = step !== shown;
    if (isNewStep) {
      fill(box, step ? laneTable(selection) : el("p.empty", null, "No step is chosen."));
      fill(mask, step && !block.detail.scalar && ["p = ", el("code", {id: "mask"}, hex(step.mask)), " before the step", box.textContent.includes("?") && group.gap && ". A ? was written in a step that is left out"]);
    }
    shown = step;
    box.querySelector("tr.chosen")?.classList.remove("chosen");
    const row = box.querySelector(`tr[data-lane="${lane}"]`);
    row?.classList.add("chosen");
    if (isNewStep && !step?.perLane) box.scrollTop = 0;
    else if (row) reveal(box, row, box.querySelector("thead").offsetHeight);
  }
  return {node, update};
}

// A step on the scalar lane has a row for that. The other lanes' rows then still
// show the mask, and any vector register that it reads.
function laneTable(selection) {
  const {block, group, step} = selection, columns = laneColumns(selection);
  const lanes = [...step.perLane ? [] : [SCALAR], ...block.detail.scalar ? [] : range(group.lanes)];
  const row = lane => {
    const isActive = lane === SCALAR || isOn(step.mask, lane);
    return el(isActive ? "tr" : "tr.off", {"data-lane": lane, onclick: () => lane !== SCALAR && selection.chooseLane(lane)},
      el("th", {scope: "row"}, el("i.light", {title: isActive ? "on" : "off"}), lane === SCALAR ? "scalar" : lane),
      columns.map(column => {
        const text = column.text(lane), oddity = /^-?(nan|inf)$/.exec(text)?.[1];
        return el(`td.${column.kind}${oddity ? `.${oddity}` : ""}`, null, text);
      }));
  };
  return el("table", null,
    el("thead", null, el("tr", null, el("th", null, "lane"), columns.map(({kind, title, type}) => el(`th.${kind}`, null, title, type && el("small", null, type))))),
    el("tbody", null, lanes.map(row)));
}

// Returns the columns of a step: the counters, the operands, the places that it
// accessed and its result. Each has a function from a lane to its text.
function laneColumns({block, group, step}) {
  const {sources = [], dest, reads, writes, bridge} = step.instruction, columns = [];

  const addRegister = (kind, title, type, register) => {
    // Unpacking the values is slow enough to do it once for all lanes.
    const held = {values: register?.values, isHandle: register?.isHandle};
    const isForLanes = step.perLane || held.values?.length > 1;
    columns.push({kind, title, type: held.isHandle ? "" : type, text: lane => isForLanes === (lane !== SCALAR) ? laneText(held, type, lane) : ""});
  };
  const addAccess = (title, {instruction, addresses}) => {
    columns.push({kind: "access", title, text: lane => addresses.has(lane) ? block.placeOf(instruction, addresses.get(lane)).text : ""});
  };

  // A store names an integer type whatever it moves, so there a float stays a float.
  const shownType = (type, register) => {
    const own = writes && !reads && register?.step ? group.typeOf(register) : type;
    return isFloat(own) && sizeOf(own) === sizeOf(type) ? own : type;
  };

  group.counters.forEach((values, dimension) => {
    const title = `lc${dimension}`, matters = dimension === 0 || values.some(Boolean) || sources.some(({name}) => name === title);
    if (matters && !block.detail.scalar) columns.push({kind: "counter", title, text: lane => values[lane]});
  });
  sources.forEach(({name, type, queue}, i) => {
    const register = name === "p" ? {values: [step.mask]} : step.operands[i];
    const isRepeated = sources.slice(0, i).some(other => other.name === name && other.type === type);
    const isPaired = register?.isHandle && bridge && !step.isStop; // The column "from" says more than the handle.
    if ((queue || register) && name !== "zero" && !isRepeated && !isPaired) addRegister("operand", name, shownType(type, register), register);
  });
  if (bridge && writes && step.entry?.load) addAccess("from", step.entry.load);
  if ((reads || writes) && !step.isStop) addAccess(reads && writes ? "updates" : reads ? "reads" : "writes", step);

  if (step.result && dest.name === "p") {
    const mask = step.values?.[0];
    columns.push({kind: "result", title: "→ p", text: lane => mask === undefined ? "?" : lane === SCALAR ? hex(mask) : isOn(mask, lane) ? "on" : "off"});
  } else if (step.result) {
    addRegister("result", `→ ${dest.name}`, group.typeOf(step.result), step.result);
  }
  return columns;
}
