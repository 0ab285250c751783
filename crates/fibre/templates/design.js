/** What `Sets` in report/sets.rs wrote: a set for each duct, as its difference from an earlier one. */
class Sets {
  constructor(written) { Object.assign(this, written); }

  members(duct) {
    const members = new Set();
    for (let set = this.of[duct]; set >= 0; set = this.bases[set]) {
      for (const member of this.toggles[set]) members.delete(member) || members.add(member);
    }
    return [...members].sort((a, b) => a - b);
  }

  /** The ducts whose sets have this member. */
  holding(member) {
    const has = new Uint8Array(this.bases.length);
    this.bases.forEach((base, set) => { has[set] = (base >= 0 && has[base]) ^ this.toggles[set].includes(member); });
    return this.of.flatMap((set, duct) => (has[set] ? [duct] : []));
  }
}

const data = JSON.parse(document.getElementById("data").textContent), { towers } = data;
const ducts = new Lines(data.ducts.lines), cables = new Sets(data.ducts.cables), lost = data.ducts.lost && new Sets(data.ducts.lost);
const [drops, noWayRound, built, existing] = ["drops", "no_way_round", "built", "existing"].map((list) => new Set(data.ducts[list]));
const length = (amount) => `${grouped(amount)}${data.unit && `\u00a0${data.unit}`}`;
const sum = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
// A cable's number is twice its loop's index, and one more for the loop's chains.
const loopOf = (cable) => cable >> 1, isChain = (cable) => cable % 2 === 1;
const LOOP_COLOURS = 8, colourOf = (cable) => `series-${(data.numbers[loopOf(cable)] - 1) % LOOP_COLOURS}`;
const hubs = new Set(data.backdrop.hubs), unopened = new Set(data.unopened), isTrunk = (loop) => data.trunks[loop] !== null;

/** Items by their style, which is some words joined by spaces. */
function byStyle(items, styleOf) {
  const groups = new Map();
  for (const item of items) {
    const style = styleOf(item);
    (groups.get(style) ?? groups.set(style, []).get(style)).push(item);
  }
  return [...groups].map(([style, own]) => [style.split(" "), own]);
}

const cableStyles = [];
function ductStyle(duct) {
  const set = cables.of[duct];
  if (cableStyles[set] === undefined) {
    // No set is smaller than its base, so the members of large ones need not be worked out.
    const inside = cableStyles[cables.bases[set]] === "shared many" ? null : cables.members(duct);
    if (!inside || inside.length > 2) cableStyles[set] = "shared many";
    else if (loopOf(inside[0]) !== loopOf(inside.at(-1))) cableStyles[set] = "shared two";
    else cableStyles[set] = `${colourOf(inside[0])} ${isChain(inside[0]) ? "chain" : "loop"}`;
  }
  return built.has(duct) ? "built loop" : cableStyles[set];
}
const ductGroups = byStyle([...ducts.all].sort((a, b) => cables.of[a] - cables.of[b]), ductStyle);
const towerStyle = (site) => `${colourOf(towers.cables[site])} ${isChain(towers.cables[site]) ? "chain" : "loop"}`;
const allTowers = towers.cables.flatMap((cable, site) => (cable < 0 ? [] : [site])), towerGroups = byStyle(allTowers, towerStyle);
const unserved = towers.cables.flatMap((cable, site) => (cable < 0 && !hubs.has(site) ? [site] : []));

