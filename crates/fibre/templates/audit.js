const data = JSON.parse(document.getElementById("data").textContent);
const [ducts, digPlaces, loosePlaces, fixLines] = [data.ducts, data.dig_places, data.loose_places, data.fix_lines].map((numbers) => new Lines(numbers));
const hubLosses = new Map(data.hubs), unreached = new Map(data.unreached), drops = new Set(data.drops), unjoined = new Set(data.unjoined);
const fixSwitch = document.getElementById("show-fixes");
/** So many of the worst digs have a pin. */
const PINNED_DIGS = 5;
/** More loose ends than this get small dots, which leave the lines in view. */
const MANY_LOOSE = 200;

// Lines go by their median loss, since a dig at the very foot of any drop breaks the cable in the street too.
const medians = data.duct_losses.map(([, median]) => median);
const worst = medians.reduce((a, b) => Math.max(a, b), 0), many = Math.max(2, Math.ceil(worst / 3));
const bands = [["series-0", 0, 1, 1.6], ["several", 2, many - 1, 2.4], ["alarm", many, worst, 3.6]].map(([colour, least, most, width]) => {
  const own = ducts.all.filter((duct) => !unjoined.has(duct) && medians[duct] >= least && medians[duct] <= most);
  return { colour, least, most, width, lines: own.filter((duct) => !drops.has(duct)), drops: own.filter((duct) => drops.has(duct)) };
});
for (const [id, { least, most }] of [["several", bands[1]], ["most", bands[2]]]) {
  const key = document.getElementById(id);
  key.hidden = least > most;
  key.lastChild.textContent = least === most ? grouped(most) : `${grouped(least)} to ${grouped(most)}`;
}

const towersOf = (ranges) => ranges.flatMap(([start, end]) => data.towers.slice(start, end));
const inMinutes = (minutes) => `${minutes.toLocaleString("en-US")} minutes a year`;
const sentence = (words) => `${words[0].toUpperCase()}${words.slice(1)}.`;
const showsFixes = () => fixSwitch?.checked;

function siteChoice(site) {
  const [now, fixed] = data.minutes[site], title = network.label(site), lost = () => towersOf(hubLosses.get(site));
  if (unreached.has(site)) {
    const summary = () => sentence(`not joined: ${unreached.get(site)}`);
    return { title, summary, open: () => ({ site, facts: [summary()] }) };
  }
  if (hubLosses.has(site)) {
    const summary = () => `The loss of this hub loses ${counted(lost().length, "tower")}.`;
    return { title, summary, open: () => ({ site, facts: [summary()], sites: lost(), listTitle: "The towers that are lost" }) };
  }
  const summary = () => `Down for ${inMinutes(now)}.`;
  return { title, summary, open: () => ({ site, facts: [summary(), ...(fixed === null ? [] : [`With all fixes, ${inMinutes(fixed)}.`])] }) };
}

function digChoice(number) {
  const dig = data.digs[number], summary = () => `It loses ${counted(towersOf(dig.towers).length, "tower")}.`;
  const open = () => ({
    facts: [summary(), dig.place], sites: towersOf(dig.towers), listTitle: "The towers that are lost",
    dig: number, ducts: dig.ducts, box: digPlaces.bounds([number]),
  });
  return { title: `Dig ${number + 1}`, summary, open };
}

function fixChoice(fix) {
  const facts = data.fixes[fix];
  return { title: `Fix ${fix + 1}`, summary: () => facts[0], open: () => ({ facts, fix, box: fixLines.bounds([fix]) }) };
}

function looseChoice(loose) {
  const [title, fault] = data.loose[loose], summary = () => sentence(fault);
  return { title, summary, open: () => ({ facts: [summary()], loose, box: loosePlaces.bounds([loose]) }) };
}

