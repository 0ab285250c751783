"use strict";

const grouped = (number) => Math.round(number).toLocaleString("en-US");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** An element with these properties. Strings among the children become text, never markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** What `Lines` in page/script.rs wrote. Line i has the points from starts[i] up to starts[i + 1]. */
class Lines {
  constructor(numbers) {
    const starts = [0], boxes = [];
    this.x = new Float64Array(numbers.length >> 1);
    this.y = new Float64Array(numbers.length >> 1);
    for (let at = 0, point = 0, x = 0, y = 0; at < numbers.length; starts.push(point)) {
      let left = Infinity, top = Infinity, right = -Infinity, bottom = -Infinity;
      for (let count = numbers[at++]; count > 0; count--, point++) {
        this.x[point] = x += numbers[at++];
        this.y[point] = y += numbers[at++];
        left = Math.min(left, x), top = Math.min(top, y), right = Math.max(right, x), bottom = Math.max(bottom, y);
      }
      boxes.push(left, top, right, bottom);
    }
    this.starts = starts;
    this.boxes = boxes;
    this.all = Array.from({ length: starts.length - 1 }, (_, line) => line);
  }

  meets(line, box) {
    const own = this.boxes, at = 4 * line;
    return own[at] <= box[2] && own[at + 1] <= box[3] && own[at + 2] >= box[0] && own[at + 3] >= box[1];
  }

  /** Widens `box`, which is [left, top, right, bottom], to hold these lines. */
  bounds(lines, box = [Infinity, Infinity, -Infinity, -Infinity]) {
    for (const line of lines) {
      for (const side of [0, 1, 2, 3]) box[side] = (side < 2 ? Math.min : Math.max)(box[side], this.boxes[4 * line + side]);
    }
    return box;
  }

  /** The lines within `reach` of a place, nearest first. */
  near(x, y, reach) {
    const found = [], box = [x - reach, y - reach, x + reach, y + reach];
    for (const line of this.all) {
      if (!this.meets(line, box)) continue;
      let least = Infinity;
      for (let from = this.starts[line], end = this.starts[line + 1]; from < end; from++) {
        const to = Math.min(from + 1, end - 1), dx = this.x[to] - this.x[from], dy = this.y[to] - this.y[from];
        const px = x - this.x[from], py = y - this.y[from];
        const share = Math.min(1, Math.max(0, (px * dx + py * dy) / (dx * dx + dy * dy || 1)));
        least = Math.min(least, Math.hypot(px - share * dx, py - share * dy));
      }
      if (least <= reach) found.push([least, line]);
    }
    return found.sort((a, b) => a[0] - b[0]).map(([, line]) => line);
  }
}

/**
 * Pans and zooms the map in `card` (see viewer.html) by mouse, touch and keyboard. It draws nothing itself, so it serves
 * canvas and SVG alike. The page gives:
 *   size, metresPerStep     the map's width and height in its own steps, and the length of one if that is known
 *   paint(isMoving)         draws the view; while it moves, something quick will do
 *   pick(x, y, reach)       answers a click, a tap or Enter, all in steps
 *   describe(x, y, reach)   the tip for a place, if any
 */
class Viewer {
  static MARGIN = 34;
  static REACH = { mouse: 7, other: 18 };
  /** Pixels of scrolling that double the scale. */
  static DOUBLING = 300;

