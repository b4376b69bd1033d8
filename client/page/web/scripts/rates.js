// How fast a job read, shuffled and wrote, over its time.

const RATE_BUCKETS = 160;
const LEAST_ATTEMPTS_FOR_RATES = 24; // With fewer, the timeline shows as much.

// An attempt's bytes count as spread evenly over its time. One that did not finish reports none.
function rateOf(attempts, bytesOf, end) {
  const width = end / RATE_BUCKETS;
  const rates = Array(RATE_BUCKETS).fill(0);
  for (const attempt of attempts) {
    const perMicro = (bytesOf(attempt) ?? 0) / Math.max(attempt.end - attempt.start, 1);
    for (let bucket = Math.floor(attempt.start / width); bucket * width < attempt.end && bucket < RATE_BUCKETS; ++bucket) {
      const overlap = Math.min(attempt.end, (bucket + 1) * width) - Math.max(attempt.start, bucket * width);
      rates[bucket] += (1e6 * perMicro * overlap) / width;
    }
  }
  return rates;
}

function ratesOf({ job, timeline, attempts }) {
  if (!timeline || attempts.length < LEAST_ATTEMPTS_FOR_RATES) return undefined;
  const ofKind = (kind) => attempts.filter((attempt) => attempt.kind === kind);
  const reducingSteps = new Set(ofKind("REDUCE").map(({ step }) => step));
  const writers = attempts.filter(({ kind, step }) => kind === "REDUCE" || (job.reduce.tasks === 0 && !reducingSteps.has(step)));
  return {
    simulated: job.simulated,
    end: timeline.end,
    rows: [
      ["Input", "map", rateOf(ofKind("MAP"), ({ bytes }) => bytes, timeline.end)],
      ["Shuffle", "backup", rateOf(ofKind("REDUCE"), ({ bytes }) => bytes, timeline.end)],
      ["Output", "reduce", rateOf(writers, ({ emittedBytes }) => emittedBytes, timeline.end)],
    ],
  };
}

function ratesSection({ simulated, end, rows }) {
  const row = ([name, colour, rates]) => {
    const peak = largest(rates);
    const steps = rates.map((rate) => `V${(100 - (100 * rate) / (peak || 1)).toFixed(1)}h1`).join("");
    const label = `${formatSize(peak)}/s`;
    const chart = { viewBox: `0 0 ${RATE_BUCKETS} 100`, preserveAspectRatio: "none", role: "img", "aria-label": `${name}, up to ${label}` };
    return el("div.rate",
      el("p", name, el("small.quiet", label)),
      el("svg", chart, el("path", { d: `M0 100${steps}V100z`, style: { fill: `var(--${colour})` } })));
  };
  return [
    heading("Rates", `${simulated ? "simulated, " : ""}each with its peak`),
    rows.map(row),
    el("div.rate", el("span"), el("div.across", el("span", "0"), el("span", formatMicros(end)))),
  ];
}
