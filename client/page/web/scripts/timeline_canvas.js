// Draws the timeline: a lane for each worker, with a bar for each attempt. It is a canvas, since
// tens of thousands of elements would be slow.

const AXIS_HEIGHT = 24;
const LABEL_WIDTH = 84;
const RIGHT_MARGIN = 10;
const MOST_LABELLED_LANES = 64; // With more, each is a thin line, and only some have labels.
const MOST_LINKS = 24; // Between the attempts at a task. More would hide the bars.

// Round times, at least `least` microseconds apart, and the label of each.
function axisTicks(from, to, least) {
  const units = [[3600e6, "h"], [60e6, "min"], [1e6, "s"], [1e3, "ms"]];
  const [unit, name] = units.find(([size]) => least >= size || (size <= 1e6 && to >= size)) ?? units[3];
  const decade = unit * 10 ** Math.floor(Math.log10(least / unit));
  const step = [1, 2, 5, 10].map((factor) => factor * decade).find((size) => size >= least);
  const ticks = [];
  for (let index = Math.ceil(from / step); index * step <= to; ++index) {
    const label = index === 0 ? "0" : `${Number(((index * step) / unit).toFixed(6))} ${name}`;
    ticks.push([index * step, label]);
  }
  return ticks;
}

class TimelineCanvas {
  element = el("canvas");
  #pen = this.element.getContext("2d");
  #colours;
  #scene;
  #width = 0;
  #laneHeight = 0;

  xAt(time) {
    const { from, to } = this.#scene;
    return LABEL_WIDTH + ((time - from) / (to - from)) * this.#plotWidth;
  }

  timeAt(x) {
    const { from, to } = this.#scene;
    return from + ((x - LABEL_WIDTH) / this.#plotWidth) * (to - from);
  }

  laneAt(y) {
    return this.#scene.lanes[Math.floor((y - AXIS_HEIGHT) / this.#laneHeight)];
  }

  get #isDense() {
    return this.#scene.lanes.length > MOST_LABELLED_LANES;
  }

