/** Strokes and dots on a canvas that holds the view with a margin round it. */
class Painter {
  /** With more points in view than this, a move slides the last picture along, and only a rest draws a new one. */
  static HEAVY = 6000;
  static OVERSCAN = 0.25;
  /** Rasterising one path takes more than linear time, so long ones are drawn in parts. */
  static BATCH = 400;

  constructor(viewer) {
    this.viewer = viewer;
    this.canvas = viewer.area.appendChild(element("canvas"));
    this.pen = this.canvas.getContext("2d");
    this.points = Infinity;
  }

  paint(isMoving, draw) {
    const { viewer, canvas, pen } = this;
    if (isMoving && this.points > Painter.HEAVY) {
      const [x, y] = viewer.toScreen(this.box[0], this.box[1]);
      canvas.style.transform = `translate(${x}px, ${y}px) scale(${viewer.scale / this.scale})`;
      return;
    }
    const share = this.points > Painter.HEAVY && !viewer.isPrinting ? Painter.OVERSCAN : 0;
    const [dx, dy] = [viewer.width, viewer.height].map((side) => Math.round(side * share));
    const width = viewer.width + 2 * dx, height = viewer.height + 2 * dy, density = viewer.isPrinting ? 3 : Math.min(devicePixelRatio, 2);
    Object.assign(canvas, { width: width * density, height: height * density });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px`, transform: `translate(${-dx}px, ${-dy}px)` });
    pen.setTransform(density, 0, 0, density, dx * density, dy * density);
    pen.lineJoin = pen.lineCap = "round";
    this.box = [...viewer.toMap(-dx, -dy), ...viewer.toMap(width - dx, height - dy)];
    Object.assign(this, { scale: viewer.scale, points: 0, origin: viewer.toScreen(0, 0), style: getComputedStyle(canvas) });
    draw(this);
  }

  colour(name) { return this.style.getPropertyValue(`--${name}`); }

  stroke(lines, which, colour, width, dashes = []) {
    const { pen, scale, origin: [left, top] } = this, { x, y, starts } = lines;
    Object.assign(pen, { strokeStyle: this.colour(colour), lineWidth: width, lineCap: dashes.length || width <= 1 ? "butt" : "round" });
    pen.setLineDash(dashes);
    this.inBatches(lines, which, () => pen.stroke(), (line) => {
      let last = starts[line];
      pen.moveTo(left + x[last] * scale, top + y[last] * scale);
      for (let point = last + 1, end = starts[line + 1]; point < end; point++) {
        if (point + 1 < end && (Math.abs(x[point] - x[last]) + Math.abs(y[point] - y[last])) * scale < 1.5) continue;
        pen.lineTo(left + x[point] * scale, top + y[point] * scale);
        last = point;
        this.points++;
      }
    });
    pen.setLineDash([]);
  }

  /** `places` are lines of one point each. */
  dots(places, which, colour, radius, isSquare = radius < 1.6) {
    const { pen, scale, origin: [left, top] } = this;
    pen.fillStyle = this.colour(colour);
    this.inBatches(places, which, () => pen.fill(), (place) => {
      const x = left + places.x[place] * scale, y = top + places.y[place] * scale;
      if (isSquare) return pen.rect(x - radius, y - radius, 2 * radius, 2 * radius);
      pen.moveTo(x + radius, y);
      pen.arc(x, y, radius, 0, 2 * Math.PI);
    });
  }

  inBatches(lines, which, finish, add) {
    let count = 0;
    this.pen.beginPath();
    for (const line of which) {
      if (!lines.meets(line, this.box)) continue;
      add(line);
      this.points++;
      if (++count % Painter.BATCH === 0) finish(), this.pen.beginPath();
    }
    finish();
  }
}
