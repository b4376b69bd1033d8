// The weather job with its three functions in the open, and ways to break them.
// docs/tutorial.md goes through them.
//
//   -D sort=by-temp|subtract   -D partition=by-temp|in-turn
#include <faro/job.h>

namespace {

struct Reading {
  int year;
  int temp;
};

using Comparator = int (*)(const Reading&, const Reading&);
using Partitioner = int (*)(const Reading&, int reducers);

int Sign(int a, int b) { return a < b ? -1 : (a > b ? 1 : 0); }

int CompareYears(const Reading& a, const Reading& b) { return Sign(a.year, b.year); }
int CompareTemps(const Reading& a, const Reading& b) { return Sign(b.temp, a.temp); }

int CompareYearsThenTemps(const Reading& a, const Reading& b) {
  return a.year != b.year ? CompareYears(a, b) : CompareTemps(a, b);
}

// Java's `b.temp - a.temp`, which wraps around when the two are far apart.
int SubtractTemps(const Reading& a, const Reading& b) {
  if (a.year != b.year) return CompareYears(a, b);
  return static_cast<int>(static_cast<unsigned>(b.temp) - static_cast<unsigned>(a.temp));
}

int PartitionByYear(const Reading& key, int reducers) { return faro::Mod(key.year, reducers); }
int PartitionByTemp(const Reading& key, int reducers) { return faro::Mod(key.temp, reducers); }

int PartitionInTurn(const Reading& /*key*/, int reducers) {
  static int turn = 0;
  return turn++ % reducers;
}

}  // namespace

FARO_JOB("broken-weather") {
  Comparator sort = CompareYearsThenTemps;
  const auto sort_choice = settings.Choose("sort", {"right", "by-temp", "subtract"});
  if (sort_choice != "right") sort = sort_choice == "by-temp" ? CompareTemps : SubtractTemps;

  Partitioner partition = PartitionByYear;
  const auto partition_choice = settings.Choose("partition", {"right", "by-temp", "in-turn"});
  if (partition_choice == "by-temp") partition = PartitionByTemp;
  if (partition_choice == "in-turn") partition = PartitionInTurn;

  // Each year's warmest reading is the first of its group.
  return faro::Job<Reading>()
      .Map([](faro::Line line, auto& out) { out.Emit(line.Parse<Reading>()); })
      .SortWith(sort)
      .PartitionBy(partition)
      .GroupWith(CompareYears)
      .Reducers(2)
      .Reduce([](auto& readings, auto& out) { out.Write(readings.Key()); });
}
