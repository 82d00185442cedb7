// The group's bridge table, and how one entry pairs places lane by lane.

// The table has at most this many rows, around the entry that is drawn.
const BRIDGE_ROWS = 7;

function bridgesView(selection) {
  const {block} = selection;
  const drawing = el("div.pairing"), table = el("div.table-box"), pair = el("p", {id: "pair"});
  const node = panel("bridges", "Bridges", drawing, pair, table);

  function row(entry, isDrawn) {
    const end = step => step && (step.number === null ? step.instruction.where : link(`step ${step.number}`, () => selection.chooseStep(step)));
    const now = selection.step?.number ?? Infinity;
    const state = entry.store && entry.store.number <= now ? "done" : entry.load?.number > now ? "not yet" : "open";
    return el(isDrawn ? "tr.chosen" : "tr", null,
      el("th", {scope: "row"}, String(entry.number ?? "?")), el("td", null, end(entry.load) ?? "left out"), el("td", null, end(entry.store) ?? "none"),
      el("td", null, (entry.store ?? entry.load).addresses.size), el(state === "open" ? "td.open" : "td", null, state));
  }

  function update() {
    const {group: {bridges}, step, lane} = selection, hadFocus = table.contains(document.activeElement);
    const isOpen = entry => step?.isStop && !entry.store;
    const entry = step?.entry ?? bridges.find(isOpen) ?? bridges.findLast(({load}) => load?.number <= step?.number) ?? bridges[0];
    if (!entry) {
      fill(drawing, el("p.empty", null, "The page has no bridge entry of this group."));
      fill(pair);
      fill(table);
      return;
    }
    const pairs = pairsOf(block, entry), chosen = pairs.find(p => p.lane === lane || p.lane === SCALAR);
    fill(drawing, pairingDrawing(pairs, chosen, selection));
    fill(pair, chosen ? [chosen.lane === SCALAR ? "The scalar lane" : `Lane ${lane}`, ": ", el("code", null, chosen.from?.text ?? "?"), " → ", el("code", null, chosen.to?.text ?? "no store yet")]
      : `Lane ${lane} moves nothing.`);

    const first = clamp(bridges.indexOf(entry) - (BRIDGE_ROWS >> 1), 0, Math.max(bridges.length - BRIDGE_ROWS, 0));
    fill(table, el("table", null,
      el("thead", null, el("tr", null, [`entry, of ${grouped(bridges.length)}`, "load", "store", "lanes", "state"].map(title => el("th", null, title)))),
      el("tbody", null, bridges.slice(first, first + BRIDGE_ROWS).map(other => row(other, other === entry)))));
    if (hadFocus) table.querySelector(".chosen button")?.focus({preventScroll: true});
  }
  return {node, update};
}

// Returns where each lane of an entry takes its bytes from and puts them. The lanes
// of the store are the ones that move.
function pairsOf(block, {load, store}) {
  const sources = load?.addresses ?? new Map(), destinations = store?.addresses ?? new Map();
  const end = (step, address) => address === undefined ? null : {address, text: block.placeOf(step.instruction, address).text};
  return [...(store ? destinations : sources).keys()].map(lane => ({
    lane, from: end(load, sources.get(lane) ?? sources.get(SCALAR)), to: end(store, destinations.get(lane)),
  }));
}

// Draws the sources along the top and the destinations along the bottom, each in
// the order and at the spacing of their addresses, and a line for each lane.
function pairingDrawing(pairs, chosen, selection) {
  const WIDTH = 400, TOP = 18, BOTTOM = 98, INSET = 4;
  const endsOf = name => pairs.map(pair => pair[name]).filter(Boolean).sort((a, b) => Number(a.address - b.address));
  const spanOf = ends => ends.length > 0 ? Number(ends.at(-1).address - ends[0].address) : 0;
  const sources = endsOf("from"), destinations = endsOf("to");
  const widest = Math.max(spanOf(sources), spanOf(destinations));
  const side = (ends, y, labelY) => {
    // The narrower side is drawn to the same scale, but not so small that its lanes merge.
    const span = spanOf(ends), length = span > 0 ? (WIDTH - 2 * INSET) * Math.max(span / widest, 0.3) : 0;
    return {
      x: end => (WIDTH - length) / 2 + (span > 0 ? length * Number(end.address - ends[0].address) / span : 0),
      labels: ends.length > 0 && [
        el("path.rail", {d: `M0 ${y}H${WIDTH}`}),
        el("text", {x: WIDTH / 2, y: labelY, "text-anchor": "middle"}, ends[0].text, span > 0 && ` … ${ends.at(-1).text}`),
      ],
    };
  };
  const from = side(sources, TOP, TOP - 7), to = side(destinations, BOTTOM, BOTTOM + 15), middle = (TOP + BOTTOM) / 2;
  const line = pair => {
    const start = pair.from && from.x(pair.from), end = pair.to && to.x(pair.to);
    const d = !pair.to ? `M${start} ${TOP}V${middle}` : !pair.from ? `M${end} ${middle}V${BOTTOM}` : `M${start} ${TOP}C${start} ${middle} ${end} ${middle} ${end} ${BOTTOM}`;
    return el(pair === chosen ? "path.pair.chosen" : "path.pair", {d, "data-lane": pair.lane, onclick: () => selection.chooseLane(pair.lane)});
  };
  return el("svg", {viewBox: `0 0 ${WIDTH} ${BOTTOM + 20}`, role: "img", "aria-label": "Each lane's source, joined to its destination"},
    from.labels, to.labels, pairs.filter(pair => pair !== chosen).map(line), chosen && line(chosen));
}
