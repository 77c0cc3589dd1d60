// The surface that is signed on. It records pointer events as strokes, and draws those that count.

import { asSignature, withoutStrayTaps } from "./ink.js";

const PALM = 60; // pixels across; a wider touch is no fingertip

function angles(event) {
  const [x, y] = [event.tiltX, event.tiltY].map((degrees) => Math.tan((degrees * Math.PI) / 180));
  return { azimuth: (Math.atan2(y, x) + 2 * Math.PI) % (2 * Math.PI), altitude: Math.atan2(1, Math.hypot(x, y)) };
}

export class Paper {
  // onChange is called whenever the ink is no longer what it was.
  constructor(canvas, onChange) {
    Object.assign(this, { canvas, onChange, strokes: [], pointer: null, device: null, spent: false });
    new ResizeObserver(() => this.redraw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
    canvas.addEventListener("pointerdown", (event) => this.begin(event));
    canvas.addEventListener("pointermove", (event) => {
      if (event.pointerId !== this.pointer) return;
      const coalesced = event.getCoalescedEvents?.() ?? [];
      for (const own of coalesced.length ? coalesced : [event]) this.record(own);
    });
    for (const name of ["pointerup", "pointercancel"]) canvas.addEventListener(name, (event) => this.end(event));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  get empty() {
    return this.strokes.length === 0;
  }

  begin(event) {
    const otherDevice = event.pointerType !== this.device;
    // A pen takes over from anything. A palm is no part of its signature, whether it lands before the pen or after.
    const penTakesOver = event.pointerType === "pen" && otherDevice;
    const besidePen = otherDevice && this.device === "pen" && !this.empty && !this.spent;
    const palm = event.pointerType === "touch" && Math.max(event.width, event.height) > PALM;
    if (event.button !== 0 || palm || (!penTakesOver && (this.pointer !== null || besidePen))) return;
    if (this.spent || otherDevice) this.clear();
    event.preventDefault();
    this.canvas.setPointerCapture(event.pointerId);
    Object.assign(this, { pointer: event.pointerId, device: event.pointerType });
    this.strokes.push([]);
    this.record(event);
    this.onChange();
  }

  record(event) {
    const [box, stroke] = [this.canvas.getBoundingClientRect(), this.strokes.at(-1)];
    stroke.push({
      x: (event.clientX - box.left) / box.width,
      y: (event.clientY - box.top) / box.width,
      time: event.timeStamp,
      pressure: Math.max(event.pressure, 0.001), // 0 would mean that the pen is in the air
      ...angles(event),
    });
    this.draw(stroke, stroke.length - 1);
  }

  end(event) {
    if (event.pointerId !== this.pointer) return;
    this.pointer = null;
    if (event.type === "pointercancel") this.strokes.pop(); // The system took it for a palm or a gesture.
    this.redraw();
    this.onChange();
  }

  // Each piece curves from midpoint to midpoint, so that sparse events still make a smooth line.
  draw(stroke, k) {
    const [point, size, pen] = [stroke[k], this.canvas.width, this.canvas.getContext("2d")];
    const bend = stroke[k - 1] ?? point;
    const halfway = (other) => [((bend.x + other.x) * size) / 2, ((bend.y + other.y) * size) / 2];
    pen.lineWidth = (1 + 3 * (this.device === "pen" ? point.pressure : 0.5)) * devicePixelRatio;
    pen.beginPath();
    if (k === 0) pen.arc(point.x * size, point.y * size, pen.lineWidth / 4, 0, 2 * Math.PI); // so that a dot shows
    pen.moveTo(...halfway(stroke[k - 2] ?? bend));
    pen.quadraticCurveTo(bend.x * size, bend.y * size, ...halfway(point));
    pen.stroke();
  }

  redraw() {
    this.canvas.width = this.canvas.clientWidth * devicePixelRatio;
    this.canvas.height = this.canvas.clientHeight * devicePixelRatio;
    Object.assign(this.canvas.getContext("2d"), { lineCap: "round", strokeStyle: getComputedStyle(this.canvas).color });
    for (const stroke of withoutStrayTaps(this.strokes)) stroke.forEach((_, k) => this.draw(stroke, k));
  }

  clear() {
    this.restore({ strokes: [], device: this.device });
  }

  // Takes the ink off the paper, which is free for the next signature at once.
  take() {
    const ink = { strokes: this.strokes, device: this.device, signature: this.signature() };
    this.clear();
    return ink;
  }

  restore({ strokes, device }) {
    Object.assign(this, { strokes, device, pointer: null, spent: false });
    this.redraw();
    this.onChange();
  }

  signature() {
    return asSignature(this.strokes, this.device);
  }
}
