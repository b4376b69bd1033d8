// Turns the events of `faro explain --json` into steps of the story. One has a `stage`, which counts
// on through the steps of the job, a `caption`, and what it adds to its stage's column: a `title`
// or a `line` of input, `records`, and `output`.

const STAGES = ["Map", "Partition", "Sort", "Group"];

// An event may list only the first of its records, or of its lines of output.
const recordCount = (event) => event.record_count ?? event.records?.length ?? 0;
const outputCount = (event) => event.output_count ?? event.output?.length ?? 0;

function mapStep(event) {
  const { records = [], output = [] } = event;
  const made = [
    records.length > 0 && plural(recordCount(event), "record"),
    output.length > 0 && `${plural(outputCount(event), "line")} of output`,
  ].filter(Boolean).join(" and ");
  if (event.event !== "line") {
    return { title: `map ${event.map}`, records, output, caption: `Map ${event.map} emits ${made || "nothing"}.` };
  }
  const fate = event.failed ? "fails the job" : event.skipped ? "is malformed, and is skipped" : made ? `becomes ${made}` : "goes to the mapper";
  return { line: event.text, isBad: Boolean(event.failed || event.skipped), records, output, caption: `${event.line ? `Line ${event.line}` : "A record"} of ${event.file} ${fate}.` };
}

function comparisonStep({ comparator, a, b, result }) {
  return { line: `${a} ? ${b}: ${result}`, records: [], caption: `The ${comparator} comparator is asked about ${a} and ${b}: ${result}.` };
}

function mapSteps({ events }) {
  return events.filter(({ stage }) => stage === "map").map(mapStep);
}

function partitionSteps({ events, reducers, abridged }) {
  if (reducers === 0) return [];
  const emitted = events.filter(({ event }) => event === "line" || event === "emit").flatMap((each) => each.records ?? []);
  const partitions = Map.groupBy(emitted, ({ partition }) => partition);
  return [...partitions].sort(([a], [b]) => a - b).map(([reducer, own]) => ({
    title: `reducer ${reducer}`,
    records: own,
    caption: `The partitioner gives ${plural(own.length, "record")}${abridged ? " of those shown" : ""} to reducer ${reducer}, in no order yet.`,
  }));
}

// Where a reducer has one run and no combiner, its merge would only repeat the sort.
function sortSteps({ events, sort }) {
  const order = sort === "comparator" ? "by the sort comparator" : "by their keys";
  const isSorting = ({ event, stage, records }) =>
    event === "compare" ? stage !== "reduce" : ["sort", "combine", "merge"].includes(event) && records.length > 0;
  const step = (sorting, alone) => {
    const { event, map, spill, partition, reducer, runs, records } = sorting;
    const count = plural(recordCount(sorting), "record");
    const run = `map ${map}${spill > 0 ? `, spill ${spill}` : ""}`;
    const [title, caption] = alone
      ? [`reducer ${reducer}`, `The records of reducer ${reducer} are sorted ${order}.`]
      : {
          sort: [`${run}, for reducer ${partition}`, `Map ${map} sorts ${count} for reducer ${partition} ${order}.`],
          combine: [`${run}, combined`, `The combiner turns them into ${count}.`],
          merge: [`reducer ${reducer}, merged`, `Reducer ${reducer} merges ${plural(runs, "sorted run")} into ${count}.`],
        }[event];
    return { title, caption, records };
  };
  // The comparisons that come before a sort or a merge are its own.
  const sorts = [];
  const comparisons = [];
  for (const event of events.filter(isSorting)) {
    if (event.event === "compare") comparisons.push(comparisonStep(event));
    else sorts.push({ ...event, comparisons: comparisons.splice(0) });
  }
  const byReducer = Map.groupBy(sorts, (event) => event.reducer ?? event.partition);
  return [...byReducer].sort(([a], [b]) => a - b).flatMap(([, own]) => {
    const isOneRun = own.map(({ event }) => event).join() === "sort,merge";
    if (isOneRun) return [...own.flatMap((event) => event.comparisons), step(own[1], true)];
    return own.flatMap((event) => [...event.comparisons, step(event, false)]);
  });
}

function groupSteps({ events }) {
  const steps = [];
  let boundary;
  for (const event of events.filter(({ stage }) => stage === "reduce")) {
    const { reducer, call, records = [], read, output = [] } = event;
    if (event.event === "boundary") boundary = event;
    if (event.event === "compare") steps.push(comparisonStep(event));
    if (event.event === "write") {
      steps.push({ title: `reducer ${reducer}`, records, output, caption: `Reducer ${reducer} writes ${plural(outputCount(event), "line")}.` });
    }
    if (event.event !== "reduce") continue;
    const caption = [
      boundary && `Between the neighbours ${boundary.a} and ${boundary.b} a new group starts: ${boundary.result}. `,
      `Reducer ${reducer} is called with ${plural(recordCount(event), "record")}`,
      read < recordCount(event) && `, of which it reads ${formatCount(read)}`,
      ".",
    ];
    steps.push({ title: `reducer ${reducer}, call ${call}`, records, read, output, caption: caption.filter(Boolean).join("") });
    boundary = undefined;
  }
  return steps;
}

function stepsOf(trace) {
  return [trace, ...(trace.later_steps ?? [])].flatMap((ofJobStep, jobStep) =>
    [mapSteps, partitionSteps, sortSteps, groupSteps].flatMap((stepsOfStage, stage) =>
      stepsOfStage(ofJobStep).map((step) => ({ ...step, jobStep, stage: STAGES.length * jobStep + stage }))));
}
