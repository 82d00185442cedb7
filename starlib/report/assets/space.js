// A tile or a region: its values, and who last wrote and read each element.
//
// An index numbers the elements as a script does, row by row. An offset numbers
// them as they lie. The two differ only in a tile with a layout.

// How a site packs an instruction and a lane: see siteOf in spaces.go.
const SITE_LANES = 128;

class Space {
  static async load(block, view) {
    const [bytes, unwritten, writers, readers] = await Promise.all([
      inflate(view.values), inflateSeries(view.unwritten, 1, view.count),
      inflateSeries(view.writers, 3, view.count), inflateSeries(view.readers, 3, view.count),
    ]);
    return new Space(block, view, bytes, unwritten?.[0], {writers, readers});
  }

  constructor(block, view, bytes, unwritten, planes) {
    Object.assign(this, view, {block, bytes, unwritten, planes, base: BigInt(view.base)});
    // The page has the indices from start up to end.
    this.start = this.first;
    this.end = this.first + this.count;
    if (this.layout) {
      const {rowOffsets, columnOffsets} = this.layout;
      this.offsets = rowOffsets.flatMap(row => columnOffsets.map(column => row + column));
      this.indices = new Map(this.offsets.map((offset, index) => [offset, index]));
      this.start = 0;
      this.end = this.offsets.length;
    }
    this.readAs(this.type);
  }

  readAs(type) {
    const view = new DataView(this.bytes.buffer), read = readerOf(type);
    this.type = type;
    this.numbers = new Float64Array(this.count);
    for (let i = 0; i < this.count; i++) this.numbers[i] = this.unwritten?.[i] ? NaN : read(view, i * this.unit);
    this.range = finiteRange(this.numbers);
  }

  offsetOf(index) {
    return this.offsets ? this.offsets[index] : index;
  }

  // Returns undefined for the padding of a layout.
  indexOf(offset) {
    return this.indices ? this.indices.get(offset) : offset;
  }

  // Returns an element's place in the arrays here, or -1 if the page lacks it.
  slotOf(index) {
    const slot = this.offsetOf(index) - this.first;
    return slot >= 0 && slot < this.count ? slot : -1;
  }

  // Returns the indices of the elements that some bytes reach into.
  indicesAt(byte, size) {
    const first = Math.floor(byte / this.unit), last = Math.floor((byte + size - 1) / this.unit);
    return range(last - first + 1).map(i => this.indexOf(first + i)).filter(index => index !== undefined);
  }

  // Returns "unwritten", "nan", "infinite", or null for an ordinary number.
  oddityOf(slot) {
    if (this.unwritten?.[slot]) return "unwritten";
    if (Number.isFinite(this.numbers[slot])) return null;
    return Number.isNaN(this.numbers[slot]) ? "nan" : "infinite";
  }

  valueText(index) {
    const slot = this.slotOf(index);
    if (slot < 0) return "?";
    if (this.unwritten?.[slot]) return "unwritten";
    return textOf(this.type, new Reader(this.bytes, slot * this.unit).word(this.unit));
  }

  // Returns the last access of a plane, "writers" or "readers", to an element, or null.
  accessOf(plane, index) {
    const slot = this.slotOf(index);
    if (!this.planes[plane]?.[0][slot]) return null;
    const [group, step, site] = this.planes[plane].map(field => field[slot]);
    return {group: group - 1, step, instruction: this.block.listing[Math.floor(site / SITE_LANES)], lane: site % SITE_LANES - 1};
  }
}
