// Turns the shared view into one canvas's pixels, and the wheel, drags and pinches on it into a new view.
const MARGIN = 22; // pixels round the whole map
const ROUTE_MARGIN = 60; // and round a route, for its names

class Camera {
  constructor(canvas) {
    this.canvas = canvas;
    this.selection = d3.select(canvas);
    this.gestures = d3
      .zoom()
      .scaleExtent([1, MOST_ZOOM])
      .clickDistance(4)
      // On the whole map one finger scrolls the page, or a phone could not get past it.
      .filter((event) => !event.button && !(event.touches?.length === 1 && state.view.zoom === 1))
      .on("zoom end", (event) => this.moved(event));
    this.selection.call(this.gestures).on("dblclick.zoom", null);
    this.measure();
  }

  measure() {
    [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    this.scale = Math.max(1, Math.min((this.width - 2 * MARGIN) / EXTENT[0], (this.height - 2 * MARGIN) / EXTENT[1]));
    this.gestures.translateExtent([
      [0, 0],
      [this.width, this.height],
    ]);
  }

  // A point's pixel on the whole map.
  flat([x, y]) {
    return [this.width / 2 + (x - WHOLE_MAP.x) * this.scale, this.height / 2 - (y - WHOLE_MAP.y) * this.scale];
  }

  // Takes up the shared view, and places the hubs in it.
  aim() {
    const { zoom, x, y } = state.view;
    const [left, top] = this.flat([x, y]);
    const transform = d3.zoomIdentity
      .translate(this.width / 2, this.height / 2)
      .scale(zoom)
      .translate(-left, -top);
    this.selection.property("__zoom", transform); // `gestures.transform` would end a gesture that is under way
    this.canvas.style.touchAction = zoom > 1 ? "none" : "pan-y";
    this.points = day.points.map((point) => transform.apply(this.flat(point)));
  }

  moved({ type, transform }) {
    if (type === "end") return change({});
    const [left, top] = transform.invert([this.width / 2, this.height / 2]);
    const x = WHOLE_MAP.x + (left - this.width / 2) / this.scale;
    const y = WHOLE_MAP.y - (top - this.height / 2) / this.scale;
    change({ view: viewAt(transform.k, x, y) }, "soon");
  }

  zoomBy(factor) {
    this.gestures.scaleBy(this.selection, factor);
  }

  panBy(right, down) {
    this.gestures.translateBy(this.selection, -right / state.view.zoom, -down / state.view.zoom);
  }

  shows({ x, y }, margin = 0) {
    return x >= margin && y >= margin && x <= this.width - margin && y <= this.height - margin;
  }

  // The view that holds all these hubs.
  framing(hubs) {
    const [xs, ys] = [0, 1].map((axis) => hubs.map((hub) => day.points[hub][axis]).sort((a, b) => a - b));
    const room = [
      (this.width - 2 * ROUTE_MARGIN) / (xs.at(-1) - xs[0]),
      (this.height - 2 * ROUTE_MARGIN) / (ys.at(-1) - ys[0]),
    ];
    return viewAt(Math.min(...room) / this.scale, (xs[0] + xs.at(-1)) / 2, (ys[0] + ys.at(-1)) / 2);
  }
}

function viewAt(zoom, x, y) {
  return zoom > 1.001 ? { zoom: Math.min(zoom, MOST_ZOOM), x, y } : WHOLE_MAP;
}
