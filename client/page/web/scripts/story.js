// The records of `faro explain` on their way through map, partition, sort and group, a step at a time.

const PARTITION_COLOURS = ["map", "reduce", "backup", "retry"];
const MOST_FLIGHTS = 60;

class Story {
  #steps;
  #at = -1;
  #caption = el("p.caption", { "aria-live": "polite" });
  #position = el("span.quiet");
  #slider;
  #stages;

  // wordsOf(step) gives what the user wrote for a step of the job, if anything.
  constructor(trace, wordsOf) {
    this.#steps = stepsOf(trace);
    if (this.#steps.length === 0) return;
    const latestChips = new Map();
    for (const step of this.#steps) this.#build(step, latestChips);
    this.#stages = [...Map.groupBy(this.#steps, ({ stage }) => stage).values()];

    const last = this.#steps.length - 1;
    const oninput = () => this.#go(this.#slider.valueAsNumber);
    this.#slider = el("input", { type: "range", min: 0, max: last, "aria-label": "Step", oninput });
    const keys = {
      ArrowLeft: () => this.#go(this.#at - 1),
      ArrowRight: () => this.#go(this.#at + 1),
      p: () => this.#skipStage(-1),
      n: () => this.#skipStage(1),
      Home: () => this.#go(0),
      End: () => this.#go(last),
    };
    const section = fill(
      byId("story"),
      heading("Step by step", [
        trace.limited && "the first records of the input",
        [trace, ...(trace.later_steps ?? [])].some(({ abridged }) => abridged) && "only the start of each long stage is here, and --json has it all",
        trace.key !== undefined && `only the key ${trace.key}`,
      ].filter(Boolean).join("; ")),
      el("div.narrator",
        el("div.controls",
          el("button", { onclick: keys.ArrowLeft }, "Back"),
          el("button.primary", { onclick: keys.ArrowRight }, "Next"),
          this.#slider,
          this.#position),
        this.#caption),
      [...Map.groupBy(this.#stages, ([{ jobStep }]) => jobStep)].map(([jobStep, stages]) => [
        trace.later_steps && el("h3", `Step ${jobStep + 1} of the job`, stepWords(wordsOf(jobStep + 1))),
        el("div.stages", stages.map((steps) => this.#column(steps))),
      ]),
      keyHints({ "← →": "step", "p n": "previous or next stage", "Home End": "first or last step" }),
    );
    section.hidden = false;
    section.addEventListener("keydown", onKeys(keys));
    this.#go(0);
    section.querySelector(".primary").focus({ preventScroll: true });
  }

  // Gives the step its element, and its `moves`: each record's chip, with the one that it came from.
  #build(step, latestChips) {
    step.moves = step.records.map(({ id, key, value, partition, key_bytes: keyBytes }, index) => {
      const colour = step.stage % STAGES.length === 0 ? "plan" : PARTITION_COLOURS[partition % PARTITION_COLOURS.length];
      const chip = el(index >= step.read ? "li.unread" : "li", { style: { "--chip": `var(--${colour})` }, "data-bytes": keyBytes || false },
        key, value && el("span.quiet", ` ${value}`));
      const source = latestChips.get(`${step.jobStep} ${id}`);
      latestChips.set(`${step.jobStep} ${id}`, chip);
      return { chip, source };
    });
    step.element = el(step.line === undefined ? "li.step" : `li.step.line${step.isBad ? ".bad" : ""}`,
      step.line === undefined ? el("h4", step.title) : el("code", step.line),
      el("ul.chips", step.moves.map(({ chip }) => chip)),
      step.output?.length > 0 && el("ul.output", step.output.map(({ text, folder }) =>
        el("li", folder && el("span.quiet", `${folder} `), el("code", text)))));
  }

  #column(steps) {
    const onclick = () => this.#go(this.#steps.indexOf(steps[0]));
    return el("div.stage",
      el("h3", el("button", { onclick }, STAGES[steps[0].stage % STAGES.length])),
      el("ol", steps.map(({ element }) => element)));
  }

  #skipStage(direction) {
    const current = this.#stages.findIndex((steps) => steps.includes(this.#steps[this.#at]));
    const stage = this.#stages[current + direction];
    this.#go(stage ? this.#steps.indexOf(stage[0]) : direction * Infinity);
  }

  #go(wanted) {
    const before = this.#at;
    this.#at = clamp(wanted, 0, this.#steps.length - 1);
    const step = this.#steps[this.#at];
    this.#steps.forEach(({ element }, index) => element.classList.toggle("ahead", index > this.#at));
    this.#mark(this.#steps[before], false);
    this.#mark(step, true);
    this.#slider.value = this.#at;
    fill(this.#caption, step.caption);
    fill(this.#position, `${formatCount(this.#at + 1)} of ${formatCount(this.#steps.length)}`);

    scrollWithinStage(step.element);
    const source = step.moves[0]?.source;
    if (source && source.closest("ol") !== step.element.closest("ol")) scrollWithinStage(source);
    if (before >= 0) scrollPageTo(step.element, this.#caption.parentElement);
    if (this.#at === before + 1) step.moves.slice(0, MOST_FLIGHTS).forEach(fly);
  }

  #mark(step, current) {
    if (!step) return;
    step.element.ariaCurrent = current ? "step" : null;
    step.element.closest(".stage").classList.toggle("current", current);
    step.moves.forEach(({ source }) => source?.classList.toggle("source", current));
  }
}

function scrollWithinStage(element) {
  const list = element.closest("ol");
  const [outer, inner] = [list, element].map((each) => each.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > outer.bottom) list.scrollTop += inner.top - outer.top - 40;
}

// Brings as much of the element as its column shows into the window, below `cover`, which sticks to
// the window's top.
function scrollPageTo(element, cover) {
  const [list, own] = [element.closest("ol"), element].map((each) => each.getBoundingClientRect());
  const margin = 12;
  const roomAbove = own.top - cover.offsetHeight - margin;
  const hiddenBelow = Math.min(own.bottom, list.bottom) + margin - innerHeight;
  scrollBy(0, Math.min(roomAbove, Math.max(hiddenBelow, 0)));
}

// A copy of the chip travels from where its record was. A column would clip the chip itself.
function fly({ chip, source }) {
  if (!source || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const [from, to] = [source, chip].map((each) => each.getBoundingClientRect());
  const copy = el("ul.chips.flying", { "aria-hidden": true, style: { width: `${to.width + 1}px` } }, chip.cloneNode(true));
  const timing = { duration: 450, easing: "ease-in-out" };
  document.body.append(copy);
  chip.animate({ opacity: [0, 0] }, timing);
  copy.animate({ translate: [from, to].map(({ x, y }) => `${x}px ${y}px`) }, timing).onfinish = () => copy.remove();
}
