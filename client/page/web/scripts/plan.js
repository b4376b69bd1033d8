// The operators of each step, as boxes in the order in which rows pass through them.

const MOST_KEYS_IN_PLAN = 3;

// What the user wrote for a step, if its job has described it.
function wordsOfStep(timeline, step) {
  const plan = timeline?.plans?.find((each) => each.step === step);
  return plan?.operators.map(({ words }) => words).filter(Boolean).join(" ");
}

const stepWords = (words) => words && [" ", el("code.step-words", words)];

// The first keys that a step of `faro explain` sorted, if it sorted them by their bytes.
function firstKeysOf(trace, step) {
  const { events = [] } = [trace, ...(trace?.later_steps ?? [])][step - 1] ?? {};
  const records = events.flatMap((event) => event.records ?? []).filter((record) => record.key_bytes);
  return [...new Map(records.map((record) => [record.key_bytes, record])).values()].slice(0, MOST_KEYS_IN_PLAN);
}

function planOf({ job, timeline, attempts }, trace) {
  const shuffles = [timeline?.shuffle, ...(timeline?.laterShuffles ?? [])];
  return timeline?.plans?.map(({ step, operators }) => ({
    step,
    operators,
    isPartial: step === job.step && job.state !== "succeeded",
    attempts: attempts.filter((each) => (each.step ?? 1) === step),
    shuffled: sum(shuffles.find((each) => each?.step === step)?.partitions ?? []),
    keys: firstKeysOf(trace, step),
  }));
}

function operatorBox(operator, { step, attempts, shuffled, keys }, longest, revealTasks) {
  const { action, words, inMaps, inReduces, rowsIn, rowsOut, time } = operator;
  const tasksLink = (kind) => {
    const own = attempts.filter((each) => each.kind === kind);
    const count = largest(own.map(({ number, merged = 0 }) => number + merged + 1));
    const show = { onclick: () => revealTasks(step, kind), title: "Show them on the timeline" };
    return count > 0 && el("button.link", show, plural(count, kind.toLowerCase()));
  };
  const shuffles = inMaps && inReduces;
  const keyRow = ({ key, key_bytes }) => [el("dt", el("code", key)), el("dd", el("code", key_bytes))];
  return el(shuffles ? "li.operator.shuffles" : "li.operator",
    el("div.across", el("h4", action), el("span.time", formatMicros(time))),
    words && el("code.words", words),
    el("p.rows", `${plural(rowsIn, "row")} in, ${formatCount(rowsOut)} out`),
    meter(time / longest, inReduces ? "reduce" : "map"),
    el("p.tasks.quiet",
      inMaps && tasksLink("MAP"),
      shuffles && ` → a shuffle of ${formatSize(shuffled)} → `,
      inReduces && tasksLink("REDUCE")),
    shuffles && keys.length > 0 && [el("p.quiet", "Some keys, and the bytes that are sorted:"), el("dl.key-bytes", keys.map(keyRow))]);
}

function planSection(steps, revealTasks) {
  const longest = largest(steps.flatMap(({ operators }) => operators.map(({ time }) => time))) || 1;
  const column = (step) =>
    el("div",
      el("h3", `Step ${step.step}`, step.isPartial && el("span.quiet", ": only its finished tasks are counted")),
      el("ol", step.operators.map((operator) => operatorBox(operator, step, longest, revealTasks))));
  return [
    heading("Plan", "flags that run as one operator share a box; its time is that of all its tasks together"),
    el("div.plan-steps", steps.map(column)),
  ];
}
