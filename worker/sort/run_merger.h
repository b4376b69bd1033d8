// Merges sorted runs within a memory budget, in several passes where one would not fit.
#pragma once

#include <functional>
#include <map>

#include "worker/sort/key_order.h"
#include "worker/spill/segment_reader.h"

namespace faro {

// A spill file: another task's, or with no port, one of this task's own.
struct Run {
  uint32_t number = 0;
  uint32_t largest_block = 0;
  uint32_t port = 0;
  uint64_t attempt = 0;
  uint64_t digest = 0;  // Of one of this task's own.
};

// The spill files in one attempt's scratch folder.
class SpillFolder {
 public:
  explicit SpillFolder(fs::path path) : path_(std::move(path)) {}

  // Creates the folder when it is first needed.
  uint32_t NewSpill();
  fs::path PathOf(uint32_t number) const { return SpillPath(path_, number); }

 private:
  fs::path path_;
  uint32_t spills_ = 0;
};

// Only consecutive runs are merged, so equal keys stay in the order of the runs.
class RunMerger {
 public:
  struct Setup {
    KeyOrder& order;
    RecordShape shape;
    std::span<char> memory;  // At least 1 MiB, and room for the two largest blocks.
    SpillFolder& folder;
    uint32_t partitions;  // Of this task's own spills.
    // Opens the one segment that this task reads of another's spill.
    std::function<std::unique_ptr<SegmentSource>(const Run&)> fetch;
    uint32_t fetched_partition = 0;
    std::function<void(size_t records)> on_spilled;
  };

  explicit RunMerger(Setup setup) : setup_(std::move(setup)) {}

  // Merges no more than it must to leave at most `most` runs, which Open can take together.
  std::vector<Run> Shrink(std::vector<Run> runs, size_t most);

  // The records of one partition. Only one such stream may exist at a time.
  std::unique_ptr<raw::RecordStream> Open(std::span<const Run> runs, uint32_t partition);

 private:
  Run MergeToSpill(std::span<const Run> runs);

  Setup setup_;
  std::map<uint32_t, std::shared_ptr<const File>> open_spills_;
};

}  // namespace faro
