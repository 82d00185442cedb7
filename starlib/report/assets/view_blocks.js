// The list of a run's blocks, with a line for each tile from the block that made
// it to a block that took it.

const BLOCK_ROW_HEIGHT = 26;
const FLOW_TRACKS = 6;
const TRACK_WIDTH = 6;

function runHeader() {
  const kinds = Object.entries(page.kinds ?? {}).sort((a, b) => b[1] - a[1]);
  const leftOut = page.blockCount - page.blocks.length;
  const opensAtFault = page.blocks.some(block => block.number === page.open && block.fault);
  return [
    el("h1.title", null, page.title, " ", el(page.failure ? "span.tag.faulted" : "span.tag.committed", null, page.failure ? "failed" : "finished")),
    el("p.figures", null, el("span.figure", null, el("b", null, counted(page.blockCount, "block"))),
      kinds.map(([kind, n]) => el("span.figure", null, `${grouped(n)} ${kind}`))),
    // The card of a block's fault says most of this, so it then starts closed.
    page.failure && el("details.card.faulted", {id: "failure", open: opensAtFault ? null : ""},
      el("summary", null, page.failure.split("\n")[0]), el("pre", null, page.failure)),
    leftOut > 0 && el("p.note", {id: "unlisted"}, `The list has ${grouped(page.blocks.length)} blocks and leaves out ${grouped(leftOut)}. `,
      "For the blocks around number N, run it again with ", el("code", null, "-report-at N"), "."),
  ];
}

function blocksView(openBlock) {
  // A row is a block, or a stretch of blocks that are left out.
  const rows = [], rowOf = new Map();
  let next = 0, current = null;
  for (const block of page.blocks) {
    if (block.number > next) rows.push(el("div.gap", null, `#${next}`, block.number - 1 > next && ` to #${block.number - 1}`, " left out"));
    rowOf.set(block.number, rows.length);
    rows.push(el(`div.block.${block.status}${block.detail === 0 ? ".brief" : ""}`,
      {id: `block-${block.number}`, role: "option", "aria-selected": "false", title: block.header, onclick: () => openBlock(block.number)},
      el("span.number", null, block.number), el("b", null, block.kind), el("span.where", null, el("bdi", null, block.where))));
    next = block.number + 1;
  }
  const flows = flowLines(rowOf), gutter = flows.length > 0 ? (FLOW_TRACKS + 2) * TRACK_WIDTH : 0;
  const node = el("div.block-list", {role: "listbox", tabindex: 0, "aria-label": "Blocks. Up and down choose one.", style: `--gutter: ${gutter}px; --row: ${BLOCK_ROW_HEIGHT}px`},
    rows, el("svg.flows", {width: gutter, height: rows.length * BLOCK_ROW_HEIGHT, "aria-hidden": "true"}, flows.map(flow => flow.path)));

  const move = distance => () => {
    const position = page.blocks.findIndex(block => block.number === current);
    openBlock(page.blocks[clamp(position + distance, 0, page.blocks.length - 1)].number);
  };
  onKeys(node, {ArrowUp: move(-1), ArrowDown: move(1), PageUp: move(-20), PageDown: move(20), Home: move(-Infinity), End: move(Infinity)});

  function update(number) {
    rows[rowOf.get(current)]?.setAttribute("aria-selected", "false");
    current = number;
    const row = rows[rowOf.get(number)];
    row.setAttribute("aria-selected", "true");
    node.setAttribute("aria-activedescendant", row.id);
    reveal(node, row);
    for (const {from, to, path} of flows) path.classList.toggle("chosen", from === number || to === number);
  }
  return {node, update};
}

// Returns a line for each tile that passes between two listed blocks. Each takes
// the innermost track that is free, and all the readers of one block share theirs.
function flowLines(rowOf) {
  const flows = page.blocks.flatMap(block => (block.inputs ?? []).filter(input => rowOf.has(input.from))
    .map(input => ({from: input.from, to: block.number, isACC: input.name === "ACC"})));
  const lastReader = new Map(flows.map(({from, to}) => [from, to]));
  const freeFrom = new Array(FLOW_TRACKS).fill(0), trackOf = new Map();
  for (const [from, to] of [...lastReader].sort((a, b) => a[0] - b[0])) {
    const track = (freeFrom.findIndex(number => number <= from) + FLOW_TRACKS) % FLOW_TRACKS;
    trackOf.set(from, track);
    freeFrom[track] = Math.max(freeFrom[track], to);
  }
  const edge = (FLOW_TRACKS + 2) * TRACK_WIDTH - 1;
  return flows.map(flow => {
    const x = edge - (trackOf.get(flow.from) + 1.6) * TRACK_WIDTH;
    const top = (rowOf.get(flow.from) + 0.68) * BLOCK_ROW_HEIGHT, bottom = (rowOf.get(flow.to) + 0.36) * BLOCK_ROW_HEIGHT;
    const d = `M${edge} ${top}H${x + 4}q-4 0 -4 4V${bottom - 4}q0 4 4 4H${edge}m-3 -2.5l3 2.5l-3 2.5`;
    return {...flow, path: el(flow.isACC ? "path.acc" : "path", {d, "data-from": flow.from, "data-to": flow.to})};
  });
}
