// One job's sections, apart from its charts.

const MOST_FAILURES_SHOWN = 20;

const stateBadge = (state) => el(`span.badge.${state}`, state);

// A command can fail before it has a job.
const nameOf = (job) => job.name || "faro";

function summarySection(job) {
  const counter = (name) => Number(job.counters.find((each) => each.name === name)?.value ?? 0);
  const tile = (label, value, ...more) => el("div", el("dt", label), el("dd", value, more));
  const phase = (label, { tasks, done, fraction }, colour) =>
    tasks > 0 &&
    tile(label, formatCount(done), el("small", ` of ${formatCount(tasks)}`), meter(fraction, colour));
  const size = (label, name) => counter(name) > 0 && tile(label, formatSize(counter(name)));
  const facts = [
    job.simulated ? `Every figure here is simulated: ${job.simulation.setting}` : job.id && `job ${job.id}`,
    job.submitted && `submitted ${new Date(job.submitted).toLocaleString()}`,
    job.output && job.output !== "-" && `output ${job.output}`,
  ];
  return [
    el("div.title", el("h1", nameOf(job)), stateBadge(job.state), job.simulated && stateBadge("simulated")),
    el("p.quiet", facts.filter(Boolean).join("  ·  ")),
    verbatim(job.command || undefined),
    job.state === "unknown" && el("p.quiet", "These figures are from when the cluster last answered."),
    job.id &&
      el("dl.tiles",
        tile(job.simulated ? "Simulated time" : "Time", formatMicros(job.seconds * 1e6)),
        job.steps > 1 && tile("Step", job.step, el("small", ` of ${job.steps}`)),
        phase("Maps", job.map, "map"),
        phase("Reduces", job.reduce, "reduce"),
        size("Read", "Bytes Read"),
        size("Shuffled", "Reduce shuffle bytes"),
        job.state === "succeeded" && size("Written", "Bytes Written")),
  ];
}

const placeOf = ({ file, line, row }) => file && [file, line && `line ${line}`, row && `row ${row}`].filter(Boolean).join(", ");

function errorSection(error) {
  return [
    heading("Error"),
    el("p.message", error.message),
    fields({
      at: placeOf(error),
      text: verbatim(error.text),
      input: error.input !== error.file && error.input,
      stderr: logTail(error.stderr),
      hint: error.hint,
    }),
  ];
}

function warningsSection(warnings) {
  const item = (warning) =>
    el("li",
      el("p.message", el("code", warning.code), warning.message,
        warning.count > 1 && ` (${plural(warning.count, "time")})`),
      fields({
        [warning.count > 1 ? "first" : "at"]: placeOf(warning),
        text: verbatim(warning.text),
        why: verbatim(warning.evidence),
      }));
  return [heading("Warnings"), el("ul.stack", warnings.map(item))];
}

// Those of the timeline, and then those that only the job's result knows, such as a master's death.
function incidentsOf({ job, timeline }) {
  const timed = timeline?.incidents ?? [];
  const isTimed = (text) => timed.some((each) => text.startsWith(each.text.replace(/\.\.\.$/, "")));
  const untimed = job.incidents.filter((text) => !isTimed(text) && !(timeline && /^and \d+ more$/.test(text)));
  if (timeline?.omittedIncidents) untimed.push(`and ${formatCount(timeline.omittedIncidents)} more`);
  const incidents = [...timed, ...untimed.map((text) => ({ text }))];
  return incidents.length > 0 && { incidents, chaos: job.chaos };
}

function incidentsSection({ incidents, chaos }, reveal) {
  const marks = { FAULT: "i.fault", WORKER_LOST: "i.lost" };
  const item = ({ kind, at, worker, text }) => {
    const show = { onclick: () => reveal(worker, at), title: "Show it on the timeline" };
    return el("li",
      kind ? el("button.link", show, formatMicros(at)) : el("span"),
      el(marks[kind] ?? "i"),
      el("span", text));
  };
  return [
    heading("On the way", chaos && ["chaos drew ", el("code", chaos)]),
    el("ol.incidents.scrolls", incidents.map(item)),
  ];
}

// The last failure of each task. The one that failed the job is shown with the error, which has only
// the last lines of its stderr.
function failuresOf(attempts, error) {
  const byTask = Map.groupBy(attempts.filter(({ stderr }) => stderr), taskOf);
  const all = [...byTask.values()].map((own) => ({ attempt: own.at(-1), times: own.length }));
  const fatal = error?.stderr && all.find(({ attempt }) => attempt.failedJob);
  return {
    error: fatal ? { ...error, stderr: fatal.attempt.stderr } : error,
    failures: all.filter((failure) => failure !== fatal),
  };
}

function failuresSection(failures) {
  const item = ({ attempt, times }) =>
    el("li",
      el("p", attemptTitle(attempt), times > 1 && `, as did ${plural(times - 1, "other attempt")}`),
      fields({ cause: attempt.message, input: attempt.input, stderr: logTail(attempt.stderr) }));
  const note = failures.length > MOST_FAILURES_SHOWN && `the last ${MOST_FAILURES_SHOWN}`;
  return [
    heading("What failed tasks printed", note),
    el("ul.stack", failures.slice(-MOST_FAILURES_SHOWN).map(item)),
  ];
}

function countersSection(counters) {
  const item = ({ name, value }) =>
    el(value === "0" ? "div.quiet" : "div", el("dt", name), el("dd", formatCount(BigInt(value))));
  return [heading("Counters"), el("dl.counters", counters.map(item))];
}

// With no view, it shows no job. Only `faro explain` has a trace.
function showJob(view, timeline, trace) {
  const { job, attempts = [] } = view ?? {};
  const { error, failures } = failuresOf(attempts, job?.error);
  const shuffles = view ? shufflesOf(view) : [];
  const reveal = (worker, time) => timeline.reveal(worker, time);
  document.title = job ? `${printable(nameOf(job))}: ${job.simulated ? "simulated" : job.state} · Faro` : "Faro";
  showSection("summary", job, summarySection);
  showSection("error", error, errorSection);
  showSection("warnings", job?.warnings, warningsSection);
  showSection("simulation", job?.simulation, simulationSection);
  showSection("sweep", job?.simulation?.sweep, (points) => sweepSection(points, job.simulation.swept));
  showSection("plan", view && planOf(view, trace), (steps) => planSection(steps, (step, kind) => timeline.revealTasks(step, kind)));
  timeline.show(view);
  showSection("rates", view && ratesOf(view), ratesSection);
  showSection("steps", stepTimes(attempts), (steps) => stepsSection(steps, (step) => wordsOfStep(view.timeline, step)));
  showSection("incidents", view && incidentsOf(view), (data) => incidentsSection(data, reveal));
  showSection("failures", failures, failuresSection);
  showShuffles(shuffles);
  showSection("partitions", shuffles, (all) => all.map(partitionsSection));
  showSection("counters", job?.counters, countersSection);
}
