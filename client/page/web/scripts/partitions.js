// Each reducer's share of the work. Bytes alone would hide skew, since repeated keys compress well.

const MOST_PARTITION_ROWS = 10;
const MOST_PARTITION_COLUMNS = 100;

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

function partitionsSection({ shuffle: { partitions: sizes }, reduces, ofStep }) {
  const byRecords = sizes.every((bytes, number) => bytes === 0 || reduces.has(number));
  const loads = byRecords ? sizes.map((_, number) => reduces.get(number)?.records ?? 0) : sizes;
  const most = largest(loads);
  const many = loads.length > MOST_PARTITION_ROWS;
  const numbers = [...loads.keys()];
  const listed = many ? numbers.sort((a, b) => loads[b] - loads[a]).slice(0, 5) : numbers;
  const counts = ({ records = 0, groups = 0, start, end }) => [formatCount(records), formatCount(groups), formatMicros(end - start)];
  const row = (number) =>
    el("tr",
      el("th", { scope: "row" }, number),
      el("td.wide", meter(most && loads[number] / most, reduces.get(number)?.heaviest ? "retry" : "reduce")),
      el("td", formatSize(sizes[number])),
      (reduces.has(number) ? counts(reduces.get(number)) : ["–", "–", "–"]).map((text) => el("td", text)));
  const heavy = ({ number, heaviest }) =>
    heaviest && el("p.readout", `The heaviest group of reducer ${number} is `, el("code", heaviest));
  const ratio = ((most * loads.length) / sum(loads)).toFixed(1);
  const note = `the largest has ${ratio} times the mean of ${byRecords ? "records" : "bytes"}`;
  const titles = [many ? "largest" : "reducer", "", "size", "records", "groups", "time"];
  return [
    heading(`Partitions${ofStep}`, most > 0 && loads.length > 1 && note),
    many && partitionColumns(loads, byRecords ? (count) => plural(count, "record") : formatSize),
    el("table.numbers",
      el("thead", el("tr", titles.map((title) => el("th", title)))),
      el("tbody", listed.map(row))),
    [...reduces.values()].map(heavy),
  ];
}
