// The bar that chooses a group and a step, and says what is chosen.
//
// Each view is a function of the selection. It returns its node, and an update
// that is called whenever the selection changes. It may also return a redraw,
// for when the width or the colour scheme does.

function controlsView(selection) {
  const {block} = selection;
  const numberBox = (id, onchange) => el("input", {id, type: "number", min: 0, onchange: event => onchange(Math.trunc(event.target.valueAsNumber) || 0)});
  const groupBox = numberBox("group-number", id => selection.chooseGroup(id));
  const stepBox = numberBox("step-number", number => {
    const {steps} = selection.group;
    const ahead = number > (selection.step?.number ?? 0);
    selection.chooseStep((ahead ? steps.find(step => step.number >= number) : steps.findLast(step => step.number <= number)) ?? steps.at(ahead ? -1 : 0));
  });
  const laneBox = numberBox("lane-number", lane => selection.chooseLane(lane));
  const slider = el("input", {type: "range", min: 0, "aria-label": "Step", oninput: () => selection.chooseStep(selection.group.steps[slider.valueAsNumber])});
  const move = (text, label, distance) => el("button", {type: "button", "aria-label": label, onclick: () => selection.moveStep(distance)}, text);
  const summary = el("p", {id: "summary", "aria-live": "polite"});
  groupBox.max = block.groups - 1;

  const node = el("div.controls", null,
    el("div.inputs", null,
      !block.detail.scalar && el("label", null, "Group", groupBox),
      el("label", null, "Step", stepBox),
      !block.detail.scalar && el("label", null, "Lane", laneBox),
      el("span.stepper", null, move("‹", "Previous step", -1), slider, move("›", "Next step", 1))),
    summary);

  function update() {
    const {group, step, lane} = selection;
    groupBox.value = group.id;
    stepBox.value = step?.number ?? "";
    laneBox.value = lane;
    laneBox.max = group.lanes - 1;
    slider.max = group.steps.length - 1;
    slider.value = step?.position ?? 0;
    slider.disabled = stepBox.disabled = group.steps.length === 0;
    fill(summary, describeSelection(selection));
  }
  return {node, update};
}

function describeSelection({block, group, step, instruction, isLine}) {
  const place = instruction && [el("b.where", null, instruction.where), " ", el("code", null, instruction.code, " ", el("span.dim", null, splitLine(instruction.text).comment)), " "];
  if (step?.isStop) {
    const word = {faulted: "raises the fault", paused: "runs next"}[block.status] ?? "was to run next";
    return [place, el(`span.tag.${block.status}`, null, word), " ", el("span.dim", null, assemblyLine(instruction))];
  }
  if (step) {
    const facts = [step.perLane ? `${lanesOf(step.mask).filter(lane => lane < group.lanes).length} of ${counted(group.lanes, "lane")} on` : "on the scalar lane"];
    facts.push(assemblyLine(instruction));
    if (group.firstEvent !== undefined) facts.push(`trace[${group.firstEvent + step.number}]`);
    return [place, el("span.dim", null, facts.filter(Boolean).join(" · "))];
  }
  if (block.kept.has(group.id) && !instruction) return el("span.dim", null, "No instruction touched this element.");
  if (block.kept.has(group.id) && !group.gap && isLine) return [place, el("span.dim", null, `did not run in group ${group.id}`)];
  if (block.overview?.[0][group.id] === 0 && block.detail.complete) return [place, el("span.dim", null, `Group ${group.id} has not run.`)];
  if (group.gap) return [place, el("span.missing", null, "This is among the steps that are left out.")];
  return [place, el("span.missing", null, `Group ${group.id} is left out. To see it, `, block.howToGet(group.id), ".")];
}

// Names the line of an instruction or a fault in the assembly, unless its place does.
function assemblyLine({where, line}) {
  return line > 0 && where !== `line ${line}` && !where.endsWith(`:${line}`) && `line ${line} of the assembly`;
}
