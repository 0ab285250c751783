const data = JSON.parse(document.getElementById("data").textContent);
const links = new Lines(data.links), places = new Lines(data.places);
const brief = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 }).format;
const worst = data.lost.reduce((most, lost) => Math.max(most, lost), 0);
/** So many links at most are marked as the worst, since a mark on all of them says nothing. */
const MAX_MARKED = 10;
const losing = links.all.filter((link) => data.lost[link] > worst / 2).sort((a, b) => data.lost[b] - data.lost[a]).slice(0, MAX_MARKED);
/** Loads are drawn in so many shades. */
const SHADES = 8;
const MAX_LABELS = 60, MAX_LETTERS = 22;
/** On a phone, a longer table folds. */
const MAX_UNFOLDED = 6;
const shortNames = shortened(data.names);
let picked = [];

/** Names that fit the map. Where long ones would look the same, they show the part in which they differ. */
function shortened(names) {
  const cut = (letters) => letters.length > MAX_LETTERS ? `${letters.slice(0, MAX_LETTERS - 9).join("")}…${letters.slice(-8).join("")}` : letters.join("");
  const spelt = names.map((name) => [...name]), short = spelt.map(cut), alike = new Map();
  short.forEach((name, node) => alike.has(name) ? alike.get(name).push(node) : alike.set(name, [node]));
  for (const nodes of [...alike.values()].filter((nodes) => nodes.length > 1)) {
    const first = spelt[nodes[0]];
    const start = first.findIndex((letter, at) => nodes.some((node) => spelt[node][at] !== letter));
    const from = Math.max((start < 0 ? first.length : start) - 4, 0), to = from + MAX_LETTERS - 6;
    for (const node of nodes) short[node] = `…${spelt[node].slice(from, to).join("")}${to < spelt[node].length ? "…" : ""}`;
  }
  return short;
}

/** Each name keeps its own direction, so that the arrow points from the first to the second. */
const linkName = (link) => data.ends[link].map((end) => `\u2068${data.names[end]}\u2069`).join(" → ");

/** One routing's loads. Both maps always show the same part of the network. */
class LoadMap {
  constructor(card, side) {
    this.side = side;
    this.caption = card.querySelector(".caption");
    this.shades = Array.from({ length: SHADES + 1 }, () => []);
    for (const link of links.all) this.shades[Math.min(Math.ceil(SHADES * data.loads[side][link] / data.capacities[side][link] - 1e-4) || 0, SHADES)].push(link);
    this.viewer = new Viewer(card, {
      size: data.size,
      paint: (isMoving) => maps.forEach((map) => map.follow(this.viewer, isMoving)),
      pick: (x, y, reach) => pick(links.near(x, y, reach).slice(0, 2)),
      describe: (x, y, reach) => this.describe(x, y, reach),
    });
    this.painter = new Painter(this.viewer);
  }

  follow({ x, y, scale, isMoved, isPrinting }, isMoving) {
    if (!this.viewer.width || Boolean(isPrinting) !== Boolean(this.viewer.isPrinting)) return;
    Object.assign(this.viewer, { x, y, scale, isMoved });
    this.painter.paint(isMoving, () => this.draw());
  }

  draw() {
    const { painter, viewer } = this;
    const zoom = viewer.scale / viewer.scaleFor(viewer.whole);
    const size = Math.min(Math.max(Math.sqrt(60 * zoom * viewer.width / 600 / links.all.length), 0.12), 1);
    painter.stroke(links, picked, "picked", 22 * size + 2);
    if (this.side === 1) this.lanes(losing, painter.colour("lost"), Math.max(11 * size, 7), 4.5 * size);
    const [idle, full] = ["idle-light", "full-light"].map((name) => Number(painter.colour(name)));
    this.shades.forEach((which, shade) => {
      this.lanes(which, `hsl(215 ${25 + 55 * shade / SHADES}% ${idle + (full - idle) * shade / SHADES}%)`, 4 * size, 2.8 * size);
    });
    painter.stroke(links, data.failed, "card", 11 * size);
    painter.stroke(links, data.failed.filter((link) => data.ends[link][0] < data.ends[link][1] || data.failed.length === 1), "alarm", 3, [6, 4]);
    painter.dots(places, places.all, "ink", 6.5 * size);
    painter.dots(places, places.all, "card", 4.8 * size);
    data.failed.forEach((link) => this.circle(link));
    this.label(6.5 * size);
  }

