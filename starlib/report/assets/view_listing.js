// The listing of a block's body, with how often each line ran.

// A longer body has only this many rows at a time, around the chosen one.
const LISTING_ROWS = 600;

function listingView(selection) {
  const {block} = selection, {listing, detail} = block;
  const box = el("div.listing", {role: "listbox", tabindex: 0, "aria-label": "Listing. Up and down choose a line, and Enter its next run."});
  const isBuilt = listing[0].script !== undefined;
  // Assembly that a script put together has only the line of the call that ran it.
  const isPutTogether = !isBuilt && listing.some(({line}) => line !== listing[0].line) && listing.every(({where}) => where === listing[0].where);
  const placeOf = ({where, line}) => isPutTogether ? {file: `the assembly of ${where}`, place: String(line)} : splitWhere(where);
  const files = new Set(listing.map(instruction => placeOf(instruction).file));
  const isCounted = detail.countsComplete || block.kept.size > 0;
  const node = panel("listing", "Listing",
    el("div.row.heading", null, el("span.place", null, "line"), el("span.text", null, files.size === 1 ? [...files][0] : ""),
      isCounted && [el("span.runs", null, "runs"), el("span.use", null, "lanes")]),
    box,
    isCounted && !detail.countsComplete && el("p.note", null, "The counts are those of the groups that the maps show."));

  const mostRuns = detail.counts.reduce((most, [runs]) => Math.max(most, runs), 1);
  const move = distance => () => selection.chooseLine(listing[clamp((selection.instruction?.index ?? -1) + distance, 0, listing.length - 1)]);
  onKeys(box, {ArrowUp: move(-1), ArrowDown: move(1), PageUp: move(-20), PageDown: move(20), Home: move(-Infinity), End: move(Infinity), Enter: move(0)});

  function marksOf(instruction) {
    const parties = (block.fault?.parties ?? []).map((party, i) => {
      const isHere = i === 0 && detail.stop ? detail.stop.instruction === instruction.index : party.line === instruction.line && !instruction.implied;
      return isHere && (i === 0 ? "raised" : "against");
    });
    return [...parties, block.status === "paused" && detail.stop?.instruction === instruction.index && "next"].filter(Boolean);
  }

  function rowsOf(instruction) {
    const [runs, perLane, activeLanes] = detail.counts[instruction.index];
    const marks = marksOf(instruction), {file, place} = placeOf(instruction);
    const bar = share => ({style: `--share: ${100 * share}%`});
    const {label, comment} = splitLine(instruction.text);
    const row = el("div.row", {id: `instruction-${instruction.index}`, role: "option", "aria-selected": "false", onclick: () => selection.chooseLine(instruction)},
      el("span.place", {title: instruction.where}, isBuilt || instruction.implied ? "" : place),
      el("span.text", null,
        el("span.code", null, !instruction.implied && codeOf(instruction.code), marks.map(mark => el(`span.tag.${mark}`, null, mark))),
        el("span.comment", {title: comment}, instruction.implied ? "(the body ends)" : comment)),
      isCounted && [
        el("span.runs", bar(runs / mostRuns), runs > 0 ? grouped(runs) : "–"),
        el("span.use", bar(activeLanes / LANES / Math.max(perLane, 1)), perLane > 0 ? percent(activeLanes / LANES / perLane) : "")]);
    row.classList.add(...marks);
    row.classList.toggle("never", detail.countsComplete && runs === 0 && marks.length === 0);
    return [
      instruction.script !== undefined && el("div.row.script", {onclick: () => selection.chooseLine(instruction)},
        el("span.place", {title: instruction.where}, place), el("span.text", null, instruction.script, files.size > 1 && el("span.dim", null, ` ${file}`))),
      [...instruction.before ?? [], ...label ? [label] : []].map(text => el("div.row.between", null,
        el("span.place"), el(splitLine(text).label ? "span.text.label" : "span.text.dim", null, text.trim()))),
      row,
    ];
  }

  let first = 0, end = 0, chosen = null;

  function showRowsAround(index) {
    first = clamp(index - LISTING_ROWS / 2, 0, Math.max(listing.length - LISTING_ROWS, 0));
    end = Math.min(first + LISTING_ROWS, listing.length);
    const more = (count, word, to) => count > 0 && el("div.row", null, link(`${counted(count, "instruction")} ${word}`, () => selection.chooseLine(listing[to])));
    fill(box, more(first, "before these", first - 1), listing.slice(first, end).map(rowsOf), more(listing.length - end, "after these", end));
    const longest = listing.slice(first, end).reduce((most, instruction) => Math.max(most, placeOf(instruction).place.length), 4);
    node.style.setProperty("--place", `${Math.min(longest, 12)}ch`);
  }

  function update() {
    const index = selection.instruction?.index;
    if (end === 0 || index < first || index >= end) showRowsAround(index ?? 0);
    chosen?.setAttribute("aria-selected", "false");
    chosen = box.querySelector(`#instruction-${index}`);
    if (!chosen) {
      box.removeAttribute("aria-activedescendant");
      return;
    }
    chosen.setAttribute("aria-selected", "true");
    box.setAttribute("aria-activedescendant", chosen.id);
    reveal(box, chosen);
  }
  return {node, update};
}

// Splits "k.star:14", "main+0x1c" or "line 3" into the place and what it is in.
function splitWhere(where) {
  const [, file, place] = where.match(/^(.*):(\d+)$/s) ?? where.match(/^(.*)(\+0x\w+)$/s) ?? where.match(/^line ()(\d+)$/) ?? [where, where, "+0x0"];
  return {file, place};
}

// Returns the label and the comment of a line of assembly. Either may be undefined.
function splitLine(text) {
  return {label: text.match(/^\s*([\w.$]+:)/)?.[1], comment: text.match(/((?<!\S)#|\/\/).*/s)?.[0]};
}

// Sets the mnemonic apart, and lets a narrow listing break only between operands.
function codeOf(code) {
  const [mnemonic, ...operands] = code.split(" ");
  return [el("b", null, mnemonic), operands.map(operand => [" ", el("span", null, operand)])];
}
