// What an attempt at a task is called, how it looks, and what became of it.

const OUTCOMES = {
  RUNNING: { words: "is running", isOpen: true },
  UNKNOWN: { words: "had not ended when the cluster last answered", isOpen: true },
  DONE: { words: "finished" },
  FAILED: { words: "failed", failed: true },
  TIMED_OUT: { words: "made no progress, and was killed", failed: true },
  WORKER_LOST: { words: "was lost with its worker", failed: true },
  INPUT_LOST: { words: "could not fetch its input", failed: true },
  OUTPUT_LOST: { words: "finished, but its output was later lost", wasted: true },
  OUTRUN: { words: "was stopped: its other attempt finished first", wasted: true },
  PREEMPTED: { words: "was stopped: another job needed its worker", wasted: true },
  JOB_ENDED: { words: "was stopped: the job ended", wasted: true },
};

// The name of a colour in theme.css.
function colourOf(attempt) {
  if (OUTCOMES[attempt.outcome].failed) return "failed";
  if (attempt.backup) return "backup";
  return attempt.earlier ? "retry" : attempt.kind.toLowerCase();
}

function standsOut(attempt) {
  return Boolean(attempt.earlier) || !["RUNNING", "UNKNOWN", "DONE"].includes(attempt.outcome);
}

const taskOf = (attempt) => `${attempt.step} ${attempt.kind} ${attempt.number}`;

function attemptName(attempt) {
  const kind = attempt.kind.toLowerCase();
  const ofStep = attempt.step ? ` of step ${attempt.step}` : "";
  if (attempt.merged) return plural(attempt.merged + 1, kind) + ofStep;
  const task = (kind === "plan" ? kind : `${kind} ${attempt.number}`) + ofStep;
  if (attempt.backup) return `${task}, backup`;
  return attempt.earlier ? `${task}, try ${attempt.earlier + 1}` : task;
}

function attemptTitle(attempt) {
  const { words } = OUTCOMES[attempt.outcome];
  return [el("strong", attemptName(attempt)), ` on worker ${attempt.worker} ${words}`];
}

function attemptDetails(attempt) {
  const read = [
    attempt.bytes && formatSize(attempt.bytes),
    attempt.records && plural(attempt.records, "record"),
    attempt.groups && plural(attempt.groups, "group"),
  ];
  return [
    el("p", attemptTitle(attempt)),
    fields({
      time: `${formatMicros(attempt.end - attempt.start)}, from ${formatMicros(attempt.start)}`,
      progress: attempt.progress && `${Math.round(100 * attempt.progress)}%`,
      input: attempt.input,
      read: read.filter(Boolean).join(", "),
      heaviest: !(attempt.heaviestShare < LEAST_HEAVY_SHARE) && attempt.heaviest,
      emitted: attempt.emitted && plural(attempt.emitted, "record"),
      cause: attempt.message,
    }),
    fields({ stderr: logTail(attempt.stderr) }),
  ];
}