  get #plotWidth() {
    return this.#width - LABEL_WIDTH - RIGHT_MARGIN;
  }

  // The scene has `lanes`, `links`, the times `from` and `to`, the `selected` attempt, and the
  // times of a `brush` that is being dragged.
  draw(scene) {
    this.#scene = scene;
    this.#prepare();
    this.#drawAxis();
    scene.lanes.forEach((lane) => this.#drawLabel(lane));

    const pen = this.#pen;
    pen.save();
    pen.beginPath();
    pen.rect(LABEL_WIDTH - 7, 0, this.#width, this.element.height / devicePixelRatio);
    pen.clip();
    const visible = scene.lanes.flatMap((lane) => lane.attempts.filter(({ start, end }) => end >= scene.from && start <= scene.to));
    visible.forEach((attempt) => standsOut(attempt) || this.#drawBar(attempt));
    visible.forEach((attempt) => standsOut(attempt) && this.#drawBar(attempt));
    this.#drawLinks();
    this.#drawSelection();
    scene.lanes.forEach((lane) => lane.marks.forEach((mark) => this.#drawMark(lane, mark)));
    pen.restore();
  }

  #prepare() {
    const lanes = this.#scene.lanes.length;
    this.#width = this.element.clientWidth;
    this.#laneHeight = this.#isDense ? 560 / lanes : clamp(Math.floor(560 / lanes), 16, 46);
    const height = AXIS_HEIGHT + Math.ceil(lanes * this.#laneHeight);
    this.element.style.height = `${height}px`;
    this.element.width = this.#width * devicePixelRatio;
    this.element.height = height * devicePixelRatio;
    const style = getComputedStyle(this.element);
    const known = {};
    this.#colours = (name) => (known[name] ??= style.getPropertyValue(`--${name}`));
    this.#pen.scale(devicePixelRatio, devicePixelRatio);
    this.#pen.font = `500 12px ${style.fontFamily}`;
    this.#pen.textBaseline = "middle";
  }

  #fillRect(colour, ...box) {
    this.#pen.fillStyle = this.#colours(colour);
    this.#pen.fillRect(...box);
  }

  #fillText(colour, text, x, y) {
    this.#pen.fillStyle = this.#colours(colour);
    this.#pen.fillText(text, x, y);
  }

  // A lane's bars leave room above them for its marks.
  #band(lane) {
    if (this.#isDense) {
      const y = AXIS_HEIGHT + lane.index * this.#laneHeight;
      return { y, height: Math.max(this.#laneHeight - 1, Math.min(this.#laneHeight, 1)), middle: y + this.#laneHeight / 2 };
    }
    const height = Math.round(this.#laneHeight * 0.56);
    const bottom = AXIS_HEIGHT + (lane.index + 1) * this.#laneHeight - Math.round(height / 5);
    return { y: bottom - height, height, middle: bottom - height / 2 };
  }

  #box(attempt) {
    const left = Math.max(this.xAt(attempt.start), LABEL_WIDTH);
    const span = Math.min(this.xAt(attempt.end), this.#width - RIGHT_MARGIN) - left;
    const width = Math.max(span > 4 ? span - 1 : span, standsOut(attempt) ? 3 : 1);
    return { x: left, width, ...this.#band(attempt.lane) };
  }

  #drawAxis() {
    const { from, to, lanes } = this.#scene;
    for (const [time, label] of axisTicks(from, to, ((to - from) * 80) / this.#plotWidth)) {
      const x = Math.round(this.xAt(time));
      const half = this.#pen.measureText(label).width / 2;
      this.#fillRect("grid", x, AXIS_HEIGHT - 3, 1, lanes.length * this.#laneHeight + 3);
      this.#fillText("quiet", label, Math.min(x - half, this.#width - 2 * half), 9);
    }
  }

  #drawLabel(lane) {
    if (this.#isDense) {
      const isLabelled = lane.index % Math.ceil(56 / this.#laneHeight) === 0;
      if (isLabelled) this.#fillText("quiet", `worker ${lane.worker}`, 0, this.#band(lane).y + 6);
      return;
    }
    this.#fillRect("grid", 0, AXIS_HEIGHT + lane.index * this.#laneHeight, this.#width, 1);
    this.#fillText(lane.lost ? "failed-ink" : "ink", `worker ${lane.worker}`, 0, this.#band(lane).middle);
  }

  #drawBar(attempt) {
    const pen = this.#pen;
    const { x, y, width, height, middle } = this.#box(attempt);
    const colour = colourOf(attempt);
    const hollow = OUTCOMES[attempt.outcome].wasted || OUTCOMES[attempt.outcome].isOpen;
    if (width < 4 || this.#isDense) {
      pen.globalAlpha = hollow ? 0.4 : 1;
      this.#fillRect(colour, Math.floor(x), y, Math.ceil(width), height);
      pen.globalAlpha = 1;
      return;
    }
    pen.fillStyle = pen.strokeStyle = this.#colours(colour);
    pen.beginPath();
    pen.roundRect(x + 0.5, y + 0.5, width - 1, height - 1, 3);
    pen.globalAlpha = hollow ? 0.2 : 1;
    pen.fill();
    pen.globalAlpha = 1;
    pen.setLineDash(OUTCOMES[attempt.outcome].wasted ? [3, 2] : []);
    pen.stroke();
    pen.setLineDash([]);
    if (attempt.progress) this.#fillRect(colour, x, y + height - 3, width * attempt.progress, 3);

    if (width < 16 || height < 14) return;
    const name = attemptName(attempt);
    const labels = [colour === "failed" ? `${name} failed` : name, name];
    if (attempt.kind !== "PLAN" && !attempt.merged) labels.push(String(attempt.number));
    const label = labels.find((text) => pen.measureText(text).width + 10 <= width);
    const ink = hollow ? "ink" : colour === "retry" ? "on-retry" : "on-bar";
    if (label) this.#fillText(ink, label, x + 5, middle + 0.5);
  }

  #drawLinks() {
    const { links, selected, from, to } = this.#scene;
    const pen = this.#pen;
    const isSelected = ([, next]) => selected && taskOf(next) === taskOf(selected);
    pen.strokeStyle = pen.fillStyle = this.#colours("ink");
    for (const link of links.length <= MOST_LINKS ? links : links.filter(isSelected)) {
      const [before, next] = link;
      const left = Math.min(before.end, next.start);
      if (next.start < from || left > to) continue;
      const [x1, y1] = [this.xAt(left), this.#band(before.lane).middle];
      const [x2, y2] = [this.xAt(next.start), this.#band(next.lane).middle];
      const bend = y1 === y2 ? -Math.min(this.#laneHeight / 1.6, x2 - x1) : 0;
      pen.globalAlpha = isSelected(link) ? 0.9 : 0.35;
      pen.beginPath();
      pen.moveTo(x1, y1);
      pen.bezierCurveTo((x1 + x2) / 2, y1 + bend, (x1 + x2) / 2, y2 + bend, x2, y2);
      pen.stroke();
      pen.beginPath();
      pen.arc(x2, y2, 2, 0, 2 * Math.PI);
      pen.fill();
    }
    pen.globalAlpha = 1;
  }

  #drawSelection() {
    const { selected, brush, lanes, from, to } = this.#scene;
    const pen = this.#pen;
    if (selected && selected.end >= from && selected.start <= to) {
      const { x, y, width, height } = this.#box(selected);
      pen.strokeStyle = this.#colours("ink");
      pen.lineWidth = 2;
      pen.beginPath();
      pen.roundRect(x - 2, y - 2, width + 4, height + 4, 4);
      pen.stroke();
    }
    if (!brush) return;
    const [left, right] = brush.map((time) => this.xAt(time));
    pen.globalAlpha = 0.2;
    this.#fillRect("map", left, AXIS_HEIGHT, right - left, lanes.length * this.#laneHeight);
    pen.globalAlpha = 1;
  }

  // A diamond for an injected fault, and a cross for the loss of the worker.
  #drawMark(lane, mark) {
    if (mark.at < this.#scene.from) return;
    const pen = this.#pen;
    const { y, middle } = this.#band(lane);
    const x = this.xAt(mark.at);
    if (this.#isDense) return this.#fillRect(mark.kind === "FAULT" ? "fault" : "failed-ink", x - 1.5, middle - 1, 3, 2);
    pen.beginPath();
    if (mark.kind === "FAULT") {
      [[0, 1], [6, -6], [0, -13], [-6, -6]].forEach(([dx, dy]) => pen.lineTo(x + dx, y + dy));
      pen.fillStyle = this.#colours("fault");
      pen.fill();
      return;
    }
    for (const side of [-5, 5]) {
      pen.moveTo(x - 5, middle + side);
      pen.lineTo(x + 5, middle - side);
    }
    pen.lineCap = "round";
    for (const [colour, lineWidth] of [["card", 6], ["failed-ink", 2.5]]) {
      pen.strokeStyle = this.#colours(colour);
      pen.lineWidth = lineWidth;
      pen.stroke();
    }
  }
}
