// Ink is a list of strokes, each a list of points. Here it becomes the columns that warpwise reads.

const TAP = 0.012; // of the paper's width; a smaller stroke is a tap
const DOT = 0.04; // of the paper's width; a pen or a finger that is held still creeps less, and a signature has a longer stroke
const FAR = 0.3; // of the signature's size; a tap further outside it is no dot on an i
const EARLY = 700; // milliseconds; a tap this long before the first stroke is none either
const LEAST_STEP = 1; // milliseconds; finer points add only size

function box(points) {
  const extent = (axis) => [Math.min, Math.max].map((pick) => points.reduce((a, p) => pick(a, p[axis]), points[0][axis]));
  const [[left, right], [top, bottom]] = [extent("x"), extent("y")];
  return { left, right, top, bottom, size: Math.hypot(right - left, bottom - top) };
}

export const isTooLittle = (strokes) => strokes.every((stroke) => box(stroke).size < DOT);

// Whether the hand has been away for too long for these to be the start of a signature.
export const isStale = (strokes, now) => strokes.length > 0 && strokes.at(-1).at(-1).time < now - EARLY;

// The strokes that count, which are the ones that are drawn.
export function withoutStrayTaps(strokes) {
  const lines = strokes.filter((stroke) => box(stroke).size >= TAP);
  if (!lines.length) return strokes;
  const { left, right, top, bottom, size } = box(lines.flat());
  const belongs = ([{ x, y, time }]) =>
    Math.hypot(Math.max(left - x, x - right, 0), Math.max(top - y, y - bottom, 0)) < FAR * size &&
    time > lines[0][0].time - EARLY;
  return strokes.filter((stroke) => lines.includes(stroke) || belongs(stroke));
}

// Some browsers give all the points of one frame the same time, or nearly. They were taken since the frame before.
function evenlyTimed(stroke) {
  const timed = [stroke[0]];
  for (let first = 1, last = 1; first < stroke.length; first = ++last) {
    while (stroke[last + 1]?.time - stroke[first].time < LEAST_STEP) last++;
    const [since, until] = [stroke[first - 1].time, stroke[last].time];
    const inFirstFrame = until - stroke[0].time < LEAST_STEP;
    for (let k = first; k <= last; k++) {
      const time = since + ((until - since) * (k - first + 1)) / (last - first + 1);
      if (time - timed.at(-1).time >= LEAST_STEP || inFirstFrame) timed.push({ ...stroke[k], time });
    }
  }
  return timed;
}

// y points up, and time is in seconds. A pressure that never changed was not measured, but a tilt may well be steady.
export function asSignature(strokes, device) {
  const points = withoutStrayTaps(strokes).flatMap((own, k) => evenlyTimed(own).map((p) => ({ ...p, stroke: k + 1 })));
  const column = (name, scale = 1, start = 0) => points.map((p) => +((p[name] - start) * scale).toFixed(4));
  const table = { x: column("x", 1000), y: column("y", -1000), time: column("time", 0.001, points[0].time) };
  table.stroke = column("stroke");
  if (device !== "mouse" && new Set(column("pressure")).size > 1) table.pressure = column("pressure");
  if (device === "pen") Object.assign(table, { azimuth: column("azimuth"), altitude: column("altitude") });
  return table;
}
