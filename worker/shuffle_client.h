// Fetches segments from the workers that hold them.
#pragma once

#include <list>
#include <map>

#include "common/connections/channel.h"
#include "worker/pipeline/task_vitals.h"
#include "worker/sort/run_merger.h"

namespace faro {

// Keeps one connection to each worker, from task to task. A segment is pulled a buffer at a time as
// the merge consumes it, so nothing is copied to disk first. As soon as a worker has answered, it
// is asked for the piece that is likely to be wanted next, which then waits in the socket. Whatever
// goes wrong with one throws a LOST_INPUT Error that names the map attempt.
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

  // A worker has at most one request to answer.
  struct Link {
    std::optional<Channel> channel;
    Segment* awaited = nullptr;
    std::list<Segment*> turns;  // From the one that was read longest ago.
  };

  void Request(Segment& segment, size_t size);
  // Takes the answer to that. What does not fit in `buffer` is kept for the segment's next read.
  size_t Receive(Segment& segment, std::span<char> buffer);
  void RequestAhead(Link& link, size_t size);
  [[noreturn]] void Fail(const Segment& segment, const Error& error);
  void Count(const proto::FetchReply& reply);

  TaskVitals& vitals_;
  std::map<uint32_t, Link> links_;  // By port.
  size_t bytes_ahead_ = 0;          // Asked for, or kept, and not yet read.
  const proto::TaskSpec* task_ = nullptr;
  std::optional<proto::FetchFault> fault_;  // For the task's next fetch.
  uint64_t fetched_ = 0;
  double segments_fetched_ = 0;  // Counting parts of segments.
};

}  // namespace faro
