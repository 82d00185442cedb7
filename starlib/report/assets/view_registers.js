// The queues as the chosen step leaves them. A vector register is drawn as a strip
// of its lanes, and choosing a register goes to the step that wrote it.

function registersView(selection) {
  const body = el("div.registers"), note = el("span");
  let showsReleased = false;
  const toggle = el("button.link", {id: "show-released", type: "button", onclick: () => {
    showsReleased = !showsReleased;
    update();
  }});
  const node = panel("registers", "Registers", body, el("p.note", null, note, toggle));

  const isReleased = ({releasedAt}) => releasedAt !== undefined && (selection.step.isStop || releasedAt <= selection.step.number);

  function row([name, register]) {
    const {group, step, lane} = selection;
    const type = group.typeOf(register), values = register.values, writer = register.step;
    const isVector = name.startsWith("v") && values;
    const line = el(isVector ? "div.register" : "div.register.scalar", {"data-name": name},
      el("b", null, name), el("span.dim", null, register.isHandle ? "" : type),
      isVector && laneStrip(values.map(bits => numberOf(type, bits)), selection),
      el("code.value", null, laneText({values, isHandle: register.isHandle}, type, lane)),
      writer ? link(`step ${writer.number}`, () => selection.chooseStep(writer)) : el("span"));
    line.classList.toggle("released", isReleased(register));
    line.classList.toggle("fresh", writer === step);
    if (isReleased(register)) line.title = "Released: a read without .reuse has used it up.";
    return line;
  }

  function update() {
    const {block, group, step, lane} = selection;
    const all = step ? group.registersAfter(step) : [], hadFocus = body.contains(document.activeElement);
    // Most places in the queues hold values that no instruction may read any more.
    const current = all.filter(([, register]) => !isReleased(register) || step.operands.includes(register));
    fill(body, all.length > 0 ? (showsReleased ? all : current).map(row) : el("p.empty", null, step ? "Nothing has been written yet." : "No step is chosen."));
    fill(note, all.length > 0 && [step.isStop ? "As they stand" : "After the step", !block.detail.scalar && `, in lane ${lane}`, "."]);
    fill(toggle, `${showsReleased ? "Hide" : "Show"} ${all.length - current.length} released`);
    toggle.hidden = all.length === current.length;
    if (hadFocus) body.querySelector("button")?.focus({preventScroll: true});
  }
  return {node, update};
}

function laneStrip(numbers, selection) {
  const image = new ImageData(numbers.length, 1), span = finiteRange(numbers);
  numbers.forEach((x, lane) => image.data.set([...valueColour(x, span), 255], 4 * lane));
  const strip = el("span.lane-strip", {style: `--at: ${100 * (selection.lane + 0.5) / numbers.length}%`}, canvasOf(image));
  onPointer(strip, (x, _, chooses) => chooses && selection.chooseLane(Math.floor(x * numbers.length)));
  return strip;
}
