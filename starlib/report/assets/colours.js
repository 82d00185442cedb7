// The colours of maps. A colour here is a list of red, green and blue.

// Neighbouring groups alternate between dark and light. None is near the red of
// what is unwritten, or the orange of what is chosen.
const GROUP_COLOURS = [
  [59, 125, 216], [143, 193, 242], [38, 150, 138], [155, 216, 176], [123, 95, 199], [201, 184, 240], [112, 140, 60], [214, 219, 140],
];

// Values run from the least to the greatest, and grow lighter as they do.
const RAMP = [[38, 52, 110], [44, 98, 152], [36, 143, 155], [92, 186, 140], [200, 228, 150]];
const RAMP_SHADES = range(256).map(i => {
  const at = i / 256 * (RAMP.length - 1), below = Math.floor(at);
  return mix(RAMP[below], RAMP[below + 1], at - below);
});

const NAN_COLOUR = [255, 64, 200];
const INFINITE_COLOUR = [160, 70, 255];
const UNWRITTEN_COLOUR = [222, 52, 52];

function mix(a, b, shareOfB) {
  return a.map((part, i) => Math.round(part + (b[i] - part) * shareOfB));
}

function css(colour) {
  return `rgb(${colour.join(" ")})`;
}

// Returns a colour of the style sheet, which must be written as #rrggbb.
function themeParts(name) {
  return themeColour(name).match(/\w\w/g).map(part => parseInt(part, 16));
}

function groupColour(id) {
  return GROUP_COLOURS[id % GROUP_COLOURS.length];
}

// Returns the least and the greatest of the finite numbers among some.
function finiteRange(numbers) {
  let least = Infinity, greatest = -Infinity;
  for (const x of numbers) {
    if (Number.isFinite(x)) {
      least = Math.min(least, x);
      greatest = Math.max(greatest, x);
    }
  }
  return {least, greatest};
}

function valueColour(x, {least, greatest}) {
  if (Number.isNaN(x)) return NAN_COLOUR;
  if (!Number.isFinite(x)) return INFINITE_COLOUR;
  // Halving first keeps the difference of two huge numbers finite.
  const share = greatest > least ? (x / 2 - least / 2) / (greatest / 2 - least / 2) : 0.5;
  return RAMP_SHADES[Math.floor(share * 255) || 0];
}

// Returns black or white, whichever can be read on a colour.
function inkOn([red, green, blue]) {
  return 0.3 * red + 0.6 * green + 0.1 * blue > 135 ? "#10151c" : "#ffffff";
}
