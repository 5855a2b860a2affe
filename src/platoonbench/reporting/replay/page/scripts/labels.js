// Puts words on a map where they hide no other words.
const SIDES = [
  [0, -1],
  [0, 1],
  [1, 0],
  [-1, 0],
  [1, -1],
  [-1, -1],
  [1, 1],
  [-1, 1],
];
const GAPS = [6, 14, 24, 38, 56, 80, 110, 145, 185]; // pixels from a point to its label, nearest first
const TOUCHING = 13;
const LINE_HEIGHT = 13;

function boxAround({ x, y }, radius) {
  return { left: x - radius, top: y - radius, width: 2 * radius, height: 2 * radius };
}

class Labels {
  constructor(width, height, taken = []) {
    Object.assign(this, { width, height, taken: [...taken] });
  }

  reserve(point, radius) {
    this.taken.push(boxAround(point, radius));
  }

  reserveLine(from, to, radius) {
    const steps = Math.min(40, Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / radius) || 1);
    for (const step of range(0, steps + 1)) {
      this.reserve(
        { x: from.x + ((to.x - from.x) * step) / steps, y: from.y + ((to.y - from.y) * step) / steps },
        radius,
      );
    }
  }

  isFree(box, avoid) {
    const inside =
      box.left >= 0 && box.top >= 0 && box.left + box.width <= this.width && box.top + box.height <= this.height;
    const clearOf = (other) =>
      box.left >= other.left + other.width ||
      other.left >= box.left + box.width ||
      box.top >= other.top + other.height ||
      other.top >= box.top + box.height;
    return inside && this.taken.every(clearOf) && avoid.every(clearOf);
  }

  // Tries each side of the point at each of `gaps`. A label that is not touching it is tied to it by a line.
  write(pen, lines, { x, y }, { colour, font, gaps, framed = false, avoid = [] }) {
    Object.assign(pen, { font: `${font} system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
    const width = Math.max(...lines.map((line) => pen.measureText(line).width)) + (framed ? 10 : 3);
    const height = LINE_HEIGHT * lines.length + (framed ? 5 : 0);
    for (const gap of gaps) {
      for (const [right, down] of SIDES) {
        const reach = gap / Math.hypot(right, down);
        const middle = [x + right * (reach + width / 2), y + down * (reach + height / 2)];
        const box = { left: middle[0] - width / 2, top: middle[1] - height / 2, width, height, text: lines.join(" ") };
        if (!this.isFree(box, avoid)) continue;
        this.taken.push(box);
        if (gap > TOUCHING)
          drawLines(
            pen,
            [
              [
                [x, y],
                [x + right * reach, y + down * reach],
              ],
            ],
            colour,
            1,
          );
        if (framed) drawFrame(pen, box, colour);
        Object.assign(pen, { fillStyle: colour, strokeStyle: "#ffffff", lineWidth: 3, lineJoin: "round" });
        lines.forEach((line, row) => {
          const baseline = middle[1] + LINE_HEIGHT * (row - (lines.length - 1) / 2);
          if (!framed) pen.strokeText(line, middle[0], baseline);
          pen.fillText(line, middle[0], baseline);
        });
        return true;
      }
    }
    return false;
  }
}

function drawFrame(pen, { left, top, width, height }, colour) {
  Object.assign(pen, { fillStyle: "#fffffff0", strokeStyle: colour, lineWidth: 1 });
  pen.beginPath();
  pen.roundRect(left, top, width, height, 3);
  pen.fill();
  pen.stroke();
}
