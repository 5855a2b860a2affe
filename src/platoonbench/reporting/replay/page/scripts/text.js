// Numbers, times and choices in words. Users' names only ever enter the page as text nodes.
const DAY_MINUTES = 24 * 60;
const AMOUNT = new Intl.NumberFormat("en", {
  minimumFractionDigits: 1,
  maximumFractionDigits: 1,
  signDisplay: "negative",
});

function byId(id) {
  return document.getElementById(id);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function link(text, onclick) {
  return element("button", { type: "button", className: "link", onclick }, text);
}

function clamp(value, least, most) {
  return Math.min(most, Math.max(least, value));
}

function countText(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function dateText(minute) {
  return day.dates[Math.floor((day.clock + minute) / DAY_MINUTES)];
}

// Without dates the clock runs on past 24:00. With them, the date is left out if it is that of minute `since`.
function timeText(minute, since) {
  const total = day.clock + Math.floor(minute);
  const hours = Math.floor((day.dates ? total % DAY_MINUTES : total) / 60);
  const time = [hours, total % 60].map((part) => String(part).padStart(2, "0")).join(":");
  const dated = day.dates && (since === undefined || dateText(since) !== dateText(minute));
  return dated ? `${dateText(minute)} ${time}` : time;
}

function shortened(name, most = 24) {
  const letters = [...name];
  return letters.length > most ? [...letters.slice(0, most - 9), "…", ...letters.slice(-8)].join("") : name;
}

// The first few of `trucks` as a list of `shown(truck)`, with commas between.
function listed(trucks, most, shown) {
  const more = trucks.length > most + 1 ? trucks.length - most : 0; // "and 1 more" would save no room
  const names = trucks.slice(0, trucks.length - more).flatMap((truck) => [", ", shown(truck)]);
  return [...names.slice(1), more ? ` and ${more.toLocaleString("en")} more` : ""];
}

function namesText(trucks, most) {
  return listed(trucks, most, (truck) => shortened(day.trucks[truck])).join("");
}

// What a truck chooses on a leg, and whom it meets next. `kind` is "waiting" or one of the leg's manoeuvres.
function story(method, leg, kind) {
  const extra = method.detour[leg] ? ` (+${method.detour[leg]} min)` : "";
  const deed = {
    waiting: `waits ${method.depart[leg] - method.arrive[leg]} min`,
    slow: `slows to ${method.speed[leg]} km/h`,
    fast: `speeds up to ${method.speed[leg]} km/h`,
    round: `goes round by ${day.hubs[method.to(leg)]}${extra}`,
  }[kind];
  // A way can win partners at this hub, and so can a wait if one is still to come. A speed tells only further on.
  const winsHere = kind === "round" || (kind === "waiting" && method.awaitsPartner(leg));
  const meeting = method.meeting(method.truckOf[leg], winsHere ? leg : leg + 1);
  if (meeting) {
    const place = meeting.leg === leg ? "" : ` at ${day.hubs[meeting.hub]}`;
    const verb = meeting.leg === leg ? "join" : "meet";
    return { kind, deed, meeting, outcome: `to ${verb} ${namesText(meeting.trucks, 3)}${place}` };
  }
  const partners = method.partners(leg);
  return { kind, deed, meeting, outcome: partners.length ? `with ${namesText(partners, 3)}` : "but meets nobody" };
}
