// What is written over a map: who waits, slows down or goes round to meet whom, trucks' names, and the pick.
const MOST_NAMED_MARKS = 45; // with no more than these in view, each is named; fewer, if some are picked
const PIXELS_FOR_A_STORY = 60_000;
const NAME_STYLE = { colour: "#003f63", font: "bold 11px" };

// `ringed` are the marks of the picked trucks. Returns all the words that are on the map.
function annotate(pen, map, ringed) {
  const { width, height } = map.camera;
  const labels = new Labels(width, height, map.routeNames);
  const few = ringed.length <= MOST_NAMED_MARKS;
  for (const mark of few ? ringed : []) labels.reserve(mark, radiusOf(mark) + 5);

  // In a crowd, labels would only hide it: they come with zooming in, or with a pick.
  const tellers = state.pick ? (few ? ringed : []) : map.crowding > 1 ? [] : map.visible;
  const told = storyMarks(tellers).slice(0, Math.ceil((width * height) / PIXELS_FOR_A_STORY));
  const stories = told.map((mark) => story(map.method, mark.leg, mark.kind));
  const met = told.flatMap((mark, index) => drawMeeting(pen, map, labels, mark, stories[index]));
  told.forEach((mark, index) => writeStory(pen, map, labels, mark, stories[index]));

  const named = new Set(told.map((mark) => map.method.truckOf[mark.leg]));
  const name = (mark, gaps, avoid) => {
    if (mark.trucks.some((truck) => named.has(truck))) return;
    const style = { ...NAME_STYLE, gaps: gaps.map((gap) => gap + radiusOf(mark)), avoid };
    if (labels.write(pen, [namesText(mark.trucks, 3)], mark, style)) for (const truck of mark.trucks) named.add(truck);
  };
  for (const mark of few ? ringed : []) name(mark, GAPS.slice(0, 3), map.hubNames);
  for (const mark of few ? ringed : []) name(mark, GAPS, []);
  const apart = map.visible.length <= MOST_NAMED_MARKS / (state.pick ? 3 : 1) && state.view.zoom > 1;
  for (const mark of [...met, ...(apart ? map.visible : [])]) name(mark, [3, 16], map.hubNames);

  Object.assign(pen, { font: SIZE_FONT, textAlign: "center", textBaseline: "middle" });
  for (const mark of ringed) drawPicked(pen, mark, few);
  return [...new Set([...map.hubNames, ...labels.taken])].map((box) => box.text).filter(Boolean);
}

// The marks with something to tell, the rarest kinds first. The order is steady, so that labels do not flicker.
function storyMarks(marks) {
  const rank = (mark) => (mark.kind === "round" ? 0 : mark.kind === "waiting" ? 2 : 1);
  const telling = marks.filter(({ kind }) => kind !== "alone" && kind !== "together");
  return telling.sort((a, b) => rank(a) - rank(b) || a.leg - b.leg);
}

// Clear of the trucks and the hubs' names if there is room, or else of the trucks, or else wherever it fits.
function writeStory(pen, map, labels, mark, { deed, outcome, kind }) {
  const lines = [`Truck ${shortened(day.trucks[map.method.truckOf[mark.leg]])} ${deed}`, outcome];
  const style = { colour: COLOURS[kind], font: "11px", gaps: GAPS.slice(1), framed: true };
  const trucks = map.crowding > 1 ? [] : map.visible.map((other) => boxAround(other, radiusOf(other)));
  for (const avoid of [[...trucks, ...map.hubNames], trucks, []]) {
    if (labels.write(pen, lines, mark, { ...style, avoid })) return;
  }
}

// Dashes along both trucks' roads to the hub where they meet. Returns a mark for the other truck, if one is to come.
function drawMeeting(pen, map, labels, mark, { kind, meeting }) {
  const { method } = map;
  labels.reserve(mark, radiusOf(mark) + 2);
  if (!meeting || state.minute >= method.depart[meeting.leg]) return [];
  const [other] = meeting.trucks;
  const otherLeg = method.legAt(other, state.minute);
  const otherPlace = placeOf(method, otherLeg, state.minute, map.camera.points);
  const wayFrom = ({ x, y }, leg) => {
    const ahead = range(leg, method.lastLeg(method.truckOf[leg]) + 1);
    const before = ahead.filter((next) => method.reach[next] <= method.depart[meeting.leg]);
    return [[x, y], ...map.path(before.map((next) => method.to(next)))];
  };
  drawLines(pen, [wayFrom(mark, mark.leg), wayFrom(otherPlace, otherLeg)], COLOURS[kind], 2, [3, 5]);
  drawRing(pen, map.hubPlace(meeting.hub), 7, COLOURS[kind], 2);
  labels.reserve(map.hubPlace(meeting.hub), 9);
  labels.reserve(otherPlace, 5);
  return [{ ...otherPlace, kind: "together", trucks: [other] }];
}

function drawPicked(pen, mark, withRing) {
  const radius = withRing ? Math.max(5, radiusOf(mark)) : radiusOf(mark);
  if (withRing) drawRing(pen, mark, radius + 2, "#ffffff", 5);
  drawMark(pen, mark, radius);
  if (!withRing) return;
  drawSize(pen, mark);
  drawDelay(pen, mark, radius);
  drawRing(pen, mark, radius + 4.5, "#000000", 2);
}
