// The clock, the keyboard and the key to the map. It runs last, and starts the page.
const LONGEST_FRAME = 250; // ms; a tab that was hidden does not leap ahead
const PAN = 80; // pixels
const slider = Object.assign(byId("time"), { min: FIRST_MINUTE, max: LAST_MINUTE });
let nextFrame = null;

function play() {
  byId("play").textContent = "Pause";
  if (state.minute >= LAST_MINUTE) change(following(FIRST_MINUTE));
  const frame = (time, before) => {
    const minutes = (Math.min(time - before, LONGEST_FRAME) / 1000) * byId("pace").value;
    nextFrame = requestAnimationFrame((later) => frame(later, time));
    const idle = panels.every(({ map }) => !map.marks.length); // as between the days of a long timetable
    const next = idle ? (STARTS.find((start) => start > state.minute) ?? LAST_MINUTE) : state.minute + minutes;
    change(following(next), "soon");
    if (state.minute >= LAST_MINUTE) pause();
  };
  nextFrame = requestAnimationFrame((time) => frame(time, time));
}

// It stops on a whole minute, which is what the address holds.
function pause() {
  if (nextFrame === null) return;
  cancelAnimationFrame(nextFrame);
  nextFrame = null;
  byId("play").textContent = "Play";
  change({ minute: Math.floor(state.minute) });
}

function togglePlay() {
  if (nextFrame === null) play();
  else pause();
}

function onKey(event) {
  const { camera } = panels[0].map;
  const step = (minutes) =>
    change(following(Math.floor(state.minute) + minutes * (event.shiftKey ? 10 : 1)), event.repeat ? "soon" : "same");
  const action = {
    " ": togglePlay,
    arrowleft: () => step(-1),
    arrowright: () => step(1),
    "+": () => camera.zoomBy(2),
    "=": () => camera.zoomBy(2),
    "-": () => camera.zoomBy(0.5),
    0: () => change({ view: WHOLE_MAP }),
    w: () => camera.panBy(0, -PAN),
    a: () => camera.panBy(-PAN, 0),
    s: () => camera.panBy(0, PAN),
    d: () => camera.panBy(PAN, 0),
    p: () => panels[event.shiftKey ? 1 : 0].pickNextPlatoon(),
    "/": () => find.focus(),
    escape: () => {
      change({ pick: null }, "new");
      find.blur();
    },
  }[event.key.toLowerCase()];
  const theirs =
    event.target.matches(event.key === " " ? "#find, select, button" : "#find, select") && event.key !== "Escape";
  if (!action || theirs || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

// The key leaves out what never happens on this day.
function drawKey() {
  const kinds = new Set(["alone", "together", "waiting"]);
  for (const method of methods) {
    for (const leg of method.edges.keys()) for (const kind of method.manoeuvres(leg)) kinds.add(kind);
    if (method.held.some((minutes) => minutes >= LONG_DELAY)) kinds.add("held");
  }
  for (const entry of document.querySelectorAll("#key [data-kind]")) {
    const { kind } = entry.dataset;
    const canvas = element("canvas", { width: 54, height: 54 });
    const pen = canvas.getContext("2d");
    pen.scale(3, 3);
    const held = kind === "held";
    const mark = { kind: held ? "alone" : kind, held, x: 9, y: 9 };
    drawMark(pen, mark, mark.kind === "alone" ? 3 : 5);
    drawDelay(pen, mark, 3);
    entry.prepend(canvas);
    entry.hidden = !kinds.has(kind);
  }
}

watchers.push((changes) => {
  slider.value = Math.floor(state.minute);
  byId("clock").textContent = timeText(state.minute);
  slider.setAttribute("aria-valuetext", byId("clock").textContent);
  if (Object.keys(changes).length) for (const panel of panels) panel.show(changes);
});
byId("play").onclick = togglePlay;
slider.oninput = () => change(following(Number(slider.value)), "soon");
slider.onchange = () => change({});
document.addEventListener("keydown", onKey);
// After a click, Space is to play the day and not to press the same button again.
document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
addEventListener("popstate", () => {
  const address = location.hash; // before pausing rewrites it
  pause();
  readAddress(address);
});
byId("meaning").append(element("strong", {}, "Return"), ` ${day.meaning}`);
byId("about").textContent = `Scenario ${day.name}: ${countText(day.trucks.length, "truck")}.`;
drawKey();
readAddress(location.hash);
