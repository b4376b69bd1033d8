// One step of a job, as the engine calls it.
#pragma once

#include <faro/previous.h>
#include <faro/raw/host.h>

#include <functional>
#include <map>
#include <memory>
#include <vector>

namespace faro::raw {

// Each task makes its own, and calls it on one thread. It may throw, as a mapper may.
class Program {
 public:
  virtual ~Program() = default;

  virtual StepTraits Traits() const { return {}; }

  // Runs once, in a task of its own, before the step's maps. Its inputs are a sample of theirs.
  virtual void Plan(Host /*host*/) {}

  // Turns the task's inputs into records, each with a partition below Host::Reducers. With no
  // reducers, it writes the output instead.
  virtual void Map(Host host, RecordSink& out) = 0;

  // Only if the traits say so. It may replace some sorted records of one partition by fewer. Those
  // that would break the order of `ordered` go to `strays`.
  virtual void Combine(Host /*host*/, RecordStream& /*in*/, RecordSink& /*ordered*/,
                       RecordSink& /*strays*/) {}

  // Takes one partition in order, with equal keys in input order. What it yields goes to a Writer,
  // or to the NextStep.
  virtual void Reduce(Host host, RecordStream& in) = 0;

  // Only a step whose keys do not sort as bytes needs these three. Sort and Merge are stable, and
  // Sort gets a few megabytes at a time.
  virtual bool Equal(const Record& /*a*/, const Record& /*b*/) { return false; }
  virtual void Sort(Host /*host*/, std::span<Record> /*records*/) {}
  virtual std::unique_ptr<RecordStream> Merge(const std::vector<RecordStream*>& /*inputs*/) {
    return nullptr;
  }

  // The rest is for the checks and for `faro explain`, and may be called in the midst of any other.

  virtual void Describe(const Record& record, FacetSink out) {
    out.Put({Facet::Kind::kKeyField, Text::Of(Quote(record.KeyBytes()))});
    if (record.value_size != 0)
      out.Put({Facet::Kind::kValue, Text::Of(Quote(record.ValueBytes()))});
  }

  // kSort is only for keys that do not sort as bytes. kGroup answers 0 for records of one group.
  virtual Answer Compare(Relation /*relation*/, const Record& a, const Record& b) {
    return {Answer::Form::kNumber, a.KeyBytes() == b.KeyBytes() ? 0 : 1};
  }

  // Only if the traits say that a function partitions.
  virtual int64_t Partition(Host /*host*/, const Record& /*record*/) { return 0; }
};

// What FARO_JOB returns: `return {std::make_unique<First>(), std::make_unique<Second>()};`. Any
// finished faro::Job converts to it, so that one definition can choose between jobs.
struct Steps {
  template <std::derived_from<Program>... Programs>
  Steps(std::unique_ptr<Programs>... steps) {
    (programs.push_back(std::move(steps)), ...);
  }

  std::vector<std::unique_ptr<Program>> programs;
  // By a program's place, which is not the last: whether it is to run again, given its last run.
  std::map<uint32_t, std::function<bool(const Previous&)>> repeats;
};

}  // namespace faro::raw
