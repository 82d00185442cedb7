// Paints a space as a grid of cells. Every cell is one element, even where it is
// smaller than a pixel, so whatever is asked of a cell is exact.

const ODDITIES = {
  nan: {colour: NAN_COLOUR, text: "NaN"},
  infinite: {colour: INFINITE_COLOUR, text: "infinite"},
  unwritten: {colour: UNWRITTEN_COLOUR, text: "unwritten"},
};

class MapPicture {
  // A cell is at most this wide, and a map at most this high, in pixels.
  static CELL = 52;
  static HEIGHT = 300;
  // A canvas can have no more pixels than this on a side.
  static SIDE = 16384;

  // The mode is "values", "writers" or "readers".
  constructor(space, mode) {
    this.space = space;
    this.mode = mode;
    this.canvas = el("canvas.chart", {tabindex: 0, role: "application", "aria-label": `Map of ${space.name}. The arrow keys choose an element.`});
    this.setColumns(space.columns);
    this.findOddities();
  }

  setColumns(columns) {
    const {start, end} = this.space;
    this.columns = clamp(columns, Math.max(Math.ceil((end - start) / (MapPicture.SIDE - 2)), 1), MapPicture.SIDE);
    this.firstRow = Math.floor(start / this.columns);
    this.rows = Math.max(Math.ceil(end / this.columns) - this.firstRow, 1);
    this.forget();
  }

  // Lists the indices of the elements that should stand out, by their oddity.
  findOddities() {
    const {space} = this;
    this.oddities = {nan: [], infinite: [], unwritten: []};
    for (let index = space.start; index < space.end; index++) {
      const slot = space.slotOf(index), oddity = slot >= 0 && space.oddityOf(slot);
      if (oddity) this.oddities[oddity].push(index);
    }
  }

  // Makes the next drawing paint the cells again.
  forget() {
    this.cells = null;
  }

  // Returns the index at a place given in shares of the width and height, or null.
  indexAt(x, y) {
    const index = (this.firstRow + Math.floor(y * this.rows)) * this.columns + Math.floor(x * this.columns);
    return index >= this.space.start && index < this.space.end ? index : null;
  }

  // Returns a function from a slot to its colour. In a map of accesses, those of
  // the chosen line or group are strong and the others faint.
  palette({group, instruction, isLine}) {
    const {space, mode} = this;
    if (mode === "values") return slot => space.unwritten?.[slot] ? UNWRITTEN_COLOUR : valueColour(space.numbers[slot], space.range);
    const [groups, , sites] = space.planes[mode], untouched = themeParts("untouched");
    const faint = GROUP_COLOURS.map(colour => mix(colour, themeParts("panel"), isLine ? 0.72 : 0.4));
    return slot => {
      if (space.unwritten?.[slot]) return UNWRITTEN_COLOUR;
      if (groups[slot] === 0) return untouched;
      const id = groups[slot] - 1;
      const isChosen = isLine ? Math.floor(sites[slot] / SITE_LANES) === instruction.index : !group || id === group.id;
      return isChosen ? groupColour(id) : faint[id % faint.length];
    };
  }

  paintCells(selection) {
    const {space} = this, image = new ImageData(this.columns, this.rows), {data} = image;
    this.colourOf = this.palette(selection);
    for (let index = space.start; index < space.end; index++) {
      const slot = space.slotOf(index);
      if (slot < 0) continue;
      const colour = this.colourOf(slot), at = 4 * (index - this.firstRow * this.columns);
      data[at] = colour[0];
      data[at + 1] = colour[1];
      data[at + 2] = colour[2];
      data[at + 3] = 255;
    }
    this.cells = canvasOf(image);
  }