function ductChoice(duct) {
  const title = drops.has(duct) ? "An assumed drop" : "An existing line";
  const summary = () => (unjoined.has(duct) ? "It leads to no hub." : `The worst dig here loses ${counted(data.duct_losses[duct][0], "tower")}.`);
  return { title, summary, open: () => ({ facts: [summary()], ducts: [duct] }) };
}

/** A numbered disc beside a point, on whichever side is free. */
function drawPin(painter, lines, point, number, colour) {
  const { pen } = painter, [x, y] = network.viewer.toScreen(lines.x[point], lines.y[point]);
  const spots = [[0, -19], [19, 0], [-19, 0], [0, 19]].map(([dx, dy]) => [x + dx, y + dy]);
  const spot = spots.find(([left, top]) => network.claim([left - 9, top - 9, left + 9, top + 9]));
  if (!spot) return;
  Object.assign(pen, { strokeStyle: painter.colour(colour), fillStyle: painter.colour(colour), lineWidth: 2 });
  pen.beginPath(), pen.moveTo(x, y), pen.lineTo(...spot), pen.stroke();
  pen.beginPath(), pen.arc(...spot, 9, 0, 2 * Math.PI), pen.fill();
  Object.assign(pen, { fillStyle: painter.colour("card"), font: "700 11px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  pen.fillText(number + 1, spot[0], spot[1] + 0.5);
}

const network = new Network(data.backdrop, {
  draw(painter, size) {
    const { lit, places } = network;
    if (lit?.ducts) painter.stroke(ducts, lit.ducts, "ink", 8);
    painter.stroke(ducts, data.unjoined, "loose", 2);
    painter.dots(places, data.towers, "shared", 2.6 * size);
    for (const band of bands) {
      const width = Math.max(1, band.width * (band.least ? Math.max(size, 0.7) : size));
      painter.stroke(ducts, band.lines, band.colour, width);
      painter.stroke(ducts, band.drops, band.colour, Math.max(1, width / 2), [2, 3]);
    }
    if (lit?.sites?.length) painter.dots(places, lit.sites, "alarm", 4.2 * size);
    if (lit?.fix !== undefined) painter.stroke(fixLines, [lit.fix], "ink", 10);
    if (showsFixes()) {
      painter.stroke(fixLines, fixLines.all, "card", 7);
      painter.stroke(fixLines, fixLines.all, "fix", 4.5, [7, 3]);
    }
    if (lit?.loose !== undefined) painter.dots(loosePlaces, [lit.loose], "ink", 8);
    painter.dots(places, [...unreached.keys()], "loose", Math.max(2, 4.5 * size));
    painter.dots(loosePlaces, loosePlaces.all, "loose", loosePlaces.all.length > MANY_LOOSE ? 2 : 3.5);
  },
  drawAbove(painter) {
    const chosen = network.lit?.dig, pinned = digPlaces.all.slice(0, PINNED_DIGS);
    for (const dig of new Set(chosen === undefined ? pinned : [chosen, ...pinned])) drawPin(painter, digPlaces, dig, dig, "alarm");
    for (const fix of showsFixes() ? fixLines.all : []) {
      drawPin(painter, fixLines, (fixLines.starts[fix] + fixLines.starts[fix + 1]) >> 1, fix, "fix");
    }
  },
  site: siteChoice,
  find(x, y, reach) {
    const few = (lines, choice, count) => lines.near(x, y, reach).slice(0, count).map(choice);
    const lines = [...few(digPlaces, digChoice, 5), ...few(loosePlaces, looseChoice, 5), ...few(ducts, ductChoice, 1)];
    return [showsFixes() ? few(fixLines, fixChoice, 5) : [], lines];
  },
  hint: "Pick a site, a line or a row of a table to see what is lost there.",
});
if (fixSwitch) fixSwitch.onchange = () => network.viewer.paint();
for (const [kind, choice] of Object.entries({ site: siteChoice, dig: digChoice, fix: fixChoice, loose: looseChoice })) network.linkRows(kind, choice);
network.start();
