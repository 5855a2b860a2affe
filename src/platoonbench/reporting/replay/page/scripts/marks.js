// What stands on a map at one minute: a mark for each lone truck, each platoon, and each hub where trucks wait.
const COLOURS = { ...day.colours, held: "#e00000" };
const LAYERS = Object.keys(COLOURS); // later kinds are drawn over earlier ones
const SIZE_FONT = "bold 9px system-ui, sans-serif";
const LONG_DELAY = 5; // minutes
// Shapes tell the manoeuvres apart without colour. Corners are in radii.
const CORNERS = {
  fast: [
    [0, -1.6],
    [1.4, 0.9],
    [-1.4, 0.9],
  ],
  slow: [
    [0, 1.6],
    [1.4, -0.9],
    [-1.4, -0.9],
  ],
  round: [
    [0, -1.4],
    [1.4, 0],
    [0, 1.4],
    [-1.4, 0],
  ],
};

// `points` are the hubs' places in pixels.
function placeOf(method, leg, minute, points) {
  const [x, y] = points[method.from(leg)];
  const [toX, toY] = points[method.to(leg)];
  const progress = clamp((minute - method.depart[leg]) / (method.reach[leg] - method.depart[leg]), 0, 1);
  const driving = minute >= method.depart[leg] && progress < 1;
  const aside = driving ? 3 / (Math.hypot(toX - x, toY - y) || 1) : 0; // keep right, to part the two directions
  return { x: x + (toX - x) * progress - (toY - y) * aside, y: y + (toY - y) * progress + (toX - x) * aside };
}

function kindOf(method, leg, minute) {
  if (minute < method.depart[leg]) return "waiting";
  return method.manoeuvres(leg)[0] ?? (method.convoy[leg] ? "together" : "alone");
}

function markOf(method, leg, minute, points) {
  const kind = kindOf(method, leg, minute);
  const held = kind !== "waiting" && method.held[leg] >= LONG_DELAY;
  const { x, y } = placeOf(method, leg, minute, points);
  return { kind, held, x, y, leg, trucks: [] };
}

function marksAt(method, minute, points) {
  const layers = Object.fromEntries(LAYERS.map((kind) => [kind, []]));
  const shared = new Map(); // platoons by their number, and hubs by theirs, negated
  for (let truck = 0; truck < day.trucks.length; truck++) {
    if (minute < method.start(truck) || minute >= method.end(truck)) continue;
    const leg = method.legAt(truck, minute);
    const key = minute < method.depart[leg] ? -1 - method.from(leg) : method.convoy[leg];
    let mark = shared.get(key);
    if (!mark) {
      mark = markOf(method, leg, minute, points);
      layers[mark.kind].push(mark);
      if (key) shared.set(key, mark);
    }
    mark.trucks.push(truck);
  }
  return Object.values(layers).flat();
}

function radiusOf(mark) {
  if (mark.trucks.length > 1) return 4 + 1.4 * Math.sqrt(Math.min(mark.trucks.length, 60));
  return mark.kind === "alone" ? 2.8 : 4;
}

function drawMark(pen, { kind, x, y }, radius) {
  pen.beginPath();
  if (kind in CORNERS) for (const [right, down] of CORNERS[kind]) pen.lineTo(x + right * radius, y + down * radius);
  else pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = COLOURS[kind];
  pen.fill();
}

function drawDelay(pen, mark, radius) {
  if (mark.held) drawRing(pen, mark, radius + 2.5, COLOURS.held, 1);
}

function drawRing(pen, { x, y }, radius, strokeStyle, lineWidth) {
  Object.assign(pen, { strokeStyle, lineWidth });
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.stroke();
}

function drawSize(pen, { x, y, trucks }) {
  if (trucks.length < 2) return;
  pen.fillStyle = "#ffffff";
  pen.fillText(trucks.length, x, y + 0.5);
}

// `places` is a list of paths, each a list of [x, y].
function drawLines(pen, places, strokeStyle, lineWidth, dashes = []) {
  Object.assign(pen, { strokeStyle, lineWidth, lineCap: "round", lineJoin: "round" });
  pen.setLineDash(dashes);
  for (const path of places) {
    pen.beginPath();
    for (const point of path) pen.lineTo(...point);
    pen.stroke();
  }
  pen.setLineDash([]);
}
