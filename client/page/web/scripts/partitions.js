// Each reducer's share of the work. Bytes alone would hide skew, since repeated keys compress well.

const MOST_PARTITION_ROWS = 10;
const MOST_PARTITION_COLUMNS = 100;
const MOST_HEAVY_REDUCERS = 5;
const LEAST_HEAVY_SHARE = 0.1;

// By their numbers.
function finishedReduces(attempts) {
  const done = attempts.filter((each) => each.kind === "REDUCE" && each.outcome === "DONE" && !each.merged);
  return new Map(done.map((each) => [each.number, each]));
}

// A column shows the largest of its partitions, so that one heavy reducer is never averaged away.
function partitionColumns(loads, format) {
  const size = Math.ceil(loads.length / MOST_PARTITION_COLUMNS);
  const most = largest(loads) || 1;
  const columns = Array.from({ length: Math.ceil(loads.length / size) }, (_, index) => {
    const load = largest(loads.slice(index * size, (index + 1) * size));
    const title = `${bandName("reducer", index, size, loads.length)}: up to ${format(load)}`;
    return el("span", { title, style: { height: `${(100 * load) / most}%` } });
  });
  return [
    el("div.skyline", { role: "img", "aria-label": "The size of every partition" }, columns),
    el("div.across", el("span", "reducer 0"), el("span", `reducer ${loads.length - 1}`)),
  ];
}

// Why each of the largest reducers is large. A group that holds little of its records is no reason.
function heavyReducerLines(reduces) {
  const line = ({ number, records, heaviest, heaviestShare }) => {
    const group = el("code", heaviest);
    const reason = heaviestShare === undefined ? ["Its heaviest group is ", group]
      : heaviestShare < LEAST_HEAVY_SHARE ? "They are in many small groups, so look at the partitioner"
      : [`About ${Math.round(100 * heaviestShare)}% of them are in the group `, group];
    return el("p.readout", `Reducer ${number} has ${plural(records, "record")}. `, reason, ".");
  };
  const ranked = reduces.filter(({ heaviest }) => heaviest).sort((a, b) => b.records - a.records);
  return ranked.slice(0, MOST_HEAVY_REDUCERS).map(line);
}

function partitionsSection({ shuffle: { partitions: sizes }, reduces, ofStep }) {
  const byRecords = sizes.every((bytes, number) => bytes === 0 || reduces.has(number));
  const loads = byRecords ? sizes.map((_, number) => reduces.get(number)?.records ?? 0) : sizes;
  const most = largest(loads);
  const many = loads.length > MOST_PARTITION_ROWS;
  const numbers = [...loads.keys()];
  const listed = many ? numbers.sort((a, b) => loads[b] - loads[a]).slice(0, MOST_HEAVY_REDUCERS) : numbers;
  const counts = ({ records = 0, groups = 0, start, end }) => [formatCount(records), formatCount(groups), formatMicros(end - start)];
  const row = (number) =>
    el("tr",
      el("th", { scope: "row" }, number),
      el("td.wide", meter(most && loads[number] / most, reduces.get(number)?.heaviest ? "retry" : "reduce")),
      el("td", formatSize(sizes[number])),
      (reduces.has(number) ? counts(reduces.get(number)) : ["–", "–", "–"]).map((text) => el("td", text)));
  const ratio = ((most * loads.length) / sum(loads)).toFixed(1);
  const note = `the largest has ${ratio} times the mean of ${byRecords ? "records" : "bytes"}`;
  const titles = [many ? "largest" : "reducer", "", "size", "records", "groups", "time"];
  return [
    heading(`Partitions${ofStep}`, most > 0 && loads.length > 1 && note),
    many && partitionColumns(loads, byRecords ? (count) => plural(count, "record") : formatSize),
    numbersTable(titles.map((title) => el("th", title)), listed.map(row)),
    heavyReducerLines([...reduces.values()]),
  ];
}
