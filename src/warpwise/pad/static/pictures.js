// Drawings in SVG. A drawing is {points: [[x, y]], down: [boolean]}, with y pointing up.

export function element(name, attributes = {}, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.textContent = text;
  return made;
}

function line({ points, down }, kind) {
  const steps = points.map(([x, y], k) => `${k && (!down || down[k - 1]) ? "L" : "M"}${x} ${-y}`);
  return element("path", { d: steps.join(""), class: kind });
}

// layers are [drawing, class] from the bottom up. Without a class, a drawing only makes room for itself.
export function drawInk(svg, layers) {
  svg.replaceChildren(...layers.filter(([, kind]) => kind).map((layer) => line(...layer)));
  if (!layers.length) return;
  const points = layers.flatMap(([drawing]) => drawing.points);
  const extent = (axis) => [Math.min, Math.max].map((pick) => points.reduce((a, p) => pick(a, p[axis]), points[0][axis]));
  const [[left, right], [bottom, top]] = [extent(0), extent(1)];
  const room = 0.03 * Math.max(right - left, top - bottom);
  svg.setAttribute("viewBox", [left - room, -top - room, right - left + 2 * room, top - bottom + 2 * room].join(" "));
}

export function asDrawing({ x, y, stroke, pressure }) {
  const down = x.map((_, k) => stroke?.[k] === stroke?.[k + 1] && pressure?.[k] !== 0);
  return { points: x.map((_, k) => [x[k], y[k]]), down };
}

export function drawDeparture(svg, neutral, questioned, departure) {
  drawInk(svg, [[neutral, "ghost"], [questioned, ""]]);
  questioned.points.slice(1).forEach((point, k) => {
    if (!questioned.down[k]) return;
    const level = Math.min(Math.max(departure[k] - 1, 0), 2);
    const [from, to, share] = level < 1 ? ["blue", "orange", level] : ["orange", "red", level - 1];
    const piece = line({ points: [questioned.points[k], point] }, "departure");
    piece.style.stroke = `color-mix(in srgb, var(--${from}), var(--${to}) ${100 * share}%)`;
    svg.append(piece);
  });
}

export function drawTiming(svg, habit, times) {
  const [left, right, top, bottom] = [8, 252, 18, 150];
  const longest = Math.max(...[times, ...habit].map((own) => own.at(-1)));
  const height = (seconds) => bottom - ((bottom - top) * seconds) / longest;
  const curve = (own) => ({ points: own.map((t, k) => [left + ((right - left) * k) / (own.length - 1), -height(t)]) });
  const usual = habit.reduce((sum, own) => sum + own.at(-1), 0) / habit.length;
  svg.replaceChildren(
    element("path", { d: `M${left} ${top}V${bottom}H${right}`, class: "axis" }),
    ...habit.map((own) => line(curve(own), "reference")),
    line(curve(times), "neutral"),
    element("text", { x: left, y: 10 }, `Took ${times.at(-1).toFixed(1)} s; usually ${usual.toFixed(1)} s (thin lines)`),
    element("text", { x: left, y: 165 }, "start"),
    element("text", { x: right, y: 165, "text-anchor": "end" }, "end of the signature"),
  );
}
