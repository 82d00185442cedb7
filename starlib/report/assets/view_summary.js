// What a block was, how it ended, and what the page lacks of it.

function summaryView(block, selection, openBlock) {
  const figure = (value, name) => el("span.figure", null, el("b", null, value), ` ${name}`);
  const count = (n, noun) => figure(grouped(n), n === 1 ? noun : `${noun}s`);
  const counts = block.detail?.countsComplete ? block.detail.counts : [];
  const [perLane, active] = [1, 2].map(field => counts.reduce((sum, row) => sum + row[field], 0));
  return el("header.summary", null,
    el(page.whole ? "h2.title" : "h1.title", null, page.whole && el("span.dim", null, `#${block.number} `), `${block.kind} block `,
      el(`span.tag.${block.status}`, null, block.status), " ", el("span.where", null, block.where)),
    el("p.facts", null, block.header && el("code.header", null, block.header), (block.facts ?? []).map(fact => el("code", null, fact))),
    el("div.figures", null,
      block.groups > 1 && count(block.groups, "group"), block.groups + block.steps > 0 && count(block.steps, "instruction"),
      perLane > 0 && figure(percent(active / LANES / perLane), "of the lanes used"),
      block.detail?.stats && el("details.stats", null, el("summary", null, "Statistics"),
        el("div.figures", null, block.detail.stats.map(text => figure(...text.split(/ (.*)/)))))),
    page.whole && flowOf(block, openBlock),
    block.aborted && el("p.card.faulted", null, `The block was aborted: ${block.aborted}`),
    block.fault && faultCard(block, selection),
    leftOutCard(block));
}

// Says where a block's tiles came from and went to.
function flowOf(block, openBlock) {
  const name = number => {
    const other = page.blocks.find(candidate => candidate.number === number);
    return other ? link(`#${number} ${other.kind}`, () => openBlock(number)) : `#${number}`;
  };
  const tile = ({name, size}) => [el("code", null, name), size && ` (${size})`];
  const readers = page.blocks.filter(other => other.inputs?.some(input => input.from === block.number));
  const parts = (block.inputs ?? []).map(input => ["takes ", tile(input), input.from !== undefined && [" from ", name(input.from)]]);
  if (block.outputs) {
    parts.push(["makes ", block.outputs.map((output, i) => [i > 0 && ", ", tile(output)]),
      readers.slice(0, 6).map((other, i) => [i === 0 ? " for " : ", ", name(other.number)]), readers.length > 6 && ` and ${readers.length - 6} more`]);
  }
  return el("p.flow", {id: "flow"}, parts.map(part => el("span", null, part)));
}

function faultCard(block, selection) {
  const {kind, rule, message, hint, parties, calls} = block.fault;
  const party = (site, i) => {
    const role = i === 0 ? "raised" : "against", hasGroup = site.group >= 0 && !block.detail?.scalar;
    const words = [site.where, hasGroup && `group ${site.group}`, site.lane >= 0 && `lane ${site.lane}`].filter(Boolean).join(", ");
    return (words || site.text) && el("p.party", null, el(`span.tag.${role}`, null, role),
      selection?.group && site.group >= 0 ? link(words, () => selection.chooseParty(site)) : el("span", null, words),
      el("code", null, site.text), el("span.dim", null, [site.counters, assemblyLine(site)].filter(Boolean).join(" · ")));
  };
  return el("div.card.faulted", {id: "fault"},
    el("p", null, el("b", null, `${kind} [${rule}]`), `: ${message}`), parties.map(party),
    calls && el("p.dim", null, `Called from ${calls.join(", from ")}`),
    hint && el("p.dim", null, `Hint: ${hint}`));
}

function leftOutCard(block) {
  const {detail} = block;
  if (!detail) return el("p.card.left-out", {id: "left-out"}, "To stay small, the page has only this block's header. For the rest, ", block.howToGet(), ".");
  if (detail.leftOut.length === 0) return null;
  const isOfGroups = block.groups > 1 && block.kept.size > 0;
  return el("p.card.left-out", {id: "left-out"}, el("b", null, "Left out. "), detail.leftOut.join(" "),
    detail.traceable && (isOfGroups ? [" For the steps of a group G, ", block.howToGet("G"), "."] : [" For more, ", block.howToGet(), "."]));
}
