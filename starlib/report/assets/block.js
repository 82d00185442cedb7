// One block, with all that the page has of it.

// The distance between two slots of tile space.
const SLOT_SPACING = 1n << 56n;

class Block {
  // The view is one of the page's blocks.
  static async load(view) {
    const block = Object.assign(new Block(), view, {detail: null, listing: [], spaces: [], unpacked: new Map()});
    if (view.detail === 0) return block;
    const detail = block.detail = await inflateJSON(view.detail);
    [block.listing, block.packedSteps, block.overview, ...block.spaces] = await Promise.all([
      detail.listing === 0 ? [] : inflateJSON(detail.listing), inflate(detail.steps), inflateSeries(detail.overview, 2, view.groups),
      ...(detail.maps ?? []).map(map => Space.load(block, map)),
    ]);
    block.listing.forEach((instruction, index) => {
      instruction.index = index;
    });
    block.kept = new Map(detail.kept.map(kept => [kept.id, kept]));
    return block;
  }

  // Returns a group. One of which nothing is kept has no steps.
  group(id) {
    if (!this.unpacked.has(id)) this.unpacked.set(id, new Group(this, id, this.kept.get(id)));
    return this.unpacked.get(id);
  }

  // Returns the registers that have their values from the start, by name.
  constants() {
    return new Map(Object.entries(this.detail.constants).map(([name, bits]) => [name, {size: 8, values: [BigInt(bits)]}]));
  }

  // Returns the space that an instruction's address is in, if it has a map, the
  // elements that the access reaches, and a name for the address.
  placeOf(instruction, address) {
    const local = Boolean(instruction.local);
    const space = this.spaces.find(s => s.local === local && s.base !== 0n && address >= s.base && address < s.base + BigInt(s.elements * s.unit));
    if (space) {
      const byte = Number(address - space.base), indices = space.indicesAt(byte, instruction.size);
      const isElement = byte % space.unit === 0 && indices.length > 0;
      return {space, indices, text: isElement ? `${space.name}[${indices[0]}]` : `${space.name}+${hex(byte)}`};
    }
    const slot = local ? this.detail.slots[address / SLOT_SPACING - 1n] : undefined;
    return {indices: [], text: slot ? `${slot}+${hex(address % SLOT_SPACING)}` : hex(address)};
  }

  // Says how to get the steps of a group, or of the whole block.
  howToGet(id) {
    if (page.whole) return ["run it again with ", el("code", null, `-report-at ${this.number}${id === undefined ? "" : `:${id}`}`)];
    return ["run the block with ", el("code", null, id === undefined ? "trace=True" : `trace=[${id}]`)];
  }
}
