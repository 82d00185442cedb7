// The one thing that all the panels show. They read its fields, and call its
// methods to change it.
//
//   group         always set, unless the block has no groups
//   step          one of the group's, or null if the one that is meant is not kept
//   instruction   that of the step, or of the line or element that was chosen
//   lane          always a lane of the group
//   element       {space, index}, or null
//   isLine        whether a line was chosen, and so all its runs are of interest
class Selection {
  constructor(block) {
    Object.assign(this, {block, group: null, step: null, instruction: null, lane: 0, element: null, isLine: false});
    this.onChange = () => {};
  }

  // Starts where a person would: where the block stopped, or at its first step.
  chooseFirst() {
    const {detail, fault, spaces} = this.block;
    const id = detail.stop?.group ?? detail.asked ?? detail.kept[0]?.id ?? (this.block.groups > 0 ? 0 : null);
    const group = id === null ? null : this.block.group(id);
    const space = spaces.find(s => s.fault >= 0 && s.indexOf(s.fault) !== undefined);
    const step = group?.stop ?? group?.steps[0] ?? null;
    this.set({group, step, lane: fault?.parties[0].lane, element: space && {space, index: space.indexOf(space.fault)}});
  }

  set({group = this.group, step = null, instruction = step?.instruction, lane = this.lane, element, isLine = false}) {
    Object.assign(this, {group, step, instruction, isLine});
    this.lane = clamp(lane === SCALAR ? this.lane : lane, 0, (group?.lanes ?? LANES) - 1);
    this.element = element ?? this.accessedElement();
    this.onChange();
  }

  // Returns the element that the lane accessed in the step, or null.
  accessedElement() {
    const address = this.step?.addresses.get(this.step.perLane ? this.lane : SCALAR);
    if (address === undefined) return null;
    const {space, indices} = this.block.placeOf(this.instruction, address);
    return indices.length > 0 ? {space, index: indices[0]} : null;
  }

  chooseStep(step, lane) {
    this.set({step, lane});
  }

  moveStep(distance) {
    if (this.group.steps.length > 0) this.chooseStep(this.step ? this.group.stepAfter(this.step, distance) : this.group.steps[0]);
  }

  chooseLane(lane) {
    this.set({step: this.step, instruction: this.instruction, lane: Math.max(lane, 0), isLine: this.isLine});
  }

  // Stays at the same step if the other group has one, so that groups can be compared.
  chooseGroup(id) {
    const group = this.block.group(clamp(id, 0, this.block.groups - 1));
    if (this.isLine) this.chooseLine(this.instruction, group);
    else this.set({group, step: group.step(this.step?.number ?? 0) ?? group.steps.at(-1)});
  }

  // Goes to the run of a line that is next after the present step, or else its first.
  chooseLine(instruction, group = this.group) {
    const runs = group?.steps.filter(step => step.instruction === instruction) ?? [];
    const after = group === this.group ? this.step?.position ?? -1 : -1;
    this.set({group, step: runs.find(step => step.position > after) ?? runs[0], instruction, isLine: true});
  }

  // Goes to an access, which has a group, a step's number, an instruction and a lane.
  chooseAccess(access, element) {
    const group = this.block.group(access.group);
    this.set({group, step: group.step(access.step), instruction: access.instruction, lane: access.lane, element});
  }

  // Goes to an element, and to its last access in one of its planes, or else in the other.
  chooseElement(space, index, plane) {
    const access = space.accessOf(plane, index) ?? space.accessOf("writers", index) ?? space.accessOf("readers", index);
    if (access?.instruction) this.chooseAccess(access, {space, index});
    else this.set({element: {space, index}});
  }

  // Goes to one side of the block's fault.
  chooseParty(party) {
    if (party === this.block.fault.parties[0]) {
      this.chooseFirst();
      return;
    }
    const group = this.block.group(party.group), space = this.block.spaces.find(s => s.fault >= 0);
    const instruction = this.block.listing.find(candidate => candidate.line === party.line);
    const element = space && {space, index: space.indexOf(space.fault)};
    const runs = group.steps.filter(step => step.instruction === instruction);
    const reachesFault = step => {
      const address = step.addresses.get(party.lane);
      const place = address === undefined ? null : this.block.placeOf(instruction, address);
      return element && place?.space === space && place.indices.includes(element.index);
    };
    this.set({group, step: runs.findLast(reachesFault) ?? runs.at(-1), instruction, lane: party.lane, element});
  }

  // The address of the page holds the selection, so that a link can point to it.
  toParameters() {
    const parameters = new URLSearchParams(page.whole ? {block: this.block.number} : {});
    if (this.group) parameters.set("group", this.group.id);
    if (this.step?.number != null) {
      parameters.set("step", this.step.number);
      parameters.set("lane", this.lane);
    }
    return parameters;
  }

  chooseFrom(parameters) {
    const number = name => Math.trunc(Number(parameters.get(name))) || 0;
    if (!parameters.has("group") || this.block.groups === 0) {
      this.chooseFirst();
      return;
    }
    const group = this.block.group(clamp(number("group"), 0, this.block.groups - 1));
    this.set({group, step: group.step(number("step")) ?? group.stop ?? group.steps[0], lane: number("lane")});
  }
}