/** What stands after the phase that the slider shows, and what does not. */
function standing() {
  if (!rollout || rollout.isWhole) return { ductGroups, towerGroups, later: [], idle: unserved, isDug: () => true };
  const isDug = (duct) => rollout.ducts[duct] <= rollout.phase, only = (groups, has) => groups.map(([style, own]) => [style, own.filter(has)]);
  return {
    ductGroups: only(ductGroups, isDug),
    towerGroups: only(towerGroups, (site) => !rollout.isLater(site)),
    later: ducts.all.filter((duct) => !isDug(duct)),
    idle: [...unserved, ...allTowers.filter((site) => rollout.isLater(site))],
    isDug,
  };
}
const rollout = data.rollout && new Rollout(data.rollout, () => {
  now = standing();
  network.viewer.paint();
});
let now = standing();
// The worst places are those of the whole design.
const arePinsShown = () => !rollout || rollout.isWhole;
const pins = data.pins.map((pin, index) => ({ ...pin, index, row: document.querySelector(`tr[data-pin="${pin.rank}"]`) }));
const [crossings, joints] = [["crossings", false], ["joints", true]].map(([name, isSquare]) => (
  { places: new Lines(data[name].places), words: data[name].words, isSquare, box: document.getElementById(`show-${name}`) }));
const shownSpots = () => [crossings, joints].filter((spots) => spots.box?.checked);

function draw(painter, size) {
  const { pen } = painter, { lit, places } = network;
  const drawDucts = (groups) => {
    for (const [[colour, kind], own] of groups) {
      const isThin = kind === "chain";
      painter.stroke(ducts, own, colour, Math.max(1, size * (isThin ? 1.5 : kind === "loop" ? 2.6 : 3.4)), isThin && size > 0.5 ? [4, 3] : []);
    }
  };
  const drawTowers = (groups) => groups.forEach(([[colour, kind], own]) => painter.dots(places, own, colour, size * (kind === "chain" ? 3 : 3.8)));
  pen.globalAlpha = lit?.dims ? 0.25 : 1;
  for (const [own, colour] of [[existing, "existing"], [data.frozen, "frozen"], [data.revised, "revised"]]) {
    painter.stroke(ducts, [...own].filter(now.isDug), colour, 3 + 7 * size);
  }
  painter.stroke(ducts, now.later, "built", 1, size > 0.5 ? [2, 3] : []);
  painter.dots(places, now.idle, size > 0.5 ? "soft" : "built", size * 3.2);
  if (size > 0.5) painter.dots(places, now.idle, "card", size * 2);
  drawDucts(now.ductGroups);
  drawTowers(now.towerGroups);
  pen.globalAlpha = 1;
  drawDucts(lit?.cables ?? []);
  const drawSpots = ({ places, isSquare }, own, radius) => {
    painter.dots(places, own, "ink", radius, isSquare);
    painter.dots(places, own, "card", radius * 0.6, isSquare);
  };
  for (const spots of shownSpots()) drawSpots(spots, spots.places.all, 2 + 3 * size);
  if (lit?.spots) drawSpots(lit.spots, [lit.spot], 9);
  if (lit?.trench) painter.stroke(ducts, lit.trench, "ink", 5);
  if (lit?.isCut) {
    painter.dots(places, lit.sites, "alarm", Math.max(2, 5 * size));
    painter.stroke(ducts, lit.ducts, "ink", 9);
    painter.stroke(ducts, lit.ducts, "alarm", 6);
  } else if (lit) {
    drawTowers(byStyle(lit.sites.filter((site) => towers.cables[site] >= 0), towerStyle));
    painter.dots(places, lit.sites.filter((site) => towers.cables[site] < 0), "ink", 3.8 * size);
  } else if (pins.length && arePinsShown()) {
    painter.stroke(ducts, pins[0].ducts, "alarm", 6);
  }
}

/** The places that a reviewer has named, each with its sign. */
function drawSigns(painter) {
  const { pen } = painter;
  Object.assign(pen, { font: "700 24px system-ui, sans-serif", textAlign: "center", textBaseline: "middle", lineWidth: 4 });
  Object.assign(pen, { strokeStyle: painter.colour("card"), fillStyle: painter.colour("ink") });
  for (const { places, sign } of data.remarks) {
    for (const place of places.map((place) => network.viewer.toScreen(...place))) pen.strokeText(sign, ...place), pen.fillText(sign, ...place);
  }
}

