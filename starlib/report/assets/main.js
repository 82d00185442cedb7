// Puts the page together, and opens blocks.

function start() {
  const main = document.getElementById("block");
  const list = page.whole && page.blocks.length > 0 ? blocksView(number => open(number)) : null;
  if (page.whole) fill(document.getElementById("run"), runHeader());
  if (list) fill(document.getElementById("blocks"), list.node);
  let views = [], wanted = null, width = 0;

  // The parameters, if there are any, say what to choose in the block.
  async function open(number, parameters = new URLSearchParams()) {
    const view = wanted = page.blocks.find(block => block.number === number) ?? page.blocks.find(block => block.number === page.open) ?? page.blocks[0];
    document.body.ariaBusy = "true";
    list?.update(view.number);
    const block = await Block.load(view);
    if (view !== wanted) return; // Another block was chosen meanwhile.

    const selection = block.detail && new Selection(block);
    selection?.chooseFrom(parameters);
    const layout = selection ? layOut(selection) : {nodes: [], views: []};
    views = layout.views;
    fill(main, summaryView(block, selection, open), layout.nodes);
    views.forEach(panel => panel.update());
    width = main.clientWidth;
    if (selection) {
      selection.onChange = () => {
        views.forEach(panel => panel.update());
        remember(selection.toParameters());
      };
    }
    if (page.whole && parameters.size === 0 && view.number !== page.open) remember(new URLSearchParams({block: view.number}));
    document.body.ariaBusy = "false";
  }

  function openAddress() {
    const parameters = new URLSearchParams(location.hash.slice(1));
    open(Number(parameters.get("block") ?? page.open), parameters);
  }

  const redraw = () => views.forEach(panel => (panel.redraw ?? panel.update)());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  new ResizeObserver(() => {
    if (main.clientWidth !== width) requestAnimationFrame(redraw);
    width = main.clientWidth;
  }).observe(main);

  if (page.blocks.length === 0) {
    fill(main, el("p.empty", null, "No block ran."));
    document.body.ariaBusy = "false";
    return;
  }
  addEventListener("hashchange", openAddress);
  openAddress();
}

let pendingAddress;

// Puts a selection into the page's address. Browsers refuse a flood of such
// changes, as dragging would make, so it waits for a pause.
function remember(parameters) {
  clearTimeout(pendingAddress);
  pendingAddress = setTimeout(() => history.replaceState(null, "", `#${parameters}`), 300);
}

// Returns the views that a block has something for, and their nodes in columns.
function layOut(selection) {
  const {block, group} = selection, hasLanes = group && !block.detail.scalar;
  const controls = group && controlsView(selection);
  const columns = {
    code: [hasLanes && masksView(selection), block.listing.length > 0 && listingView(selection)],
    state: [group && lanesView(selection), group && block.listing.some(({bridge}) => bridge) && bridgesView(selection), group && registersView(selection)],
    data: [block.spaces.length > 0 && mapsView(selection)],
  };
  const used = Object.entries(columns).map(([name, views]) => [name, views.filter(Boolean)]).filter(([, views]) => views.length > 0);
  const grid = el("div.columns", {"data-columns": used.map(([name]) => name).join(" ")},
    used.map(([name, views]) => el(`div.column.${name}`, null, views.map(view => view.node))));
  return {nodes: [controls?.node, grid], views: [controls, ...used.flatMap(([, views]) => views)].filter(Boolean)};
}
