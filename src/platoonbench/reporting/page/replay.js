"use strict";
const day = JSON.parse(document.getElementById("day").textContent);
const [play, clock, slider, speed, find] = ["play", "clock", "time", "speed", "find"].map((id) => document.getElementById(id));
const COLOURS = { alone: "#777777", together: "#0072b2", waiting: "#d55e00" };
const MARGIN = 34;
const REACH = 16; // pixels within which a click picks a truck
const first = day.offsets.slice(0, -1).reduce((least, leg) => Math.min(least, day.methods[0].arrive[leg]), Infinity);
const last = Math.max(...day.methods.map((method) => method.running.length - 1));
let now = first;
let playing = false;
let chosen = -1;

function clockText(minute) {
  const total = day.clock + Math.floor(minute);
  return [Math.floor(total / 60), total % 60].map((part) => String(part).padStart(2, "0")).join(":");
}

function numberText(value) {
  return value.toLocaleString("en", { minimumFractionDigits: 1, maximumFractionDigits: 1 });
}

function element(tag, text, ...children) {
  const made = document.createElement(tag);
  made.textContent = text;
  made.append(...children);
  return made;
}

class Panel {
  constructor(method) {
    this.method = method;
    this.root = document.getElementById("panel").content.firstElementChild.cloneNode(true);
    document.querySelector("main").append(this.root);
    this.part(".label").textContent = method.label;
    this.canvas = this.part("canvas");
    this.roads = document.createElement("canvas");
    this.canvas.addEventListener("click", (event) => this.pick(event.offsetX, event.offsetY));
    this.fit();
    new ResizeObserver(() => { this.fit(); this.draw(); }).observe(this.canvas);
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  // The roads are drawn once for each size, so that a frame only draws trucks.
  fit() {
    const size = [this.canvas.clientWidth, this.canvas.clientHeight];
    const extent = [0, 1].map((axis) => Math.max(1e-6, ...day.points.map((point) => point[axis])));
    const scale = Math.min(...size.map((side, axis) => (side - 2 * MARGIN) / extent[axis]));
    this.points = day.points.map(([x, y]) => [size[0] / 2 + (x - extent[0] / 2) * scale, size[1] / 2 - (y - extent[1] / 2) * scale]);
    for (const canvas of [this.canvas, this.roads]) {
      [canvas.width, canvas.height] = size.map((side) => Math.max(1, side * devicePixelRatio));
      canvas.getContext("2d").scale(devicePixelRatio, devicePixelRatio);
    }
    const pen = this.roads.getContext("2d");
    this.stroke(pen, day.tails.keys(), "#dddddd", 1.2);
    pen.fillStyle = "#bbbbbb";
    for (const [x, y] of this.points) pen.fillRect(x - 2, y - 2, 4, 4);
    Object.assign(pen, { fillStyle: "#555555", font: "10px system-ui, sans-serif", textAlign: "center" });
    const taken = [];
    (day.hubs.length > 150 ? [] : this.points).forEach(([x, y], hub) => {
      const name = day.hubs[hub].slice(0, 24);
      const half = pen.measureText(name).width / 2;
      const free = [y - 7, y + 14].find((line) => taken.every(([a, b, c]) => Math.abs(a - x) > c + half || Math.abs(b - line) > 10));
      if (free === undefined) return;
      taken.push([x, free, half]);
      pen.fillText(name, x, free);
    });
  }

  stroke(pen, edges, strokeStyle, lineWidth) {
    Object.assign(pen, { strokeStyle, lineWidth });
    pen.beginPath();
    for (const edge of edges) {
      pen.moveTo(...this.points[day.tails[edge]]);
      pen.lineTo(...this.points[day.heads[edge]]);
    }
    pen.stroke();
  }

  // One mark for each lone truck, platoon, or hub with trucks waiting.
  marks() {
    const { arrive, depart, platoon } = this.method;
    const marks = new Map();
    for (let truck = 0; truck < day.trucks.length; truck++) {
      let leg = day.offsets[truck];
      while (leg < day.offsets[truck + 1] && depart[leg] + day.minutes[leg] <= now) leg++;
      if (leg === day.offsets[truck + 1] || arrive[leg] > now) continue;
      const edge = day.edges[leg];
      const waiting = now < depart[leg];
      const key = waiting ? -1 - day.tails[edge] : depart[leg] * day.tails.length + edge;
      if (!marks.has(key)) {
        const [[x, y], [toX, toY]] = [this.points[day.tails[edge]], this.points[day.heads[edge]]];
        const progress = Math.max(0, now - depart[leg]) / day.minutes[leg];
        const aside = waiting ? 0 : 2.5 / (Math.hypot(toX - x, toY - y) || 1); // keep right, to part the two directions
        const kind = waiting ? "waiting" : platoon[leg] > 1 ? "together" : "alone";
        marks.set(key, { kind, trucks: [], x: x + (toX - x) * progress - (toY - y) * aside, y: y + (toY - y) * progress + (toX - x) * aside });
      }
      marks.get(key).trucks.push(truck);
    }
    return [...marks.values()];
  }

  draw() {
    const pen = this.canvas.getContext("2d");
    const { clientWidth: width, clientHeight: height } = this.canvas;
    pen.clearRect(0, 0, width, height);
    pen.drawImage(this.roads, 0, 0, width, height);
    if (chosen >= 0) this.stroke(pen, day.edges.slice(day.offsets[chosen], day.offsets[chosen + 1]), "#f0e442", 5);
    Object.assign(pen, { font: "bold 9px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    const marks = this.marks();
    const counts = { alone: 0, together: 0, waiting: 0 };
    for (const kind of Object.keys(counts)) {
      for (const { x, y, trucks } of marks.filter((mark) => mark.kind === kind)) {
        counts[kind] += trucks.length;
        const radius = kind === "alone" ? 2.6 : 4 + Math.sqrt(trucks.length) * 1.3;
        pen.fillStyle = COLOURS[kind];
        pen.beginPath();
        pen.arc(x, y, radius, 0, 2 * Math.PI);
        pen.fill();
        pen.fillStyle = "#ffffff";
        if (trucks.length > 1) pen.fillText(trucks.length, x, y + 0.5);
        if (trucks.includes(chosen)) Object.assign(pen, { strokeStyle: "#000000", lineWidth: 2 }).stroke();
      }
    }
    const { running } = this.method;
    this.part(".return").textContent = `return ${numberText(running[Math.min(Math.floor(now), running.length - 1)])}`;
    this.part(".counts").textContent = `${counts.alone} alone, ${counts.together} in platoons, ${counts.waiting} waiting`;
  }

  // Clicking a platoon again picks its next truck.
  pick(x, y) {
    const distance = (mark) => Math.hypot(mark.x - x, mark.y - y);
    const nearest = this.marks().filter((mark) => distance(mark) < REACH).sort((a, b) => distance(a) - distance(b))[0];
    const truck = nearest ? nearest.trucks[(nearest.trucks.indexOf(chosen) + 1) % nearest.trucks.length] : -1;
    find.value = day.trucks[truck] ?? "";
    choose(truck);
  }

  describe() {
    const { arrive, depart, platoon, earned } = this.method;
    if (chosen < 0) return this.part(".details").replaceChildren(element("p", "Click a truck to see its trip."));
    const rows = [element("tr", "", ...["From", "To", "Arrives", "Waits", "Leaves", "Trucks"].map((name) => element("th", name)))];
    for (let leg = day.offsets[chosen]; leg < day.offsets[chosen + 1]; leg++) {
      const hubs = [day.tails, day.heads].map((ends) => day.hubs[ends[day.edges[leg]]]);
      const cells = [...hubs, clockText(arrive[leg]), `${depart[leg] - arrive[leg]} min`, clockText(depart[leg]), platoon[leg]];
      rows.push(element("tr", "", ...cells.map((cell) => element("td", cell))));
    }
    const title = element("strong", `Truck ${day.trucks[chosen]} earns ${numberText(earned[chosen])}`);
    this.part(".details").replaceChildren(title, element("table", "", ...rows));
  }
}

function show(minute) {
  slider.value = now = minute;
  clock.textContent = clockText(now);
  for (const panel of panels) panel.draw();
}

function choose(truck) {
  chosen = truck;
  for (const panel of panels) panel.describe();
  show(now);
}

function toggle() {
  playing = !playing;
  play.textContent = playing ? "Pause" : "Play";
  if (playing && now >= last) show(first);
}

function frame(time, before = time) {
  if (playing) show(Math.min(last, now + (Math.min(time - before, 250) / 1000) * speed.value));
  if (playing && now >= last) toggle();
  requestAnimationFrame((next) => frame(next, time));
}

const panels = day.methods.map((method) => new Panel(method));
Object.assign(slider, { min: first, max: last });
document.getElementById("about").textContent = `Scenario ${day.name}: ${day.trucks.length.toLocaleString("en")} trucks`;
play.addEventListener("click", toggle);
slider.addEventListener("input", () => show(Number(slider.value)));
find.addEventListener("input", () => choose(day.trucks.indexOf(find.value.trim())));
choose(-1);
requestAnimationFrame(frame);
