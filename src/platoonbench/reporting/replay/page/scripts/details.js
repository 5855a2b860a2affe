// The words below a map: the picked truck's trip, the picked trucks, or what is going on now.
const MOST_PARTNERS = 12;
const MOST_STORIES = 6;
const ROWS_AT_FIRST = 30;

function truckLink(truck) {
  return link(day.trucks[truck], () => change({ pick: { kind: "truck", number: truck } }, "new"));
}

function table(headings, rows, className = "") {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, ...[cell].flat())));
  const body = element("tbody", {}, ...rows.map((cells) => row("td", cells)));
  return element("table", { className }, element("thead", {}, row("th", headings)), body);
}

// A row for each hub, so that every time stands beside the hub where it is.
function tripDetails(method, truck) {
  const [start, end, hubs] = [method.start(truck), method.end(truck), method.hubs(truck)];
  const rows = method.legs(truck).map((leg) => {
    const times = [method.arrive[leg], method.depart[leg]].map((minute) => timeText(minute, start));
    return [day.hubs[method.from(leg)], ...times, legNotes(method, leg)];
  });
  rows.push([day.hubs[hubs.at(-1)], timeText(end, start), "", "destination"]);
  const late = start > day.starts[truck] ? `, starting ${start - day.starts[truck]} min late` : "";
  const ends = `${day.hubs[hubs[0]]} ${timeText(start)} to ${day.hubs[hubs.at(-1)]} ${timeText(end, start)}`;
  const dotted = method.legs(truck).some((leg) => method.round[leg]) ? " Its usual route is dotted grey." : "";
  return [
    element("h3", {}, `Truck ${day.trucks[truck]} earns ${AMOUNT.format(method.earned[truck])}`),
    element("p", {}, `${ends}${late}.${dotted}`),
    table(["Hub", "Arrives", "Leaves", "From there"], rows, "trip"),
  ];
}

function legNotes(method, leg) {
  const kinds = [...(method.depart[leg] > method.arrive[leg] ? ["waiting"] : []), ...method.manoeuvres(leg)];
  const notes = kinds.map((kind) => {
    const { deed, outcome } = story(method, leg, kind);
    return element("div", { className: kind }, `${deed} ${outcome}`);
  });
  const pick = { kind: "platoon", number: method.convoy[leg], side: methods.indexOf(method) };
  const platoon = link(`P${pick.number}`, () => change({ pick }, "new"));
  const company = pick.number
    ? ["with ", ...listed(method.partners(leg), MOST_PARTNERS, truckLink), " in ", platoon]
    : ["alone"];
  notes.push(element("div", {}, ...company));
  if (method.held[leg])
    notes.push(element("div", { className: "held" }, `held up ${method.held[leg]} min on the road`));
  return notes;
}

// The trucks that a pick stands for.
function trucksOf({ kind, number, side }) {
  const method = methods[side];
  if (kind === "truck") return [number];
  if (kind === "group") return day.groups[number];
  if (kind === "platoon") return method.members(number);
  return [...day.trucks.keys()].filter((truck) => {
    const leg = method.legAt(truck, state.minute);
    return method.from(leg) === number && method.arrive[leg] <= state.minute && state.minute < method.depart[leg];
  });
}

function crowdTitle(method, { kind, number, side }, trucks) {
  const count = countText(trucks.length, "truck");
  if (kind === "group") return `A group of ${count} that differ${trucks.length === 1 ? "s" : ""}`;
  if (methods[side] !== method) return `The same trucks under ${method.label}`;
  if (kind === "hub") return `${count} waiting at ${day.hubs[number]}`;
  const legs = method.convoyLegs.get(number);
  const [first, last] = [legs[0], legs.at(-1)];
  const from = `${day.hubs[method.from(first)]} ${timeText(method.depart[first])}`;
  return `Platoon P${number}: ${count}, ${from} to ${day.hubs[method.to(last)]} ${timeText(method.reach[last], method.depart[first])}`;
}

function crowdDetails(method, pick, trucks, most = ROWS_AT_FIRST) {
  const rows = trucks
    .slice(0, most)
    .map((truck) => [
      pick.kind === "group" ? link(day.trucks[truck], () => showDifference(truck)) : truckLink(truck),
      day.hubs[method.hubs(truck).at(-1)],
      timeText(method.end(truck), method.start(truck)),
      AMOUNT.format(method.earned[truck]),
    ]);
  const details = element("div", {}, element("h3", {}, crowdTitle(method, pick, trucks)));
  details.append(table(["Truck", "Destination", "Arrives there", "Earns"], rows));
  if (trucks.length > most) {
    details.append(
      link(`and ${trucks.length - most} more`, () =>
        details.replaceWith(...crowdDetails(method, pick, trucks, 4 * most)),
      ),
    );
  }
  return [details];
}

function nowDetails(method, marks) {
  const telling = storyMarks(marks);
  const items = telling.slice(0, MOST_STORIES).map(({ leg, kind }) => {
    const { deed, outcome } = story(method, leg, kind);
    const place = kind === "waiting" ? ` at ${day.hubs[method.from(leg)]}` : "";
    return element("li", { className: kind }, "Truck ", truckLink(method.truckOf[leg]), ` ${deed}${place} ${outcome}`);
  });
  const rest = telling.length > MOST_STORIES ? `And ${telling.length - MOST_STORIES} more in view. ` : "";
  return [
    element("ul", {}, ...items),
    element("p", {}, `${rest}Pick a truck or a platoon on the map to see its trip.`),
  ];
}
