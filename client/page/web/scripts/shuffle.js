// The bytes that went from maps to reducers.

const chosenCells = new Map(); // By step.

// One for each step that has shuffled anything.
function shufflesOf({ job, timeline, attempts }) {
  const all = [timeline?.shuffle, ...(timeline?.laterShuffles ?? [])];
  return all.filter((shuffle) => shuffle?.cells.some(Boolean)).map((shuffle) => {
    const own = attempts.filter(({ step = 1 }) => step === shuffle.step);
    const lastMap = largest(own.filter(({ kind }) => kind === "MAP").map(({ number, merged = 0 }) => number + merged));
    return {
      shuffle,
      maps: shuffle.step === job.step ? job.map.tasks : lastMap + 1,
      reduces: finishedReduces(own),
      ofStep: job.steps > 1 ? ` of step ${shuffle.step}` : "",
    };
  });
}

function showShuffles(shuffles) {
  showSection("shuffle", shuffles, (all) => all.map((each) => shuffleSection(each, () => showShuffles(shuffles))));
}

function shuffleSection({ shuffle, maps, ofStep }, showAgain) {
  const { cells, columns, mapsPerRow, reducersPerColumn, partitions } = shuffle;
  const rows = cells.length / columns;
  const most = largest(cells);
  const mapName = (row) => bandName("map", row, mapsPerRow, maps);
  const reducerName = (column) => bandName("reducer", column, reducersPerColumn, partitions.length);
  const roomy = columns <= 6 && rows <= 12;

  const chosen = chosenCells.get(shuffle.step);
  const at = chosen < cells.length ? chosen : cells.indexOf(most);
  const select = (index) => {
    if (index < 0 || index >= cells.length) return;
    chosenCells.set(shuffle.step, index);
    showAgain();
  };
  const squares = cells.map((bytes, index) => {
    const share = most && bytes / most;
    const style = { "--share": `${bytes && 8 + 92 * share}%` };
    const look = `div${share > 0.7 ? ".strong" : ""}${index === at ? ".selected" : ""}`;
    return el(look, { style, onpointerenter: () => select(index) }, roomy && formatSize(bytes));
  });

  const grid = {
    tabindex: 0,
    role: "application",
    "aria-label": "Bytes from maps to reducers. The arrow keys move between cells.",
    style: { "--columns": columns, "--rows": rows },
    onfocus: () => select(at),
    onkeydown: onKeys({
      ArrowLeft: () => select(at - 1),
      ArrowRight: () => select(at + 1),
      ArrowUp: () => select(at - columns),
      ArrowDown: () => select(at + columns),
    }),
  };
  const labels = (count, name, noun, total) =>
    roomy
      ? Array.from({ length: count }, (_, index) => el("span", name(index)))
      : [...new Set([0, total - 1])].map((number) => el("span", `${noun} ${number}`));
  return [
    heading(`Shuffle${ofStep}`, `${formatSize(sum(cells))} from maps to reducers`),
    el(roomy ? "div.matrix.roomy" : "div.matrix",
      el("div.across", labels(columns, reducerName, "reducer", partitions.length)),
      el("div.down", labels(rows, mapName, "map", maps)),
      el("div.cells", grid, squares)),
    el("p.readout", { "aria-live": "polite" }, at !== chosen && "At most ", el("strong", formatSize(cells[at])),
      ` from ${mapName(Math.floor(at / columns))} to ${reducerName(at % columns)}`),
  ];
}
