// Where the time of each step of a job went.

const USES_OF_TIME = { plan: "planning", map: "maps", reduce: "reduces", failed: "thrown away" };

function useOfTime(attempt) {
  const { failed, wasted } = OUTCOMES[attempt.outcome];
  return failed || wasted ? "failed" : attempt.kind.toLowerCase();
}

function stepTimes(attempts) {
  return [...Map.groupBy(attempts, ({ step = 1 }) => step)].map(([step, own]) => {
    const byUse = Map.groupBy(own, useOfTime);
    const spent = (use) => sum((byUse.get(use) ?? []).map(({ start, end }) => end - start));
    const start = own.reduce((first, each) => Math.min(first, each.start), Infinity);
    return { step, took: largest(own.map(({ end }) => end)) - start, uses: Object.keys(USES_OF_TIME).map(spent) };
  });
}

function stepsSection(steps, wordsOf) {
  const most = largest(steps.map(({ uses }) => sum(uses))) || 1;
  const colours = Object.keys(USES_OF_TIME);
  const part = (time, index) =>
    el("span", { style: { width: `${(100 * time) / most}%`, background: `var(--${colours[index]})` } });
  const row = ({ step, took, uses }) =>
    el("tr",
      el("th", { scope: "row" }, step, stepWords(wordsOf(step))),
      el("td", formatMicros(took)),
      el("td.wide", el("span.meter.stacked", uses.map(part))),
      uses.map((time) => el("td", time ? formatMicros(time) : "–")));
  const titles = ["step", "took", "", ...Object.values(USES_OF_TIME)];
  return [
    heading("Steps", "how long each took, and the time of all its tasks together"),
    numbersTable(titles.map((title) => el("th", title)), steps.map(row)),
  ];
}
