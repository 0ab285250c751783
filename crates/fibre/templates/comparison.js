const data = JSON.parse(document.getElementById("data").textContent);
const trenches = data.trenches.map((numbers) => new Lines(numbers));
const switches = ["show-a", "show-b"].map((id) => document.getElementById(id));
const changeOf = new Map(data.changes.map((change) => [change.site, change])), hubs = new Set(data.backdrop.hubs);
const marks = Object.entries({ moved: "series-3", added: "series-1", removed: "alarm" })
  .map(([kind, colour]) => [colour, data.changes.filter((change) => change.kind === kind).map((change) => change.site)]);

function siteChoice(site) {
  const change = changeOf.get(site), summary = () => (hubs.has(site) ? "A hub." : `${change?.what ?? "Served as before"}.`);
  const services = change ? change.services.map((service, side) => `In ${"AB"[side]}: ${service}.`) : [];
  return { title: network.label(site), summary, open: () => ({ site, facts: [summary(), ...services] }) };
}

function changeChoice(number, row) {
  const { sites, lines } = data.alterations[number], trench = new Lines(lines);
  const facts = [`${row.cells[0].textContent}.`, ...figuresOf(row)];
  const title = row.closest("table").rows[0].cells[0].textContent;
  return { title, open: () => ({ sites, facts, trench, box: trench.bounds(trench.all), listTitle: "Its sites" }) };
}

const network = new Network(data.backdrop, {
  // B is drawn thin on top of A, so that trench which both have shows both colours.
  draw(painter, size) {
    const { lit } = network;
    if (lit?.trench) painter.stroke(lit.trench, lit.trench.all, "ink", 12);
    if (switches[0].checked) painter.stroke(trenches[0], trenches[0].all, "a", Math.max(3, 7 * size));
    if (switches[1].checked) painter.stroke(trenches[1], trenches[1].all, "b", Math.max(1, 2 * size));
    if (lit) painter.dots(network.places, lit.sites, "ink", 4 + 4 * size);
    painter.dots(network.places, network.places.all, "built", 2.6 * size);
    for (const [colour, sites] of marks) painter.dots(network.places, sites, colour, (colour === "series-3" ? 3.6 : 5) * size);
  },
  site: siteChoice,
  find: () => [[], []],
  hint: "Pick a tower on the map to see how each design serves it.",
});
for (const box of switches) box.onchange = () => network.viewer.paint();
network.linkRows("site", siteChoice);
network.linkRows("change", changeChoice);
network.start();
