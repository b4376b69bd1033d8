// `faro` joins every file of this folder into one script, so a file's top level only declares, and
// all starts here. A report holds its job's view; a cluster's page has none, and asks for them.

addEventListener("DOMContentLoaded", () => {
  const view = JSON.parse(byId("view").textContent);
  const timeline = new Timeline();
  if (!view) return followCluster(timeline);
  const trace = JSON.parse(byId("trace").textContent);
  showJob(view, timeline, trace);
  if (trace) new Story(trace, (step) => wordsOfStep(view.timeline, step));
});
