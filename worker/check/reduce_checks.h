// The contract checks that run in a reduce task.
#pragma once

#include <optional>

#include "worker/check/sample.h"
#include "worker/pipeline/open_job.h"

namespace faro {

// Looks in every partition of some spills for a group that is in two.
void SeekSplitGroup(OpenJob& job, TaskHost& host, const Spills& spills);

// They report to the host, and leave the task's output and counters as they are.
class ReduceChecks {
 public:
  ReduceChecks(OpenJob& job, TaskHost& host);

  // Takes each batch of the merged records.
  void Observe(raw::Records records);

  // Runs once the task has counted its input. Reducer 0 also reads from every partition of the
  // maps' `spills`, to look for a group that is in two.
  void Finish(const Spills& spills);

 private:
  void CheckOrder(const Sample& sample);

  void CheckSkew();

  OpenJob& job_;
  TaskHost& host_;
  bool thorough_;
  EvenSampler even_;
  // With --check, every key. Each time it fills, it is checked and thinned, so a key meets all the
  // recent ones and a sample of the rest.
  std::optional<Sample> window_;
};

}  // namespace faro
