// The timeline's section: what is selected and in view, and the mouse and keys that change that.

const SHORTEST_VIEW = 200; // Microseconds, as are all times here.

function lanesOf({ timeline, attempts }) {
  const marks = timeline.incidents.filter(({ kind }) => kind !== "OTHER");
  const workers = new Set([...timeline.workers, ...attempts.map(({ worker }) => worker)]);
  const lanes = new Map();
  for (const worker of [...workers].sort((a, b) => a - b)) {
    const own = marks.filter((mark) => mark.worker === worker);
    const lost = own.some(({ kind }) => kind === "WORKER_LOST");
    lanes.set(worker, { worker, index: lanes.size, attempts: [], marks: own, lost });
  }
  for (const attempt of attempts) {
    attempt.lane = lanes.get(attempt.worker);
    attempt.lane.attempts.push(attempt);
  }
  return [...lanes.values()];
}

// Each attempt that follows another at the same task, with that other.
function linksOf(attempts) {
  const latest = new Map();
  const links = [];
  for (const attempt of attempts.filter((each) => standsOut(each) && !each.merged)) {
    if (latest.has(taskOf(attempt))) links.push([latest.get(taskOf(attempt)), attempt]);
    latest.set(taskOf(attempt), attempt);
  }
  return links;
}

const distance = ({ start, end }, time) => Math.max(start - time, time - end, 0);

function nearestAttempt(lane, time) {
  const nearer = (best, each) => (best && distance(best, time) < distance(each, time) ? best : each);
  return lane?.attempts.reduce(nearer, undefined);
}

function timelineLegend() {
  const entries = {
    plan: "planning",
    map: "map",
    reduce: "reduce",
    retry: "retry",
    backup: "backup",
    failed: "failed",
    wasted: "work thrown away",
    fault: "injected fault",
    lost: "worker lost",
  };
  return el("ul.legend", Object.entries(entries).map(([look, name]) => el("li", el(`i.${look}`), name)));
}

class Timeline {
  #canvas = new TimelineCanvas();
  #note = el("p.quiet");
  #details = el("div.details", { "aria-live": "polite" });
  #job;
  #attempts = [];
  #lanes = [];
  #links = [];
  #end = 1;
  #zoom = null; // The times in view, unless that is all of them.
  #selected;
  #dragFrom;