/** Pins stand beside their places, on a stem, where they hide the fewest sites. The worst is the largest. */
function drawPins(painter, inView) {
  const { pen } = painter, { viewer, lit, places } = network, sites = inView.map((site) => viewer.toScreen(places.x[site], places.y[site]));
  for (const pin of pins) {
    const [x, y] = viewer.toScreen(...pin.at), radius = pin.index ? 9 : 15;
    const spots = [16, 34, 54].flatMap((stem) => [7, 5, 1, 3, 6, 0, 2, 4].map((eighth) => {
      const angle = eighth * Math.PI / 4;
      return [x + (stem + radius) * Math.cos(angle), y + (stem + radius) * Math.sin(angle)];
    }));
    const isShown = arePinsShown() && x >= 0 && y >= 0 && x <= viewer.width && y <= viewer.height;
    const near = isShown ? sites.filter((site) => Math.abs(site[0] - x) < 90 && Math.abs(site[1] - y) < 90) : [];
    const hidden = new Map(spots.map((spot) => [spot, near.filter(([x, y]) => (x - spot[0]) ** 2 + (y - spot[1]) ** 2 < (radius + 4) ** 2).length]));
    const head = isShown && spots.sort((a, b) => hidden.get(a) - hidden.get(b)).find(([x, y]) => network.claim([x - radius, y - radius, x + radius, y + radius]));
    // Pins that give way to what is lit keep their spots, so that the one under the mouse stays there.
    Object.assign(pin, { foot: [x, y], radius, head, place: head && (!lit?.dims || lit.row === pin.row) && viewer.toMap(...head) });
  }
  const shown = pins.filter((pin) => pin.place).reverse();
  pen.strokeStyle = painter.colour("alarm");
  for (const { index, foot, head } of shown) {
    pen.lineWidth = index ? 1.2 : 3;
    pen.stroke(new Path2D(`M${foot}L${head}`));
  }
  for (const { index, rank, head, radius } of shown) {
    pen.beginPath();
    pen.arc(...head, radius, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: painter.colour(index ? "card" : "alarm"), lineWidth: 1.5 });
    pen.fill();
    pen.stroke();
    Object.assign(pen, { fillStyle: painter.colour(index ? "alarm" : "card"), textAlign: "center", textBaseline: "middle" });
    pen.font = `700 ${index ? 11 : 18}px system-ui, sans-serif`;
    pen.fillText(rank, head[0], head[1] + 1);
  }
}

const load = (sites) => sum(sites.map((site) => towers.demands[site]));
const some = (sites) => `${counted(sites.length, "tower")}${towers.demands ? ` with a demand of ${grouped(load(sites))}` : ""}`;
const outage = (sites) => `A cut here disconnects ${sites.length ? some(sites) : "no tower"}.`;
const cut = (own, sites, facts) => ({
  ducts: own, sites, isCut: true, dims: sites.length > 0, listTitle: "Towers that lose service",
  facts: [element("strong", {}, outage(sites)), ...facts],
});
const routeOf = (loop) => ["loop", "chain"].map((kind, odd) => [[colourOf(2 * loop), kind], cables.holding(2 * loop + odd)]);
const linkList = (choices) => choices.flatMap((choice, index) => [index ? ", " : "", network.link(choice)]);

function loopChoice(loop) {
  return {
    title: `${isTrunk(loop) ? "Trunk" : "Loop"} ${data.numbers[loop]}`,
    row: document.querySelector(`#loops tbody`).rows[loop],
    open() {
      const sites = allTowers.filter((site) => loopOf(towers.cables[site]) === loop), route = routeOf(loop);
      const ends = [...new Set(data.loops[loop])].flatMap((hub) => [" and ", network.link(siteChoice(hub))]).slice(1);
      const job = isTrunk(loop) ? ["It feeds the new hub ", network.link(siteChoice(data.trunks[loop]))] : [`It serves ${some(sites)}`];
      const facts = [[...job, " from ", ...ends, "."]];
      return { sites, facts, dims: true, listTitle: "Its towers", cables: route, box: ducts.bounds(route.flatMap(([, own]) => own)) };
    },
  };
}