  constructor(card, page) {
    Object.assign(this, { page, card, area: card.querySelector(".viewer"), tip: card.querySelector(".tip") });
    this.whole = [0, 0, ...page.size];
    this.pointers = new Map();
    this.listenToPointers();
    this.listenToKeys();
    const actions = { in: () => this.zoom(1.6), out: () => this.zoom(1 / 1.6), all: () => this.show(this.whole) };
    for (const button of card.querySelectorAll("[data-zoom]")) button.onclick = actions[button.dataset.zoom];
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.paint());
    addEventListener("beforeprint", () => this.setPrinting(true));
    addEventListener("afterprint", () => this.setPrinting(false));
  }

  start() {
    this.resize();
    new ResizeObserver(() => this.resize()).observe(this.area);
  }

  resize() {
    const { clientWidth: width, clientHeight: height } = this.area;
    if (width === this.width && height === this.height) return;
    Object.assign(this, { width, height });
    if (this.isMoved) this.paint();
    else this.show(this.whole);
  }

  /** Paper gets the whole map, in light colours. */
  setPrinting(isPrinting) {
    if (isPrinting === Boolean(this.isPrinting)) return;
    document.documentElement.classList.toggle("printing", isPrinting);
    const { x, y, scale, isMoved } = this;
    Object.assign(this, isPrinting ? { isMoved: false, onScreen: { x, y, scale, isMoved } } : this.onScreen, { isPrinting, width: 0 });
    this.resize();
  }

  scaleFor([left, top, right, bottom]) {
    const room = (side) => Math.max(side - 2 * Viewer.MARGIN, 1);
    return Math.min(room(this.width) / Math.max(right - left, 1), room(this.height) / Math.max(bottom - top, 1));
  }

  /** Fits a box into the view, with at most `closest` pixels to a step. */
  show(box, closest = Infinity) {
    [this.x, this.y] = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
    this.scale = Math.min(this.scaleFor(box), closest);
    this.isMoved = box !== this.whole;
    this.paint();
  }

  toScreen(x, y) { return [(x - this.x) * this.scale + this.width / 2, (y - this.y) * this.scale + this.height / 2]; }
  toMap(x, y) { return [(x - this.width / 2) / this.scale + this.x, (y - this.height / 2) / this.scale + this.y]; }

  pan(dx, dy) {
    this.x = Math.min(Math.max(this.x - dx / this.scale, -this.width / 2 / this.scale), this.whole[2] + this.width / 2 / this.scale);
    this.y = Math.min(Math.max(this.y - dy / this.scale, -this.height / 2 / this.scale), this.whole[3] + this.height / 2 / this.scale);
    this.isMoved = true;
    this.tip.hidden = true;
    this.frame ??= requestAnimationFrame(() => {
      this.paint(true);
      this.rest = setTimeout(() => this.pointers.size || this.paint(), 150);
    });
  }

  zoom(factor, [x, y] = [this.width / 2, this.height / 2]) {
    const least = this.scaleFor(this.whole) / 2, held = this.toMap(x, y);
    this.scale = Math.min(Math.max(this.scale * factor, least), Math.max(8, 4 * least));
    const [nowX, nowY] = this.toScreen(...held);
    this.pan(x - nowX, y - nowY);
  }

  paint(isMoving = false) {
    cancelAnimationFrame(this.frame);
    clearTimeout(this.rest);
    this.frame = null;
    this.page.paint(isMoving);
    const bar = this.card.querySelector(".scale");
    bar.hidden = !this.page.metresPerStep;
    if (bar.hidden) return;
    const perPixel = this.page.metresPerStep / this.scale, decade = 10 ** Math.floor(Math.log10(110 * perPixel));
    const metres = [5, 2, 1].map((factor) => factor * decade).find((metres) => metres <= 110 * perPixel) ?? decade;
    bar.firstChild.style.width = `${metres / perPixel}px`;
    bar.lastChild.textContent = metres >= 1000 ? `${grouped(metres / 1000)} km` : `${Number(metres.toPrecision(1))} m`;
  }

  listenToPointers() {
    const { area, pointers } = this;
    const place = (event) => {
      const box = area.getBoundingClientRect();
      return [event.clientX - box.left, event.clientY - box.top];
    };
    const reach = (event) => (Viewer.REACH[event.pointerType] ?? Viewer.REACH.other) / this.scale;
    const grip = () => {
      const [a, b = a] = pointers.values();
      return { middle: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], spread: Math.hypot(a[0] - b[0], a[1] - b[1]) };
    };
    let travel = 0;
    area.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = [1, 30, this.height][event.deltaMode];
      // A pinch on a trackpad comes as small scrolls with the control key.
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(-event.deltaX * pixels, 0);
      else this.zoom(2 ** (-event.deltaY * pixels * (event.ctrlKey ? 3 : 1) / Viewer.DOUBLING), place(event));
    }, { passive: false });
    area.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      travel = pointers.size ? Infinity : 0;
      pointers.set(event.pointerId, place(event));
      area.setPointerCapture(event.pointerId);
    });
    area.addEventListener("pointermove", (event) => {
      if (!pointers.has(event.pointerId)) return this.showTip(event, this.page.describe(...this.toMap(...place(event)), reach(event)));
      const before = grip();
      pointers.set(event.pointerId, place(event));
      const { middle, spread } = grip(), dx = middle[0] - before.middle[0], dy = middle[1] - before.middle[1];
      travel += Math.hypot(dx, dy);
      this.pan(dx, dy);
      if (spread && before.spread) this.zoom(spread / before.spread, middle);
    });
    const release = (event) => {
      if (!pointers.delete(event.pointerId) || pointers.size) return;
      if (event.type === "pointerup" && travel < 8) this.page.pick(...this.toMap(...place(event)), reach(event));
      else this.paint();
    };
    area.addEventListener("pointerup", release);
    area.addEventListener("pointercancel", release);
    area.addEventListener("pointerleave", () => { this.tip.hidden = true; });
  }

  listenToKeys() {
    this.area.addEventListener("keydown", (event) => {
      const step = event.shiftKey ? 8 : 48;
      const action = {
        ArrowLeft: () => this.pan(step, 0), ArrowRight: () => this.pan(-step, 0),
        ArrowUp: () => this.pan(0, step), ArrowDown: () => this.pan(0, -step),
        "+": () => this.zoom(1.6), "=": () => this.zoom(1.6), "-": () => this.zoom(1 / 1.6), 0: () => this.show(this.whole),
        Enter: () => this.page.pick(this.x, this.y, Viewer.REACH.other / this.scale),
      }[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    });
  }

  showTip(event, text) {
    const { tip } = this, { clientWidth, clientHeight } = document.documentElement;
    tip.hidden = !text;
    this.area.style.cursor = text ? "pointer" : "";
    if (!text) return;
    tip.textContent = text;
    const beside = (at, size, room) => `${Math.max(8, at + 14 + size < room - 8 ? at + 14 : at - 14 - size)}px`;
    tip.style.left = beside(event.clientX, tip.offsetWidth, clientWidth);
    tip.style.top = beside(event.clientY, tip.offsetHeight, clientHeight);
  }
}
