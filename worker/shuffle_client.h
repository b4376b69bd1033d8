// Fetches segments from the workers that hold them.
#pragma once

#include <map>

#include "common/connections/channel.h"
#include "worker/pipeline/task_vitals.h"
#include "worker/sort/run_merger.h"

namespace faro {

// Keeps one connection to each worker, from task to task. A segment is pulled a buffer at a time as
// the merge consumes it, so nothing is copied to disk first. Whatever goes wrong with one throws a
// LOST_INPUT Error that names the map attempt.
class ShuffleClient {
 public:
  explicit ShuffleClient(TaskVitals& vitals) : vitals_(vitals) {}

  // Starts a reduce task, which must outlive its segments.
  void Begin(const proto::TaskSpec& task);
  std::unique_ptr<SegmentSource> Open(const Run& run);

  // Opens any partition's segment for a check. It counts as neither bytes nor progress.
  std::unique_ptr<SegmentSource> Peek(const Run& run, uint32_t partition);

  uint64_t BytesFetched() const { return fetched_; }

 private:
  class Segment;

  proto::FetchReply Fetch(const Run& run, uint32_t partition, uint64_t offset,
                          std::span<char> buffer);
  void Count(const proto::FetchReply& reply);

  TaskVitals& vitals_;
  std::map<uint32_t, Channel> workers_;
  const proto::TaskSpec* task_ = nullptr;
  std::optional<proto::FetchFault> fault_;  // For the task's next fetch.
  uint64_t fetched_ = 0;
  double segments_fetched_ = 0;  // Counting parts of segments.
};

}  // namespace faro