function ductChoice(duct) {
  if (!lost) return { ...loopChoice(loopOf(cables.members(duct)[0])), summary: () => `This link is ${length(data.ducts.lengths[duct])} long.` };
  return {
    title: `${drops.has(duct) ? "Drop" : "Duct"}, ${length(data.ducts.lengths[duct])}`,
    summary: () => outage(lost.members(duct)),
    open() {
      const loops = [...new Set(cables.members(duct).map(loopOf))], named = loops.slice(0, 12);
      const rest = loops.length > named.length ? ` and ${grouped(loops.length - named.length)} more.` : ".";
      const streets = drops.has(duct) ? [] : data.streets.flatMap((own, street) => (own.includes(duct) ? [streetChoice(street)] : []));
      const remarks = [
        streets.length && ["It lies in ", ...linkList(streets), "."], noWayRound.has(duct) && "The streets have no way round it.",
        existing.has(duct) && "It is an existing duct, so nothing is dug.", built.has(duct) && "It was built before.",
        rollout && !built.has(duct) && `It comes in phase ${rollout.ducts[duct]}.`,
      ];
      return cut([duct], lost.members(duct), [["It holds cable of ", ...linkList(named.map(loopChoice)), rest], ...remarks.filter(Boolean)]);
    },
  };
}

function streetChoice(street) {
  const row = document.querySelector(`tr[data-street="${street}"]`), title = row.cells[0].textContent, facts = figuresOf(row);
  return { row, title, open: () => ({ facts, dims: true, trench: data.streets[street], box: ducts.bounds(data.streets[street]) }) };
}

function spotChoice(spots, spot) {
  const [title, sentence] = spots.words[spot];
  return { title, summary: () => sentence, open: () => ({ facts: [sentence], spots, spot, box: spots.places.bounds([spot]) }) };
}

function remarkChoice(index) {
  const { words: [title, sentence], sites, ducts: trench, places } = data.remarks[index];
  const box = places.length ? [0, 1].map((axis) => Math.min(...places.map((place) => place[axis]))).concat(
    [0, 1].map((axis) => Math.max(...places.map((place) => place[axis])))) : undefined;
  const open = () => ({ facts: [`${sentence}.`], sites, trench, dims: true, listTitle: "Its towers", box: ducts.bounds(trench, box) });
  return { title, open, summary: () => sentence };
}

function pinChoice({ row, at, ducts: own, towers: listed }) {
  const sites = () => (own.length ? lost.members(own[0]) : listed);
  return {
    row,
    isPreviewed: true,
    title: row.cells[0].textContent,
    summary: () => `${outage(sites())} Click for the list.`,
    open: () => ({ ...cut(own, sites(), []), box: ducts.bounds(own, [...at, ...at]) }),
  };
}

