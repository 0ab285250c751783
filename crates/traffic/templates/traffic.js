const data = JSON.parse(document.getElementById("data").textContent);
const links = new Lines(data.links), places = new Lines(data.places);
const brief = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 }).format;
const worst = data.lost.reduce((most, lost) => Math.max(most, lost), 0);
const losing = links.all.filter((link) => data.lost[link] > worst / 2);
/** Loads are drawn in so many shades. */
const SHADES = 8;
const MAX_LABELS = 60, MAX_LETTERS = 22;
let picked = [];

/** One routing's loads. Both maps always show the same part of the network. */
class LoadMap {
  constructor(card, side) {
    this.side = side;
    this.shades = Array.from({ length: SHADES + 1 }, () => []);
    for (const link of links.all) this.shades[Math.min(Math.ceil(SHADES * data.loads[side][link] / data.capacities[link] - 1e-4) || 0, SHADES)].push(link);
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
    if (this.side === 1) this.lanes(losing, painter.colour("lost"), 11 * size, 4.5 * size);
    this.shades.forEach((which, shade) => {
      this.lanes(which, `hsl(215 ${25 + 55 * shade / SHADES}% ${88 - 60 * shade / SHADES}%)`, 4 * size, 2.8 * size);
    });
    painter.stroke(links, data.failed, "card", 11 * size);
    painter.stroke(links, data.failed.filter((link) => data.ends[link][0] < data.ends[link][1] || data.failed.length === 1), "alarm", 3, [6, 4]);
    painter.dots(places, places.all, "ink", 6.5 * size);
    painter.dots(places, places.all, "card", 4.8 * size);
    this.label(6.5 * size);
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

  /** Names the nodes in view once they are few, as far as the names neither meet nor leave the map. */
  label(radius) {
    const { painter, painter: { pen }, viewer } = this;
    const spots = places.all.map((node) => [node, ...viewer.toScreen(places.x[node], places.y[node])])
      .filter(([, x, y]) => x >= 0 && x <= viewer.width && y >= 0 && y <= viewer.height);
    Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "top", lineWidth: 3, strokeStyle: painter.colour("card"), fillStyle: painter.colour("ink") });
    this.labels = [];
    for (const [node, x, y] of spots.length <= MAX_LABELS ? spots : []) {
      const letters = [...data.names[node]];
      const text = letters.length > MAX_LETTERS ? `${letters.slice(0, MAX_LETTERS - 9).join("")}…${letters.slice(-8).join("")}` : data.names[node];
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
    return links.near(x, y, reach).slice(0, 2).map((link) => {
      const load = data.failed.includes(link) ? "failed" : `${brief(data.loads[this.side][link])} of ${brief(data.capacities[link])}`;
      return `${data.ends[link].map((end) => data.names[end]).join(" → ")}: ${load}`;
    }).join("\n");
  }
}

function pick(which, row) {
  picked = which;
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
for (const map of maps) map.viewer.start();