  constructor() {
    const button = (label, onclick) => el("button", { onclick }, label);
    const chart = {
      tabindex: 0,
      role: "application",
      "aria-label": "Timeline. The arrow keys move between attempts.",
      onkeydown: onKeys(this.#keys()),
      onpointerdown: (event) => this.#press(event),
      onpointermove: (event) => this.#move(event),
      onpointerup: (event) => this.#release(event),
      onpointercancel: () => (this.#dragFrom = undefined),
    };
    fill(
      byId("timeline"),
      el("header", el("h2", "Timeline"), this.#note, el("div.buttons",
        button("Zoom in", () => this.#zoomBy(0.5)),
        button("Zoom out", () => this.#zoomBy(2)),
        button("Whole job", () => this.#showTimes(0, Infinity)))),
      el("div.chart", chart, this.#canvas.element),
      timelineLegend(),
      this.#details,
    );
    new ResizeObserver(() => this.#draw()).observe(byId("timeline"));
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw());
  }

  // A newer view of the same job keeps the zoom and the selection.
  show(view) {
    byId("timeline").hidden = !view?.timeline;
    if (!view?.timeline) return;
    const before = view.job.id === this.#job ? this.#selected : undefined;
    if (view.job.id !== this.#job) this.#zoom = null;
    this.#job = view.job.id;
    this.#attempts = view.attempts.map((each) => ({ ...each })).sort((a, b) => a.start - b.start);
    this.#lanes = lanesOf({ timeline: view.timeline, attempts: this.#attempts });
    this.#links = linksOf(this.#attempts);
    this.#end = Math.max(view.timeline.end, SHORTEST_VIEW);

    const { omittedAttempts } = view.timeline;
    const count = sum(this.#attempts.map(({ merged }) => 1 + (merged ?? 0))) + omittedAttempts;
    update(this.#note, `${plural(count, view.job.simulated ? "simulated attempt" : "attempt")} on ${plural(this.#lanes.length, "worker")}`,
      omittedAttempts > 0 && `; the last ${formatCount(omittedAttempts)} are not drawn`);
    const isSame = ({ worker, start }) => worker === before.worker && start === before.start;
    this.#setSelected(before && this.#attempts.find(isSame));
  }

  // Selects what the worker was doing at that time.
  reveal(worker, time) {
    this.#select(nearestAttempt(this.#lanes.find((lane) => lane.worker === worker), time));
    this.#canvas.element.parentElement.focus();
  }

  // Zooms to a step's maps or its reduces, and selects the slowest of them.
  revealTasks(step, kind) {
    const own = this.#attempts.filter((each) => (each.step ?? 1) === step && each.kind === kind);
    this.#showTimes(own[0].start, largest(own.map(({ end }) => end)));
    this.#select(own.reduce((slowest, each) => (each.end - each.start > slowest.end - slowest.start ? each : slowest)));
    this.#canvas.element.parentElement.focus();
  }

  get #times() {
    return this.#zoom ?? [0, this.#end];
  }

  #keys() {
    const inLane = () => (this.#selected?.lane.attempts ?? this.#attempts);
    return {
      ArrowLeft: () => this.#step(inLane(), -1),
      ArrowRight: () => this.#step(inLane(), 1),
      ArrowUp: () => this.#changeLane(-1),
      ArrowDown: () => this.#changeLane(1),
      Home: () => this.#select(inLane().at(0)),
      End: () => this.#select(inLane().at(-1)),
      n: () => this.#step(this.#attempts, 1, standsOut),
      p: () => this.#step(this.#attempts, -1, standsOut),
      "+": () => this.#zoomBy(0.5),
      "=": () => this.#zoomBy(0.5),
      "-": () => this.#zoomBy(2),
      0: () => this.#showTimes(0, Infinity),
      Escape: () => this.#setSelected(undefined),
    };
  }

  #step(attempts, direction, fits = () => true) {
    const ahead = direction > 0 ? attempts : attempts.toReversed();
    this.#select(ahead.slice(ahead.indexOf(this.#selected) + 1).find(fits));
  }

  #changeLane(direction) {
    if (!this.#selected) return this.#select(this.#attempts[0]);
    const { lane, start, end } = this.#selected;
    const lanes = this.#lanes.filter(({ attempts }) => attempts.length > 0);
    this.#select(nearestAttempt(lanes[lanes.indexOf(lane) + direction], (start + end) / 2));
  }

  // Brings it into view. With no attempt, the selection stays as it is.
  #select(attempt) {
    if (!attempt) return;
    const [from, to] = this.#times;
    if (attempt.end < from || attempt.start > to) this.#centre(attempt.start, to - from);
    this.#setSelected(attempt);
  }

  #setSelected(attempt) {
    this.#selected = attempt;
    this.#describe(attempt);
    this.#draw();
  }

  #describe(attempt) {
    const hints = { "← → ↑ ↓": "move", "n p": "next or previous setback", "+ - 0": "zoom" };
    const help = el("p.quiet", "Click an attempt for its details, or drag across a stretch to zoom in.");
    const details = el("div", attempt ? attemptDetails(attempt) : [help, keyHints(hints)]);
    update(this.#details, details);
  }

  #zoomBy(factor) {
    const [from, to] = this.#times;
    const { start, end } = this.#selected ?? { start: from, end: to };
    this.#centre((start + end) / 2, (to - from) * factor);
  }

  #centre(time, span) {
    this.#showTimes(time - span / 2, time + span / 2);
  }

  #showTimes(from, to) {
    const span = Math.max(to - from, SHORTEST_VIEW);
    const start = clamp(from, 0, this.#end - span);
    this.#zoom = span >= this.#end ? null : [start, start + span];
    this.#draw();
  }

  #attemptAt({ offsetX, offsetY }) {
    const time = this.#canvas.timeAt(offsetX);
    const attempt = nearestAttempt(this.#canvas.laneAt(offsetY), time);
    const reach = this.#canvas.timeAt(offsetX + 6) - time;
    return attempt && distance(attempt, time) <= reach ? attempt : undefined;
  }

  #brush({ offsetX }) {
    if (this.#dragFrom === undefined || Math.abs(offsetX - this.#dragFrom) < 6) return undefined;
    return [this.#dragFrom, offsetX].map((x) => this.#canvas.timeAt(x)).sort((a, b) => a - b);
  }

  #press(event) {
    if (event.button !== 0) return;
    this.#dragFrom = event.offsetX;
    event.target.setPointerCapture(event.pointerId);
  }

  #move(event) {
    if (this.#dragFrom !== undefined) return this.#draw(this.#brush(event));
    const attempt = this.#attemptAt(event);
    this.#canvas.element.title = attempt ? el("p", attemptTitle(attempt)).textContent : "";
    this.#canvas.element.style.cursor = attempt ? "pointer" : "";
  }

  #release(event) {
    if (this.#dragFrom === undefined) return;
    const brush = this.#brush(event);
    this.#dragFrom = undefined;
    if (brush) this.#showTimes(...brush);
    else this.#setSelected(this.#attemptAt(event));
  }

  #draw(brush) {
    if (byId("timeline").hidden) return;
    const [from, to] = this.#times;
    this.#canvas.draw({ lanes: this.#lanes, links: this.#links, selected: this.#selected, from, to, brush });
  }
}
