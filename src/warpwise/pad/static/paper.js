// The surface that is signed on. It records pointer events as the columns that warpwise reads.

const LEAST_STEP = 2; // milliseconds; finer points add only size

function angles(event) {
  const [x, y] = [event.tiltX, event.tiltY].map((degrees) => Math.tan((degrees * Math.PI) / 180));
  return { azimuth: (Math.atan2(y, x) + 2 * Math.PI) % (2 * Math.PI), altitude: Math.atan2(1, Math.hypot(x, y)) };
}

export class Paper {
  constructor(canvas, onChange) {
    Object.assign(this, { canvas, onChange, points: [], stroke: 0, pointer: null, spent: false });
    new ResizeObserver(() => this.redraw()).observe(canvas);
    canvas.addEventListener("pointerdown", (event) => this.begin(event));
    canvas.addEventListener("pointermove", (event) => {
      if (event.pointerId !== this.pointer) return;
      const coalesced = event.getCoalescedEvents?.() ?? [];
      for (const own of coalesced.length ? coalesced : [event]) this.record(own);
    });
    for (const name of ["pointerup", "pointercancel"]) {
      canvas.addEventListener(name, (event) => {
        if (event.pointerId === this.pointer) this.pointer = null;
        onChange();
      });
    }
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  get empty() {
    return this.points.length === 0;
  }

  begin(event) {
    // A palm is no part of a pen's signature, whether it lands before the pen or after.
    const penAfterPalm = event.pointerType === "pen" && this.device === "touch";
    const other = !this.empty && !this.spent && event.pointerType !== this.device;
    if (event.button !== 0 || (!penAfterPalm && (this.pointer !== null || other))) return;
    if (this.spent || penAfterPalm) this.clear();
    event.preventDefault();
    this.canvas.setPointerCapture(event.pointerId);
    Object.assign(this, { pointer: event.pointerId, device: event.pointerType, stroke: this.stroke + 1 });
    this.record(event);
    this.onChange();
  }

  record(event) {
    const box = this.canvas.getBoundingClientRect();
    const last = this.points.at(-1);
    if (last?.stroke === this.stroke && event.timeStamp - last.time < LEAST_STEP) return;
    this.points.push({
      x: (event.clientX - box.left) / box.width,
      y: (event.clientY - box.top) / box.width,
      time: event.timeStamp,
      pressure: Math.max(event.pressure, 0.001), // 0 would mean that the pen is in the air
      stroke: this.stroke,
      ...angles(event),
    });
    this.draw(this.points.length - 1);
  }

  // Each piece curves from midpoint to midpoint, so that sparse events still make a smooth line.
  draw(k) {
    const [point, size] = [this.points[k], this.canvas.width];
    const own = (at, otherwise) => (this.points[at]?.stroke === point.stroke ? this.points[at] : otherwise);
    const bend = own(k - 1, point);
    const halfway = (other) => [((bend.x + other.x) * size) / 2, ((bend.y + other.y) * size) / 2];
    const pen = this.canvas.getContext("2d");
    pen.lineWidth = (1 + 3 * (this.device === "pen" ? point.pressure : 0.5)) * devicePixelRatio;
    pen.beginPath();
    pen.moveTo(...halfway(own(k - 2, bend)));
    pen.quadraticCurveTo(bend.x * size, bend.y * size, ...halfway(point));
    pen.stroke();
  }

  redraw() {
    this.canvas.width = this.canvas.clientWidth * devicePixelRatio;
    this.canvas.height = this.canvas.clientHeight * devicePixelRatio;
    Object.assign(this.canvas.getContext("2d"), { lineCap: "round", strokeStyle: getComputedStyle(this.canvas).color });
    this.points.forEach((_, k) => this.draw(k));
  }

  clear() {
    Object.assign(this, { points: [], stroke: 0, pointer: null, spent: false });
    this.redraw();
    this.onChange();
  }

  // y points up, time is in seconds, and a channel that never changed was not measured.
  signature() {
    const column = (name, scale = 1, start = 0) => this.points.map((p) => +((p[name] - start) * scale).toFixed(4));
    const varies = (name) => new Set(column(name)).size > 1;
    const table = { x: column("x", 1000), y: column("y", -1000), time: column("time", 0.001, this.points[0].time) };
    table.stroke = column("stroke");
    if (this.device !== "mouse" && varies("pressure")) table.pressure = column("pressure");
    if (varies("azimuth") || varies("altitude")) {
      Object.assign(table, { azimuth: column("azimuth"), altitude: column("altitude") });
    }
    return table;
  }
}
