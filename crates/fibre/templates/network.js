/**
 * A map of sites over streets, with its search box and its panel of details. The page gives:
 *   draw(painter, size)   draws between the streets and the hubs; size is 1, or less where the view is crowded
 *   drawAbove(painter, sites)   draws over everything, given the sites in view
 *   find(x, y, reach)     the choices at a place besides sites, as [those that come before sites, those after]
 *   isIdle(hub)           if given, whether a hub is drawn hollow
 *   site(index)           the choice of a site
 *   hint                  what the panel says while nothing is chosen
 * A choice has a `title`, and `open()`, which returns its `facts` as paragraphs, the `sites` that it concerns with a
 * `listTitle` if they are to be listed, and whatever else `draw` needs. `box` widens the view to more than those sites.
 */
class Network {
  static MATCHES = 50;
  static LABELLED = 60;
  /** Milliseconds within which a second click is part of a double click. */
  static DOUBLE_CLICK = 500;
  /** Letters that have no accent to take off, as they are typed without them. */
  static TYPED = { ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ŧ: "t", ı: "i", ŋ: "n", ə: "e", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ" };

  constructor(backdrop, page) {
    Object.assign(this, { page, ids: backdrop.ids, names: backdrop.names, hubs: backdrop.hubs, chosen: null });
    this.streets = new Lines(backdrop.streets);
    this.places = new Lines(backdrop.places);
    this.details = document.getElementById("details");
    this.viewer = new Viewer(document.getElementById("map"), {
      size: backdrop.size,
      metresPerStep: backdrop.metres_per_step,
      paint: (isMoving) => this.painter.paint(isMoving, (painter) => this.draw(painter)),
      pick: (x, y, reach) => {
        if (this.isMidClick) return;
        const [first, ...others] = this.choicesAt(x, y, reach);
        this.choose(first, others);
      },
      describe: (x, y, reach) => {
        const [first] = this.choicesAt(x, y, reach);
        this.showPreview(first);
        return first && [first.title, first.summary?.()].filter(Boolean).join("\n");
      },
    });
    this.painter = new Painter(this.viewer);
    this.listenToSearch();
    this.viewer.area.addEventListener("pointerleave", () => this.showPreview());
    addEventListener("keydown", (event) => event.key === "Escape" && this.choose());
    // The first half of a double click may move the page, or fill the panel, under the second.
    addEventListener("click", (event) => event.detail > 1 && this.hasChosenByClick && event.stopPropagation(), true);
  }

  start() {
    document.querySelectorAll(".folds table").forEach(fold);
    document.querySelectorAll("td.text, dd.gloss").forEach(keepIdsWhole);
    fitTables();
    addEventListener("resize", fitTables);
    this.explain();
    this.viewer.start();
  }

  label(site) { return this.names[site] ? `${this.names[site]} (${this.ids[site]})` : this.ids[site]; }

  /** What is chosen on the screen stays off paper. */
  get lit() { return this.viewer.isPrinting ? null : this.chosen ?? this.preview; }

  /** While nothing is chosen, a choice that `isPreviewed` is lit under the mouse. */
  showPreview(choice) {
    const wanted = choice?.isPreviewed && !this.chosen ? choice : undefined;
    if (wanted?.title === this.preview?.title) return;
    this.preview = wanted && { ...wanted, ...wanted.open() };
    this.viewer.paint();
  }

  choicesAt(x, y, reach) {
    const [before, after] = this.page.find(x, y, reach);
    return [...before, ...this.places.near(x, y, reach).slice(0, Network.MATCHES).map(this.page.site), ...after];
  }

  draw(painter) {
    const { places, viewer } = this, view = [...viewer.toMap(0, 0), ...viewer.toMap(viewer.width, viewer.height)];
    const inView = places.all.filter((site) => places.meets(site, view));
    const size = Math.min(1, Math.max(0.3, Math.sqrt(viewer.width * viewer.height / (inView.length + 1)) / 28));
    painter.stroke(this.streets, this.streets.all, "street", 1);
    this.page.draw(painter, size);
    const radius = this.hubs.length > 50 ? 6 * size : 6;
    painter.dots(places, this.hubs, "card", radius + 1.5, true);
    painter.dots(places, this.hubs, "ink", radius, true);
    painter.dots(places, this.hubs.filter((hub) => this.page.isIdle?.(hub)), "card", radius * 0.75, true);
    this.taken = this.hubs.slice(0, 500).map((hub) => viewer.toScreen(places.x[hub], places.y[hub])).map(([x, y]) => [x - 7, y - 7, x + 7, y + 7]);
    const own = this.lit?.site;
    if (own !== undefined) {
      painter.pen.beginPath();
      painter.pen.arc(...viewer.toScreen(places.x[own], places.y[own]), 12, 0, 2 * Math.PI);
      Object.assign(painter.pen, { strokeStyle: painter.colour("ink"), lineWidth: 2.5 }).stroke();
    }
    this.page.drawAbove?.(painter, inView);
    const few = (sites) => (sites.length <= Network.LABELLED ? sites : []);
    for (const site of few(inView)) {
      const [x, y] = viewer.toScreen(places.x[site], places.y[site]);
      this.taken.push([x - 4, y - 4, x + 4, y + 4]);
    }
    for (const site of new Set([...(own === undefined ? [] : [own]), ...few(this.hubs), ...(viewer.isMoved ? few(inView) : [])])) {
      if (places.meets(site, view)) this.drawName(painter, site);
    }
  }

  /** Takes a box on the screen for a label or a pin, unless it is outside the view or another has part of it. */
  claim(box) {
    const { width, height } = this.viewer;
    const isFree = box[0] >= 0 && box[1] >= 0 && box[2] <= width && box[3] <= height
      && !this.taken.some((other) => other[0] < box[2] && other[1] < box[3] && other[2] > box[0] && other[3] > box[1]);
    return isFree && this.taken.push(box);
  }

  drawName(painter, site) {
    const { pen } = painter, letters = [...(this.names[site] || this.ids[site])];
    const text = letters.length > 26 ? `${letters.slice(0, 25).join("")}…` : letters.join("");
    Object.assign(pen, { font: "600 12px system-ui, sans-serif", textAlign: "left", textBaseline: "middle", lineWidth: 3.5 });
    Object.assign(pen, { strokeStyle: painter.colour("card"), fillStyle: painter.colour("ink") });
    const [x, y] = this.viewer.toScreen(this.places.x[site], this.places.y[site]), { width } = pen.measureText(text);
    const spots = [[x + 13, y], [x - 13 - width, y], [x - width / 2, y + 18], [x - width / 2, y - 18]];
    const spot = spots.find(([left, middle]) => this.claim([left, middle - 7, left + width, middle + 7]));
    if (spot) pen.strokeText(text, ...spot), pen.fillText(text, ...spot);
  }

  /** Makes `choice` the one that is lit, until the next. `others` are offered beside it. */
  choose(choice, others = [], mustShow = false) {
    const hadFocus = document.getElementById("finder").contains(document.activeElement) && document.activeElement.id !== "search";
    const chosen = this.chosen = choice ? { sites: [], ...choice, ...choice.open() } : null;
    this.preview = undefined;
    document.getElementById("finder").classList.toggle("answers", Boolean(chosen));
    for (const row of document.querySelectorAll("tr.lit")) row.classList.remove("lit");
    chosen?.row?.classList.add("lit");
    this.explain(others.map((other) => this.link(other, [choice, ...others.filter((rest) => rest !== other)])));
    if (hadFocus) (this.details.querySelector("h2") ?? document.getElementById("search")).focus({ preventScroll: true });
    document.getElementById("finder").scrollTop = this.details.scrollTop = 0;
    if (!chosen || !mustShow) return this.viewer.paint();
    const { viewer } = this, box = this.places.bounds(chosen.site === undefined ? chosen.sites : [chosen.site], chosen.box);
    const closest = Math.max(viewer.scale, viewer.scaleFor(viewer.whole) * Math.max(2, Math.sqrt(this.ids.length) / 3));
    viewer.show(box[0] <= box[2] ? box : viewer.whole, closest);
    // On a phone the answer covers the foot of the screen.
    const isDocked = getComputedStyle(this.details).position === "fixed";
    viewer.area.scrollIntoView({ block: isDocked ? "start" : "nearest" });
    const focus = document.activeElement.getBoundingClientRect(), foot = isDocked ? this.details.getBoundingClientRect().top : innerHeight;
    if (focus.top < 0 || focus.bottom > foot) this.details.querySelector("h2").focus({ preventScroll: true });
  }

  /** Chooses in answer to a click, which may be the first of two. */
  chooseBy(click, choice, others) {
    const before = scrollY;
    this.choose(choice, others, !others);
    if (!click.detail) return;
    Object.assign(this, { hasChosenByClick: true, isMidClick: scrollY !== before && click.pointerType === "mouse" });
    clearTimeout(this.clickEnd);
    this.clickEnd = setTimeout(() => Object.assign(this, { hasChosenByClick: false, isMidClick: false }), Network.DOUBLE_CLICK);
  }

  /** A button that chooses. Without `others`, which lie in the same place, it also moves the map there. */
  link(choice, others, text = choice.title) {
    return element("button", { type: "button", className: "link", onclick: (click) => this.chooseBy(click, choice, others) }, text);
  }

  /** Makes each row with the attribute `data-KIND` a way to the choice that `make` gives for its number and the row. */
  linkRows(kind, make) {
    addEventListener("click", (click) => {
      const row = click.target.closest?.(`tr[data-${kind}]`);
      if (row) this.chooseBy(click, { row, ...make(Number(row.dataset[kind]), row) });
    });
  }

  explain(links = []) {
    const { chosen, details } = this;
    if (!chosen) return details.replaceChildren(element("p", { className: "note" }, this.page.hint));
    const button = (text, onclick) => element("button", { type: "button", onclick }, text);
    const actions = element("div", { className: "actions" }, button("Clear", () => this.choose()));
    details.replaceChildren(element("h2", { tabIndex: -1 }, chosen.title), ...chosen.facts.map((fact) => element("p", {}, ...[fact].flat())));
    if (chosen.listTitle && chosen.sites.length) {
      const value = chosen.sites.map((site) => this.label(site)).join("\n");
      const list = element("textarea", { value, readOnly: true, rows: Math.min(chosen.sites.length, 5), ariaLabel: chosen.listTitle });
      actions.prepend(button("Copy the list", async ({ target }) => {
        list.select();
        const isCopied = await navigator.clipboard?.writeText(value).then(() => true, () => false);
        target.textContent = isCopied ? "Copied" : "Selected, ready to copy";
      }));
      details.append(list);
    }
    details.append(actions);
    if (links.length) details.append(element("p", { className: "note" }, "Also here"), element("div", { className: "near" }, ...links));
  }

  listenToSearch() {
    const input = document.getElementById("search"), matches = document.getElementById("matches");
    const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[^ -~]/g, (letter) => Network.TYPED[letter] ?? letter);
    let labels;
    const search = () => {
      labels ??= this.places.all.map((site) => plain(this.label(site)));
      const typed = input.value.trim(), words = plain(typed).split(/\s+/);
      const found = typed ? this.places.all.filter((site) => words.every((word) => labels[site].includes(word))) : [];
      const rank = (site) => (this.ids[site] === typed ? -1 : labels[site].length);
      const first = found.sort((a, b) => rank(a) - rank(b)).slice(0, Network.MATCHES).map(this.page.site);
      const count = found.length > first.length ? `The first ${first.length} of ${grouped(found.length)} sites` : counted(found.length, "site");
      const list = element("ul", {}, ...first.map((choice) => element("li", {}, this.link(choice))));
      matches.replaceChildren(...(typed ? [element("p", { className: "note" }, count), list] : []));
      return first;
    };
    input.oninput = search;
    input.onkeydown = (event) => {
      const [best] = event.key === "Enter" ? search() : [];
      if (best) matches.replaceChildren(), this.choose(best, [], true);
      if (event.key === "ArrowDown" && !matches.firstChild) search();
    };
    document.getElementById("finder").addEventListener("keydown", (event) => {
      const stops = [input, ...matches.querySelectorAll("button")], at = stops.indexOf(event.target);
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step || at < 0) return;
      event.preventDefault();
      stops[at + step]?.focus();
    });
    // The list would stand between the search box and the answer.
    matches.addEventListener("click", (click) => click.target.closest("button") && matches.replaceChildren());
  }
}

