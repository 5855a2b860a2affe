// The list of groups of trucks that fare differently under the two methods, the costliest first.
const GROUPS_AT_A_TIME = 8;
const MOST_FRAMED = 8; // trucks; a larger group is shown by the one with most at stake

function showDifference(truck) {
  jump({ kind: "truck", number: truck }, [truck]);
}

function jump(pick, trucks) {
  const minute = Math.min(...trucks.map((truck) => day.partings[truck]));
  pause();
  change({ pick, minute, view: routesView(trucks) }, "new");
  panels[0].root.scrollIntoView({ block: "nearest" });
}

function groupItem(number) {
  const trucks = day.groups[number];
  const shown = trucks.length > MOST_FRAMED ? trucks.slice(0, 1) : trucks;
  const first = shown.reduce((a, b) => (day.partings[b] < day.partings[a] ? b : a));
  const minute = day.partings[first];
  const hub = methods[0].from(methods[0].legAt(first, minute));
  const gain = day.gains[number];
  const verdict = gain
    ? `${methods[gain > 0 ? 1 : 0].label} earns ${AMOUNT.format(Math.abs(gain))} less`
    : "Both earn the same";
  const lines = [
    element("strong", {}, verdict),
    element("span", {}, `${trucks.length > 1 ? "Trucks" : "Truck"} ${namesText(trucks, 3)}`),
    element("span", {}, `${timeText(minute)} at ${day.hubs[hub]}`),
  ];
  return element(
    "li",
    {},
    element("button", { type: "button", onclick: () => jump({ kind: "group", number }, shown) }, ...lines),
  );
}

function listMoreGroups() {
  const listedSoFar = byId("groups").children.length;
  const end = Math.min(day.groups.length, listedSoFar + GROUPS_AT_A_TIME);
  byId("groups").append(...range(listedSoFar, end).map(groupItem));
  byId("more").hidden = end === day.groups.length;
}

function markPickedGroup() {
  byId("groups")
    .querySelectorAll("button")
    .forEach((button, number) => {
      button.setAttribute("aria-current", state.pick?.kind === "group" && state.pick.number === number);
    });
}

const differingTrucks = day.groups.reduce((count, trucks) => count + trucks.length, 0);
byId("differing").textContent = differingTrucks
  ? `${differingTrucks.toLocaleString("en")} of ${countText(day.trucks.length, "truck")}, in ${countText(day.groups.length, "group")}. Pick one to go to the moment.`
  : "Every truck does the same under both methods.";
byId("more").onclick = listMoreGroups;
listMoreGroups();
watchers.push((changes) => "pick" in changes && markPickedGroup());
