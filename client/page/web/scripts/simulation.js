// What only a simulated job has: what bound it, and the results of --sweep.

const formatSeconds = (seconds) => formatMicros(seconds * 1e6);

function simulationSection(simulation) {
  const hasSteps = simulation.phases.some(({ step }) => step > 1);
  const phase = ({ step, name, seconds }) => `${name}${hasSteps ? ` ${step}` : ""} ${formatSeconds(seconds)}`;
  const wasted = (100 * simulation.wasted_seconds) / (simulation.work_seconds || 1);
  return [
    heading(`Bound by ${simulation.bound_by}`, "simulated"),
    fields({
      why: simulation.evidence,
      phases: simulation.phases.map(phase).join(", "),
      wasted: `${formatSeconds(simulation.wasted_seconds)} of workers' time, ${wasted.toFixed(1)}% of all`,
    }),
  ];
}

// The plot is a bar in each row of the table, so that a value stands beside its time.
function sweepSection(points, swept) {
  const longest = largest(points.map(({ seconds }) => seconds));
  const row = (point) =>
    el("tr",
      el("th", { scope: "row" }, point.label),
      el("td.wide", meter(point.seconds / longest, point.state === "failed" ? "failed" : "map")),
      el("td", point.state === "failed" ? "failed" : formatSeconds(point.seconds)),
      el("td", formatSize(point.shuffled_bytes)),
      el("td", point.bound_by));
  const titles = [swept, "", "time", "shuffled", "bound by"].map((title) => el("th", { scope: "col" }, title));
  return [
    heading(`Time by ${swept}`, "simulated; the rest of the page is of the last"),
    numbersTable(titles, points.map(row)),
  ];
}
