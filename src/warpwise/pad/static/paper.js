// The surface that is signed on. It records pointer events as strokes, and draws those that count.

import { asSignature, isStale, isTooLittle, withoutStrayTaps } from "./ink.js";

const PALM = 60; // pixels across; a wider touch is no fingertip

function angles(event) {
  const [x, y] = [event.tiltX, event.tiltY].map((degrees) => Math.tan((degrees * Math.PI) / 180));
  return { azimuth: (Math.atan2(y, x) + 2 * Math.PI) % (2 * Math.PI), altitude: Math.atan2(1, Math.hypot(x, y)) };
}

export class Paper {
  // onChange is called whenever the ink that is shown is no longer what it was.
  constructor(canvas, onChange) {
    Object.assign(this, { canvas, onChange, strokes: [], device: null });
    this.checked = null; // ink that was checked, which stays until the next signature is more than a dot
    this.contact = null; // the pointer that is down, the index of its first stroke, and whether it is off the paper
    new ResizeObserver(() => this.redraw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
    canvas.addEventListener("pointerdown", (event) => this.begin(event));
    canvas.addEventListener("pointermove", (event) => {
      if (event.pointerId !== this.contact?.pointer) return;
      const coalesced = event.getCoalescedEvents?.() ?? [];
      for (const own of coalesced.length ? coalesced : [event]) this.record(own);
    });
    for (const name of ["pointerup", "pointercancel"]) canvas.addEventListener(name, (event) => this.end(event));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  get showsChecked() {
    return this.checked !== null && isTooLittle(this.strokes);
  }

  get shown() {
    return this.showsChecked ? this.checked : { strokes: this.strokes, device: this.device };
  }

  get empty() {
    return this.shown.strokes.length === 0;
  }

  get tooLittle() {
    return isTooLittle(this.shown.strokes);
  }

  // The checked ink, if other ink has taken its place.
  get covered() {
    return this.showsChecked ? null : this.checked;
  }

  begin(event) {
    const otherDevice = event.pointerType !== this.device;
    // A pen takes over from anything. A palm is no part of its signature, whether it lands before the pen or after.
    const penTakesOver = event.pointerType === "pen" && otherDevice;
    const besidePen = otherDevice && this.device === "pen" && !this.empty && !this.showsChecked;
    const palm = event.pointerType === "touch" && Math.max(event.width, event.height) > PALM;
    if (event.button !== 0 || palm || (!penTakesOver && (this.contact !== null || besidePen))) return;
    event.preventDefault();
    this.canvas.setPointerCapture(event.pointerId);
    const wasChecked = this.showsChecked;
    if (otherDevice || (wasChecked && isStale(this.strokes, event.timeStamp))) this.strokes = [];
    this.device = event.pointerType;
    this.contact = { pointer: event.pointerId, first: this.strokes.length, off: true };
    this.record(event);
    this.settle(wasChecked);
  }

  // Only what is seen counts, so a stroke ends at the paper's edge and another starts where the pointer comes back.
  record(event) {
    const [box, wasChecked, wasOff] = [this.canvas.getBoundingClientRect(), this.showsChecked, this.contact.off];
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    this.contact.off = x < 0 || y < 0 || x > box.width || y > box.height;
    if (this.contact.off) return;
    if (wasOff) this.strokes.push([]);
    const stroke = this.strokes.at(-1);
    stroke.push({
      x: x / box.width,
      y: y / box.width,
      time: event.timeStamp,
      pressure: Math.max(event.pressure, 0.001), // 0 would mean that the pen is in the air
      ...angles(event),
    });
    if (wasChecked && !this.showsChecked) this.settle(wasChecked);
    else this.draw(stroke, stroke.length - 1, this.device);
  }

  end(event) {
    if (event.pointerId !== this.contact?.pointer) return;
    const wasChecked = this.showsChecked;
    if (event.type === "pointercancel") this.strokes.length = this.contact.first; // The system took it for a palm or a gesture.
    this.contact = null;
    this.settle(wasChecked);
  }

  settle(wasChecked) {
    this.redraw();
    if (!wasChecked || !this.showsChecked) this.onChange();
  }

  // Each piece curves from midpoint to midpoint, so that sparse events still make a smooth line.
  draw(stroke, k, device) {
    const [point, size, pen] = [stroke[k], this.canvas.width, this.canvas.getContext("2d")];
    const bend = stroke[k - 1] ?? point;
    const halfway = (other) => [((bend.x + other.x) * size) / 2, ((bend.y + other.y) * size) / 2];
    pen.lineWidth = (1 + 3 * (device === "pen" ? point.pressure : 0.5)) * devicePixelRatio;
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
    const { strokes, device } = this.shown;
    const underWay = this.contact ? this.strokes.slice(this.contact.first) : []; // It may yet be more than a tap.
    for (const stroke of new Set([...withoutStrayTaps(strokes), ...underWay])) stroke.forEach((_, k) => this.draw(stroke, k, device));
  }

  clear() {
    this.restore({ strokes: [], device: this.device });
  }

  // Takes the ink off the paper, which is free for the next signature at once.
  take() {
    const ink = { ...this.shown, signature: this.signature() };
    this.clear();
    return ink;
  }

  restore({ strokes, device }) {
    Object.assign(this, { strokes, device, contact: null, checked: null });
    this.settle(false);
  }

  // The next stroke then starts a new signature.
  markChecked() {
    Object.assign(this, { checked: this.shown, strokes: [], contact: null });
  }

  signature() {
    return asSignature(this.shown.strokes, this.shown.device);
  }
}