/** The figures of a row, each as a line such as `Cost: 1,200 EUR`. */
function figuresOf(row) {
  const headings = row.closest("table").rows[0].cells;
  return [...row.cells].slice(1).filter((cell) => cell.textContent).map((cell) => {
    const [name, ...unit] = headings[cell.cellIndex].textContent.split(", ");
    return `${name}: ${[cell.textContent, ...unit].join("\u00a0")}`;
  });
}

/** On a screen, a long table shows its first rows, and a button for the rest. */
function fold(table) {
  const SHOWN = 10, rows = [...table.tBodies[0].rows], all = `Show all ${grouped(rows.length)} rows`;
  if (rows.length <= SHOWN + 2) return;
  const button = element("button", { type: "button", className: "unfold screen" });
  const set = (isOpen) => {
    for (const row of rows.slice(SHOWN)) row.classList.toggle("folded", !isOpen);
    Object.assign(button, { textContent: isOpen ? "Show fewer" : all, ariaExpanded: String(isOpen) });
    button.onclick = () => {
      set(!isOpen);
      fitTables();
      if (isOpen) button.scrollIntoView({ block: "nearest" });
    };
  };
  set(false);
  table.after(button);
}

/** Lines break between words, and not within one, such as after the hyphen of an id. Only a very long word gives way. */
function keepIdsWhole(cell) {
  const LONGEST = 24, own = cell.querySelector("button") ?? cell, text = own.lastChild;
  if (text?.nodeType !== Node.TEXT_NODE) return;
  const word = (word) => {
    if (word.length > LONGEST) return element("span", { className: "long" }, word);
    return /\S[^\p{L}\p{N}\s]\S/u.test(word) ? element("span", { className: "whole" }, word) : word;
  };
  // A rule of the price book, such as highway=primary, is two words.
  const words = text.data.split(/( )|(?<==)/).filter(Boolean);
  text.replaceWith(...words.flatMap((one) => (one.endsWith("=") ? [word(one), element("wbr")] : [word(one)])));
  own.normalize();
  cell.classList.add("worded");
}

/** Where whole words would push a table out of its card, they break after all. */
function fitTables() {
  for (const table of document.querySelectorAll(".card table")) {
    table.classList.remove("crammed");
    const card = table.closest(".card"), right = card.getBoundingClientRect().right - parseFloat(getComputedStyle(card).paddingRight);
    table.classList.toggle("crammed", table.getBoundingClientRect().right > right + 1);
  }
}