  /** A short link is a speck on a large map, so a failed one gets a ring. */
  circle(link) {
    const { painter, painter: { pen }, viewer } = this;
    const [[x0, y0], [x1, y1]] = data.ends[link].map((node) => viewer.toScreen(places.x[node], places.y[node]));
    Object.assign(pen, { strokeStyle: painter.colour("alarm"), lineWidth: 2.5 });
    pen.beginPath();
    pen.arc((x0 + x1) / 2, (y0 + y1) / 2, 13, 0, 2 * Math.PI);
    pen.stroke();
  }

  /** A link is drawn to the right of its direction, so that the way back can be seen beside it. */
  lanes(which, colour, width, offset) {
    const { painter, painter: { pen }, viewer } = this;
    Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineCap: "butt" });
    painter.inBatches(links, which, () => pen.stroke(), (link) => {
      const [[x0, y0], [x1, y1]] = data.ends[link].map((node) => viewer.toScreen(places.x[node], places.y[node]));
      const shift = offset / (Math.hypot(x1 - x0, y1 - y0) || 1), dx = (y0 - y1) * shift, dy = (x1 - x0) * shift;
      pen.moveTo(x0 + dx, y0 + dy);
      pen.lineTo(x1 + dx, y1 + dy);
    });
  }

  /** Names the ends of picked and failed links, and the other nodes in view once they are few, as far as the names neither meet nor leave the map. */
  label(radius) {
    const { painter, painter: { pen }, viewer } = this;
    const spots = places.all.map((node) => [node, ...viewer.toScreen(places.x[node], places.y[node])])
      .filter(([, x, y]) => x >= 0 && x <= viewer.width && y >= 0 && y <= viewer.height);
    Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "top", lineWidth: 3, strokeStyle: painter.colour("card"), fillStyle: painter.colour("ink") });
    this.labels = [];
    const chief = new Set([...picked.slice(0, MAX_MARKED), ...data.failed].flatMap((link) => data.ends[link]));
    const others = spots.length <= MAX_LABELS ? spots.filter(([node]) => !chief.has(node)) : [];
    for (const [node, x, y] of [...spots.filter(([node]) => chief.has(node)), ...others]) {
      const text = shortNames[node];
      const width = pen.measureText(text).width, left = Math.max(2, Math.min(x - width / 2, viewer.width - width - 2));
      const isClear = (top) => top >= 0 && top + 14 <= viewer.height
        && this.labels.every((box) => left > box[2] + 3 || left + width < box[0] - 3 || top > box[3] || top + 14 < box[1]);
      const top = [y - radius - 16, y + radius + 3].find(isClear);
      if (top === undefined) continue;
      this.labels.push([left, top, left + width, top + 14]);
      pen.strokeText(text, left, top);
      pen.fillText(text, left, top);
    }
  }

  describe(x, y, reach) {
    const [node] = places.near(x, y, reach);
    if (node !== undefined) return data.names[node];
    return this.figures(links.near(x, y, reach).slice(0, 2));
  }

  figures(which) {
    return which.map((link) => {
      const load = data.failed.includes(link) ? "failed" : `${brief(data.loads[this.side][link])} of ${brief(data.capacities[this.side][link])}`;
      return `${linkName(link)}: ${load}`;
    }).join("\n");
  }
}

function pick(which, row) {
  picked = which;
  for (const map of maps) map.caption.textContent = map.figures(which.slice(0, 2));
  for (const other of document.querySelectorAll("tr.lit")) other.classList.remove("lit");
  row?.classList.add("lit");
  const { viewer } = maps[1];
  if (!row) return viewer.paint();
  viewer.show(links.bounds(which), viewer.scaleFor(viewer.whole) * Math.max(1, Math.sqrt(places.all.length / 12)));
  viewer.card.scrollIntoView({ block: "nearest" });
}

const maps = [...document.querySelectorAll(".map")].map((card, side) => new LoadMap(card, side));
for (const row of document.querySelectorAll("[data-cause]")) row.onclick = () => pick(data.causes[row.dataset.cause], row);
for (const row of document.querySelectorAll("[data-link]")) row.onclick = () => pick([Number(row.dataset.link)], row);
for (const table of document.querySelectorAll(".scroll")) {
  const count = table.querySelectorAll("tbody tr").length;
  if (count <= MAX_UNFOLDED) continue;
  table.classList.add("folded");
  table.after(element("button", { className: "unfold", onclick: () => table.classList.remove("folded") }, `Show all ${counted(count, "row")}`));
}
for (const map of maps) map.viewer.start();
