// The history of one group: its steps, and the registers and bridge entries that
// follow from them.

const QUEUES = ["vt", "vu", "vm", "vn", "t", "u"];
const QUEUE_DEPTH = 4;

// A register is an object with these fields, of which only size and values are
// always there:
//
//   size, values   its width in bytes, and its bits, or null if they are not known
//   step           the step that wrote it
//   older          the register that this one pushed down its queue
//   readAs         the type of its first read
//   releasedAt     the number of the step that released it
//   isHandle       whether it names a bridge entry
class WrittenRegister {
  constructor(step, older) {
    this.step = step;
    this.older = older;
    this.size = step.instruction.dest.size;
    this.isHandle = step.instruction.bridge;
  }

  get values() {
    return this.step.values;
  }
}

class Group {
  // The group is made from what is kept of it, from the block's stop, or from both.
  constructor(block, id, kept) {
    this.block = block;
    this.id = id;
    this.steps = [];
    // An entry has its number, its load and its store. Either step may be null.
    this.bridges = [];
    this.counters = [];
    this.lanes = LANES;
    this.gap = kept?.gap;
    this.firstEvent = kept?.event;
    if (kept) this.unpack(kept);
    if (block.detail.stop?.group === id) this.addStop(block.detail.stop);
  }

  unpack(kept) {
    const reader = new Reader(this.block.packedSteps, kept.start);
    this.counters = range(3).map(() => reader.list().map(Number));
    this.lanes = this.counters[0].length;
    // This holds the newest register of each queue, and the GGPRs.
    this.newest = this.block.constants();
    for (let number = 0; number < kept.steps; number++) {
      if (number === this.gap?.[0]) {
        number = this.gap[1];
        this.newest = this.block.detail.scalar ? new Map() : this.block.constants();
      }
      const step = new Step(reader, this.block.listing, number, this.steps.at(-1)?.mask);
      step.position = this.steps.length;
      this.steps.push(step);
      this.followRegisters(step);
      this.followBridges(step);
    }
  }

  // Gives a step its operands, which are the registers that it read, and its result.
  followRegisters(step) {
    const {sources = [], dest} = step.instruction;
    step.operands = sources.map(source => this.lookUp(source));
    sources.forEach((source, i) => {
      const register = step.operands[i];
      if (!register?.step) return;
      register.readAs ??= source.type;
      if (source.releases) register.releasedAt ??= step.number;
    });
    if (!dest) return;
    step.result = new WrittenRegister(step, this.newest.get(dest.queue));
    if (dest.queue || this.block.detail.scalar) this.newest.set(dest.queue ?? dest.name, step.result);
  }

  lookUp(source) {
    let register = this.newest?.get(source.queue ?? source.name);
    for (let depth = 1; depth < source.depth; depth++) register = register?.older;
    return register;
  }

  followBridges(step) {
    if (!step.instruction.bridge) return;
    const opened = step.instruction.writes ? step.operands[0]?.step?.entry : undefined;
    step.entry = opened ?? {number: step.values?.[0], load: null, store: null};
    if (!opened) this.bridges.push(step.entry);
    step.entry[step.instruction.writes ? "store" : "load"] = step;
  }

  // Adds the instruction before which the block stopped, as a last step. Its
  // registers are the group's own, so they are known even if no step is kept.
  addStop(stop) {
    const registers = new Map(stop.registers.map(r => {
      const followed = this.lookUp(r);
      return [r.name, {
        size: r.size, values: r.values.length > 0 ? r.values.map(BigInt) : null, isHandle: r.handle,
        step: followed?.step, readAs: followed?.readAs, releasedAt: r.released ? followed?.releasedAt ?? -1 : undefined,
      }];
    }));
    const instruction = this.block.listing[stop.instruction], constants = this.block.constants();
    const operands = (instruction.sources ?? []).map(source => {
      const register = registers.get(source.name);
      if (register) register.readAs ??= source.type;
      return register ?? constants.get(source.name);
    });
    this.stop = {
      isStop: true, number: stop.step ?? null, position: this.steps.length,
      instruction, mask: BigInt(stop.mask), perLane: !this.block.detail.scalar, addresses: new Map(), operands, registers,
    };
    this.steps.push(this.stop);
    this.counters = stop.counters;
    this.lanes = this.counters[0].length;
    for (const open of stop.bridges) this.addOpenBridge(open);
  }

  // Adds an entry that is open at the stop, unless its load is among the steps.
  addOpenBridge(open) {
    if (this.bridges.some(entry => entry.number === BigInt(open.entry))) return;
    const addresses = new Map(lanesOf(BigInt(open.mask)).map((lane, i) => [lane, BigInt(open.addresses[i])]));
    const instruction = this.block.listing.find(candidate => candidate.line === open.line);
    this.bridges.push({number: BigInt(open.entry), load: {instruction, addresses, number: null}, store: null});
  }

  // Returns the step with a number, or undefined if it is not kept.
  step(number) {
    const skipped = this.gap && number >= this.gap[1] ? this.gap[1] - this.gap[0] : 0;
    return [this.steps[number - skipped], this.stop].find(step => step?.number === number);
  }

  // Returns the step so many after another, or the nearest to that.
  stepAfter(step, distance) {
    return this.steps[clamp(step.position + distance, 0, this.steps.length - 1)];
  }

  // Returns the names and registers of the queues, as a step leaves them.
  registersAfter(step) {
    if (step.isStop) return [...step.registers].filter(([name]) => name.includes("#"));
    const found = new Map(QUEUES.map(queue => [queue, []])), named = new Map();
    const first = this.gap && step.number >= this.gap[1] ? this.gap[0] : 0;
    for (let i = step.position; i >= first; i--) {
      const {result, instruction: {dest}} = this.steps[i];
      if (dest?.queue && found.get(dest.queue).length < QUEUE_DEPTH) found.get(dest.queue).push(result);
      else if (dest && !dest.queue && this.block.detail.scalar && !named.has(dest.name)) named.set(dest.name, result);
    }
    return [...QUEUES.flatMap(queue => found.get(queue).map((register, i) => [`${queue}#${i + 1}`, register])), ...named];
  }

  // Returns the type that a person would want to see a register as. A float is
  // the better guess, since loads and copies name integers whatever they move.
  typeOf(register) {
    const instruction = register.step?.instruction, isVector = register.values?.length > 1 || register.size < 8;
    const guesses = [instruction?.dest.type, register.readAs, instruction?.reads && this.loadedType(register.step)];
    const fitting = guesses.filter(type => type && (sizeOf(type) === register.size || !isVector && isFloat(type)));
    return fitting.find(isFloat) ?? fitting[0] ?? `u${8 * register.size}`;
  }

  loadedType(step) {
    const [address] = step.addresses.values();
    return address === undefined ? undefined : this.block.placeOf(step.instruction, address).space?.type;
  }
}

// Spells what a lane sees in a register, read as a type.
function laneText(register, type, lane) {
  const values = register?.values;
  if (!values) return "?";
  if (register.isHandle) return `entry ${values[0]}`;
  return registerText(type, values[values.length === 1 ? 0 : lane]);
}
