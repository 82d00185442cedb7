// Reads bits as numbers, and spells them as scripts do. Bits are BigInts, and a
// type is a name such as "u8", "i32" or "bf16".

const scratch = new DataView(new ArrayBuffer(8));

// Each reads a float from a place in a DataView.
const floatReaders = {
  f64: (view, at) => view.getFloat64(at, true),
  f32: (view, at) => view.getFloat32(at, true),
  f16: (view, at) => halfToNumber(view.getUint16(at, true)),
  bf16: (view, at) => {
    scratch.setUint32(0, view.getUint16(at, true) << 16, true);
    return scratch.getFloat32(0, true);
  },
};

function halfToNumber(bits) {
  const sign = bits & 0x8000 ? -1 : 1, exponent = bits >> 10 & 31, fraction = bits & 1023;
  if (exponent === 31) return fraction === 0 ? sign * Infinity : NaN;
  return sign * (exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25));
}

function isFloat(type) {
  return type in floatReaders || type in page.byteTypes;
}

function sizeOf(type) {
  return type in page.byteTypes ? 1 : Number(type.replace(/^\D+/, "")) / 8;
}

// Returns the types that elements of a size can be read as.
function typesOfSize(size) {
  const all = [`u${8 * size}`, `i${8 * size}`, ...Object.keys(floatReaders), ...Object.keys(page.byteTypes)];
  return all.filter(type => sizeOf(type) === size);
}

// Returns a function that reads a number of a type from a place in a DataView.
function readerOf(type) {
  if (type in floatReaders) return floatReaders[type];
  if (type in page.byteTypes) {
    // Of a packed pair, the first number stands for both.
    const numbers = page.byteTypes[type].map(text => parseFloat(text.replace("[", "").replace("inf", "Infinity")));
    return (view, at) => numbers[view.getUint8(at)];
  }
  const bits = 8 * sizeOf(type), getter = `get${bits === 64 ? "Big" : ""}${type[0] === "i" ? "Int" : "Uint"}${bits}`;
  return (view, at) => Number(view[getter](at, true));
}

function numberOf(type, bits) {
  scratch.setBigUint64(0, bits, true);
  return readerOf(type)(scratch, 0);
}

function textOf(type, allBits) {
  const width = 8 * sizeOf(type), bits = BigInt.asUintN(width, allBits);
  if (type in page.byteTypes) return page.byteTypes[type][bits];
  if (type in floatReaders) return floatText(type, bits);
  return String(type[0] === "i" ? BigInt.asIntN(width, bits) : bits);
}

// Is textOf for a register, where a large 64-bit number is mostly an address or a mask.
function registerText(type, bits) {
  const isWide = sizeOf(type) === 8 && !isFloat(type), isNegative = type === "i64" && bits >> 63n === 1n;
  return isWide && !isNegative && bits > 0xffffn ? hex(bits) : textOf(type, bits);
}

// Gives the fewest digits that tell a float from its neighbours.
function floatText(type, bits) {
  const x = numberOf(type, bits);
  if (Number.isNaN(x)) return "nan";
  if (!Number.isFinite(x)) return x > 0 ? "inf" : "-inf";
  if (Number.isInteger(x) && Math.abs(x) < 1e9) return Object.is(x, -0) ? "-0.0" : x.toFixed(1);

  const inner = Math.abs(x - numberOf(type, bits - 1n)), outer = Math.abs(numberOf(type, bits + 1n) - x);
  const readsBack = y => {
    const gap = Math.abs(y) > Math.abs(x) && Number.isFinite(outer) ? outer : inner;
    return 2 * Math.abs(y - x) < gap || 2 * Math.abs(y - x) === gap && bits % 2n === 0n;
  };
  const shortest = range(17).map(i => Number(x.toPrecision(i + 1))).find(readsBack);
  const [digits, exponent] = shortest.toExponential().split("e");
  if (Number(exponent) >= -4 && Number(exponent) < 6) return String(shortest);
  return `${digits}e${exponent[0]}${exponent.slice(1).padStart(2, "0")}`;
}