  // The touched are the indices that the chosen step or line accessed.
  draw(selection, width, touched) {
    const emphasis = this.mode === "values" ? null : selection.isLine ? selection.instruction : selection.group;
    const isStale = !this.cells || emphasis !== this.emphasis, isMarked = touched.size > 0 || selection.element?.space === this.space;
    // Most steps leave most maps alone.
    if (!isStale && !isMarked && !this.isMarked) return;
    Object.assign(this, {emphasis, isMarked});
    if (isStale) this.paintCells(selection);

    this.cellWidth = Math.min(width / this.columns, MapPicture.CELL);
    this.cellHeight = Math.min(Math.max(Math.min(this.cellWidth, 24), 24 / this.rows), MapPicture.HEIGHT / this.rows);
    const mapWidth = this.cellWidth * this.columns, mapHeight = this.cellHeight * this.rows;
    const context = this.context = prepareCanvas(this.canvas, mapWidth, mapHeight);
    // Cells that share a pixel are blended, so that none is simply dropped.
    context.imageSmoothingEnabled = this.smallerSide() * devicePixelRatio < 1;
    context.imageSmoothingQuality = "high";
    context.drawImage(this.cells, 0, 0, mapWidth, mapHeight);

    if (this.smallerSide() >= 6) this.drawGrid(mapWidth, mapHeight);
    if (this.smallerSide() < 4) this.enlargeOddities();
    if (this.cellWidth >= 20 && this.cellHeight >= 14) this.drawValues();
    this.drawTouched(touched);
    const {space} = this;
    if (space.fault >= 0) this.drawRing(space.indexOf(space.fault), "fault", this.smallerSide() >= 14 ? 4 : 8);
    if (selection.element?.space === space) this.drawRing(selection.element.index, "text", 1);
  }

  smallerSide() {
    return Math.min(this.cellWidth, this.cellHeight);
  }

  // Returns an element's rectangle, grown to a least size and then by a margin.
  boxOf(index, least = 0, margin = 0) {
    const width = Math.max(this.cellWidth, least) + 2 * margin, height = Math.max(this.cellHeight, least) + 2 * margin;
    const x = (index % this.columns + 0.5) * this.cellWidth, y = (Math.floor(index / this.columns) - this.firstRow + 0.5) * this.cellHeight;
    return [x - width / 2, y - height / 2, width, height];
  }

  drawGrid(width, height) {
    const {context} = this;
    context.fillStyle = themeColour("panel");
    context.globalAlpha = 0.45;
    for (let column = 1; column < this.columns; column++) context.fillRect(Math.round(column * this.cellWidth), 0, 1, height);
    for (let row = 1; row < this.rows; row++) context.fillRect(0, Math.round(row * this.cellHeight), width, 1);
    context.globalAlpha = 1;
  }

  // A lone NaN would vanish among small cells. Many of them show by themselves.
  enlargeOddities() {
    for (const [oddity, indices] of Object.entries(this.oddities)) {
      if (indices.length > 500 || this.mode !== "values" && oddity !== "unwritten") continue;
      this.context.fillStyle = css(ODDITIES[oddity].colour);
      for (const index of indices) this.context.fillRect(...this.boxOf(index, 5));
    }
  }

  drawValues() {
    const {context, space} = this;
    context.font = `11px ${themeColour("mono")}`;
    context.textAlign = "center";
    context.textBaseline = "middle";
    for (let index = space.start; index < space.end; index++) {
      const slot = space.slotOf(index), [x, y, width, height] = this.boxOf(index);
      if (slot < 0 || space.unwritten?.[slot]) continue;
      const text = [space.valueText(index), `~${Number(space.numbers[slot].toPrecision(2))}`].find(form => context.measureText(form).width < width - 2);
      context.fillStyle = inkOn(this.colourOf(slot));
      if (text) context.fillText(text, x + width / 2, y + height / 2 + 1);
    }
  }

  drawTouched(touched) {
    const {context} = this, isRoomy = this.smallerSide() >= 8;
    context.strokeStyle = context.fillStyle = themeColour("chosen");
    context.lineWidth = 2;
    for (const index of touched) {
      if (isRoomy) context.strokeRect(...this.boxOf(index, 0, -1));
      else context.fillRect(...this.boxOf(index, 2));
    }
  }

  drawRing(index, colour, margin) {
    for (const [name, lineWidth] of [["panel", 5], [colour, 2]]) {
      this.context.strokeStyle = themeColour(name);
      this.context.lineWidth = lineWidth;
      this.context.beginPath();
      this.context.roundRect(...this.boxOf(index, 5, margin), margin + 1);
      this.context.stroke();
    }
  }
}
