// Finding a truck by its name. A whole name picks it at once; Enter or a suggestion also goes to it.
const MOST_SUGGESTIONS = 8;
const find = byId("find");
const suggestions = byId("suggestions");
const folded = (name) => name.normalize("NFKC").toLowerCase().trim();
const foldedNames = day.trucks.map(folded);
let typing = false; // so that one name, letter by letter, makes one step for Back

// The very name first, then in any case, then names that start with it, then those that hold it.
function matches(text) {
  const wanted = folded(text);
  const rank = (truck) =>
    [
      day.trucks[truck] === text.trim(),
      foldedNames[truck] === wanted,
      foldedNames[truck].startsWith(wanted),
      true,
    ].indexOf(true);
  const found = [...foldedNames.keys()].filter((truck) => wanted && foldedNames[truck].includes(wanted));
  return found.sort((a, b) => rank(a) - rank(b));
}

function goTo(truck) {
  const [method] = methods;
  const underWay = method.start(truck) <= state.minute && state.minute < method.end(truck);
  const minute = underWay ? state.minute : method.start(truck);
  change({ pick: { kind: "truck", number: truck }, minute, view: routesView([truck]) }, typing ? "same" : "new");
  find.blur();
}

function suggest() {
  const found = matches(find.value);
  const exact = day.trucks[found[0]] === find.value.trim();
  const pick = exact ? { kind: "truck", number: found[0] } : null;
  change({ pick }, typing ? "same" : "new", find);
  typing = true;
  const buttons = found
    .slice(0, MOST_SUGGESTIONS)
    .map((truck) => element("button", { type: "button", onclick: () => goTo(truck) }, day.trucks[truck]));
  if (!found.length && find.value.trim()) suggestions.replaceChildren(element("p", {}, "No such truck"));
  else suggestions.replaceChildren(...(exact && found.length === 1 ? [] : buttons));
}

find.oninput = suggest;
find.onfocus = () => find.select();
byId("search").onsubmit = (event) => {
  event.preventDefault();
  const [truck] = matches(find.value);
  if (truck !== undefined) goTo(truck);
};
byId("search").onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [find, ...suggestions.querySelectorAll("button")];
  stops[stops.indexOf(event.target) + step]?.focus();
};
document.addEventListener("click", (event) => byId("search").contains(event.target) || suggestions.replaceChildren());
watchers.push((changes, source) => {
  if (!("pick" in changes) || source === find) return;
  typing = false;
  find.value = day.trucks[pickedTruck()] ?? "";
  suggestions.replaceChildren();
});
