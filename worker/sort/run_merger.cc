#include "worker/sort/run_merger.h"

#include <deque>

#include "common/protocol/task_counts.h"
#include "worker/spill/spill_writer.h"

namespace faro {
namespace {

// A larger buffer means fewer fetches, but falls out of the cache before it is read.
constexpr size_t kMostSpareBuffer = 384 * kKiB;

size_t LeastBuffer(const Run& run) {
  static_assert(kLeastBufferOfRun >= 2 * kBlockSize);
  return std::max<size_t>(run.largest_block, kLeastBufferOfRun) + raw::kPadding;
}

size_t LeastBuffers(std::span<const Run> runs) {
  size_t total = 0;
  for (const Run& run : runs) total += LeastBuffer(run);
  return total;
}

// How many of the leading runs one pass can read.
size_t FanIn(std::span<const Run> runs, size_t memory) {
  size_t count = 0;
  for (size_t used = 0; count < std::min(runs.size(), kMostMergedRuns); ++count) {
    used += LeastBuffer(runs[count]);
    if (used > memory) break;
  }
  if (count < std::min<size_t>(runs.size(), 2))
    throw FatalError("a merge has no room for two runs");
  return count;
}

struct MergedRuns final : raw::RecordStream {
  raw::Records Next() override { return merged->Next(); }

  std::deque<SegmentReader> readers;
  std::unique_ptr<raw::RecordStream> merged;
};

}  // namespace

uint32_t SpillFolder::NewSpill() {
  if (spills_ == 0) MakeFolder(path_, Disk::kScratch);
  return spills_++;
}

std::vector<Run> RunMerger::Shrink(std::vector<Run> runs, size_t most) {
  const size_t memory = setup_.memory.size();
  size_t count = runs.size();
  size_t needed = LeastBuffers(runs);
  while (count > most || needed > memory) {
    std::vector<Run> fewer;
    for (std::span<const Run> rest = runs; !rest.empty();) {
      size_t take = FanIn(rest, memory);
      if (needed <= memory) take = std::min(take, count - std::min(count, most) + 1);
      fewer.push_back(take == 1 ? rest[0] : MergeToSpill(rest.first(take)));
      needed = needed - LeastBuffers(rest.first(take)) + LeastBuffer(fewer.back());
      count -= take - 1;
      rest = rest.subspan(take);
    }
    runs = std::move(fewer);
  }
  return runs;
}

std::unique_ptr<raw::RecordStream> RunMerger::Open(std::span<const Run> runs, uint32_t partition) {
  auto stream = std::make_unique<MergedRuns>();
  std::vector<raw::RecordStream*> inputs;
  std::span<char> memory = setup_.memory;
  const size_t spare = (memory.size() - LeastBuffers(runs)) / std::max<size_t>(runs.size(), 1);
  for (const Run& run : runs) {
    const std::span<char> buffer =
        memory.first(LeastBuffer(run) + std::min(spare, kMostSpareBuffer));
    memory = memory.subspan(buffer.size());
    if (run.port != 0) {
      stream->readers.emplace_back(setup_.fetch(run), setup_.fetched_partition, setup_.shape,
                                   buffer);
    } else {
      auto& file = open_spills_[run.number];
      if (!file) file = std::make_shared<File>(File::Open(setup_.folder.PathOf(run.number)));
      stream->readers.emplace_back(OpenLocalSegment(file, partition), partition, setup_.shape,
                                   buffer);
    }
    inputs.push_back(&stream->readers.back());
  }
  stream->merged = setup_.order.Merge(inputs);
  return stream;
}

Run RunMerger::MergeToSpill(std::span<const Run> runs) {
  const uint32_t number = setup_.folder.NewSpill();
  SpillWriter writer(setup_.folder.PathOf(number), setup_.partitions, setup_.shape);
  for (uint32_t partition = 0; partition < setup_.partitions; ++partition) {
    writer.StartPartition(partition);
    const auto stream = Open(runs, partition);
    for (raw::Records records; !(records = stream->Next()).empty();) {
      writer.Put(records, nullptr);
      setup_.on_spilled(records.size());
    }
  }
  writer.Finish();
  open_spills_.clear();
  for (const Run& run : runs) {
    if (run.port == 0) RemoveTree(setup_.folder.PathOf(run.number));
  }
  return {.number = number, .largest_block = writer.LargestBlock(), .digest = writer.Digest()};
}

}  // namespace faro
