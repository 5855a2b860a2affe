// One method's map. Roads and hub names are drawn once for each view, so that a frame draws only the trucks.
const ROUTE_COLOUR = "#f5ea6e";
const LEG_COLOUR = "#e6a800";
const MOST_HUB_NAMES = 150;
const CROWD = 150; // trucks in view; four times as many make the marks shrink
const FAINT = 0.3; // the opacity of the trucks that are not picked
const CLEARANCE = 9; // pixels between a route and its names, which lets the truck pass

const hubVisits = day.hubs.map(() => 0);
for (const edge of methods[0].edges) for (const ends of [day.tails, day.heads]) hubVisits[ends[edge]]++;
const busiestHubs = [...day.hubs.keys()].sort((a, b) => hubVisits[b] - hubVisits[a]);

class RoadMap {
  constructor(method, canvas) {
    Object.assign(this, { method, canvas, camera: new Camera(canvas) });
    [this.under, this.over] = [element("canvas"), element("canvas")]; // roads below the trucks, and names above
  }

  // A pen on a canvas that has been wiped.
  freshPen(canvas) {
    const [width, height] = [this.camera.width, this.camera.height].map((side) =>
      Math.max(1, Math.round(side * devicePixelRatio)),
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pen = canvas.getContext("2d");
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);
    return pen;
  }

  path(hubs) {
    return hubs.map((hub) => this.camera.points[hub]);
  }

  hubPlace(hub) {
    const [x, y] = this.camera.points[hub];
    return { x, y };
  }

  drawBackdrop() {
    const pen = this.freshPen(this.under);
    const truck = pickedTruck();
    const route = truck === NONE ? [] : this.method.hubs(truck);
    drawLines(
      pen,
      day.tails.map((tail, edge) => this.path([tail, day.heads[edge]])),
      "#e2e2e2",
      1.2,
    );
    drawLines(pen, [this.path(route)], ROUTE_COLOUR, 7);
    if (route.length && this.method.legs(truck).some((leg) => this.method.round[leg])) {
      drawLines(pen, [this.path(usualHubs(truck))], "#777777", 1.5, [2, 5]);
    }
    pen.fillStyle = "#b0b0b0";
    for (const [x, y] of this.camera.points) pen.fillRect(x - 2, y - 2, 4, 4);
    this.nameHubs(route);
  }

  nameHubs(route) {
    const { width, height } = this.camera;
    const pen = this.freshPen(this.over);
    const labels = new Labels(width, height);
    const inView = (hub) => this.camera.shows(this.hubPlace(hub));
    const write = (hub, style) => labels.write(pen, [shortened(day.hubs[hub])], this.hubPlace(hub), style);
    for (const hub of route) drawRing(pen, this.hubPlace(hub), 1.5, "#000000", 3);
    route.slice(1).forEach((hub, leg) => labels.reserveLine(this.hubPlace(route[leg]), this.hubPlace(hub), CLEARANCE));
    for (const hub of new Set(route.filter(inView))) write(hub, { colour: "#000000", font: "bold 11px", gaps: GAPS });
    labels.taken = labels.taken.filter((box) => box.text);
    this.routeNames = [...labels.taken];
    for (const hub of busiestHubs.filter((hub) => inView(hub) && !route.includes(hub)).slice(0, MOST_HUB_NAMES)) {
      write(hub, { colour: "#666666", font: "10px", gaps: [4] });
    }
    this.hubNames = labels.taken;
  }

  // `picked` are the trucks to draw on top of all else.
  draw(picked) {
    const { method, camera } = this;
    const pen = this.freshPen(this.canvas);
    this.marks = marksAt(method, state.minute, camera.points);
    this.visible = this.marks.filter((mark) => camera.shows(mark, -10));
    pen.drawImage(this.under, 0, 0, camera.width, camera.height);
    const followed = this.followedMark();
    if (followed?.underWay) {
      drawLines(pen, [this.path([method.from(followed.leg), method.to(followed.leg)])], LEG_COLOUR, 7);
    }
    // A few trucks must not be lost under the names, nor the names under a crowd.
    const drawNames = () => pen.drawImage(this.over, 0, 0, camera.width, camera.height);
    this.crowding = this.visible.reduce((count, mark) => count + mark.trucks.length, 0) / CROWD;
    const crowded = this.crowding > 1;
    if (!crowded) drawNames();
    this.drawTrucks(pen, state.pick && crowded ? FAINT : 1);
    if (crowded) drawNames();

    const chosen = new Set(picked);
    const ringed = followed
      ? [followed]
      : this.visible.filter((mark) => mark.trucks.some((truck) => chosen.has(truck)));
    this.words = annotate(pen, this, ringed);
  }

  drawTrucks(pen, opacity) {
    const shrink = clamp(Math.sqrt(4 / this.crowding), 0.45, 1);
    Object.assign(pen, { font: SIZE_FONT, textAlign: "center", textBaseline: "middle", globalAlpha: opacity });
    for (const mark of this.visible) {
      drawMark(pen, mark, shrink * radiusOf(mark));
      if (shrink === 1) drawDelay(pen, mark, radiusOf(mark));
      if (shrink > 0.8) drawSize(pen, mark);
    }
    pen.globalAlpha = 1;
  }

  // The picked truck's mark, which stands at its origin before it starts and at its destination after.
  followedMark() {
    const truck = pickedTruck();
    if (truck === NONE) return null;
    const leg = this.method.legAt(truck, state.minute);
    const mark = this.marks.find(({ trucks }) => trucks.includes(truck));
    if (mark)
      return { ...mark, leg, trucks: [truck, ...mark.trucks.filter((other) => other !== truck)], underWay: true };
    return { ...placeOf(this.method, leg, state.minute, this.camera.points), kind: "alone", leg, trucks: [truck] };
  }
}

function usualHubs(truck) {
  const edges = day.usual.edges.slice(day.usual.offsets[truck], day.usual.offsets[truck + 1]);
  return [day.tails[edges[0]], ...edges.map((edge) => day.heads[edge])];
}
