// All that the page shows follows from `state`, which the address holds too: so reloading, Back and sharing agree.
const MOST_ZOOM = 400;
const EXTENT = [0, 1].map((axis) => day.points.reduce((most, point) => Math.max(most, point[axis]), 1e-6));
const WHOLE_MAP = { zoom: 1, x: EXTENT[0] / 2, y: EXTENT[1] / 2 };

// `pick` is null, or a truck, a platoon, a hub or a group of differences, as { kind, number, side }.
// `side` is the method whose platoon or hub it is. `view` has the point at the middle of both maps.
const state = { minute: FIRST_MINUTE, view: WHOLE_MAP, pick: null };
const watchers = [];
let addressTimer = null;

// `entry` says what becomes of the address: a "new" step for Back, the "same" one, or the same one "soon",
// since browsers refuse many changes a second. `source` is the control that needs no telling.
function change(changes, entry = "same", source = null) {
  if (entry === "new") writeAddress("replaceState");
  Object.assign(state, changes);
  state.minute = clamp(state.minute, FIRST_MINUTE, LAST_MINUTE);
  for (const watcher of watchers) watcher(changes, source);
  if (entry === "soon") addressTimer ??= setTimeout(writeAddress, 400, "replaceState");
  else writeAddress(entry === "new" ? "pushState" : "replaceState");
}

function pickedTruck() {
  return state.pick?.kind === "truck" ? state.pick.number : NONE;
}

function writeAddress(how) {
  clearTimeout(addressTimer);
  addressTimer = null;
  const { minute, view, pick } = state;
  const fields = new URLSearchParams({ minute: Math.floor(minute) });
  if (view.zoom > 1) fields.set("view", [view.zoom, view.x, view.y].map((value) => Number(value.toFixed(6))).join("_"));
  if (pick) fields.set(pick.kind, pick.kind === "truck" ? day.trucks[pick.number] : pick.number);
  if (pick?.side) fields.set("side", pick.side);
  if (location.hash !== `#${fields}`) history[how](null, "", `#${fields}`);
}

// Whatever makes no sense for this day is left at its default.
function readAddress(address) {
  const fields = new URLSearchParams(address.slice(1));
  const [zoom, x, y] = (fields.get("view") ?? "").split("_").map(Number);
  const sound = [zoom, x, y].every(Number.isFinite);
  const side = fields.get("side") === "1" ? 1 : 0;
  const [platoon, hub, group] = ["platoon", "hub", "group"].map((kind) => Number.parseInt(fields.get(kind)));
  const truck = day.trucks.indexOf(fields.get("truck"));
  const picks = [
    truck !== NONE && { kind: "truck", number: truck },
    methods[side].convoyLegs.has(platoon) && { kind: "platoon", number: platoon, side },
    hub in day.hubs && { kind: "hub", number: hub, side },
    group in day.groups && { kind: "group", number: group },
  ];
  change({
    minute: Number.parseInt(fields.get("minute")) || FIRST_MINUTE,
    view: sound ? viewAt(zoom, x, y) : WHOLE_MAP,
    pick: picks.find(Boolean) ?? null,
  });
}
