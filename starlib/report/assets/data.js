// Unpacks what the Go code packed. The formats are described in steps.go.

const page = JSON.parse(document.getElementById("data").textContent);

async function inflate(id) {
  const text = atob(page.blobs[id]);
  const deflated = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) deflated[i] = text.charCodeAt(i);
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function inflateJSON(id) {
  return JSON.parse(new TextDecoder().decode(await inflate(id)));
}

// Returns the series of a blob, which each have the same length, or null for blob 0.
async function inflateSeries(id, count, length) {
  if (id === 0) return null;
  const reader = new Reader(await inflate(id));
  return range(count).map(() => reader.series(length));
}

class Reader {
  constructor(bytes, at = 0) {
    this.bytes = bytes;
    this.at = at;
  }

  byte() {
    return this.bytes[this.at++];
  }

  uvarint() {
    let value = 0;
    for (let weight = 1; ; weight *= 128) {
      const byte = this.byte();
      value += (byte & 127) * weight;
      if (byte < 128) return value;
    }
  }

  varint() {
    const zigzag = this.uvarint();
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
  }

  // Reads a little-endian number of so many bytes, as a BigInt.
  word(width = 8) {
    let low = 0, high = 0;
    for (let i = 0; i < width; i++) {
      if (i < 4) low += this.byte() * 256 ** i;
      else high += this.byte() * 256 ** (i - 4);
    }
    return high === 0 ? BigInt(low) : BigInt(high) << 32n | BigInt(low);
  }

  list() {
    const length = this.byte(), width = this.byte(), base = this.word();
    if (width > 0) return range(length).map(() => base + this.word(width));
    const stride = this.word();
    return range(length).map(i => BigInt.asUintN(64, base + stride * BigInt(i)));
  }

  skipList() {
    const length = this.byte(), width = this.byte();
    this.at += 8 + (width > 0 ? length * width : 8);
  }

  series(length) {
    const numbers = new Uint32Array(length);
    for (let i = 0, value = 0; i < length;) {
      const difference = this.varint(), end = i + this.uvarint();
      for (; i < end; i++) {
        value += difference;
        numbers[i] = value;
      }
    }
    return numbers;
  }
}

// The lane of an instruction that runs once, on the scalar lane.
const SCALAR = -1;
const LANES = 64;

// Returns the lanes that are on in a mask, lowest first.
function lanesOf(mask) {
  const halves = [Number(mask & 0xffffffffn), Number(mask >> 32n)];
  return range(LANES).filter(lane => halves[lane >> 5] >>> (lane & 31) & 1);
}

function isOn(mask, lane) {
  return (mask >> BigInt(lane) & 1n) === 1n;
}

// One instruction that took effect in one group. Its lists stay packed until
// somebody asks for them.
class Step {
  static IS_PER_LANE = 1;
  static HAS_MASK = 2;
  static HAS_VALUES = 4;
  static HAS_ACCESS = 8;

  constructor(reader, listing, number, maskBefore) {
    this.bytes = reader.bytes;
    this.number = number;
    this.instruction = listing[reader.uvarint()];
    const flags = reader.byte();
    this.perLane = (flags & Step.IS_PER_LANE) !== 0;
    this.mask = flags & Step.HAS_MASK ? reader.word() : maskBefore;
    this.valuesAt = this.accessAt = null;
    if (flags & Step.HAS_VALUES) {
      this.valuesAt = reader.at;
      reader.skipList();
    }
    if (flags & Step.HAS_ACCESS) {
      this.accessAt = reader.at;
      reader.at += 8;
      reader.skipList();
    }
  }

  // The bits that it wrote: one for each lane of a vector register, else one.
  get values() {
    return this.valuesAt === null ? null : new Reader(this.bytes, this.valuesAt).list();
  }

  // A map from each lane that made an access to its address.
  get addresses() {
    if (this.accessAt === null) return new Map();
    const reader = new Reader(this.bytes, this.accessAt);
    const lanes = lanesOf(reader.word()), list = reader.list();
    return new Map(lanes.map((lane, i) => [this.perLane ? lane : SCALAR, list[i]]));
  }
}
