// The page of a standing cluster: its workers and jobs, and the chosen job as it runs.

const REFRESH_MS = 700;

function workersSection(workers) {
  const row = ({ id, pid, state, task }) =>
    el("li", { title: `process ${pid}` },
      el(`i.dot.${state}`),
      el("span", `worker ${id}`),
      el("span.quiet", [
        state !== "busy" && state,
        task && `job ${task.job}, ${task.kind}${task.kind === "plan" ? "" : ` ${task.number}`}`,
      ].filter(Boolean).join(": ")));
  return [heading("Workers"), el("ul.scrolls", { tabindex: 0 }, workers.map(row))];
}

// Each step counts alike, and so do its maps and its reduces.
function progressOf({ step, steps, map, reduce }) {
  const ofStep = reduce.tasks ? (map.fraction + reduce.fraction) / 2 : map.fraction;
  return (step - 1 + ofStep) / steps;
}

function jobsSection({ jobs, chosen }) {
  const row = (job) => {
    const { id, name, state, seconds, step, steps } = job;
    const words = state === "running" && steps > 1 ? `running step ${step} of ${steps}` : state;
    return el("li", { "data-key": id },
      el("a", { href: `#${id}`, "aria-current": id === chosen && "page" },
        el(`i.dot.${state}`),
        el("span.name", el("span.quiet", `${id} `), name),
        el("span.quiet", state === "succeeded" ? formatMicros(seconds * 1e6) : words),
        state === "running" && meter(progressOf(job), "map")));
  };
  return [heading("Jobs"), el("ul.scrolls", jobs.toReversed().map(row))];
}

function noJobSection() {
  return [
    el("h1", "No jobs yet"),
    el("p.quiet", "A job appears here as soon as it is submitted:"),
    verbatim("faro submit max-temp --input examples/weather.txt --output out"),
  ];
}

// The address's query holds the token.
async function askMaster(path) {
  const reply = await fetch(path + location.search).catch(() => {
    throw new Error("The cluster does not answer. If it was started again, `faro cluster status` has its new address.");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

// The address's fragment names the job. With none, the page follows the latest.
function followCluster(timeline) {
  let shown; // The view of the chosen job.
  let listed;
  let timer;
  let latestRound = 0;

  async function refresh(isStale) {
    const { jobs, workers, memory, master } = await askMaster("data/cluster").catch((error) => {
      if (!isStale()) doubtWhatRan();
      throw error;
    });
    if (isStale()) return;
    const chosen = Number(location.hash.slice(1)) || jobs.at(-1)?.id;
    update(byId("cluster"), `${plural(workers.length, "worker")} of ${formatSize(memory)} at ${master.address}`);
    showSection("workers", workers, workersSection);
    showSection("jobs", (listed = jobs.length > 0 && { jobs, chosen }), jobsSection);
    if (!chosen) return showSection("summary", "none", noJobSection);
    if (shown?.job.id === chosen && shown.job.state !== "running") return;

    const view = await askMaster(`data/job/${chosen}`).catch((error) => {
      if (!isStale() && shown?.job.id !== chosen) showJob((shown = undefined), timeline);
      throw error;
    });
    if (isStale()) return;
    shown = view;
    showJob(view, timeline);
  }

  // What was running when the cluster last answered may have ended in any way.
  function doubtWhatRan() {
    const doubted = (job) => (job.state === "running" ? { ...job, state: "unknown" } : job);
    const doubtedAttempt = (each) => (each.outcome === "RUNNING" ? { ...each, outcome: "UNKNOWN", progress: 0 } : each);
    update(byId("cluster"));
    showSection("workers", null);
    showSection("jobs", listed && { ...listed, jobs: listed.jobs.map(doubted) }, jobsSection);
    if (shown) showJob({ ...shown, job: doubted(shown.job), attempts: shown.attempts.map(doubtedAttempt) }, timeline);
  }

  // A huge job is asked for less often, so that watching it takes little from running it.
  async function poll() {
    clearTimeout(timer);
    const round = ++latestRound;
    const isStale = () => round !== latestRound;
    const began = performance.now();
    const trouble = await refresh(isStale).then(() => "", (error) => error.message.trim());
    if (isStale()) return;
    update(byId("trouble"), trouble);
    if (!document.hidden) timer = setTimeout(poll, REFRESH_MS + 8 * (performance.now() - began));
  }

  byId("sidebar").hidden = false;
  addEventListener("hashchange", poll);
  document.addEventListener("visibilitychange", poll);
  poll();
}