function siteChoice(site) {
  const cable = towers.cables[site], title = network.label(site);
  const more = () => [data.choices[site], ...rollout?.about(site) ?? []].filter(Boolean);
  if (cable < 0 && (!hubs.has(site) || unopened.has(site))) {
    const summary = () => (hubs.has(site) ? "A candidate hub that is not opened." : "An unserved tower.");
    return { title, summary, open: () => ({ site, facts: [summary(), ...more()] }) };
  }
  if (cable < 0) {
    const trunk = data.trunks.indexOf(site), feed = () => (trunk < 0 ? [] : [["It is new, and fed by ", network.link(loopChoice(trunk)), "."]]);
    const served = () => allTowers.filter((tower) => data.loops[loopOf(towers.cables[tower])].includes(site));
    const summary = () => `A hub with ${counted(data.loops.filter((ends, loop) => !isTrunk(loop) && ends.includes(site)).length, "loop")} and ${some(served())}.`;
    return { title, summary, open: () => ({ site, sites: served(), dims: true, listTitle: "Its towers", facts: [summary(), ...feed(), ...more()] }) };
  }
  const place = isChain(cable) ? "A tower on a chain of " : "A tower on ";
  const open = () => {
    const facts = [[place, network.link(loopChoice(loopOf(cable))), ", fed from ", network.link(siteChoice(towers.feeders[site])), ` by ${length(towers.feeds[site])} of cable.`]];
    facts.push(...more());
    if (towers.demands) {
      const demand = towers.demands[site];
      facts.push(`Its demand is ${grouped(demand)}${towers.fibres ? `, which takes ${counted(demand * towers.fibres, "fibre")}` : ""}.`);
    }
    if (towers.reaches.length) {
      const ways = towers.reaches[site].map((metres, way) => `${length(metres)} and ${towers.losses[site][way]}\u00a0dB`);
      facts.push(`Fibre and loss from the hub: ${ways[0]}${ways[0] === ways[1] ? "" : ` one way round, ${ways[1]} the other`}.`);
      if (data.loss_budget !== null && Math.max(...towers.losses[site]) > data.loss_budget) {
        facts.push(element("strong", {}, `That is over the budget of ${data.loss_budget}\u00a0dB.`));
      }
    }
    const exposed = lost?.holding(site);
    if (exposed) facts.push(`One cut in any of ${length(sum(exposed.map((duct) => data.ducts.lengths[duct])))} of trench disconnects it.`);
    if (towers.downtime.length) facts.push(`Digs leave it without service for ${towers.downtime[site].toFixed(1)}\u00a0minutes a year.`);
    return { site, facts, sites: [site], cables: routeOf(loopOf(cable)) };
  };
  return { title, open, summary: () => `${place}loop ${data.numbers[loopOf(cable)]}${towers.demands ? `, with a demand of ${grouped(towers.demands[site])}` : ""}` };
}

const network = new Network(data.backdrop, {
  draw,
  drawAbove(painter, inView) {
    drawSigns(painter);
    drawPins(painter, inView);
  },
  isIdle: (hub) => unopened.has(hub) || (data.choices[hub] && rollout?.isLater(hub)),
  site: siteChoice,
  find(x, y, reach) {
    const isHit = ({ place, radius }) => place && Math.hypot(place[0] - x, place[1] - y) * network.viewer.scale <= radius + 2;
    const marked = shownSpots().flatMap((spots) => spots.places.near(x, y, reach).slice(0, 4).map((spot) => spotChoice(spots, spot)));
    const isNamed = ({ places }) => places.some((place) => Math.hypot(place[0] - x, place[1] - y) <= reach);
    const named = data.remarks.flatMap((remark, index) => (isNamed(remark) ? [remarkChoice(index)] : []));
    return [pins.filter(isHit).map(pinChoice), [...named, ...marked, ...ducts.near(x, y, reach).slice(0, 4).map(ductChoice)]];
  },
  hint: lost ? "Pick a duct on the map to see who loses service if it is cut, or a site to see how it is served." : "Pick a site or a cable on the map to see how it is served.",
});
network.linkRows("loop", (number) => loopChoice(number - 1));
const rankChoice = (rank) => pinChoice(pins.find((pin) => pin.rank === rank));
network.linkRows("pin", rankChoice);
network.linkRows("site", siteChoice);
network.linkRows("remark", remarkChoice);
network.linkRows("street", streetChoice);
network.linkRows("crossing", (spot) => spotChoice(crossings, spot));
network.linkRows("joint", (spot) => spotChoice(joints, spot));
for (const { box } of [crossings, joints]) box?.addEventListener("change", () => network.viewer.paint());
document.querySelectorAll("#summary dd:not(.gloss)").forEach((figure, index) => {
  const target = data.targets[index];
  if (target) figure.replaceChildren(network.link(target.pin ? rankChoice(target.pin) : siteChoice(target.site), undefined, figure.textContent));
});
network.start();
