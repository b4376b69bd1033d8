// The planning, map and reduce pipelines. They know nothing of a master or of sockets.
#pragma once

#include "worker/pipeline/task_vitals.h"
#include "worker/sort/run_merger.h"

namespace faro {

// Half of a task's budget is for sorting and merging. The rest is for the copies of the largest
// record that can exist at once: as a line, as emitted, as a group's first, and in a block.
constexpr uint64_t SortMemory(uint64_t memory) {
  return std::min(memory, kMostUsefulMemory) / 16 * 8;
}

struct TaskResources {
  const detail::JobEntry& job;
  TaskVitals& vitals;
  std::span<char> sort_memory;
  // Opens a reduce's segment of a map's spill.
  std::function<std::unique_ptr<SegmentSource>(const Run&)> fetch;
  // The same for any partition, and outside the task's counts. It may be null.
  std::function<std::unique_ptr<SegmentSource>(const Run&, uint32_t partition)> peek;
};

// A failure is returned, in the result's `problem`.
proto::TaskResult RunTask(const proto::TaskSpec& task, const TaskResources& resources);

}  // namespace faro
