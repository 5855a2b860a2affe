// One method's half of the page: its totals, its map and the words below.
const CLICK_REACH = 18; // pixels

class Panel {
  constructor(method) {
    this.method = method;
    this.root = byId("panel").content.firstElementChild.cloneNode(true);
    document.querySelector("aside").before(this.root);
    this.total = byId("totals").appendChild(element("span"));
    this.part(".label").textContent = method.label;
    this.part(".parts").textContent =
      `The whole day's return is ${AMOUNT.format(method.running.at(-1))}: ${method.parts}.`;

    this.map = new RoadMap(method, this.part("canvas"));
    const { canvas, camera } = this.map;
    canvas.onclick = (event) => this.pickAt(event.offsetX, event.offsetY);
    this.part(".zoom-in").onclick = () => camera.zoomBy(2);
    this.part(".zoom-out").onclick = () => camera.zoomBy(0.5);
    this.part(".whole").onclick = () => change({ view: WHOLE_MAP });
    this.part(".next").onclick = () => this.pickNextPlatoon();
    new ResizeObserver(() => {
      camera.measure();
      this.show({ view: state.view });
    }).observe(canvas);
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  show(changes) {
    const { method, map } = this;
    if ("view" in changes) map.camera.aim();
    if ("view" in changes || "pick" in changes) map.drawBackdrop();
    const picked = state.pick ? trucksOf(state.pick) : [];
    map.draw(picked);

    const earned = AMOUNT.format(method.returnAt(state.minute));
    this.part(".return").textContent = `return ${earned}`;
    this.total.textContent = `${method.label}: ${earned}`;
    const counts = { alone: 0, "in platoons": 0, waiting: 0 };
    for (const { kind, trucks } of map.marks) {
      counts[kind === "waiting" ? kind : trucks.length > 1 ? "in platoons" : "alone"] += trucks.length;
    }
    this.part(".counts").textContent = Object.entries(counts)
      .map(([name, count]) => `${count} ${name}`)
      .join(", ");
    this.describe(picked);
  }

  // Words are rebuilt only when they change, so that they keep the focus and can be clicked during play.
  describe(picked) {
    const { method, map } = this;
    const truck = pickedTruck();
    const inView = state.pick ? [] : storyMarks(map.visible).map(({ leg, kind }) => [leg, kind]);
    const subject = JSON.stringify([state.pick, picked, inView.slice(0, MOST_STORIES), inView.length]);
    if (subject !== this.subject) {
      this.subject = subject;
      const details = () => (truck === NONE ? crowdDetails(method, state.pick, picked) : tripDetails(method, truck));
      this.part(".details").replaceChildren(...(state.pick ? details() : nowDetails(method, map.visible)));
    }
    if (truck === NONE) return;
    const rows = this.root.querySelectorAll("tbody tr");
    const current =
      state.minute >= method.end(truck) ? rows.length - 1 : method.legAt(truck, state.minute) - method.offsets[truck];
    rows.forEach((row, index) =>
      row.setAttribute("aria-current", index === current && state.minute >= method.start(truck)),
    );
  }

  pickOf({ kind, leg, trucks }) {
    const side = methods.indexOf(this.method);
    if (trucks.length === 1) return { kind: "truck", number: trucks[0] };
    if (kind === "waiting") return { kind: "hub", number: this.method.from(leg), side };
    return { kind: "platoon", number: this.method.convoy[leg], side };
  }

  // Of marks that lie on one spot, the one on top.
  pickAt(x, y) {
    const distance = (mark) => Math.hypot(mark.x - x, mark.y - y);
    const near = this.map.visible.filter((mark) => distance(mark) < CLICK_REACH).reverse();
    const [nearest] = near.sort((a, b) => distance(a) - distance(b));
    change({ pick: nearest ? this.pickOf(nearest) : null }, "new");
  }

  // Steps through the platoons in view, in the order of their names.
  pickNextPlatoon() {
    const platoons = this.map.visible.map((mark) => this.pickOf(mark)).filter(({ kind }) => kind === "platoon");
    if (!platoons.length) return;
    platoons.sort((a, b) => a.number - b.number);
    const stepping = state.pick?.kind === "platoon" && state.pick.side === platoons[0].side;
    const next = platoons.find(({ number }) => stepping && number > state.pick.number) ?? platoons[0];
    change({ pick: next }, stepping ? "same" : "new");
  }
}

const panels = methods.map((method) => new Panel(method));

// The view that holds these trucks' routes under both methods.
function routesView(trucks) {
  const hubs = new Set(methods.flatMap((method) => trucks.flatMap((truck) => method.hubs(truck))));
  return panels[0].map.camera.framing([...hubs]);
}

// The changes that move to `minute`. They bring the picked truck back if it is about to drive out of view.
function following(minute) {
  const [{ method, map }] = panels;
  const truck = pickedTruck();
  if (truck === NONE || state.view.zoom === 1) return { minute };
  const place = placeOf(method, method.legAt(truck, minute), minute, map.camera.points);
  if (map.camera.shows(place, 20)) return { minute };
  const { zoom, x, y } = state.view;
  const { width, height, scale } = map.camera;
  return {
    minute,
    view: viewAt(zoom, x + (place.x - width / 2) / scale / zoom, y - (place.y - height / 2) / scale / zoom),
  };
}
