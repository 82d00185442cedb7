// The listing of a block's body, with how often each line ran.

// A longer body has only this many rows at a time, around the chosen one.
const LISTING_ROWS = 600;

function listingView(selection) {
  const {block} = selection, {listing, detail} = block;
  const box = el("div.listing", {role: "listbox", tabindex: 0, "aria-label": "Listing. Up and down choose a line, and Enter its next run."});
  const files = new Set(listing.map(instruction => splitWhere(instruction.where).file));
  const isCounted = detail.countsComplete || block.kept.size > 0;
  const node = panel("listing", "Listing",
    el("div.row.heading", null, el("span.place", null, "line"), el("span.text", null, files.size === 1 ? [...files][0] : ""),
      isCounted && [el("span.runs", null, "runs"), el("span.use", null, "lanes")]),
    box,
    isCounted && !detail.countsComplete && el("p.note", null, "The counts are those of the groups that the maps show."));

  const mostRuns = detail.counts.reduce((most, [runs]) => Math.max(most, runs), 1);
  const margin = commonMargin(listing);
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
    const marks = marksOf(instruction), {file, place} = splitWhere(instruction.where);
    const bar = share => ({style: `--share: ${100 * share}%`});
    const isBuilt = listing[0].script !== undefined;
    const row = el("div.row", {id: `instruction-${instruction.index}`, role: "option", "aria-selected": "false", onclick: () => selection.chooseLine(instruction)},
      el("span.place", {title: instruction.where}, isBuilt || instruction.implied ? "" : place),
      el("span.text", null, instruction.implied ? el("span.comment", null, "(the body ends)") : colourLine(instruction.text.replace(margin, "")),
        marks.map(mark => el(`span.tag.${mark}`, null, mark))),
      isCounted && [
        el("span.runs", bar(runs / mostRuns), runs > 0 ? grouped(runs) : "–"),
        el("span.use", bar(activeLanes / LANES / Math.max(perLane, 1)), perLane > 0 ? percent(activeLanes / LANES / perLane) : "")]);
    row.classList.add(...marks);
    row.classList.toggle("never", detail.countsComplete && runs === 0 && marks.length === 0);
    return [
      instruction.script !== undefined && el("div.row.script", {onclick: () => selection.chooseLine(instruction)},
        el("span.place", {title: instruction.where}, place), el("span.text", null, instruction.script, files.size > 1 && el("span.comment", null, `  ${file}`))),
      (instruction.before ?? []).map(text => el("div.row.between", null, el("span.place"), el("span.text", null, colourLine(text.replace(margin, ""))))),
      row,
    ];
  }

  let first = 0, end = 0, chosen = null;

  function showRowsAround(index) {
    first = clamp(index - LISTING_ROWS / 2, 0, Math.max(listing.length - LISTING_ROWS, 0));
    end = Math.min(first + LISTING_ROWS, listing.length);
    const more = (count, word, to) => count > 0 && el("div.row", null, link(`${counted(count, "instruction")} ${word}`, () => selection.chooseLine(listing[to])));
    fill(box, more(first, "before these", first - 1), listing.slice(first, end).map(rowsOf), more(listing.length - end, "after these", end));
    const longest = listing.slice(first, end).reduce((most, {where}) => Math.max(most, splitWhere(where).place.length), 4);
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

// Returns a pattern for the margin that a script's own indentation gave the text.
// Line 1 follows the opening quotes, and so has none.
function commonMargin(listing) {
  const lines = listing.filter(({line, implied}) => !implied && line > 1).flatMap(({before = [], text}) => [...before, text]);
  const margin = lines.filter(text => text.trim() !== "").reduce((least, text) => Math.min(least, text.search(/\S/)), 200);
  return new RegExp(`^\\s{0,${margin}}`);
}

// Sets a line's label, mnemonic and comment apart.
function colourLine(text) {
  const [, label, mnemonic, operands, comment] = text.match(/^(\s*(?:[\w.$]+:\s*)?)([\w.]*)(.*?)((?:(?<!\S)#|\/\/).*)?$/s);
  return [el("span.label", null, label), el("b", null, mnemonic), operands, comment && el("span.comment", null, comment)];
}
